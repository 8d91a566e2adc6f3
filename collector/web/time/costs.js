// The costs within a time range, by the rules of collector/analysis/select.c.
import { formatAmount } from "../base/format.js";
import { peakRows } from "./peaks.js";
import { HEAP, columnsOf, liveSign } from "./timeline.js";

/** @import { Type } from "../model/profile.js" */
/** @import { Span, Timeline } from "./timeline.js" */
/** @typedef {{ rows: number, column: (name: string) => Float64Array }} Costs  As `costs.TYPE`, but a stack may have several rows. */

const BLOCK_SCALE = 256;
const VERDICT_TYPES = ["lost", "growing"];
const MIXES = [0x9e3779b1, 0x85ebca6b, 0xc2b2ae35];

/** Sums by thread, stack and wait. */
class Sums {
  rows = 0;

  /**
   * @param {number} capacity
   * @param {boolean} merges  Like rows need only be found when some of them take weight away.
   */
  constructor(capacity, merges) {
    const column = () => new Float64Array(capacity);
    this.columns = {
      thread: column(),
      stack: column(),
      wait: column(),
      weight: column(),
      samples: column(),
      variance: column(),
    };
    this.slots = new Int32Array(merges ? 2 ** Math.ceil(Math.log2(2 * capacity + 2)) : 0);
  }

  /**
   * @param {number} thread
   * @param {number} stack
   * @param {number} wait
   */
  rowOf(thread, stack, wait) {
    const { slots, columns } = this;
    if (slots.length === 0) return this.#add(thread, stack, wait);
    const mask = slots.length - 1;
    const hash =
      Math.imul(thread, MIXES[0]) ^ Math.imul(stack, MIXES[1]) ^ Math.imul(wait, MIXES[2]);
    let slot = (hash ^ (hash >>> 15)) & mask;
    for (; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const row = slots[slot] - 1;
      const isSame = columns.stack[row] === stack && columns.thread[row] === thread;
      if (isSame && columns.wait[row] === wait) return row;
    }
    slots[slot] = this.rows + 1;
    return this.#add(thread, stack, wait);
  }

  /** @type {(thread: number, stack: number, wait: number) => number} */
  #add(thread, stack, wait) {
    this.columns.thread[this.rows] = thread;
    this.columns.stack[this.rows] = stack;
    this.columns.wait[this.rows] = wait;
    return this.rows++;
  }

  /** @returns {Costs} */
  positive() {
    /** @type {Record<string, Float64Array>} */
    const columns = this.columns;
    const all = Object.values(columns);
    let rows = 0;
    for (let row = 0; row < this.rows; row++) {
      if (columns.weight[row] <= 0) continue;
      if (rows < row) for (const column of all) column[rows] = column[row];
      rows++;
    }
    return { rows, column: (name) => columns[name].subarray(0, rows) };
  }
}

/**
 * Halves go away from zero, as in C.
 * @param {number} value
 */
function round(value) {
  return value < 0 ? -Math.round(-value) : Math.round(value);
}

/**
 * A sample that straddles an end of the range counts in proportion.
 * @param {Timeline} timeline
 * @param {Type} type
 * @param {Span} range
 */
function sumSamples({ tables, types }, type, { from, to }) {
  const [thread, stack, wait, kinds] = columnsOf(tables.samples, "thread stack wait kinds");
  const [start, length] = columnsOf(tables.samples, "start length");
  const [weight, samples, variance] = columnsOf(tables.samples, "weight samples variance");
  const { sampleKinds } = types[type.name];
  let takesAway = false;
  for (let row = 0; row < weight.length; row++) takesAway ||= weight[row] < 0;
  const sums = new Sums(tables.samples.rows, takesAway);
  for (let row = 0; row < tables.samples.rows; row++) {
    if (!(kinds[row] & sampleKinds)) continue;
    const end = start[row] + length[row];
    const isInside = start[row] >= from && start[row] < to && end <= to;
    const part = isInside ? 1 : (Math.min(end, to) - Math.max(start[row], from)) / length[row];
    if (!(part > 0) || round(weight[row] * part) === 0) continue;
    const sum = sums.rowOf(thread[row], stack[row], wait[row]);
    sums.columns.weight[sum] += round(weight[row] * part);
    sums.columns.samples[sum] += round(samples[row] * part);
    sums.columns.variance[sum] += variance[row] * part;
  }
  return sums.positive();
}

/**
 * By row of heapChanges: 1 if it adds to the answer, -1 if it takes away, 0 if it has no part.
 * @param {Timeline} timeline
 * @param {Type} type
 * @param {Span} range
 * @returns {(row: number) => number}
 */
function heapSigns({ tables, types, heapGrainUs }, type, { from, to }) {
  const [time, birth, heap] = columnsOf(tables.heapChanges, "time birth heap");
  const [effects] = columnsOf(tables.heapChanges, "effects");
  const isInPeak = type.name === "peak" && peakRows(tables, { from, to });
  const [start, replaced] = columnsOf(tables.heaps, "start replaced");
  const counted = type.name === "short-lived" ? HEAP.brief : HEAP.counts;
  // A merged change bears the time at which its grain starts, and so comes after that time.
  const last = heapGrainUs > 1 ? to - 1 : to;
  return (row) => {
    if (Boolean(effects[row] & HEAP.mapped) !== (type.name === "mapped")) return 0;
    if (isInPeak) return isInPeak(row) ? liveSign(effects[row]) : 0;
    if (birth[row] < from || birth[row] >= to) return 0;
    if (!types[type.name].isLive) return effects[row] & counted ? 1 : 0;
    const isCurrent =
      start[heap[row]] < to && (replaced[heap[row]] < 0 || to <= replaced[heap[row]]);
    return isCurrent && time[row] <= last ? liveSign(effects[row]) : 0;
  };
}

/**
 * @param {Timeline} timeline
 * @param {Type} type
 * @param {Span} range
 */
function sumHeap(timeline, type, range) {
  const changes = timeline.tables.heapChanges;
  const inBlocks = type.unit === "count";
  const [thread, stack, samples, estimated] = columnsOf(changes, "thread stack samples estimated");
  const amounts = inBlocks ? "blocks256 blocksDeviation256" : "bytes bytesDeviation";
  const [weight, deviation, dither] = columnsOf(changes, `${amounts} dither`);
  const scale = inBlocks ? BLOCK_SCALE : 1;
  const signOf = heapSigns(timeline, type, range);
  const sums = new Sums(changes.rows, true);
  const { columns } = sums;
  const estimatedSums = new Float64Array(changes.rows);
  const dithers = new Uint8Array(changes.rows);
  for (let row = 0; row < changes.rows; row++) {
    const sign = signOf(row);
    if (!sign) continue;
    const sum = sums.rowOf(thread[row], stack[row], 0);
    columns.weight[sum] += (sign * weight[row]) / scale;
    columns.samples[sum] += sign * samples[row];
    columns.variance[sum] += sign * (deviation[row] / scale) ** 2;
    dithers[sum] ||= dither[row];
    estimatedSums[sum] += sign * estimated[row];
  }
  for (let sum = 0; sum < sums.rows; sum++) {
    // Frees cancel their blocks' variance only roughly, and what is left may be exact.
    if (!estimatedSums[sum] || columns.variance[sum] < 0) columns.variance[sum] = 0;
    const fraction = columns.weight[sum] % 1;
    columns.variance[sum] += fraction * (1 - fraction);
    columns.weight[sum] = Math.floor(columns.weight[sum] + dithers[sum] / BLOCK_SCALE);
  }
  return sums.positive();
}

/**
 * @param {Timeline} timeline
 * @param {Type} type
 */
function whyNoRange({ tables, types }, type) {
  const instead = "so this is not narrowed to the range. Use `prof report --from --to`.";
  if (VERDICT_TYPES.includes(type.name)) return `The page cannot judge leaks again, ${instead}`;
  if (types[type.name].sampleKinds || tables.heapChanges) return "";
  return `The page has no room for the times of so many allocations, ${instead}`;
}

/**
 * The range that the page can give for a type: within the report's own, and on its grain.
 * @param {Timeline} timeline
 * @param {Type} type
 * @param {number} from  0 for an open end, as is `to`.
 * @param {number} to
 */
export function snapRange(timeline, type, from, to) {
  const { originUs, fromUs, toUs, lengthUs } = timeline;
  const isOfSamples = timeline.types[type.name].sampleKinds;
  const merged = isOfSamples ? timeline.sampleGrainUs : timeline.heapGrainUs;
  const grain = whyNoRange(timeline, type) ? 1 : merged;
  const snap = (/** @type {number} */ time) =>
    Math.round((time + originUs) / grain) * grain - originUs;
  const first = snap(from);
  const last = to && Math.max(snap(to), first + grain, snap(0) > 0 ? 1 : snap(0) + grain);
  const isPastEnd = grain > 1 && last >= lengthUs;
  return {
    from: Math.max(from && first, fromUs),
    to: !last || isPastEnd ? toUs : Math.min(last, toUs || last),
    grain,
  };
}

/**
 * `costs` is absent for a type that cannot be ranged. `note` is what the reader must be told.
 * @param {Timeline} timeline
 * @param {Type} type
 * @param {number} askedFrom  0 for an open end, as is `askedTo`.
 * @param {number} askedTo
 * @returns {Span & { costs: Costs | undefined, note: string }}
 */
export function costsInRange(timeline, type, askedFrom, askedTo) {
  const { from, to, grain } = snapRange(timeline, type, askedFrom, askedTo);
  const refusal = whyNoRange(timeline, type);
  if (refusal) return { costs: undefined, from, to, note: refusal };
  const sum = timeline.types[type.name].sampleKinds ? sumSamples : sumHeap;
  const costs = sum(timeline, type, { from: from || -Infinity, to: to || Infinity });
  const step = formatAmount(grain, "microseconds");
  const note = `This page keeps times to ${step}, so the range snaps to that and its edges are approximate.`;
  return { costs, from, to, note: grain > 1 ? note : "" };
}

/**
 * By stack, when it first had cost of its own; Infinity if it never did, or if that is unknown.
 * @param {Timeline} timeline
 * @param {Type} type
 * @param {number} stackCount
 */
export function firstTimes({ tables, types }, type, stackCount) {
  const first = new Float64Array(stackCount).fill(Infinity);
  const { sampleKinds } = types[type.name];
  const table = sampleKinds ? tables.samples : tables.heapChanges;
  if (!table) return first;
  const [stack, time] = columnsOf(table, sampleKinds ? "stack start" : "stack birth");
  const kinds = sampleKinds ? table.column("kinds") : undefined;
  for (let row = 0; row < table.rows; row++) {
    if (kinds && !(kinds[row] & sampleKinds)) continue;
    first[stack[row]] = Math.min(first[stack[row]], time[row]);
  }
  return first;
}
