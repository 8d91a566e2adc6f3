// The path from the root to the zoomed frame. Each step is a link that zooms there.
import { element, fill } from "../base/dom.js";
import { keyOfNode } from "../model/node-key.js";
import { nameOf, pathTo } from "../model/tree.js";

/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */

const HINTS = {
  flame: "Click a frame to zoom",
  chart: "",
  commands: "",
  table: "Click a function for its details",
  sandwich: "Click a function or a frame to put it in the middle",
};
const NEAREST_SHOWN = 4;

/** @param {Store} store */
export function breadcrumbs(store) {
  const root = element("nav", { class: "breadcrumbs", "aria-label": "Zoom" });

  /** @param {View} view */
  function update({ mode, whole, tree, zoom }) {
    if (zoom === 0 || mode !== "flame") {
      fill(root, whole > 0 && element("span", { class: "hint" }, HINTS[mode]));
      return;
    }
    const path = pathTo(tree, zoom);
    /** @type {(node: number, text?: string) => HTMLElement} */
    const crumb = (node, text = nameOf(tree, node)) => {
      const href = store.link({ zoom: keyOfNode(tree, node) });
      return element("a", { href, title: nameOf(tree, node) }, text);
    };
    const skipped = path.length - NEAREST_SHOWN - 1;
    if (skipped > 1) {
      const nearest = path.slice(-NEAREST_SHOWN).map((node) => crumb(node));
      fill(root, crumb(0), crumb(path[skipped], `${skipped} more`), ...nearest);
    } else {
      fill(root, ...path.map((node) => crumb(node)));
    }
  }

  return { root, update };
}
