// A menu, and the fields that go in one. Each field shows and sets one part of the view state.
import { element } from "../base/dom.js";

/** @import { Store } from "../state/store.js" */
/** @import { ViewState } from "../state/view-state.js" */
/** @typedef {{ root: HTMLElement, update?: () => void }} Field */

const EDGE_GAP_PX = 12;

/**
 * @param {string} title
 * @param {Field[]} fields
 */
export function menu(title, fields) {
  const summary = element("summary", {}, title);
  const list = element(
    "div",
    { role: "group", "aria-label": title },
    ...fields.map(({ root }) => root),
  );
  const root = element("details", { class: "menu" }, summary, list);

  for (const kind of ["pointerdown", "focusin"]) {
    addEventListener(kind, ({ target }) => {
      if (target instanceof Node && !root.contains(target)) root.open = false;
    });
  }
  root.addEventListener("toggle", () => {
    list.style.maxHeight = `${innerHeight - summary.getBoundingClientRect().bottom - EDGE_GAP_PX}px`;
  });
  root.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !root.open) return;
    event.stopPropagation();
    summary.focus();
    root.open = false;
  });

  function open() {
    root.open = true;
    /** @type {HTMLElement | null} */ (list.querySelector("input, select, button"))?.focus();
  }

  return { root, open, update: () => fields.forEach((field) => field.update?.()) };
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function labelled(label, control) {
  control.ariaLabel = label;
  return element("label", { class: "field" }, element("span", {}, label), control);
}

/**
 * @param {Store} store
 * @param {keyof ViewState} name
 * @param {string} label
 * @param {[value: string, title: string][]} choices
 * @param {Partial<ViewState>} [alsoSets]
 */
export function choiceField(store, name, label, choices, alsoSets) {
  const select = element(
    "select",
    {},
    ...choices.map(([value, title]) => element("option", { value }, title)),
  );
  select.addEventListener("change", () => store.go({ ...alsoSets, [name]: select.value }));
  // The first choice is the default, which also stands for a value that is not offered.
  const chosen = () =>
    Math.max(
      0,
      choices.findIndex(([value]) => value === store.state[name]),
    );
  const cycle = () => {
    const next = chosen() + 1;
    store.go({ ...alsoSets, [name]: choices[next % choices.length][0] });
  };
  return {
    root: labelled(label, select),
    cycle,
    update: () => void (select.selectedIndex = chosen()),
  };
}

/**
 * Takes effect on Enter, or on leaving it.
 * @param {Store} store
 * @param {keyof ViewState} name
 * @param {string} label
 * @param {Record<string, string>} attributes
 * @param {Partial<ViewState>} [alsoSets]
 */
export function textField(store, name, label, attributes, alsoSets) {
  const input = element("input", { type: "text", spellcheck: "false", ...attributes });
  let shown = "";
  input.addEventListener("change", () => {
    if (!input.reportValidity()) return;
    store.go({ ...alsoSets, [name]: input.value });
  });
  // What is being typed outlives updates that have nothing to do with it.
  const update = () => {
    if (shown !== store.state[name]) input.value = shown = store.state[name];
  };
  return { root: labelled(label, input), input, update };
}

/**
 * @param {string} label
 * @param {() => boolean} isOn
 * @param {() => void} toggle
 */
export function checkField(label, isOn, toggle) {
  const box = element("input", { type: "checkbox" });
  box.addEventListener("change", toggle);
  return {
    root: element("label", { class: "check" }, box, label),
    toggle,
    update: () => void (box.checked = isOn()),
  };
}

/**
 * @param {string} text
 * @returns {Field}
 */
export function noteField(text) {
  return { root: element("p", { class: "quiet" }, text) };
}
