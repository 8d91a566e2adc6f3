// Puts each stack under a root frame that names its group.
import { shortenTo } from "../base/format.js";
import { extendFunctions } from "./functions.js";
import { moveCosts } from "./restack.js";

/** @import { Profile } from "./profile.js" */
/** @import { Selection } from "./tree.js" */
/**
 * @typedef {object} Grouping
 * @property {string} title
 * @property {string} column  The column of costs that decides the group.
 * @property {(profile: Profile, value: number) => string} nameOf
 */

const MOST_CHARACTERS = 120;

/**
 * As collector/analysis/fold.c names it.
 * @param {Profile} profile
 * @param {number} process
 */
export function nameProcess(profile, process) {
  const name =
    profile.text("processes", "command", process) || profile.text("processes", "name", process);
  return `${shortenTo(name, MOST_CHARACTERS)} (${profile.tables.processes.column("pid")[process]})`;
}

/**
 * @param {Profile} profile
 * @param {number} thread
 */
export function nameThread(profile, thread) {
  const { threads, processes } = profile.tables;
  const tid = threads.column("tid")[thread];
  if (tid) return `${profile.text("threads", "name", thread)} (${tid})`;
  return `[no thread] (${processes.column("pid")[threads.column("process")[thread]]})`;
}

/** @type {Record<string, Grouping>} */
export const GROUPINGS = {
  process: {
    title: "Process",
    column: "thread",
    nameOf: (profile, thread) =>
      nameProcess(profile, profile.tables.threads.column("process")[thread]),
  },
  thread: { title: "Thread", column: "thread", nameOf: nameThread },
};

/**
 * @param {Profile} profile
 * @param {Selection} selection
 * @param {Grouping} grouping
 * @returns {Selection}
 */
export function groupStacks(profile, selection, { column, nameOf }) {
  const { stacks } = selection;
  const { functions, add } = extendFunctions(selection.functions);
  const grouped = { parent: [0], func: [0], frame: [0] };
  /** @type {(parent: number, func: number, frame: number) => number} */
  const addRow = (parent, func, frame) => {
    grouped.parent.push(parent);
    grouped.func.push(func);
    return grouped.frame.push(frame) - 1;
  };
  /** @type {Map<number, Map<number, number>>} By the column's value, each stack's copy. */
  const groups = new Map();
  const values = selection.costs.column(column);
  const moved = moveCosts(selection, (leaf, row) => {
    const value = values[row];
    const copies = groups.get(value) ?? new Map([[0, addRow(0, add(nameOf(profile, value)), 0)]]);
    groups.set(value, copies);
    const missing = [];
    let known = leaf;
    for (; !copies.has(known); known = stacks.parent[known]) missing.push(known);
    let copy = copies.get(known) ?? 0;
    for (const stack of missing.reverse()) {
      copy = addRow(copy, stacks.func[stack], stacks.frame[stack]);
      copies.set(stack, copy);
    }
    return copy;
  });
  return { ...moved, stacks: grouped, functions };
}
