// What the reader is looking at, and its spelling as a URL fragment. A new setting is one row of
// FIELDS and one property of ViewState.

/**
 * @typedef {object} ViewState  An empty string is each field's default.
 * @property {string} view  Which view is shown; see MODES in modes.js.
 * @property {string} type
 * @property {string} from  Microseconds from the start, as is `to`.
 * @property {string} to
 * @property {string} process  A row of the table of processes.
 * @property {string} thread  A row of the table of threads.
 * @property {string} span  A regular expression.
 * @property {string} tag  A line of "KEY=VALUE" for each tag. The address repeats the field instead.
 * @property {string} split  How the chart over time is divided.
 * @property {string} measure  What the chart over time shows, when not what suits the type.
 * @property {string} commandOrder
 * @property {string} group  The name of a grouping; see model/groups.js.
 * @property {string} focus  A regular expression, as are `ignore` and `hide`.
 * @property {string} ignore
 * @property {string} hide
 * @property {string} rename  "EXPRESSION=>TEXT".
 * @property {string} preset  Names in PRESETS, between commas; see model/filter.js.
 * @property {string} min  The percentage under which frames are hidden.
 * @property {string} reverse  "1" to group from the leaves.
 * @property {string} root  "bottom" for a flame, where the default is an icicle.
 * @property {string} order
 * @property {string} colour  A name in COLOURINGS; see draw/colourings.js.
 * @property {string} align  "right" to keep the ends of names.
 * @property {string} minimap  "1" to show it.
 * @property {string} findings  "0" to hide them, "all" to show more than fit on a line.
 * @property {string} panel  "0" to hide the side panel.
 * @property {string} sort  A column of the table, after "-" when its usual order is turned round.
 * @property {string} function  The key of the function that is chosen outside the flame graph.
 * @property {string} zoom  A frame's key; see model/node-key.js.
 * @property {string} search
 * @property {string} regex  "1" when the search is a regular expression.
 * @property {string} theme
 */

/** Goes with any change to the call paths, as a zoom names one of them. */
export const UNZOOM = { zoom: "" };

const DIVISION = /^(process|thread|span|tag:.+)$/;

/** @type {Record<keyof ViewState, RegExp>} */
const FIELDS = {
  view: /^(flame|chart|commands|table|sandwich)$/,
  type: /^/,
  from: /^\d{1,15}$/,
  to: /^\d{1,15}$/,
  process: /^\d{1,9}$/,
  thread: /^\d{1,9}$/,
  span: /^/,
  tag: /^[^=\n]+=[^\n]*$/,
  split: DIVISION,
  measure: /^(cpu|heap|rss)$/,
  commandOrder: /^(start|longest)$/,
  group: DIVISION,
  focus: /^/,
  ignore: /^/,
  hide: /^/,
  rename: /^/,
  preset: /^/,
  min: /^(100|\d{1,2}(\.\d+)?)$/,
  reverse: /^1$/,
  root: /^bottom$/,
  order: /^(name|call)$/,
  colour: /^(owner|binary|file|function|kind|heat)$/,
  align: /^right$/,
  minimap: /^1$/,
  findings: /^(0|all)$/,
  panel: /^0$/,
  sort: /^-?(self|total|before|after|name|place)$/,
  function: /^f-[0-9a-z]+$/,
  zoom: /^[-0-9a-z]+$/,
  search: /^/,
  regex: /^1$/,
  theme: /^(light|dark)$/,
};
const NAMES = /** @type {(keyof ViewState)[]} */ (Object.keys(FIELDS));

/** @param {{ tag: string }} state */
export function tagsIn({ tag }) {
  return tag.split("\n").filter(Boolean);
}

/** @param {string[]} tags */
export function joinTags(tags) {
  return [...new Set(tags)].filter(Boolean).join("\n");
}

/**
 * Keeps every part that is valid, and lists the others.
 * @param {string} fragment  With or without its "#".
 * @returns {{ state: ViewState, rejected: string[] }}
 */
export function parseFragment(fragment) {
  const state = /** @type {ViewState} */ (Object.fromEntries(NAMES.map((name) => [name, ""])));
  const rejected = [];
  for (const part of fragment.replace(/^#/, "").split("&").filter(Boolean)) {
    const name = NAMES.find((known) => part.startsWith(`${known}=`));
    const value = name && decode(part.slice(name.length + 1));
    if (!name || value === undefined || (value && !FIELDS[name].test(value))) rejected.push(part);
    else state[name] = name === "tag" ? joinTags([...tagsIn(state), value]) : value;
  }
  return { state, rejected };
}

/** @param {ViewState} state */
export function formatFragment(state) {
  const parts = NAMES.filter((name) => state[name]).flatMap((name) =>
    (name === "tag" ? tagsIn(state) : [state[name]]).map((value) => `${name}=${encode(value)}`),
  );
  return `#${parts.join("&")}`;
}

/** @param {string} text */
function encode(text) {
  // Half of a surrogate pair would make encodeURIComponent throw.
  return encodeURIComponent(text.replace(/\p{Surrogate}/gu, "\ufffd"));
}

/** @param {string} text */
function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return undefined;
  }
}
