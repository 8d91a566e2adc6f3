// What is known about a frame beyond its width: its function's sums, its lines, its uncertainty.
// Each answer is a pass or two over the columns. That is quick enough to follow the pointer, where
// an index of every answer would stall the first one.

/** @import { Profile, Type } from "./profile.js" */
/** @import { Tree } from "./tree.js" */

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
 * How many samples a frame's total rests on, and its error: one standard deviation, by the rule of
 * selection_error() in collector/analysis/select.c.
 * @param {Profile} profile
 * @param {Type} type
 * @param {Tree} tree
 * @param {number} node
 */
export function weighEvidence(profile, type, { size, parent, total, nodeOfStack }, node) {
  const inside = new Uint8Array(size).fill(1, node, node + 1);
  for (let callee = node + 1; callee < size; callee++) inside[callee] = inside[parent[callee]];
  const costs = profile.costsOf(type);
  const [stacks, counts, variances] = ["stack", "samples", "variance"].map((name) =>
    costs.column(name),
  );
  let samples = 0;
  let variance = 0;
  let wholeVariance = 0;
  for (let row = 0; row < stacks.length; row++) {
    wholeVariance += variances[row];
    if (!inside[nodeOfStack[stacks[row]]]) continue;
    samples += counts[row];
    variance += variances[row];
  }
  // Clocks fix the total of time, so only its division is in doubt.
  if (type.unit === "microseconds" && variance > 0) {
    variance *= total[node] < total[0] ? Math.max(1 - variance / wholeVariance, 0) : 0;
  }
  return { samples, error: Math.sqrt(variance) };
}

/**
 * Where a frame's code is. `costliest` is the line of it that the most cost passes through.
 * @param {Profile} profile
 * @param {Tree} tree
 * @param {number} node
 */
export function locateNode(profile, tree, node) {
  const { nodeOfStack, stackTotal } = tree;
  const { stacks, frames, functions } = profile.tables;
  /** @type {Map<number, number>} */
  const weightOfFrame = new Map();
  for (let stack = 0; node > 0 && (stack = nodeOfStack.indexOf(node, stack + 1)) > 0;) {
    const frame = stacks.column("frame")[stack];
    weightOfFrame.set(frame, (weightOfFrame.get(frame) ?? 0) + stackTotal[stack]);
  }
  const ranked = [...weightOfFrame].sort((a, b) => b[1] - a[1]).map(([frame]) => frame);
  const costliest = ranked.find((frame) => frames.column("line")[frame]) ?? 0;
  const func = tree.func[node];
  return {
    inlined: node > 0 && ranked.every((frame) => frames.column("inlined")[frame]),
    binary: profile.text("modules", "name", functions.column("module")[func]),
    declared: {
      file: profile.text("functions", "file", func),
      line: functions.column("line")[func],
    },
    costliest: {
      file: profile.text("frames", "file", costliest),
      line: frames.column("line")[costliest],
    },
  };
}
