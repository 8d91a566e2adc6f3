// Which threads and stacks count, and which frames are removed or renamed. docs/queries.md states
// the rules.
import { contextFilter } from "./contexts.js";
import { scriptOf } from "./frame-kinds.js";
import { extendFunctions, locateFunction } from "./functions.js";
import { DROPPED } from "./tree.js";

/** @import { Profile } from "./profile.js" */
/** @import { Costs, Functions, Selection, Stacks } from "./tree.js" */
/**
 * @typedef {object} Rules  What is optional is by the profile's function, and absent when not in force.
 * @property {number} process  0 for all, as is `thread`.
 * @property {number} thread
 * @property {string[]} presets
 * @property {string[]} tags  Each is "KEY=VALUE".
 * @property {Uint8Array} [spans]  By the name of a span, unlike those that follow.
 * @property {Uint8Array} [focus]
 * @property {Uint8Array} [ignore]
 * @property {Uint8Array} [hide]
 * @property {string[]} [renamed]
 */
/**
 * @typedef {object} Filter
 * @property {boolean} changesNothing
 * @property {Functions} functions
 * @property {Stacks} stacks  The profile's rows, and perhaps one more.
 * @property {(thread: number) => boolean} keepsThread
 * @property {(stack: number) => number} chargedStack  Where a stack's cost goes, or DROPPED.
 */

export const PRESETS = {
  app: "Application code only",
  script: "Script frames only",
  "no-stdlib": "Hide the standard library",
  "no-idle": "Hide idle threads",
  "fold-recursion": "Fold recursion",
};

/** Takes the cost that has no frame left to hold it. */
export const HIDDEN_NAME = "[hidden]";

const SHARED_LIBRARY = /\.so(\.|$)/;

/**
 * By stack: 1 if any of its frames is marked.
 * @param {Stacks} stacks
 * @param {Uint8Array} marked  By function.
 */
function stacksHolding({ parent, func }, marked) {
  const holds = new Uint8Array(parent.length);
  for (let stack = 1; stack < holds.length; stack++) {
    holds[stack] = holds[parent[stack]] | marked[func[stack]];
  }
  return holds;
}

/**
 * @param {Profile} profile
 * @param {Rules} rules
 * @param {number} func
 */
function isHidden(profile, { hide, presets }, func) {
  const kind = profile.kindOf(func);
  if (hide?.[func] || (kind === "system" && presets.includes("no-stdlib"))) return true;
  const isCode = kind === "application" || kind === "system";
  if (isCode && presets.includes("script") && !scriptOf(profile, func)) return true;
  if (kind === "other" || !presets.includes("app")) return false;
  const { binary } = locateFunction(profile, profile.functions, func);
  const isPackaged = profile.tables.functions.column("isPackaged")[func] > 0;
  return kind !== "application" || isPackaged || SHARED_LIBRARY.test(binary);
}

/**
 * Hides, renames, then folds. The last row of the stacks is for those that lose every frame.
 * @param {Profile} profile
 * @param {Rules} rules
 */
function rewriteFrames(profile, rules) {
  const { functions, add } = extendFunctions(profile.functions);
  const { names } = profile.functions;
  const renamed = rules.renamed ?? names;
  const newNames = new Set(renamed.filter((name, func) => func && name !== names[func]));
  const shownAs = renamed.map((name, func) => {
    if (!func || !name || isHidden(profile, rules, func)) return 0;
    return newNames.has(name) ? add(name, func) : func;
  });
  const rows = profile.stacks.func.length;
  const [parent, func, frame, leaf] = Array.from({ length: 4 }, () => new Int32Array(rows + 1));
  parent.set(profile.stacks.parent);
  const folds = rules.presets.includes("fold-recursion");
  for (let stack = 1; stack < rows; stack++) {
    const shown = shownAs[profile.stacks.func[stack]];
    func[stack] = folds && shown === leaf[parent[stack]] ? 0 : shown;
    frame[stack] = shown && profile.stacks.frame[stack];
    leaf[stack] = shown || leaf[parent[stack]];
  }
  func[rows] = add(HIDDEN_NAME);
  const moved = (/** @type {number} */ stack) => (stack && !leaf[stack] ? rows : stack);
  return { functions, stacks: { parent, func, frame }, moved };
}

/**
 * @param {Profile} profile
 * @param {Rules} rules
 * @returns {Filter}
 */
export function makeFilter(profile, rules) {
  const { threads } = profile.tables;
  const dropsIdle = rules.presets.includes("no-idle");
  const rewrites = rules.hide || rules.renamed || rules.presets.some((name) => name !== "no-idle");
  const rewritten = rewrites ? rewriteFrames(profile, rules) : undefined;
  const focused = rules.focus && stacksHolding(profile.stacks, rules.focus);
  const ignored = rules.ignore && stacksHolding(profile.stacks, rules.ignore);
  const keepsContext = contextFilter(profile, rules.spans, rules.tags);
  const selects = dropsIdle || rules.process || rules.thread || rules.spans || rules.tags.length;
  return {
    changesNothing: !(rewrites || focused || ignored || selects),
    functions: (rewritten ?? profile).functions,
    stacks: (rewritten ?? profile).stacks,
    keepsThread: (thread) =>
      keepsContext(thread) &&
      (!rules.thread || threads.column("real")[thread] === rules.thread) &&
      (!rules.process || threads.column("process")[thread] === rules.process) &&
      !(dropsIdle && threads.column("idle")[thread]),
    chargedStack: (stack) =>
      (focused && !focused[stack]) || ignored?.[stack]
        ? DROPPED
        : (rewritten?.moved(stack) ?? stack),
  };
}

/**
 * @param {Filter} filter
 * @param {Costs} costs
 * @returns {Selection}
 */
export function selectCosts({ functions, stacks, keepsThread, chargedStack }, costs) {
  const [thread, stack] = [costs.column("thread"), costs.column("stack")];
  const stackOfRow = new Int32Array(costs.rows);
  for (let row = 0; row < costs.rows; row++) {
    stackOfRow[row] = keepsThread(thread[row]) ? chargedStack(stack[row]) : DROPPED;
  }
  return { costs, stackOfRow, stacks, functions };
}

/**
 * The functions of one of the profile's stacks, root first; nothing if the stack is dropped.
 * @param {Filter} filter
 * @param {number} recorded
 */
export function filterStack({ stacks, chargedStack }, recorded) {
  let stack = chargedStack(recorded);
  if (stack === DROPPED) return undefined;
  const path = [];
  for (; stack; stack = stacks.parent[stack]) {
    if (stacks.func[stack]) path.push(stacks.func[stack]);
  }
  return path.reverse();
}
