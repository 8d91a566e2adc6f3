// A call tree of functions, in columns. Node 0 is the root, and a node comes after its caller, so
// every sum over the tree is one pass in one direction.

/**
 * @typedef {object} Stacks  Row 0 is the empty stack, and a row comes after its parent.
 * @property {ArrayLike<number>} parent
 * @property {ArrayLike<number>} func  0 for a frame that is left out, whose cost goes to its caller.
 * @property {ArrayLike<number>} frame  A row of the profile's frames, or 0 for none.
 */
/**
 * @typedef {object} Functions  Row 0 is a blank. Rows past the profile's are made by the viewer.
 * @property {string[]} names
 * @property {ArrayLike<number>} keys
 * @property {ArrayLike<number>} origins  The profile's row with its file, binary and kind, or 0.
 */
/** @typedef {{ rows: number, column: (name: string) => ArrayLike<number> }} Costs */
/**
 * @typedef {object} Selection  Rows of costs, and the stack that each is charged to.
 * @property {Costs} costs
 * @property {ArrayLike<number>} stackOfRow  DROPPED for a row that does not count.
 * @property {Stacks} stacks
 * @property {Functions} functions
 */
/**
 * @typedef {object} Tree
 * @property {number} size
 * @property {Selection} selection
 * @property {Functions} functions
 * @property {Int32Array} parent
 * @property {Int32Array} func  0 for a root that stands for everything.
 * @property {Float64Array} self
 * @property {Float64Array} total
 * @property {Int32Array} firstChild  0 for none, as is nextSibling.
 * @property {Int32Array} nextSibling
 * @property {Int32Array} nodeOfStack  0 for a stack that weighs nothing.
 * @property {Float64Array} stackTotal  By stack, with all that it calls.
 */
/** @typedef {Map<number, Map<number, number>>} CalleeIndexes  By caller, then by function. */

export const DROPPED = -1;

const ROOT_NAME = "all";
// Most frames have no more callees than this, and reading through them is quicker than hashing.
const MOST_UNINDEXED_CALLEES = 16;

/** @param {Selection} selection */
export function weighStacks({ costs, stackOfRow, stacks }) {
  const weight = costs.column("weight");
  const weights = new Float64Array(stacks.parent.length);
  for (let row = 0; row < costs.rows; row++) {
    if (stackOfRow[row] !== DROPPED) weights[stackOfRow[row]] += weight[row];
  }
  return weights;
}

/**
 * Merges the stacks that differ only in their lines, and leaves out those that weigh nothing.
 * @param {Selection} selection
 * @returns {Tree}
 */
export function buildTree(selection) {
  const { stacks, functions } = selection;
  const weights = weighStacks(selection);
  const totals = weights.slice();
  let capacity = 1;
  for (let stack = totals.length - 1; stack > 0; stack--) {
    totals[stacks.parent[stack]] += totals[stack];
    if (totals[stack] > 0) capacity++;
  }
  /** @type {Tree} */
  const tree = {
    size: 1,
    selection,
    functions,
    parent: new Int32Array(capacity),
    func: new Int32Array(capacity),
    self: new Float64Array(capacity).fill(weights[0], 0, 1),
    total: new Float64Array(capacity).fill(totals[0], 0, 1),
    firstChild: new Int32Array(capacity),
    nextSibling: new Int32Array(capacity),
    nodeOfStack: new Int32Array(totals.length),
    stackTotal: totals,
  };
  /** @type {CalleeIndexes} */
  const indexes = new Map();
  for (let stack = 1; stack < totals.length; stack++) {
    if (totals[stack] <= 0) continue;
    const caller = tree.nodeOfStack[stacks.parent[stack]];
    const node = stacks.func[stack] ? intern(tree, indexes, caller, stacks.func[stack]) : caller;
    tree.nodeOfStack[stack] = node;
    tree.self[node] += weights[stack];
    if (node !== caller) tree.total[node] += totals[stack];
  }
  return tree;
}

/**
 * Finds or adds a child.
 * @param {Tree} tree
 * @param {CalleeIndexes} indexes
 * @param {number} parent
 * @param {number} func
 * @returns {number}
 */
function intern(tree, indexes, parent, func) {
  let child = tree.firstChild[parent];
  for (let read = 0; child && read < MOST_UNINDEXED_CALLEES; read++) {
    if (tree.func[child] === func) return child;
    child = tree.nextSibling[child];
  }
  return child ? internAmongMany(tree, indexes, parent, func) : addChild(tree, parent, func);
}

/** @type {typeof intern} */
function internAmongMany(tree, indexes, parent, func) {
  let index = indexes.get(parent);
  if (!index) {
    index = new Map(childrenOf(tree, parent).map((child) => [tree.func[child], child]));
    indexes.set(parent, index);
  }
  const node = index.get(func) ?? addChild(tree, parent, func);
  index.set(func, node);
  return node;
}

/**
 * @param {Tree} tree
 * @param {number} parent
 * @param {number} func
 */
function addChild(tree, parent, func) {
  const node = tree.size++;
  tree.parent[node] = parent;
  tree.func[node] = func;
  tree.nextSibling[node] = tree.firstChild[parent];
  tree.firstChild[parent] = node;
  return node;
}

/**
 * In no useful order; see order.js.
 * @param {Tree} tree
 * @param {number} node
 */
export function childrenOf(tree, node) {
  const children = [];
  for (let child = tree.firstChild[node]; child; child = tree.nextSibling[child]) {
    children.push(child);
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
  return tree.func[node] ? tree.functions.names[tree.func[node]] : ROOT_NAME;
}
