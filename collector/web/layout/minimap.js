// Where a frame lies across the whole graph, however narrow it is.
import { pathTo } from "../model/tree.js";

/** @import { Arrangement } from "../model/order.js" */

/**
 * @param {Arrangement} arrangement
 * @param {number} node
 * @returns {{ left: number, width: number, depth: number }} Left and width are shares of the graph.
 */
export function spanOfNode({ tree, calleesOf }, node) {
  const path = pathTo(tree, node).slice(1);
  let before = 0;
  for (const step of path) {
    const siblings = calleesOf(tree.parent[step]);
    for (const sibling of siblings.slice(0, siblings.indexOf(step))) before += tree.total[sibling];
  }
  return {
    left: before / tree.total[0],
    width: tree.total[node] / tree.total[0],
    depth: path.length,
  };
}
