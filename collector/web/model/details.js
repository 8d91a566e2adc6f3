// What is known about a frame beyond its width: its function's sums, its lines, its uncertainty.

/** @import { Profile, Type } from "./profile.js" */
/** @import { Tree } from "./tree.js" */
/** @typedef {{ self: number, total: number, frames: number }} FunctionSums */
/** @typedef {{ weight: number, variance: number }} Cost */

/**
 * @typedef {object} Index  Sums by node, made once for each tree that the reader asks about.
 * @property {Float64Array} samples
 * @property {Float64Array} variance
 * @property {Int32Array} heaviestStack  Which holds the node's costliest line.
 * @property {Uint8Array} everCalled  0 if the node is inlined in every sample.
 */

/** @type {WeakMap<Tree, Index>} */
const indexes = new WeakMap();

/**
 * @param {Profile} profile
 * @param {Type} type
 * @param {Tree} tree
 */
function buildIndex(profile, type, tree) {
  const costs = profile.costsOf(type);
  const [stacks, samples, variance] = ["stack", "samples", "variance"].map((name) =>
    costs.column(name),
  );
  const { nodeOfStack, stackTotal, parent } = tree;
  /** @type {Index} */
  const index = {
    samples: new Float64Array(tree.size),
    variance: new Float64Array(tree.size),
    heaviestStack: new Int32Array(tree.size),
    everCalled: new Uint8Array(tree.size),
  };
  for (let row = 0; row < costs.rows; row++) {
    index.samples[nodeOfStack[stacks[row]]] += samples[row];
    index.variance[nodeOfStack[stacks[row]]] += variance[row];
  }
  for (let node = tree.size - 1; node > 0; node--) {
    index.samples[parent[node]] += index.samples[node];
    index.variance[parent[node]] += index.variance[node];
  }
  const frameOfStack = profile.tables.stacks.column("frame");
  const inlined = profile.tables.frames.column("inlined");
  for (let stack = 1; stack < nodeOfStack.length; stack++) {
    const node = nodeOfStack[stack];
    if (node === 0) continue;
    const best = index.heaviestStack[node];
    if (!best || stackTotal[stack] > stackTotal[best]) index.heaviestStack[node] = stack;
    if (!inlined[frameOfStack[stack]]) index.everCalled[node] = 1;
  }
  indexes.set(tree, index);
  return index;
}

/**
 * One standard deviation of a part of a total; selection_error() in collector/analysis/select.c.
 * @param {Type} type
 * @param {Cost} part
 * @param {Cost} total
 */
function errorOf(type, part, total) {
  if (part.variance <= 0) return 0;
  if (type.unit !== "microseconds") return Math.sqrt(part.variance);
  // Clocks fix the total of time, so only its division is in doubt.
  if (part.weight >= total.weight) return 0;
  return Math.sqrt(part.variance * Math.max(1 - part.variance / total.variance, 0));
}

/**
 * @param {Profile} profile
 * @param {Type} type
 * @param {Tree} tree
 * @param {number} node
 */
export function describeNode(profile, type, tree, node) {
  const index = indexes.get(tree) ?? buildIndex(profile, type, tree);
  /** @type {(of: number) => Cost} */
  const cost = (of) => ({
    weight: tree.total[of],
    variance: index.variance[of],
  });
  const { stacks, frames, functions } = profile.tables;
  const func = tree.func[node];
  const frame = stacks.column("frame")[index.heaviestStack[node]];
  return {
    samples: index.samples[node],
    error: errorOf(type, cost(node), cost(0)),
    inlined: node > 0 && !index.everCalled[node],
    binary: profile.text("modules", "name", functions.column("module")[func]),
    declared: {
      file: profile.text("functions", "file", func),
      line: functions.column("line")[func],
    },
    costliest: { file: profile.text("frames", "file", frame), line: frames.column("line")[frame] },
  };
}

/** @type {WeakMap<Tree, FunctionSums[]>} */
const sums = new WeakMap();

/**
 * By function, the sums over all its frames. A stack counts once, however often it recurses.
 * @param {Tree} tree
 */
export function sumFunctions(tree) {
  let byFunction = sums.get(tree);
  if (byFunction) return byFunction;
  byFunction = tree.functions.names.map(() => ({ self: 0, total: 0, frames: 0 }));
  const { func, firstChild, nextSibling, parent } = tree;
  const onStack = new Int32Array(byFunction.length);
  for (let node = firstChild[0]; node !== 0;) {
    const sum = byFunction[func[node]];
    sum.frames++;
    sum.self += tree.self[node];
    if (onStack[func[node]]++ === 0) sum.total += tree.total[node];
    let next = firstChild[node];
    for (; next === 0 && node !== 0; node = parent[node]) {
      onStack[func[node]]--;
      next = nextSibling[node];
    }
    node = next;
  }
  sums.set(tree, byFunction);
  return byFunction;
}
