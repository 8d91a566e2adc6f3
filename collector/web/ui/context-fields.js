// The fields of the Filter menu that keep a span or a tag's value. There can be thousands of
// values, so they are typed, and only the costliest are suggested.
import { element, fill } from "../base/dom.js";
import { formatShare } from "../base/format.js";
import { exactPattern } from "../base/pattern.js";
import { rememberLast } from "../base/remember.js";
import { contextsOf, splitTag } from "../model/contexts.js";
import { weighThreads } from "../model/details.js";
import { chooseType } from "../state/graph-view.js";
import { UNZOOM, joinTags, tagsIn } from "../state/view-state.js";
import { labelled, textField } from "./menu.js";

/** @import { Profile, Type } from "../model/profile.js" */
/** @import { Store } from "../state/store.js" */
/** @import { ViewState } from "../state/view-state.js" */
/** @import { Field } from "./menu.js" */

const MOST_SUGGESTIONS = 100;

/**
 * The change that keeps one value of a tag, in place of any other value of its key.
 * @param {ViewState} state
 * @param {string} tag  "KEY=VALUE".
 */
export function keepTag(state, tag) {
  const others = tagsIn(state).filter((other) => splitTag(other).key !== splitTag(tag).key);
  return { tag: joinTags([...others, tag]), ...UNZOOM };
}

/**
 * @param {Float64Array} byThread
 * @param {(thread: number) => string[]} choicesOf
 */
function costliestOptions(byThread, choicesOf) {
  /** @type {Map<string, number>} */
  const weights = new Map();
  byThread.forEach((weight, thread) => {
    for (const choice of new Set(weight > 0 ? choicesOf(thread) : []))
      weights.set(choice, (weights.get(choice) ?? 0) + weight);
  });
  const whole = byThread.reduce((sum, weight) => sum + weight, 0);
  return [...weights]
    .sort((a, b) => b[1] - a[1])
    .slice(0, MOST_SUGGESTIONS)
    .map(([value, weight]) => element("option", { value }, formatShare(weight, whole)));
}

/** @param {Store} store */
function tagField(store) {
  const input = element("input", {
    type: "text",
    spellcheck: "false",
    placeholder: "key=value",
    pattern: "[^=]+=.*",
    title: "A key and its value, such as pod=a1",
  });
  input.addEventListener("change", () => {
    if (!input.value || !input.reportValidity()) return;
    store.go(keepTag(store.state, input.value));
    // It is a chip now, and the field is free for another.
    input.value = "";
  });
  return { root: labelled("Tag", input), input };
}

/**
 * Only those that the profile has something for.
 * @param {Profile} profile
 * @param {Store} store
 * @returns {Field[]}
 */
export function contextFields(profile, store) {
  const contexts = contextsOf(profile);
  /** @type {(id: string, field: Field & { input: HTMLElement }, choicesOf: (thread: number) => string[]) => Field} */
  const suggesting = (id, field, choicesOf) => {
    const list = element("datalist", { id });
    const suggest = rememberLast((/** @type {Type} */ type) =>
      fill(list, ...costliestOptions(weighThreads(profile, type), choicesOf)),
    );
    field.input.setAttribute("list", id);
    field.input.addEventListener("focus", () => suggest(chooseType(profile, store.state.type)));
    field.root.append(list);
    return field;
  };
  const fields = [];
  if (contexts.hasSpans) {
    const attributes = { placeholder: "Keep spans that match" };
    const field = textField(store, "span", "Span", attributes, UNZOOM);
    const patterns = contexts.spanNames.map(exactPattern);
    const patternsOf = (/** @type {number} */ thread) =>
      contexts.spansOf(thread).map((span) => patterns[span]);
    fields.push(suggesting("spans", field, patternsOf));
  }
  if (contexts.tagKeys.length > 0) {
    const tagsOf = (/** @type {number} */ thread) =>
      Array.from(contexts.tagsOf(thread), (pair) => pair.join("="));
    fields.push(suggesting("tags", tagField(store), tagsOf));
  }
  return fields;
}
