// What is known about a frame beyond its width: its function's sums, its lines, its uncertainty.
// Each answer is a pass or two over the columns. That is quick enough to follow the pointer, where
// an index of every answer would stall the first one.
import { DROPPED } from "./tree.js";

/** @import { Profile, Type } from "./profile.js" */
/** @import { Tree } from "./tree.js" */
/** @typedef {{ file: string, line: number, total: number }} Line */

/**
 * The sums over all of a function's frames. A stack counts once, however often it recurses.
 * @param {Tree} tree
 * @param {number} wanted  A function.
 */
export function sumFunction({ size, parent, func, self, total }, wanted) {
  const sum = { self: 0, total: 0, frames: 0 };
  const inside = new Uint8Array(size);
  for (let node = 1; node < size; node++) {
    inside[node] = inside[parent[node]];
    if (func[node] !== wanted) continue;
    sum.frames++;
    sum.self += self[node];
    if (!inside[node]) sum.total += total[node];
    inside[node] = 1;
  }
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
  else for (let node = 1; node < size; node++) marked[node] = Number(func[node] === subject.func);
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

/**
 * The self cost of the marked frames, how many samples it rests on, and its error: one standard
 * deviation, by the rule of selection_error() in collector/analysis/select.c.
 * @param {Type} type
 * @param {Tree} tree
 * @param {Uint8Array} marked
 * @param {Tree} [whole]  The tree that `tree` is a part of, made from the same costs.
 */
export function weighEvidence(type, tree, marked, whole = tree) {
  const { nodeOfStack, selection } = tree;
  const { costs, stackOfRow } = selection;
  const [weights, counts, variances] = ["weight", "samples", "variance"].map((name) =>
    costs.column(name),
  );
  let weight = 0;
  let samples = 0;
  let variance = 0;
  let wholeVariance = 0;
  for (let row = 0; row < costs.rows; row++) {
    if (whole.selection.stackOfRow[row] !== DROPPED) wholeVariance += variances[row];
    if (stackOfRow[row] === DROPPED || !marked[nodeOfStack[stackOfRow[row]]]) continue;
    weight += weights[row];
    samples += counts[row];
    variance += variances[row];
  }
  // Clocks fix the total of time, so only its division is in doubt.
  if (type.unit === "microseconds" && variance > 0) {
    variance *= weight < whole.total[0] ? Math.max(1 - variance / wholeVariance, 0) : 0;
  }
  return { weight, samples, error: Math.sqrt(variance) };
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
 * The cost that passes through each line of the marked frames, costliest first. Where they recurse,
 * it goes to the innermost, so that the lines add up to the total.
 * @param {Profile} profile
 * @param {Tree} tree
 * @param {Uint8Array} marked
 * @returns {{ lines: Line[], inlined: "always" | "sometimes" | "never" }}
 */
export function weighLines(profile, { nodeOfStack, stackTotal, selection: { stacks } }, marked) {
  const { frames } = profile.tables;
  /** @type {Map<number, number>} */
  const byFrame = new Map();
  /** @type {(frame: number, weight: number) => void} */
  const charge = (frame, weight) => void byFrame.set(frame, (byFrame.get(frame) ?? 0) + weight);
  const innermost = new Int32Array(nodeOfStack.length);
  for (let stack = 1; stack < innermost.length; stack++) {
    const outer = (innermost[stack] = innermost[stacks.parent[stack]]);
    if (!marked[nodeOfStack[stack]] || !nodeOfStack[stack] || !stacks.frame[stack]) continue;
    innermost[stack] = stack;
    charge(stacks.frame[stack], stackTotal[stack]);
    if (outer) charge(stacks.frame[outer], -stackTotal[stack]);
  }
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
