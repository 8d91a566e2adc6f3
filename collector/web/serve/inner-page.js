// Shows a page that the server renders, and makes its fragment that of the window, so that links and
// Back cover both. A new page loads out of sight, and takes over once it is drawn.
import { element } from "../base/dom.js";
import { sentencesOf } from "./server.js";

const SCROLLERS = ".graph, .time-pane, .functions";

/** @param {HTMLIFrameElement} frame */
const windowOf = (frame) => /** @type {Window} */ (frame.contentWindow);

/** @param {Document} page */
function drawn(page) {
  return new Promise((done) => {
    const check = () => {
      if (page.body.ariaBusy !== "false" && !page.querySelector("[role=alert]")) return;
      observer.disconnect();
      done(undefined);
    };
    const observer = new MutationObserver(check);
    observer.observe(page.body, { attributes: true, childList: true });
    check();
  });
}

export class InnerPage {
  /** @type {HTMLIFrameElement | undefined} */
  #shown;
  /** @type {HTMLIFrameElement | undefined} */
  #loading;
  #address = "";
  root = element("div", { class: "inner" });

  /** @param {(fragment: string, isStep: boolean) => void} moved  A step is one that Back undoes. */
  constructor(moved) {
    this.moved = moved;
  }

  /** Whether a refresh would take a menu, a field or a selection from under the reader. */
  get isInUse() {
    const page = this.#shown?.contentDocument;
    return Boolean(
      page?.querySelector("details[open], dialog[open], input:focus, select:focus, :active") ||
      page?.getSelection()?.toString(),
    );
  }

  /** @param {HTMLIFrameElement} frame */
  #takeOverHistory(frame) {
    const { history, document: page } = windowOf(frame);
    const replace = history.replaceState.bind(history);
    for (const method of /** @type {const} */ (["pushState", "replaceState"])) {
      history[method] = (state, title, fragment) => {
        replace(state, title, fragment);
        if (frame === this.#shown) this.moved(String(fragment), method === "pushState");
      };
    }
    page.addEventListener("click", (event) => {
      const link = /** @type {Element} */ (event.target).closest("a[href^='#']");
      if (!link || event.defaultPrevented) return;
      event.preventDefault();
      this.moved(link.getAttribute("href") ?? "", true);
      this.follow();
    });
  }

  /** Brings the page in step with the window's fragment. */
  follow() {
    if (!this.#shown) return;
    const inner = windowOf(this.#shown).location;
    if (inner.hash !== location.hash)
      inner.replace(`${inner.href.split("#")[0]}${location.hash || "#"}`);
  }

  /** @param {HTMLIFrameElement} frame */
  #swapIn(frame) {
    const old = this.#shown;
    const scrollers = windowOf(frame).document.querySelectorAll(SCROLLERS);
    old?.contentDocument?.querySelectorAll(SCROLLERS).forEach(({ scrollTop }, index) => {
      if (scrollTop) scrollers[index]?.scrollTo({ top: scrollTop });
    });
    const takesKeys = document.activeElement === old || document.activeElement === document.body;
    old?.remove();
    frame.classList.remove("loading");
    this.#shown = frame;
    this.#loading = undefined;
    if (takesKeys) windowOf(frame).focus();
    this.follow();
  }

  /**
   * It never settles if another page is asked for first.
   * @param {string} address
   * @param {string} heading  In place of the page's own, unless it is empty.
   */
  async show(address, heading) {
    this.#loading?.remove();
    this.#loading = undefined;
    if (address === this.#address) return this.follow();
    const frame = element("iframe", { class: "loading", title: "Profile" });
    frame.src = `${address}${location.hash}`;
    this.#loading = frame;
    this.root.append(frame);
    await new Promise((done) => frame.addEventListener("load", done, { once: true }));
    const page = frame.contentDocument;
    if (page?.contentType !== "text/html")
      throw new Error(sentencesOf(page?.body.textContent ?? "the server does not answer"));
    page.documentElement.classList.add("framed");
    this.#takeOverHistory(frame);
    await drawn(page);
    if (frame !== this.#loading) return undefined;
    if (heading) page.querySelector("h1")?.replaceWith(element("h1", { title: heading }, heading));
    this.#address = address;
    return this.#swapIn(frame);
  }

  clear() {
    this.root.replaceChildren();
    this.#shown = this.#loading = undefined;
    this.#address = "";
  }
}
