// The order of callees from left to right, and which are too small to show.
import { DROPPED, childrenOf, nameOf } from "./tree.js";

/** @import { Tree } from "./tree.js" */
/**
 * @typedef {object} Arrangement
 * @property {Tree} tree
 * @property {(node: number) => number[]} calleesOf  Sorted only once they are asked for.
 * @property {number} least  Frames with a smaller total are hidden.
 */

/**
 * By node, the earliest time of the costs in or under it.
 * @param {Tree} tree
 * @param {ArrayLike<number>} firstTimes  By the profile's stack.
 */
function firstTimesOfNodes({ size, parent, nodeOfStack, selection }, firstTimes) {
  const { costs, stackOfRow } = selection;
  const recorded = costs.column("stack");
  const first = new Float64Array(size).fill(Infinity);
  for (let row = 0; row < costs.rows; row++) {
    if (stackOfRow[row] === DROPPED) continue;
    const node = nodeOfStack[stackOfRow[row]];
    first[node] = Math.min(first[node], firstTimes[recorded[row]]);
  }
  for (let node = size - 1; node > 0; node--) {
    first[parent[node]] = Math.min(first[parent[node]], first[node]);
  }
  return first;
}

/**
 * @param {Tree} tree
 * @param {string} order
 * @param {ArrayLike<number>} [firstTimes]
 * @returns {(a: number, b: number) => number}
 */
function comparison(tree, order, firstTimes) {
  if (order === "name") {
    return (a, b) =>
      Number(nameOf(tree, a) > nameOf(tree, b)) - Number(nameOf(tree, a) < nameOf(tree, b));
  }
  if (order !== "call") return (a, b) => tree.total[b] - tree.total[a];
  if (!firstTimes) return () => 0;
  const first = firstTimesOfNodes(tree, firstTimes);
  return (a, b) => first[a] - first[b];
}

/**
 * @param {Tree} tree
 * @param {string} order  "name", "call", or else heaviest first.
 * @param {number} least
 * @param {ArrayLike<number>} [firstTimes]  By the profile's stack. Without them, call order is that of the data.
 * @returns {Arrangement}
 */
export function arrange(tree, order, least, firstTimes) {
  const compare = comparison(tree, order, firstTimes);
  /** @type {Map<number, number[]>} */
  const sorted = new Map();
  const calleesOf = (/** @type {number} */ node) => {
    const callees =
      sorted.get(node) ?? childrenOf(tree, node).sort((a, b) => compare(a, b) || a - b);
    sorted.set(node, callees);
    return callees;
  };
  return { tree, calleesOf, least };
}

/**
 * How many frames the threshold hides, and their cost, each sample counted once.
 * @param {Arrangement} arrangement
 */
export function sumHidden({ tree: { size, total, self }, least }) {
  const hidden = { frames: 0, weight: 0 };
  for (let node = 1; least > 0 && node < size; node++) {
    if (total[node] >= least) continue;
    hidden.frames++;
    hidden.weight += self[node];
  }
  return hidden;
}
