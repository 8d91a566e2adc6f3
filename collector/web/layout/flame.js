// Where each visible frame of a flame graph goes. Knows nothing of canvases or colours.
// The work grows with what can be seen, not with the size of the tree.
import { pathTo } from "../model/tree.js";

/** @import { Arrangement } from "../model/order.js" */
/** @typedef {{ node: number, left: number, width: number }} Box  In CSS pixels. */
/**
 * @typedef {object} Layout
 * @property {Box[][]} rows  By depth, each from left to right.
 * @property {Box[][]} slivers  By depth: the runs of frames too narrow to draw. `node` is their caller.
 * @property {number} zoomDepth  The rows above it are the callers of the zoomed frame.
 */

const NARROWEST_PX = 1.5;
const NARROWEST_SLIVER_PX = 0.25;

/**
 * @param {Arrangement} arrangement
 * @param {number} zoom  The node that fills the width.
 * @param {number} width
 * @returns {Layout}
 */
export function layOutFlame({ tree, calleesOf, least }, zoom, width) {
  const rows = pathTo(tree, zoom).map((node) => [{ node, left: 0, width }]);
  /** @type {Box[][]} */
  const slivers = rows.map(() => []);
  const zoomDepth = rows.length - 1;
  const scale = width / tree.total[zoom];
  for (let depth = zoomDepth; rows[depth].length > 0; depth++) {
    /** @type {Box[]} */
    const row = [];
    /** @type {Box[]} */
    const narrow = [];
    for (const caller of rows[depth]) {
      let left = caller.left;
      let drawnTo = left;
      const closeSliver = () => {
        if (left - drawnTo < NARROWEST_SLIVER_PX) return;
        narrow.push({ node: caller.node, left: drawnTo, width: left - drawnTo });
      };
      for (const node of calleesOf(caller.node)) {
        const nodeWidth = tree.total[node] * scale;
        if (nodeWidth >= NARROWEST_PX && tree.total[node] >= least) {
          closeSliver();
          row.push({ node, left, width: nodeWidth });
          drawnTo = left + nodeWidth;
        }
        left += nodeWidth;
      }
      closeSliver();
    }
    rows.push(row);
    slivers.push(narrow);
  }
  return { rows, slivers, zoomDepth };
}

/**
 * @param {Box[] | undefined} row
 * @param {number} x
 */
export function boxAt(row, x) {
  return row?.find((box) => x >= box.left && x < box.left + box.width);
}
