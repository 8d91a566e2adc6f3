// A call tree of functions, in columns. Node 0 is the root, and a node comes after its caller, so
// every sum over the tree is one pass in one direction.

/**
 * @typedef {object} Stacks  Row 0 is the empty stack, and a row comes after its parent.
 * @property {ArrayLike<number>} parent
 * @property {ArrayLike<number>} func
 */
/** @typedef {{ names: string[], keys: ArrayLike<number> }} Functions  Row 0 is a blank. */
/**
 * @typedef {object} Tree
 * @property {number} size
 * @property {Functions} functions
 * @property {Int32Array} parent
 * @property {Int32Array} func  0 for the root.
 * @property {Float64Array} self
 * @property {Float64Array} total
 * @property {Int32Array} firstChild  0 for none, as is nextSibling. Use childrenOf() for order.
 * @property {Int32Array} nextSibling
 * @property {Int32Array} nodeOfStack  0 for a stack that weighs nothing.
 * @property {Float64Array} stackTotal  By stack, with all that it calls.
 * @property {Map<number, number[]>} ordered
 */

const ROOT_NAME = "all";
const PARENT_MIX = 0x9e3779b1;
const FUNCTION_MIX = 0x85ebca6b;

/**
 * Merges the stacks that differ only in their lines, and leaves out those that weigh nothing.
 * @param {Stacks} stacks
 * @param {Float64Array} weights  By stack.
 * @param {Functions} functions
 * @returns {Tree}
 */
export function buildTree(stacks, weights, functions) {
  const totals = weights.slice();
  let capacity = 1;
  for (let stack = totals.length - 1; stack > 0; stack--) {
    totals[stacks.parent[stack]] += totals[stack];
    if (totals[stack] > 0) capacity++;
  }
  /** @type {Tree} */
  const tree = {
    size: 1,
    functions,
    parent: new Int32Array(capacity),
    func: new Int32Array(capacity),
    self: new Float64Array(capacity).fill(weights[0], 0, 1),
    total: new Float64Array(capacity).fill(totals[0], 0, 1),
    firstChild: new Int32Array(capacity),
    nextSibling: new Int32Array(capacity),
    nodeOfStack: new Int32Array(totals.length),
    stackTotal: totals,
    ordered: new Map(),
  };
  const slots = new Int32Array(2 ** Math.ceil(Math.log2(2 * capacity)));
  for (let stack = 1; stack < totals.length; stack++) {
    if (totals[stack] <= 0) continue;
    const node = intern(tree, slots, tree.nodeOfStack[stacks.parent[stack]], stacks.func[stack]);
    tree.nodeOfStack[stack] = node;
    tree.self[node] += weights[stack];
    tree.total[node] += totals[stack];
  }
  return tree;
}

/**
 * Finds or adds a child, by open addressing: a Map of a million nodes would delay the first paint.
 * @param {Tree} tree
 * @param {Int32Array} slots
 * @param {number} parent
 * @param {number} func
 */
function intern(tree, slots, parent, func) {
  const mask = slots.length - 1;
  const hash = Math.imul(parent, PARENT_MIX) ^ Math.imul(func, FUNCTION_MIX);
  let slot = (hash ^ (hash >>> 15)) & mask;
  for (let node; (node = slots[slot]) !== 0; slot = (slot + 1) & mask) {
    if (tree.parent[node] === parent && tree.func[node] === func) return node;
  }
  const node = (slots[slot] = tree.size++);
  tree.parent[node] = parent;
  tree.func[node] = func;
  tree.nextSibling[node] = tree.firstChild[parent];
  tree.firstChild[parent] = node;
  return node;
}

/**
 * Heaviest first. A node's children are sorted only once it is on screen.
 * @param {Tree} tree
 * @param {number} node
 */
export function childrenOf(tree, node) {
  let children = tree.ordered.get(node);
  if (!children) {
    children = [];
    for (let child = tree.firstChild[node]; child; child = tree.nextSibling[child]) {
      children.push(child);
    }
    children.sort((a, b) => tree.total[b] - tree.total[a] || a - b);
    tree.ordered.set(node, children);
  }
  return children;
}

/**
 * The root, the callers, then the node.
 * @param {Tree} tree
 * @param {number} node
 */
export function pathTo(tree, node) {
  const path = [node];
  while (node !== 0) path.push((node = tree.parent[node]));
  return path.reverse();
}

/**
 * @param {Tree} tree
 * @param {number} node
 */
export function nameOf(tree, node) {
  return node === 0 ? ROOT_NAME : tree.functions.names[tree.func[node]];
}
