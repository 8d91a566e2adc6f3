// The layout of the flame chart: a lane for each thread, with its samples in order of time.
import { columnsOf } from "./timeline.js";

/** @import { Scale } from "./axis.js" */
/** @import { Timeline } from "./timeline.js" */
/**
 * @typedef {object} Slice  A sample, as wide as its weight. A lane's slices never overlap.
 * @property {number} role  The row of `threads` that it was charged to.
 * @property {number} from
 * @property {number} to
 * @property {number} weight
 * @property {number} samples
 * @property {ArrayLike<number>} path  Functions, root first.
 */
/** @typedef {{ thread: number, slices: Slice[], weight: number, depth: number }} Lane */
/** @typedef {{ func: number, depth: number, left: number, right: number, slice: number }} Bar */

// Slices this close, as a share of the shorter one, are one stretch of work.
const JOINING_SHARE = 0.5;
// A weight is an estimate, and need not fit between its neighbours. This is how far a slice may be
// moved from its sample to make room, or to close a gap in time that is all accounted for.
export const MOST_DRIFT_US = 200_000;

/**
 * Weights by row, after each negative one has been taken from samples like it, latest first.
 * @param {Timeline} timeline
 */
function settledWeights({ tables: { samples } }) {
  const weights = samples.column("weight").slice();
  if (weights.every((weight) => weight >= 0)) return weights;
  const columns = columnsOf(samples, "thread stack wait kinds");
  const debts = new Map();
  // The second pass is for a debt that was sorted before the sample that it corrects.
  for (let pass = 0; pass < 2; pass++) {
    for (let row = samples.rows - 1; row >= 0; row--) {
      const key = columns.map((column) => column[row]).join();
      const left = weights[row] - (debts.get(key) ?? 0);
      weights[row] = Math.max(0, left);
      debts.set(key, Math.max(0, -left));
    }
  }
  return weights;
}

/**
 * In order of thread.
 * @param {Timeline} timeline
 * @param {number} sampleKinds
 * @param {(thread: number) => boolean} keepsThread
 * @param {(stack: number) => ArrayLike<number> | undefined} pathOf  Undefined drops the stack.
 * @param {(role: number) => number} [realOf]
 * @returns {Lane[]}
 */
export function buildLanes(timeline, sampleKinds, keepsThread, pathOf, realOf = (role) => role) {
  const table = timeline.tables.samples;
  const [thread, start, length, stack] = columnsOf(table, "thread start length stack");
  const [kinds, samples] = columnsOf(table, "kinds samples");
  const weights = settledWeights(timeline);
  /** @type {Map<number, ArrayLike<number> | undefined>} */
  const paths = new Map();
  /** @type {Lane[]} */
  const lanes = [];
  const closedGapUs = sampleKinds === timeline.types.wall.sampleKinds ? MOST_DRIFT_US : 0;
  let busyUntil = 0;
  for (let row = 0; row < table.rows; row++) {
    const weight = weights[row];
    if (!(kinds[row] & sampleKinds) || !weight) continue;
    const role = thread[row];
    let lane = lanes.at(-1);
    if (lane?.thread !== realOf(role)) {
      lanes.push((lane = { thread: realOf(role), slices: [], weight: 0, depth: 0 }));
      busyUntil = -Infinity;
    }
    // A dropped sample keeps its place, so that a filter moves nothing.
    const free = start[row] - busyUntil > closedGapUs ? start[row] : busyUntil;
    const from = Math.min(free, start[row] + timeline.sampleGrainUs + MOST_DRIFT_US);
    const previous = lane.slices.at(-1);
    if (previous) previous.to = Math.min(previous.to, from);
    const latest = start[row] + length[row] + MOST_DRIFT_US;
    busyUntil = Math.max(from + 1, Math.min(from + weight, latest));
    if (!keepsThread(role)) continue;
    if (!paths.has(stack[row])) paths.set(stack[row], pathOf(stack[row]));
    const path = paths.get(stack[row]);
    if (!path) continue;
    lane.slices.push({ role, from, to: busyUntil, weight, samples: samples[row], path });
    lane.weight += weight;
    lane.depth = Math.max(lane.depth, path.length);
  }
  return lanes.filter(({ depth }) => depth > 0);
}

/**
 * The same slices with spans for frames, which makes a span's bar a run of samples too.
 * @param {Lane} lane
 * @param {(role: number) => number[]} spansOf
 * @returns {Lane}
 */
export function spanLane(lane, spansOf) {
  const depth = lane.slices.reduce((most, { role }) => Math.max(most, spansOf(role).length), 0);
  const slices = depth ? lane.slices.map((slice) => ({ ...slice, path: spansOf(slice.role) })) : [];
  return { ...lane, slices, depth };
}

/**
 * The index of the first slice that ends after a time.
 * @param {Slice[]} slices
 * @param {number} time
 */
export function sliceAfter(slices, time) {
  let [low, high] = [0, slices.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (slices[middle].to > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * How many frames two slices share; none if the thread did something else between them.
 * @param {Slice} earlier
 * @param {Slice} later
 * @param {number} [slackUs]  A gap that is too small to see.
 */
function sharedDepth(earlier, later, slackUs = 0) {
  const shorter = Math.min(earlier.to - earlier.from, later.to - later.from);
  if (later.from - earlier.to > Math.max(slackUs, shorter * JOINING_SHARE)) return 0;
  let depth = 0;
  while (depth < earlier.path.length && earlier.path[depth] === later.path[depth]) depth++;
  return depth;
}

/**
 * Where several slices fall in one pixel, the first stands for them all, so the cost of this
 * follows the width and not the number of samples.
 * @param {Lane} lane
 * @param {Scale} scale
 * @param {number} [rows]  How many to lay out, from the root.
 */
export function layOutLane({ slices }, scale, rows = Infinity) {
  /** @type {Bar[]} */
  const bars = [];
  /** @type {Bar[]} */
  const open = [];
  let previous;
  let index = sliceAfter(slices, scale.from);
  while (index < slices.length && slices[index].from < scale.to) {
    const slice = slices[index];
    const left = Math.max(scale.x(slice.from), open[0]?.right ?? 0);
    const right = Math.max(scale.x(slice.to), left + 1);
    const depthShown = Math.min(rows, slice.path.length);
    open.length = Math.min(
      open.length,
      previous ? sharedDepth(previous, slice, 2 * scale.usPerPx) : 0,
    );
    for (const bar of open) bar.right = right;
    for (let depth = open.length; depth < depthShown; depth++) {
      open.push({ func: slice.path[depth], depth, left, right, slice: index });
      bars.push(open[depth]);
    }
    previous = slice;
    index = Math.max(index + 1, sliceAfter(slices, scale.time(right)));
  }
  return bars;
}

/**
 * The unbroken run of slices around one that share its frames down to a depth.
 * @param {Lane} lane
 * @param {number} index
 * @param {number} depth
 */
export function runAround({ slices }, index, depth) {
  let [first, last] = [index, index];
  while (first > 0 && sharedDepth(slices[first - 1], slices[first]) > depth) first--;
  while (slices[last + 1] && sharedDepth(slices[last], slices[last + 1]) > depth) last++;
  const run = { from: slices[first].from, to: slices[last].to, weight: 0, self: 0, samples: 0 };
  for (const { weight, samples, path } of slices.slice(first, last + 1)) {
    run.weight += weight;
    run.samples += samples;
    if (path.length === depth + 1) run.self += weight;
  }
  return run;
}
