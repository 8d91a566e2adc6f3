// The ways to split cost among the series of a chart.
import { contextsOf } from "../model/contexts.js";
import { contextGroupings, nameThread, withId } from "../model/groups.js";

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
export function nameProgram(profile, process) {
  return withId(profile.text("processes", "name", process), profile, process);
}

/** @type {Split[]} */
export const SPLITS = [
  { name: "", title: "Not split", label: () => "Total" },
  {
    name: "process",
    title: "By process",
    label(profile, thread) {
      const process = processOfThread(profile, thread);
      if (profile.tables.processes.rows <= MOST_TOLD_APART) return nameProgram(profile, process);
      return profile.text("processes", "name", process);
    },
  },
  {
    name: "thread",
    title: "By thread",
    label(profile, thread) {
      if (contextsOf(profile).threadCount < MOST_TOLD_APART) return nameThread(profile, thread);
      return profile.text("threads", "name", thread) || "[no thread]";
    },
  },
];

/**
 * SPLITS, then those by span and by tag. Nested spans go by the innermost.
 * @param {Profile} profile
 * @returns {Split[]}
 */
export function splitsOf(profile) {
  /** @type {Split[]} */
  const byContext = contextGroupings(profile).map(({ name, title, rootsOf }) => ({
    name,
    title: `By ${title.replace(/^./, (letter) => letter.toLowerCase())}`,
    label: (_, thread) => rootsOf(thread).at(-1) ?? "",
  }));
  return [...SPLITS, ...byContext];
}
