// When each cost happened: the second pack, which collector/formats/page_timeline.c writes.
import { Table, unpack } from "../model/columns.js";

/** @import { TablePlace } from "../model/columns.js" */
/** @typedef {{ from: number, to: number }} Span  Microseconds from the start of the recording. */
/**
 * @typedef {object} TimelineManifest
 * @property {number} sampleGrainUs  1 when times are exact, as for the next two.
 * @property {number} heapGrainUs
 * @property {number} totalGrainUs
 * @property {number} originUs  The start on the recording's clock, to which grains are aligned.
 * @property {number} lengthUs
 * @property {number} fromUs  The report's own range, with 0 for an open end.
 * @property {number} toUs
 * @property {Record<string, { sampleKinds: number, isLive: boolean }>} types
 * @property {Record<string, TablePlace>} tables
 */
/** @typedef {Omit<TimelineManifest, "tables"> & { tables: Record<string, Table> }} Timeline */

/** As enum heap_effect in collector/profile/timeline.h. */
export const HEAP = { counts: 1, adds: 2, removes: 4, brief: 8, mapped: 16 };

/**
 * 1 if a change adds to what is live, -1 if it takes away, and otherwise 0.
 * @param {number} effects
 */
export function liveSign(effects) {
  return (effects & HEAP.adds ? 1 : 0) - (effects & HEAP.removes ? 1 : 0);
}

/**
 * @param {string} base64
 * @returns {Promise<Timeline>}
 */
export async function readTimeline(base64) {
  const { manifest, bytes } = await unpack(base64);
  const { tables, ...facts } = /** @type {TimelineManifest} */ (manifest);
  const read = Object.entries(tables).map(([name, place]) => [name, new Table(bytes, place)]);
  return { ...facts, tables: Object.fromEntries(read) };
}

/** The pack comes after the script, so that the first graph does not wait for it. */
export async function loadTimeline() {
  if (document.readyState === "loading") {
    await new Promise((done) => addEventListener("DOMContentLoaded", done, { once: true }));
  }
  return readTimeline(document.getElementById("timeline")?.textContent ?? "");
}

/**
 * The time that the page covers.
 * @param {Timeline} timeline
 * @returns {Span}
 */
export function wholeSpan({ fromUs, toUs, lengthUs }) {
  return { from: fromUs, to: Math.max(fromUs + 1, Math.min(toUs || lengthUs, lengthUs)) };
}

/**
 * @param {Table} table
 * @param {string} names  Separated by spaces.
 */
export function columnsOf(table, names) {
  return names.split(" ").map((name) => table.column(name));
}
