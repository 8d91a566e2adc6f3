// The layout of the timeline of commands: a row for each process, under its parent.
import { columnsOf } from "./timeline.js";

/** @import { Profile } from "../model/profile.js" */
/** @import { Span } from "./timeline.js" */
/** @typedef {Span & { process: number, depth: number, cpu: number, command: string }} CommandRow */

/**
 * The processes that the page holds. The rows of the others are blank.
 * @param {Profile} profile
 */
export function processesOf(profile) {
  const pids = profile.tables.processes.column("pid");
  return [...pids.keys()].filter((process) => pids[process]);
}

/** @param {Profile} profile */
export function hasCommands(profile) {
  return processesOf(profile).length > 1;
}

/**
 * The processes that ran within a span.
 * @param {Profile} profile
 * @param {Span} span
 * @param {boolean} longestFirst  Otherwise siblings go by their start.
 * @returns {CommandRow[]}
 */
export function commandRows(profile, span, longestFirst) {
  const [parent, start, end, cpu] = columnsOf(profile.tables.processes, "parent start end cpu");
  const shown = processesOf(profile).filter(
    (row) => end[row] >= span.from && start[row] <= span.to,
  );
  shown.sort(
    (a, b) => (longestFirst && end[b] - start[b] - (end[a] - start[a])) || start[a] - start[b],
  );
  /** @type {Map<number, number[]>} */
  const children = new Map([0, ...shown].map((process) => [process, []]));
  for (const process of shown) (children.get(parent[process]) ?? children.get(0))?.push(process);
  const rows = [];
  const pending = [{ process: 0, depth: -1 }];
  for (let next; (next = pending.pop());) {
    const { process, depth } = next;
    for (const child of children.get(process)?.reverse() ?? []) {
      pending.push({ process: child, depth: depth + 1 });
    }
    if (!process) continue;
    const [full, name] = ["command", "name"].map((key) => profile.text("processes", key, process));
    const command = full || name;
    rows.push({
      process,
      depth,
      from: start[process],
      to: end[process],
      cpu: cpu[process],
      command,
    });
  }
  return rows;
}
