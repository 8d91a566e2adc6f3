// Names a frame in a URL by a hash of its call path. Unlike a node's number, that holds across
// types, and across pages made from other runs of the same program.
import { pathTo } from "./tree.js";

/** @import { Functions, Tree } from "./tree.js" */

// Two hashes of 32 bits, since one alone would collide among a million frames.
const MULTIPLIERS = [0x9e3779b1, 0x85ebca6b];
const HALF_DIGITS = 7;
const RADIX = 36;
const FUNCTION_MARK = "f-";

/** @type {WeakMap<Tree, { key: string, node: number }>} A zoom reads back the key that it just made. */
const lastNamed = new WeakMap();

/**
 * @param {number} callerHash
 * @param {number} functionKey
 * @param {number} multiplier
 */
function extend(callerHash, functionKey, multiplier) {
  const mixed = Math.imul(callerHash ^ functionKey, multiplier);
  return (mixed ^ (mixed >>> 15)) + 1;
}

/**
 * @param {Tree} tree
 * @param {number} node
 * @returns {string} Empty for the root.
 */
export function keyOfNode(tree, node) {
  if (node === 0) return "";
  const path = pathTo(tree, node).slice(1);
  const keys = path.map((step) => tree.functions.keys[tree.func[step]]);
  const key = MULTIPLIERS.map((multiplier) => {
    const hash = keys.reduce((sum, next) => extend(sum, next, multiplier), 0);
    return (hash >>> 0).toString(RADIX).padStart(HALF_DIGITS, "0");
  }).join("");
  lastNamed.set(tree, { key, node });
  return key;
}

/**
 * A key for the function's heaviest frame, which can be made without building a tree.
 * @param {Functions} functions
 * @param {number} func
 */
export function keyOfFunction(functions, func) {
  return FUNCTION_MARK + functions.keys[func].toString(RADIX);
}

/**
 * @param {Functions} functions
 * @param {string} key
 * @returns {number} 0 if there is none.
 */
export function functionOfKey({ keys }, key) {
  const wanted = parseInt(key.slice(FUNCTION_MARK.length), RADIX);
  return Math.max(0, Array.prototype.indexOf.call(keys, wanted, 1));
}

/**
 * @param {Tree} tree
 * @param {number} wanted  A function.
 */
function heaviestFrame({ size, func, total }, wanted) {
  let heaviest;
  for (let node = 1; node < size; node++) {
    if (func[node] !== wanted) continue;
    if (heaviest === undefined || total[node] > total[heaviest]) heaviest = node;
  }
  return heaviest;
}

/**
 * The key of a function that the viewer makes, by renaming or grouping.
 * @param {string} name
 */
export function hashName(name) {
  return (
    [...name].reduce((sum, letter) => extend(sum, letter.charCodeAt(0), MULTIPLIERS[0]), 0) >>> 0
  );
}

/** @type {WeakMap<Tree, Int32Array>} */
const firstHalves = new WeakMap();

/** @param {Tree} tree */
function hashEveryPath(tree) {
  const { keys } = tree.functions;
  const hashes = new Int32Array(tree.size);
  for (let node = 1; node < tree.size; node++) {
    hashes[node] = extend(hashes[tree.parent[node]], keys[tree.func[node]], MULTIPLIERS[0]);
  }
  firstHalves.set(tree, hashes);
  return hashes;
}

/**
 * @param {Tree} tree
 * @param {string} key
 * @returns {number | undefined}
 */
export function nodeOfKey(tree, key) {
  if (!key) return 0;
  if (key.startsWith(FUNCTION_MARK)) return heaviestFrame(tree, functionOfKey(tree.functions, key));
  const named = lastNamed.get(tree);
  if (named?.key === key) return named.node;
  const hashes = firstHalves.get(tree) ?? hashEveryPath(tree);
  const wanted = parseInt(key.slice(0, HALF_DIGITS), RADIX) | 0;
  for (let node = hashes.indexOf(wanted); node >= 0; node = hashes.indexOf(wanted, node + 1)) {
    if (keyOfNode(tree, node) === key) return node;
  }
  return undefined;
}
