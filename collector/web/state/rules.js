// Turns the text of the filters into a filter, and says what was wrong with it.
import { quote } from "../base/format.js";
import { Matcher } from "../base/pattern.js";
import { rememberLast } from "../base/remember.js";
import { contextsOf } from "../model/contexts.js";
import { PRESETS, makeFilter } from "../model/filter.js";
import { tagsIn } from "./view-state.js";

/** @import { Answer } from "../base/pattern.js" */
/** @import { Filter } from "../model/filter.js" */
/** @import { Profile } from "../model/profile.js" */
/** @import { Store } from "./store.js" */

export const PATTERN_FIELDS = /** @type {const} */ (["span", "focus", "ignore", "hide", "rename"]);

const ARROW = "=>";
const NO_ARROW = { problem: `It needs the form EXPRESSION${ARROW}TEXT` };

/** @param {string} list */
export function splitList(list) {
  return list.split(",").filter(Boolean);
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
export function ruleReader(profile, store) {
  const matchers = PATTERN_FIELDS.map(() => new Matcher(() => store.changed()));
  const filterOf = rememberLast(
    /** @type {(process: number, thread: number, tag: string, presets: string, ...answers: Answer[]) => Filter} */
    (process, thread, tag, presets, span, focus, ignore, hide, rename) =>
      makeFilter(profile, {
        process,
        thread,
        spans: span.matched,
        tags: tagsIn({ tag }),
        presets: splitList(presets),
        focus: focus.matched,
        ignore: ignore.matched,
        hide: hide.matched,
        renamed: rename.replaced,
      }),
  );

  /**
   * @param {typeof PATTERN_FIELDS[number]} field
   * @param {number} index
   * @returns {Answer}
   */
  function ask(field, index) {
    const text = store.state[field];
    const names = field === "span" ? contextsOf(profile).spanNames : profile.functions.names;
    if (field !== "rename" || !text) return matchers[index].ask(names, { source: text });
    const arrow = text.indexOf(ARROW);
    if (arrow < 1) return NO_ARROW;
    return matchers[index].ask(names, {
      source: text.slice(0, arrow),
      replacement: text.slice(arrow + ARROW.length),
    });
  }

  return () => {
    const { state } = store;
    /** @type {string[]} */
    const problems = [];
    /** @type {(field: "process" | "thread", table: string) => number} */
    const rowOf = (field, table) => {
      const row = Number(state[field]);
      if (!row || profile.tables[table].column("name")[row] !== undefined) return row;
      problems.push(`The address names a ${field} that is not in this page, so all are shown.`);
      return 0;
    };
    const process = rowOf("process", "processes");
    const thread = profile.tables.threads.column("real")[rowOf("thread", "threads")];
    const presets = splitList(state.preset).filter((name) => {
      if (Object.hasOwn(PRESETS, name)) return true;
      problems.push(
        `There is no preset ${quote(name)}. Choose from: ${Object.keys(PRESETS).join(", ")}.`,
      );
      return false;
    });
    const answers = PATTERN_FIELDS.map(ask);
    PATTERN_FIELDS.forEach((field, index) => {
      const { problem } = answers[index];
      if (problem)
        problems.push(`The ${field} filter ${quote(state[field])} is not applied. ${problem}.`);
    });
    const [span, focus, ignore, hide, rename] = answers;
    const filter = filterOf(
      process,
      thread,
      state.tag,
      presets.join(),
      span,
      focus,
      ignore,
      hide,
      rename,
    );
    return { process, thread, filter, problems, pending: answers.some(({ pending }) => pending) };
  };
}
