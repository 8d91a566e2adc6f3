// The spans and tags that cost was incurred under. Such cost belongs to a role: a row of `threads`
// that stands for a real thread in one context, as in collector/profile/context.h.
import { rememberLast } from "../base/remember.js";

/** @import { Profile } from "./profile.js" */

/** Begins the name of a grouping or a split whose rest is a tag's key. */
export const TAG_PREFIX = "tag:";

class Contexts {
  /** The first is a blank. */
  spanNames = [""];
  /** @type {number[][]} By context. */
  #spans = [[]];
  #parents;
  #keys;
  #values;
  #ofThread;

  /** @param {Profile} profile */
  constructor({ tables: { contexts, threads }, strings }) {
    const texts = (/** @type {string} */ name) =>
      Array.from(contexts.column(name), (index) => strings[index]);
    this.#parents = contexts.column("parent");
    this.#keys = texts("key");
    this.#values = texts("value");
    this.#ofThread = threads.column("context");
    this.tagKeys = [...new Set(this.#keys)].filter(Boolean).sort();
    /** Not counting roles. */
    this.threadCount = threads.column("real").filter((real, row) => row && real === row).length;
    /** @type {Map<string, number>} */
    const numbers = new Map();
    for (let row = 1; row < contexts.rows; row++) {
      const outer = this.#spans[this.#parents[row]];
      const name = this.#values[row];
      if (!this.#keys[row] && !numbers.has(name)) numbers.set(name, this.spanNames.push(name) - 1);
      this.#spans.push(this.#keys[row] ? outer : [...outer, numbers.get(name) ?? 0]);
    }
    this.hasSpans = numbers.size > 0;
  }

  /**
   * Indices of `spanNames`, outermost first.
   * @param {number} thread
   */
  spansOf(thread) {
    return this.#spans[this.#ofThread[thread]];
  }

  /**
   * Where a key has several values, the innermost holds.
   * @param {number} thread
   */
  tagsOf(thread) {
    /** @type {Map<string, string>} */
    const tags = new Map();
    for (let row = this.#ofThread[thread]; row; row = this.#parents[row]) {
      const key = this.#keys[row];
      if (key && !tags.has(key)) tags.set(key, this.#values[row]);
    }
    return tags;
  }
}

export const contextsOf = rememberLast((/** @type {Profile} */ profile) => new Contexts(profile));

/**
 * @param {string} tag  "KEY=VALUE", divided at the first "=".
 */
export function splitTag(tag) {
  const [key, ...rest] = tag.split("=");
  return { key, value: rest.join("=") };
}

/**
 * Tells which threads `--span` and `--tag` keep, as collector/analysis/select_threads.c does.
 * @param {Profile} profile
 * @param {Uint8Array | undefined} spans  By name, those that match; absent to keep all.
 * @param {string[]} tags
 * @returns {(thread: number) => boolean}
 */
export function contextFilter(profile, spans, tags) {
  if (!spans && tags.length === 0) return () => true;
  const contexts = contextsOf(profile);
  const wanted = tags.map(splitTag);
  const keeps = Array.from({ length: profile.tables.threads.rows }, (_, thread) => {
    if (spans && !contexts.spansOf(thread).some((span) => spans[span])) return false;
    const own = contexts.tagsOf(thread);
    return wanted.every(({ key, value }) => (own.get(key) ?? "") === value);
  });
  return (thread) => keeps[thread];
}
