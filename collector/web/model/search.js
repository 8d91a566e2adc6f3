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
  const within = sumWithin(tree, byFunction);
  const outermost = findOutermost(tree, byFunction, within);
  return { byFunction, within, outermost, total: within[0], sorted: false };
}

/**
 * @param {Tree} tree
 * @param {Uint8Array} byFunction
 */
function sumWithin({ size, parent, func, total }, byFunction) {
  const within = new Float64Array(size);
  for (let node = size - 1; node > 0; node--) {
    if (byFunction[func[node]]) within[node] = total[node];
    within[parent[node]] += within[node];
  }
  return within;
}

/**
 * Follows only the branches that lead to a match.
 * @param {Tree} tree
 * @param {Uint8Array} byFunction
 * @param {Float64Array} within
 */
function findOutermost({ func, firstChild, nextSibling }, byFunction, within) {
  const outermost = [];
  const callers = [0];
  for (let caller; (caller = callers.pop()) !== undefined;) {
    for (let node = firstChild[caller]; node; node = nextSibling[node]) {
      if (byFunction[func[node]]) outermost.push(node);
      else if (within[node]) callers.push(node);
    }
  }
  return outermost;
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
