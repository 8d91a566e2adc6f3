// One tab for each view that the recording can fill.
import { element } from "../base/dom.js";
import { keyOfFunction } from "../model/node-key.js";
import { MODES } from "../state/modes.js";

/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */

/**
 * The change that goes to another view, taking the zoomed frame's function along.
 * @param {View} view
 * @param {string} mode
 */
export function switchTo({ mode: current, tree, zoom }, mode) {
  const carries = current === "flame" && mode !== "flame" && zoom > 0;
  const carried = carries && { function: keyOfFunction(tree.functions, tree.func[zoom]) };
  return { view: mode === "flame" ? "" : mode, ...carried };
}

/**
 * @param {Store} store
 * @param {(keyof typeof MODES)[]} modes
 */
export function viewTabs(store, modes) {
  const tabs = modes.map((mode) => element("a", {}, MODES[mode]));
  const root = element("nav", { class: "views", "aria-label": "View" }, ...tabs);

  /** @param {View} view */
  function update(view) {
    modes.forEach((mode, index) => {
      tabs[index].href = store.link(switchTo(view, mode));
      tabs[index].ariaCurrent = mode === view.mode ? "page" : null;
    });
  }

  return { root, update };
}
