// Holds the view state, keeps the address bar and the history in step with it, and tells the page
// when it changes.
import { formatFragment, parseFragment } from "./view-state.js";

/** @import { ViewState } from "./view-state.js" */

export class Store {
  /**
   * @param {() => void} changed
   * @param {string} [opening]  The fragment that stands for an address with none.
   */
  constructor(changed, opening = "") {
    const read = () => parseFragment(location.href.includes("#") ? location.hash : opening);
    const { state, rejected } = read();
    this.state = state;
    /** The parts of the address that meant nothing. */
    this.rejected = rejected;
    this.changed = changed;
    addEventListener("hashchange", () => {
      Object.assign(this, read());
      changed();
    });
  }

  /**
   * The address of the current view with some changes.
   * @param {Partial<ViewState>} changes
   */
  link(changes) {
    return formatFragment({ ...this.state, ...changes });
  }

  /**
   * Makes a change that Back undoes.
   * @param {Partial<ViewState>} changes
   */
  go(changes) {
    this.#apply(changes, this.link(changes) === this.link({}) ? "replaceState" : "pushState");
  }

  /**
   * Makes a change that is too small for the history, such as one more letter of a search.
   * @param {Partial<ViewState>} changes
   */
  amend(changes) {
    this.#apply(changes, "replaceState");
  }

  /**
   * @param {Partial<ViewState>} changes
   * @param {"pushState" | "replaceState"} method
   */
  #apply(changes, method) {
    this.state = { ...this.state, ...changes };
    this.rejected = [];
    try {
      history[method](null, "", this.link({}));
    } catch {
      // Sandboxed previews and rate limits refuse this. The view works without its address.
    }
    this.changed();
  }
}
