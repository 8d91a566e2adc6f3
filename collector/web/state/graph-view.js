// The part of the view that the page and the SVG share: the type, the zoom and the search.
import { quote } from "../base/format.js";
import { Matcher, searchQuestion } from "../base/pattern.js";
import { rememberLast } from "../base/remember.js";
import { nodeOfKey } from "../model/node-key.js";
import { arrange } from "../model/order.js";
import { findMatches } from "../model/search.js";

/** @import { Arrangement } from "../model/order.js" */
/** @import { Profile, Type } from "../model/profile.js" */
/** @import { Matches } from "../model/search.js" */
/** @import { Tree } from "../model/tree.js" */
/** @import { Store } from "./store.js" */
/**
 * @typedef {object} GraphView
 * @property {Type} type
 * @property {Tree} tree
 * @property {Arrangement} arrangement
 * @property {number} zoom  A node.
 * @property {number} whole  What shares are of.
 * @property {boolean} rootAtBottom
 * @property {boolean} alignRight
 * @property {Matches | undefined} matches
 * @property {string | undefined} searchProblem
 * @property {boolean} searching
 * @property {string[]} linkProblems  What was wrong with the address, in sentences.
 */

const PERCENT = 100;

/**
 * @param {Profile} profile
 * @param {string} name  Any that is unknown gives the one that the report asked for.
 */
export function chooseType({ types, run }, name) {
  const named = (/** @type {string} */ wanted) => types.find((type) => type.name === wanted);
  return named(name) ?? named(run.type) ?? types[0];
}

/**
 * @param {Profile} profile
 * @param {Store} store
 * @returns {(tree: Tree, firstTimes?: ArrayLike<number>) => GraphView}
 */
export function graphViewer(profile, store) {
  const matcher = new Matcher(() => store.changed());
  const search = rememberLast(findMatches);
  const arranged = rememberLast(arrange);
  const findZoom = rememberLast(nodeOfKey);

  return (tree, firstTimes) => {
    const { state, rejected } = store;
    const type = chooseType(profile, state.type);
    const zoom = findZoom(tree, state.zoom);
    const names = profile.types.map(({ name }) => name).join(", ");
    const linkProblems = [
      rejected.length > 0 &&
        `Ignored ${quote(rejected.join("&"))} in the address. Check that the link was copied whole.`,
      state.type &&
        state.type !== type.name &&
        `The address asks for the type ${quote(state.type)}. Choose from: ${names}.`,
      zoom === undefined &&
        "The address names a frame that is not in this graph, so all of it is shown. Search for the function instead.",
    ].flatMap((problem) => problem || []);
    const question = searchQuestion(state.search, Boolean(state.regex));
    const { matched, problem, pending } = matcher.ask(tree.functions.names, question);
    return {
      type,
      tree,
      arrangement: arranged(
        tree,
        state.order,
        (tree.total[0] * Number(state.min)) / PERCENT,
        firstTimes,
      ),
      zoom: zoom ?? 0,
      whole: tree.total[0],
      rootAtBottom: Boolean(state.root),
      alignRight: Boolean(state.align),
      matches: matched && search(tree, matched),
      searchProblem: problem && `${problem}. Fix it, or search for plain text.`,
      searching: Boolean(pending),
      linkProblems,
    };
  };
}
