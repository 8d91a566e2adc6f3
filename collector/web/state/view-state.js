// What the reader is looking at, and its spelling as a URL fragment. A new setting is one row of
// FIELDS and one property of ViewState.

/**
 * @typedef {object} ViewState  An empty string is each field's default.
 * @property {string} type
 * @property {string} zoom  A frame's key; see model/node-key.js.
 * @property {string} search
 * @property {string} regex  "1" when the search is a regular expression.
 * @property {string} theme
 */

/** @type {Record<keyof ViewState, RegExp>} */
const FIELDS = {
  type: /^/,
  zoom: /^[-0-9a-z]+$/,
  search: /^/,
  regex: /^1$/,
  theme: /^(light|dark)$/,
};
const NAMES = /** @type {(keyof ViewState)[]} */ (Object.keys(FIELDS));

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
    if (name && value !== undefined && (!value || FIELDS[name].test(value))) state[name] = value;
    else rejected.push(part);
  }
  return { state, rejected };
}

/** @param {ViewState} state */
export function formatFragment(state) {
  const parts = NAMES.filter((name) => state[name]).map((name) => `${name}=${encode(state[name])}`);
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
