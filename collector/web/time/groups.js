// The ways to split cost among the series of a chart. A new one, such as a tag, is a row of SPLITS.

/** @import { Profile } from "../model/profile.js" */
/**
 * @typedef {object} Split
 * @property {string} name  In the address.
 * @property {string} title
 * @property {(profile: Profile, thread: number) => string} label  Threads that share it are summed.
 */

// Past this many, the members of a pool or a build go by their name alone.
const MOST_TOLD_APART = 12;

/**
 * @param {Profile} profile
 * @param {number} thread
 */
export function processOfThread(profile, thread) {
  return profile.tables.threads.column("process")[thread];
}

/**
 * @param {Profile} profile
 * @param {number} process
 */
export function nameProcess(profile, process) {
  const pid = profile.tables.processes.column("pid")[process];
  return `${profile.text("processes", "name", process)} (${pid})`;
}

/**
 * @param {Profile} profile
 * @param {number} thread
 */
export function nameThread(profile, thread) {
  const tid = profile.tables.threads.column("tid")[thread];
  if (tid) return `${profile.text("threads", "name", thread)} (${tid})`;
  return `[no thread] (${profile.tables.processes.column("pid")[processOfThread(profile, thread)]})`;
}

/** @type {Split[]} */
export const SPLITS = [
  { name: "", title: "Not split", label: () => "Total" },
  {
    name: "process",
    title: "By process",
    label(profile, thread) {
      const process = processOfThread(profile, thread);
      if (profile.tables.processes.rows <= MOST_TOLD_APART) return nameProcess(profile, process);
      return profile.text("processes", "name", process);
    },
  },
  {
    name: "thread",
    title: "By thread",
    label(profile, thread) {
      if (profile.tables.threads.rows <= MOST_TOLD_APART) return nameThread(profile, thread);
      return profile.text("threads", "name", thread) || "[no thread]";
    },
  },
];
