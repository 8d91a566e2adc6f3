// The path from the root to the zoomed frame. Each step is a link that zooms there.
import { element, fill } from "../base/dom.js";
import { keyOfNode } from "../model/node-key.js";
import { nameOf, pathTo } from "../model/tree.js";

/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */

const NEAREST_SHOWN = 4;

/** @param {Store} store */
export function breadcrumbs(store) {
  const root = element("nav", { class: "breadcrumbs", "aria-label": "Zoom" });

  /** @param {View} view */
  function update({ type, tree, zoom }) {
    if (zoom === 0) {
      fill(root, !type.empty && element("span", { class: "hint" }, "Click a frame to zoom"));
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
