// Works out what to show from the profile and the view state. Every part of the page is a function
// of the result. Costly steps are repeated only when their own inputs change.
import { shortenTo } from "../base/format.js";
import { compilePattern } from "../base/pattern.js";
import { nodeOfKey } from "../model/node-key.js";
import { findMatches } from "../model/search.js";

/** @import { Profile, Type } from "../model/profile.js" */
/** @import { Matches } from "../model/search.js" */
/** @import { Tree } from "../model/tree.js" */
/** @import { Store } from "./store.js" */
/**
 * @typedef {object} View
 * @property {Type} type
 * @property {Tree} tree
 * @property {number} zoom  A node.
 * @property {Matches | undefined} matches
 * @property {string | undefined} searchProblem
 * @property {string[]} linkProblems  What was wrong with the address, in sentences.
 */

const QUOTED_CHARACTERS = 60;

/**
 * @template {unknown[]} Inputs
 * @template Result
 * @param {(...inputs: Inputs) => Result} compute
 * @returns {(...inputs: Inputs) => Result}
 */
function rememberLast(compute) {
  /** @type {{ inputs: Inputs, result: Result } | undefined} */
  let last;
  return (...inputs) => {
    if (!last?.inputs.every((input, index) => input === inputs[index])) {
      last = { inputs, result: compute(...inputs) };
    }
    return last.result;
  };
}

const search = rememberLast(
  /** @type {(tree: Tree, text: string, isExpression: boolean) => Pick<View, "matches" | "searchProblem">} */
  (tree, text, isExpression) => {
    const { pattern, problem } = compilePattern(text, isExpression);
    return { matches: pattern && findMatches(tree, pattern), searchProblem: problem };
  },
);

/** @param {string} text */
function quote(text) {
  return `“${shortenTo(text, QUOTED_CHARACTERS)}”`;
}

/**
 * @param {Profile} profile
 * @param {Store} store
 * @returns {View}
 */
export function deriveView(profile, { state, rejected }) {
  const linkProblems = [];
  if (rejected.length > 0) {
    const parts = quote(rejected.join("&"));
    linkProblems.push(`Ignored ${parts} in the address. Check that the link was copied whole.`);
  }
  const named = (/** @type {string} */ name) => profile.types.find((type) => type.name === name);
  const type = named(state.type) ?? named(profile.run.type) ?? profile.types[0];
  if (state.type && state.type !== type.name) {
    const names = profile.types.map(({ name }) => name).join(", ");
    linkProblems.push(`The address asks for the type ${quote(state.type)}. Choose from: ${names}.`);
  }
  const tree = profile.treeOf(type);
  const zoom = nodeOfKey(tree, state.zoom);
  if (zoom === undefined) {
    linkProblems.push(
      "The address names a frame that is not in this graph, so all of it is shown. Search for the function instead.",
    );
  }
  return {
    type,
    tree,
    zoom: zoom ?? 0,
    linkProblems,
    ...search(tree, state.search, Boolean(state.regex)),
  };
}
