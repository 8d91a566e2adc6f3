// Puts each stack under root frames that name its group. The names are those of
// collector/analysis/group_names.c and groups.c.
import { shortenTo } from "../base/format.js";
import { rememberLast } from "../base/remember.js";
import { TAG_PREFIX, contextsOf } from "./contexts.js";
import { extendFunctions } from "./functions.js";
import { moveCosts } from "./restack.js";

/** @import { Profile } from "./profile.js" */
/** @import { Selection } from "./tree.js" */
/**
 * @typedef {object} Grouping
 * @property {string} name  In the address.
 * @property {string} title
 * @property {(thread: number) => string[]} rootsOf  Outermost first.
 */

const MOST_CHARACTERS = 120;

/**
 * Adds the thread's id or else the process's, unless another tool's file gives neither.
 * @param {string} name
 * @param {Profile} profile
 * @param {number} process
 */
export function withId(name, { tables: { processes } }, process, tid = 0) {
  const [pid, ownPid, namespace] = ["pid", "ownPid", "namespace"].map(
    (column) => processes.column(column)[process],
  );
  const container = namespace && (tid || pid === ownPid) ? `@${namespace}` : "";
  return tid || pid ? `${name} (${tid || pid}${container})` : name;
}

/**
 * @param {Profile} profile
 * @param {number} process
 */
export function nameProcess(profile, process) {
  const name =
    profile.text("processes", "command", process) || profile.text("processes", "name", process);
  return withId(shortenTo(name, MOST_CHARACTERS), profile, process);
}

/**
 * @param {Profile} profile
 * @param {number} thread
 */
export function nameThread(profile, thread) {
  const { threads } = profile.tables;
  const tid = threads.column("tid")[thread];
  const name = tid ? profile.text("threads", "name", thread) : "[no thread]";
  return withId(name, profile, threads.column("process")[thread], tid);
}

/**
 * By span and by each tag, for those that the profile has.
 * @param {Profile} profile
 * @returns {Grouping[]}
 */
export function contextGroupings(profile) {
  const contexts = contextsOf(profile);
  /** @type {Grouping} */
  const bySpan = {
    name: "span",
    title: "Span",
    rootsOf(thread) {
      const names = contexts.spansOf(thread).map((span) => contexts.spanNames[span]);
      return names.length > 0 ? names : ["[no span]"];
    },
  };
  /** @type {(key: string) => Grouping} */
  const byTag = (key) => ({
    name: TAG_PREFIX + key,
    title: `Tag ${key}`,
    rootsOf(thread) {
      const value = contexts.tagsOf(thread).get(key);
      return [value === undefined ? `[no ${key}]` : `${key}=${value}`];
    },
  });
  return [...(contexts.hasSpans ? [bySpan] : []), ...contexts.tagKeys.map(byTag)];
}

export const groupingsOf = rememberLast(
  /** @type {(profile: Profile) => Grouping[]} */
  (profile) => [
    {
      name: "process",
      title: "Process",
      rootsOf: (thread) => [nameProcess(profile, profile.tables.threads.column("process")[thread])],
    },
    { name: "thread", title: "Thread", rootsOf: (thread) => [nameThread(profile, thread)] },
    ...contextGroupings(profile),
  ],
);

/**
 * @param {Selection} selection
 * @param {Grouping} grouping
 * @returns {Selection}
 */
export function groupStacks(selection, { rootsOf }) {
  const { stacks } = selection;
  const { functions, add } = extendFunctions(selection.functions);
  const grouped = { parent: [0], func: [0], frame: [0] };
  /** @type {(parent: number, func: number, frame: number) => number} */
  const addRow = (parent, func, frame) => {
    grouped.parent.push(parent);
    grouped.func.push(func);
    return grouped.frame.push(frame) - 1;
  };
  /** @type {Map<string, Map<number, number>>} By a group's functions, each stack's copy. */
  const groups = new Map();
  const copiesFor = (/** @type {number} */ thread) => {
    const roots = rootsOf(thread).map((name) => add(name));
    const copies =
      groups.get(roots.join()) ??
      new Map([[0, roots.reduce((outer, func) => addRow(outer, func, 0), 0)]]);
    groups.set(roots.join(), copies);
    return copies;
  };
  /** @type {Map<number, Map<number, number>>} */
  const byThread = new Map();
  const threads = selection.costs.column("thread");
  const moved = moveCosts(selection, (leaf, row) => {
    const copies = byThread.get(threads[row]) ?? copiesFor(threads[row]);
    byThread.set(threads[row], copies);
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
