// What is known about a frame beyond its width: its function's sums, its lines, its uncertainty.
// Each answer is a scan or two of the columns. That is quick enough to follow the pointer, where
// an index of every answer would stall the first one.
import { rememberLast } from "../base/remember.js";
import { DROPPED } from "./tree.js";

/** @import { Profile, Type } from "./profile.js" */
/** @import { Selection, Tree } from "./tree.js" */
/** @typedef {{ file: string, line: number, total: number }} Line */

const NONE = -1;

/**
 * Where a value is, past row 0.
 * @param {Int32Array | Uint8Array} column
 * @param {number} value
 */
function rowsHolding(column, value) {
  const rows = [];
  for (let row = 0; (row = column.indexOf(value, row + 1)) > 0;) rows.push(row);
  return rows;
}

/**
 * For each of some rows of a tree, the nearest of them above it, or 0. No row is climbed twice.
 * @param {ArrayLike<number>} parent
 * @param {number[]} rows
 */
function nearestAbove(parent, rows) {
  const nearest = new Int32Array(parent.length);
  nearest[0] = NONE;
  for (const row of rows) nearest[row] = row;
  return rows.map((row) => {
    let known = parent[row];
    while (!nearest[known]) known = parent[known];
    for (let step = parent[row]; step !== known; step = parent[step])
      nearest[step] = nearest[known];
    return nearest[known] === NONE ? 0 : nearest[known];
  });
}

/**
 * The sums over all of a function's frames. A stack counts once, however often it recurses.
 * @param {Tree} tree
 * @param {number} wanted  A function.
 */
export function sumFunction({ size, parent, func, self, total }, wanted) {
  const nodes = rowsHolding(func.subarray(0, size), wanted);
  const outer = nearestAbove(parent, nodes);
  const sum = { self: 0, total: 0, frames: nodes.length };
  nodes.forEach((node, index) => {
    sum.self += self[node];
    if (!outer[index]) sum.total += total[node];
  });
  return sum;
}

/**
 * The same sums for every function, in one walk.
 * @param {Tree} tree
 */
export function sumFunctions({ functions, parent, func, firstChild, nextSibling, ...tree }) {
  const self = new Float64Array(functions.names.length);
  const total = new Float64Array(self.length);
  const open = new Int32Array(self.length);
  for (let node = firstChild[0]; node;) {
    self[func[node]] += tree.self[node];
    if (open[func[node]]++ === 0) total[func[node]] += tree.total[node];
    let next = firstChild[node];
    for (; !next && node; node = parent[node]) {
      open[func[node]]--;
      next = nextSibling[node];
    }
    node = next;
  }
  return { self, total };
}

/**
 * The frames that a question is about, as a 1 for each node.
 * @param {Tree} tree
 * @param {{ node: number } | { func: number }} subject  One frame, or all of a function's.
 */
export function markFrames({ size, func }, subject) {
  const marked = new Uint8Array(size);
  if ("node" in subject) marked[subject.node] = 1;
  else for (const node of rowsHolding(func.subarray(0, size), subject.func)) marked[node] = 1;
  return marked;
}

/**
 * The marked frames and all that they call.
 * @param {Tree} tree
 * @param {Uint8Array} marked
 */
export function withCallees({ size, parent }, marked) {
  const inside = marked.slice();
  for (let node = marked.indexOf(1) + 1; node < size; node++) inside[node] |= inside[parent[node]];
  return inside;
}

const PRIOR_SAMPLES = 2;

/** The variance of all rows, shown or not, and that of the samples that are added to each side. */
const wholeOf = rememberLast((/** @type {Selection["costs"]} */ costs) => {
  const [weight, count, variance] = ["weight", "samples", "variance"].map((name) =>
    Array.from(costs.column(name)).reduce((sum, value) => sum + value, 0),
  );
  const samples = Math.max(count, 1);
  return { variance, prior: PRIOR_SAMPLES * Math.min(variance / samples, (weight / samples) ** 2) };
});

/**
 * The self cost of the marked frames, how many samples it rests on, and its error: one standard
 * deviation, by the rules of selection_error() and findings_error() in collector/analysis.
 * @param {Type} type
 * @param {Tree} tree
 * @param {Uint8Array} marked
 */
export function weighEvidence(type, tree, marked) {
  const { nodeOfStack, selection } = tree;
  const { costs, stackOfRow } = selection;
  const [weights, counts, variances] = ["weight", "samples", "variance"].map((name) =>
    costs.column(name),
  );
  let weight = 0;
  let samples = 0;
  let variance = type.unseenVariance ?? 0;
  for (let row = 0; row < weights.length; row++) {
    const stack = stackOfRow[row] | 0;
    if (stack === DROPPED || !marked[nodeOfStack[stack]]) continue;
    weight += weights[row];
    samples += counts[row];
    variance += variances[row];
  }
  // Clocks fix the total of time, so only its division is in doubt.
  if (type.unit === "microseconds") {
    const whole = wholeOf(costs);
    const inside = variance + whole.prior;
    const outside = Math.max(whole.variance - variance, 0) + whole.prior;
    variance = inside && (inside * outside) / (inside + outside);
  }
  const hasError = type.countsSamples !== false && type.lostShare !== null;
  const error = hasError ? Math.hypot(Math.sqrt(variance), weight * (type.lostShare ?? 0)) : 0;
  return { weight, samples, error };
}

/**
 * The whole run's cost, by row of `threads`.
 * @param {Profile} profile
 * @param {Type} type
 */
export function weighThreads(profile, type) {
  const costs = profile.costsOf(type);
  const [thread, weight] = [costs.column("thread"), costs.column("weight")];
  const sums = new Float64Array(profile.tables.threads.rows);
  for (let row = 0; row < costs.rows; row++) sums[thread[row]] += weight[row];
  return sums;
}

/** @param {Tree} tree */
export function countSamples({ selection: { costs, stackOfRow } }) {
  const counts = costs.column("samples");
  let samples = 0;
  for (let row = 0; row < costs.rows; row++) {
    if (stackOfRow[row] !== DROPPED) samples += counts[row];
  }
  return samples;
}

/**
 * The stacks that end in a marked frame, in order.
 * @param {Tree} tree
 * @param {Uint8Array} marked
 */
function markedStacks({ nodeOfStack }, marked) {
  const nodes = rowsHolding(marked, 1);
  if (nodes.length <= 1) return nodes.flatMap((node) => rowsHolding(nodeOfStack, node));
  const stacks = [];
  for (let stack = 1; stack < nodeOfStack.length; stack++) {
    if (nodeOfStack[stack] && marked[nodeOfStack[stack]]) stacks.push(stack);
  }
  return stacks;
}

/**
 * The cost that passes through each line of the marked frames, costliest first. Where they recurse,
 * it goes to the innermost, so that the lines add up to the total.
 * @param {Profile} profile
 * @param {Tree} tree
 * @param {Uint8Array} marked
 * @returns {{ lines: Line[], inlined: "always" | "sometimes" | "never" }}
 */
export function weighLines(profile, tree, marked) {
  const { stackTotal } = tree;
  const { stacks } = tree.selection;
  const { frames } = profile.tables;
  /** @type {Map<number, number>} */
  const byFrame = new Map();
  /** @type {(frame: number, weight: number) => void} */
  const charge = (frame, weight) => void byFrame.set(frame, (byFrame.get(frame) ?? 0) + weight);
  const charged = markedStacks(tree, marked).filter((stack) => stacks.frame[stack]);
  const outer = nearestAbove(stacks.parent, charged);
  charged.forEach((stack, index) => {
    charge(stacks.frame[stack], stackTotal[stack]);
    if (outer[index]) charge(stacks.frame[outer[index]], -stackTotal[stack]);
  });
  /** @type {Map<string, Line>} */
  const lines = new Map();
  for (const [frame, weight] of byFrame) {
    const [file, line] = [profile.text("frames", "file", frame), frames.column("line")[frame]];
    const place = `${line} ${file}`;
    lines.set(place, { file, line, total: (lines.get(place)?.total ?? 0) + weight });
  }
  const inlined = [...byFrame.keys()].filter((frame) => frames.column("inlined")[frame]).length;
  return {
    lines: [...lines.values()].filter(({ total }) => total > 0).sort((a, b) => b.total - a.total),
    inlined: inlined === 0 ? "never" : inlined === byFrame.size ? "always" : "sometimes",
  };
}
