// Finds the frames whose names match, and what they cost together.

/** @import { Tree } from "./tree.js" */
/**
 * @typedef {object} Matches
 * @property {Uint8Array} byFunction  1 where the name matches.
 * @property {Float64Array} within  By node: how much of its total lies in or under matching frames.
 * @property {number[]} outermost  The matches with no matching caller. Their totals do not overlap.
 * @property {number} total
 * @property {boolean} sorted
 */

/**
 * @param {Tree} tree
 * @param {Uint8Array} byFunction
 * @returns {Matches}
 */
export function findMatches(tree, byFunction) {
  const { size, parent, func, total } = tree;
  const covered = new Uint8Array(size);
  const outermost = [];
  for (let node = 1; node < size; node++) {
    covered[node] = covered[parent[node]] | byFunction[func[node]];
    if (covered[node] && !covered[parent[node]]) outermost.push(node);
  }
  const within = new Float64Array(size);
  for (let node = size - 1; node > 0; node--) {
    if (byFunction[func[node]]) within[node] = total[node];
    within[parent[node]] += within[node];
  }
  return { byFunction, within, outermost, total: within[0], sorted: false };
}

/**
 * The outermost matches, heaviest first. Sorting waits until the reader steps through them.
 * @param {Tree} tree
 * @param {Matches} matches
 */
export function rankMatches(tree, matches) {
  if (!matches.sorted) matches.outermost.sort((a, b) => tree.total[b] - tree.total[a] || a - b);
  matches.sorted = true;
  return matches.outermost;
}
