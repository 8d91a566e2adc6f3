// CPU, heap and resident memory over time, in equal bins.
import { SECOND_US, formatAmount } from "../base/format.js";
import { SPLITS, processOfThread } from "./splits.js";
import { columnsOf, liveSign, wholeSpan } from "./timeline.js";

/** @import { Profile, Type } from "../model/profile.js" */
/** @import { Split } from "./splits.js" */
/** @import { Span, Timeline } from "./timeline.js" */
/** @typedef {{ label: string, values: Float64Array, area?: number, isRest?: boolean }} Series */
/** @typedef {Span & { binUs: number, grainUs: number, series: Series[], totals: Float64Array }} Plot */
/**
 * @typedef {object} Bins
 * @property {Profile} profile
 * @property {Timeline} timeline
 * @property {number} from
 * @property {number} binUs
 * @property {number} count
 * @property {(Float64Array | undefined)[]} ofThread  Where each thread's cost goes, if it is kept.
 */
/**
 * @typedef {object} Measure
 * @property {string} name
 * @property {string} title
 * @property {string} meaning
 * @property {(value: number) => string} format
 * @property {(timeline: Timeline) => number} grainUs
 * @property {(bins: Bins) => void} fill
 * @property {boolean} [isRate]
 * @property {boolean} [isOfProcesses]
 */

const MOST_BINS = 240;
const SHORTEST_BIN_US = 10_000;
const MOST_SERIES = 6;
// Of the largest series. A smaller one cannot be seen, and gets no colour of its own.
const LEAST_SHARE = 0.005;

/**
 * Weight for each microsecond, which for CPU time is cores.
 * @param {Bins} bins
 * @param {string} typeName
 */
function fillRate({ timeline, from, binUs, count, ofThread }, typeName) {
  const { samples } = timeline.tables;
  const [thread, start, length, kinds, weight] = columnsOf(
    samples,
    "thread start length kinds weight",
  );
  const { sampleKinds } = timeline.types[typeName];
  for (let row = 0; row < samples.rows; row++) {
    const values = ofThread[thread[row]];
    if (!values || !(kinds[row] & sampleKinds)) continue;
    const first = (start[row] - from) / binUs;
    const last = first + Math.max(length[row], 1) / binUs;
    const rate = weight[row] / Math.max(length[row], 1);
    for (let bin = Math.max(0, Math.floor(first)); bin < Math.min(last, count); bin++) {
      values[bin] += rate * (Math.min(last, bin + 1) - Math.max(first, bin));
    }
  }
}

/**
 * Adds bytes to the bins that end while they are held.
 * @param {Bins} bins
 * @param {Float64Array | undefined} values
 * @param {number} bytes
 * @param {Span} held
 */
function hold({ from, binUs, count }, values, bytes, held) {
  const first = Math.max(0, Math.ceil((held.from - from) / binUs) - 1);
  const end = Math.min(count, Math.ceil((held.to - from) / binUs) - 1);
  for (let bin = first; values && bin < end; bin++) values[bin] += bytes;
}

/**
 * When a process gave back its memory. The one that ends the run keeps it, however late it was reaped.
 * @param {Bins} bins
 * @param {number} process
 */
function releaseOf({ profile, timeline }, process) {
  const [parent, end] = columnsOf(profile.tables.processes, "parent end");
  const endsTheRun = !parent[process] && end.every((us) => us <= end[process]);
  return endsTheRun || end[process] >= timeline.lengthUs ? Infinity : end[process];
}

/** @param {Bins} bins */
function fillHeap(bins) {
  const { heapTotals, heaps } = bins.timeline.tables;
  const [time, thread, heap, effects, bytes] = columnsOf(
    heapTotals,
    "time thread heap effects bytes",
  );
  const [process, start, replaced] = columnsOf(heaps, "process start replaced");
  const ends = replaced.map((us, row) => (us < 0 ? releaseOf(bins, process[row]) : us));
  for (let row = 0; row < heapTotals.rows; row++) {
    // Merging rounds a time down, perhaps to before its process was born.
    const held = { from: Math.max(time[row], start[heap[row]]), to: ends[heap[row]] };
    hold(bins, bins.ofThread[thread[row]], liveSign(effects[row]) * bytes[row], held);
  }
}

/** @param {Bins} bins */
function fillResident(bins) {
  const { residents } = bins.timeline.tables;
  const [process, time, bytes] = columnsOf(residents, "process time bytes");
  const ofProcess = new Map();
  bins.ofThread.forEach((values, thread) => {
    if (values) ofProcess.set(processOfThread(bins.profile, thread), values);
  });
  for (let row = 0; row < residents.rows; row++) {
    const to = process[row + 1] === process[row] ? time[row + 1] : releaseOf(bins, process[row]);
    hold(bins, ofProcess.get(process[row]), bytes[row], { from: time[row], to });
  }
}

/** @param {number} bytes */
const formatLevel = (bytes) => formatAmount(Math.max(0, bytes), "bytes");

/** @type {Measure[]} */
export const MEASURES = [
  {
    name: "cpu",
    title: "CPU",
    meaning: "Cores in use, from samples",
    format: (cores) => `${Math.max(0, cores).toFixed(2)} cores`,
    grainUs: (timeline) => timeline.sampleGrainUs,
    fill: (bins) => fillRate(bins, "cpu"),
    isRate: true,
  },
  {
    name: "heap",
    title: "Heap",
    meaning: "Live bytes at the end of this time",
    format: formatLevel,
    grainUs: (timeline) => timeline.totalGrainUs,
    fill: fillHeap,
  },
  {
    name: "rss",
    title: "RSS",
    meaning: "Resident bytes as last read; a shared page counts in each process",
    format: formatLevel,
    grainUs: () => 1,
    fill: fillResident,
    isOfProcesses: true,
  },
];

/**
 * Another tool's file has no heap or resident memory over time, and only its CPU time is cores.
 * @param {Type} type
 * @returns {Measure}
 */
export function importedMeasure({ name, title, unit }) {
  if (name === "cpu") return MEASURES[0];
  const isTime = unit === "microseconds";
  return {
    ...MEASURES[0],
    name,
    title,
    meaning: isTime ? `Threads, from samples of ${title} time` : `${title} in each second`,
    format: (rate) =>
      isTime ? `${rate.toFixed(2)} threads` : `${formatAmount(rate * SECOND_US, unit)} a second`,
    fill: (bins) => fillRate(bins, name),
  };
}

/**
 * @param {Series[]} series
 * @param {number} count
 */
function sumOf(series, count) {
  const sums = new Float64Array(count);
  for (const { values } of series) values.forEach((value, bin) => (sums[bin] += value));
  return sums;
}

/**
 * The largest series first, and the smallest as one.
 * @param {Profile} profile
 * @param {Timeline} timeline
 * @param {{ measure: Measure, split: Split, keepsThread: (thread: number) => boolean }} choice
 * @returns {Plot}
 */
export function plotOf(profile, timeline, { measure, split, keepsThread }) {
  const span = wholeSpan(timeline);
  const grainUs = measure.grainUs(timeline);
  // A level is known at any moment, but a rate over less than a grain would be made up.
  const shortestUs = Math.max(SHORTEST_BIN_US, measure.isRate ? grainUs : 0);
  const count = Math.max(1, Math.min(MOST_BINS, Math.floor((span.to - span.from) / shortestUs)));
  const binUs = (span.to - span.from) / count;
  const { label } = measure.isOfProcesses && split.name ? SPLITS[1] : split;
  /** @type {Map<string, Float64Array>} */
  const groups = new Map();
  const ofThread = Array.from({ length: profile.tables.threads.rows }, (_, thread) => {
    if (!thread || !keepsThread(thread)) return undefined;
    const name = label(profile, thread);
    if (!groups.has(name)) groups.set(name, new Float64Array(count));
    return groups.get(name);
  });
  measure.fill({ profile, timeline, from: span.from, binUs, count, ofThread });
  /** @type {Series[]} */
  const series = [...groups]
    .map(([name, values]) => ({ label: name, values, area: values.reduce((a, b) => a + b) }))
    .filter(({ area }) => area > 0)
    .sort((a, b) => b.area - a.area);
  const leastArea = (series[0]?.area ?? 0) * LEAST_SHARE;
  const visible = series.filter(({ area = 0 }) => area >= leastArea).length;
  const kept = Math.min(visible, MOST_SERIES - 1);
  if (series.length > kept + 1) {
    const rest = series.splice(kept);
    series.push({ label: `${rest.length} others`, values: sumOf(rest, count), isRest: true });
  }
  return { ...span, binUs, grainUs, series, totals: sumOf(series, count) };
}
