// What a process holds, and whether that grows over a series of readings.
import fs from "node:fs";

/** @typedef {{ name: string, allowance: number, read: (pid: number) => number }} Gauge */

/** @type {(pid: number, file: string) => string} */
const proc = (pid, file) => fs.readFileSync(`/proc/${pid}/${file}`, "utf8");

/** @type {(text: string, pattern: RegExp) => number} */
const countOf = (text, pattern) => text.match(pattern)?.length ?? 0;

/** @type {(pid: number, field: string) => number} */
export const statusOf = (pid, field) => parseInt(proc(pid, "status").split(`\n${field}:`)[1]);

/**
 * The helper thread has a descriptor table of its own, so every thread's is counted.
 * @param {number} pid
 */
function countDescriptors(pid) {
  let count = 0;
  for (const tid of fs.readdirSync(`/proc/${pid}/task`)) {
    try {
      count += fs.readdirSync(`/proc/${pid}/task/${tid}/fd`).length;
    } catch (error) {
      // A thread stays listed for a moment after it is joined.
      if (fs.existsSync(`/proc/${pid}/task/${tid}`)) throw error;
    }
  }
  return count;
}

/** @type {Gauge[]} */
export const GAUGES = [
  { name: "anonymous KiB", allowance: 512, read: (pid) => statusOf(pid, "RssAnon") },
  { name: "virtual KiB", allowance: 4096, read: (pid) => statusOf(pid, "VmSize") },
  { name: "mappings", allowance: 4, read: (pid) => countOf(proc(pid, "maps"), /\n/g) },
  { name: "descriptors", allowance: 0, read: countDescriptors },
  { name: "timers", allowance: 0, read: (pid) => countOf(proc(pid, "timers"), /^ID:/gm) },
  { name: "threads", allowance: 0, read: (pid) => statusOf(pid, "Threads") },
];

// Two for each quarter.
export const MIN_READINGS = 8;

/**
 * The first quarter is left for tables and caches to fill. A gauge has grown if all of the last
 * quarter is above all of the second, which a passing peak cannot cause.
 * @param {Gauge} gauge
 * @param {number[]} readings
 * @returns {{ grew: boolean, description: string }}
 */
export function judge({ name, allowance }, readings) {
  const quarter = Math.floor(readings.length / 4);
  const early = readings.slice(quarter, 2 * quarter);
  const late = readings.slice(-quarter);
  /** @param {number[]} values */
  const range = (values) => `${Math.min(...values)} to ${Math.max(...values)}`;
  return {
    grew: Math.min(...late) > Math.max(...early) + allowance,
    description: `${name}: ${range(early)} in the second quarter, ${range(late)} in the last`,
  };
}
