// Works out what to show from the profile and the view state. Every part of the page is a function
// of the result. Costly steps are repeated only when their own inputs change.
import { rememberLast } from "../base/remember.js";
import { changeColours, colourOfChange } from "../draw/change-colours.js";
import { COLOURINGS, searchColours, usualColouring } from "../draw/colourings.js";
import { PALETTES } from "../draw/palette.js";
import { filterStack, selectCosts } from "../model/filter.js";
import { groupStacks, groupingsOf } from "../model/groups.js";
import { functionOfKey } from "../model/node-key.js";
import { reverseStacks } from "../model/restack.js";
import { DROPPED, buildTree } from "../model/tree.js";
import { costsInRange, firstTimes } from "../time/costs.js";
import { chooseType, graphViewer } from "./graph-view.js";
import { feasibleState } from "./modes.js";
import { ruleReader } from "./rules.js";
import { resolveTheme } from "./theme.js";

/** @import { Colours, LegendEntry } from "../draw/colourings.js" */
/** @import { Palette } from "../draw/palette.js" */
/** @import { Filter } from "../model/filter.js" */
/** @import { Profile, Type } from "../model/profile.js" */
/** @import { Costs, Functions, Selection, Tree } from "../model/tree.js" */
/** @import { Timeline } from "../time/timeline.js" */
/** @import { GraphView } from "./graph-view.js" */
/** @import { MODES } from "./modes.js" */
/** @import { Store } from "./store.js" */
/**
 * @typedef {object} PageView
 * @property {keyof typeof MODES} mode
 * @property {number} from  Microseconds from the start, or 0 for no limit, as is `to`.
 * @property {number} to
 * @property {number} process  A row, or 0 for all, as is `thread`.
 * @property {number} thread
 * @property {string} rangeNote  What the reader must know about the range, if anything.
 * @property {boolean} narrowed  By the range, a selector or a filter.
 * @property {Timeline | undefined} timeline  Absent until it is loaded, after the first paint.
 * @property {string} split
 * @property {Filter} filter  The same object until a filter or a selector changes.
 * @property {(thread: number) => boolean} keepsThread
 * @property {(stack: number) => boolean} keepsStack
 * @property {(stack: number) => number[] | undefined} filterStack  Functions, root first.
 * @property {Functions} functions
 * @property {Tree} calls  Root first, even when `tree` is reversed. Self costs come from it.
 * @property {boolean} reversed
 * @property {ArrayLike<number> | undefined} firstTimes  By stack, when the order needs them.
 * @property {number} chosen  The function that the state names, or 0.
 * @property {(func: number) => boolean} matchesFunction
 * @property {"light" | "dark"} theme
 * @property {Palette} palette
 * @property {(func: number) => string} colourOf
 * @property {(tree: Tree) => (node: number) => string} frameColours
 * @property {Profile["changesOf"]} changesOf
 * @property {LegendEntry[]} legend
 * @property {boolean} pending  The numbers wait for a filter or for the timeline: show none.
 */
/** @typedef {GraphView & PageView} View */

const NO_TIMELINE =
  "The times in this page are damaged, so it shows only the whole run. Make the page again.";

/**
 * @param {Profile} profile
 * @param {Store} store
 * @returns {(timeline: Timeline | undefined, isLoading: boolean) => View}
 */
export function viewer(profile, store) {
  const { changesOf } = profile;
  const readRules = ruleReader(profile, store);
  const viewGraph = graphViewer(profile, store);
  /** @type {(selection: Selection, group: string) => Tree} */
  const groupedTree = (selection, group) => {
    const grouping = groupingsOf(profile).find(({ name }) => name === group);
    return buildTree(grouping ? groupStacks(selection, grouping) : selection);
  };
  const callsOf = rememberLast(
    /** @type {(type: Type, costs: Costs, filter: Filter, group: string) => Tree} */
    (type, costs, filter, group) =>
      filter.changesNothing && !group && costs === profile.costsOf(type)
        ? profile.treeOf(type)
        : groupedTree(selectCosts(filter, costs), group),
  );
  const reversedOf = rememberLast(
    /** @type {(costs: Costs, filter: Filter, group: string) => Tree} */
    (costs, filter, group) => {
      const isGroup = profile.tables.functions.column("isGroup");
      const staysRoot = (/** @type {number} */ func) => isGroup[filter.functions.origins[func]] > 0;
      return groupedTree(reverseStacks(selectCosts(filter, costs), staysRoot), group);
    },
  );
  const coloursOf = rememberLast(
    /** @type {(name: string, tree: Tree, palette: Palette) => Colours} */
    (name, tree, palette) =>
      changesOf && !name
        ? changeColours(palette, changesOf(tree))
        : COLOURINGS[name || usualColouring(profile)].make({ profile, tree, palette }),
  );

  const rangeOf = rememberLast(costsInRange);
  const firstTimesOf = rememberLast(firstTimes);

  return (timeline, isLoading) => {
    const { state, unmet } = feasibleState(profile, store.state);
    const mode = /** @type {keyof typeof MODES} */ (state.view || "flame");
    const type = chooseType(profile, state.type);
    const { filter, process, thread, problems, ...rules } = readRules();
    const asked = { from: Number(state.from), to: Number(state.to) };
    const isBackwards = asked.to > 0 && asked.to <= asked.from;
    if (isBackwards)
      problems.push("The time range ends before it starts, so the whole run is shown.");
    if (!timeline && !isLoading && profile.run.hasTimes) problems.push(NO_TIMELINE);
    const isRanged = asked.from + asked.to > 0 && !isBackwards;
    const range = timeline && isRanged ? rangeOf(timeline, type, asked.from, asked.to) : undefined;
    const costs = range?.costs ?? profile.costsOf(type);
    const isInCallOrder = state.order === "call";
    const times =
      timeline && isInCallOrder
        ? firstTimesOf(timeline, type, profile.stacks.func.length)
        : undefined;
    const pending = rules.pending || (isLoading && (isRanged || isInCallOrder));
    const calls = callsOf(type, costs, filter, state.group);
    const reversed = Boolean(state.reverse) && mode === "flame";
    const graph = viewGraph(reversed ? reversedOf(costs, filter, state.group) : calls, times);
    const { matches } = graph;
    const theme = resolveTheme(state.theme);
    const palette = PALETTES[theme];
    const chosen = functionOfKey(calls.functions, state.function);
    if (state.function && !chosen)
      problems.push("The address names a function that is not in this page.");
    const colours = matches?.total
      ? searchColours(palette, matches.byFunction)
      : coloursOf(state.colour, calls, palette);
    /** @type {PageView["frameColours"]} */
    const frameColours = (tree) => {
      const changes = !matches?.total && !state.colour && changesOf?.(tree);
      return changes
        ? (node) => colourOfChange(palette, changes.comparison, changes.nodeTotal(node))
        : (node) => colours.colourOf(tree.func[node]);
    };
    return {
      ...graph,
      ...colours,
      frameColours,
      changesOf,
      linkProblems: pending ? [] : [...graph.linkProblems, ...unmet, ...problems],
      mode,
      from: range?.from ?? 0,
      to: range?.to ?? 0,
      rangeNote: range?.note ?? "",
      narrowed: Boolean(range?.costs) || !filter.changesNothing,
      timeline,
      process,
      thread,
      split: state.split,
      filter,
      keepsThread: filter.keepsThread,
      keepsStack: (stack) => filter.chargedStack(stack) !== DROPPED,
      filterStack: (stack) => filterStack(filter, stack),
      functions: calls.functions,
      calls,
      reversed,
      firstTimes: times,
      chosen,
      matchesFunction: (func) => Boolean(matches?.byFunction[func]),
      theme,
      palette,
      pending,
    };
  };
}
