// One function, with all its callers above and all its callees below.
import { formatRelative, formatSides } from "../base/change-format.js";
import { element } from "../base/dom.js";
import { formatAmount, formatShare } from "../base/format.js";
import { rememberLast } from "../base/remember.js";
import { sumFunctions } from "../model/details.js";
import { keyOfFunction } from "../model/node-key.js";
import { arrange } from "../model/order.js";
import { splitAtFunction } from "../model/restack.js";
import { findMatches } from "../model/search.js";
import { FlameGraph } from "./flame-graph.js";
import { functionTable } from "./table.js";

/** @import { Profile } from "../model/profile.js" */
/** @import { Tree } from "../model/tree.js" */
/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */
/** @import { Tooltip } from "./tooltip.js" */

const halvesOf = rememberLast(splitAtFunction);
const hottestOf = rememberLast((/** @type {Tree} */ tree) => {
  const { self } = sumFunctions(tree);
  return self.indexOf(self.reduce((most, weight) => Math.max(most, weight)));
});

/**
 * @param {Profile} profile
 * @param {Store} store
 * @param {Tooltip} tooltip
 * @param {View} first
 */
export function sandwich(profile, store, tooltip, first) {
  /** @type {(view: View, node: number) => void} */
  const choose = ({ tree }, node) =>
    store.go({ function: keyOfFunction(tree.functions, tree.func[node]) });
  const callers = new FlameGraph("Callers", tooltip, first, choose);
  const callees = new FlameGraph("Callees", tooltip, first, choose);
  const list = functionTable(profile, store);
  const [above, below] = [element("h2"), element("h2")];
  const halves = element("div", { class: "halves" }, above, callers.root, below, callees.root);
  const root = element("div", { class: "sandwich" }, list.root, halves);

  /** @param {View} view */
  function update(view) {
    const chosen = view.chosen || hottestOf(view.calls);
    const trees = halvesOf(view.calls, chosen);
    const [name, total] = [view.functions.names[chosen], trees.callees.total[0]];
    const change = view.changesOf?.(view.calls).functionTotal(chosen);
    const cost = change
      ? `${formatSides(change, view.type.unit)}, ${formatRelative(change)}`
      : `${formatAmount(total, view.type.unit)}, ${formatShare(total, view.whole)}`;
    above.textContent = total
      ? `Callers of ${name} (${cost})`
      : `${name} has no cost here. Choose another function.`;
    below.textContent = trees.callees.size > 1 ? "Its callees" : "It has no callees";
    list.update({ ...view, chosen });
    callers.root.hidden = callees.root.hidden = below.hidden = !total;
    /** @type {(tree: Tree, rootAtBottom: boolean) => View} */
    const half = (tree, rootAtBottom) => ({
      ...view,
      tree,
      rootAtBottom,
      zoom: 0,
      arrangement: arrange(tree, store.state.order, view.arrangement.least, view.firstTimes),
      matches: view.matches && findMatches(tree, view.matches.byFunction),
    });
    callers.update(half(trees.callers, true));
    callees.update(half(trees.callees, false));
  }

  /** @type {FlameGraph["moveCursor"]} */
  function moveCursor(arrow) {
    const focused = [callers, callees].find((graph) => graph.root === document.activeElement);
    (focused ?? (arrow === "up" ? callers : callees)).moveCursor(arrow);
  }

  const chooseCursor = () =>
    (callers.root === document.activeElement ? callers : callees).chooseCursor();
  return { root, update, moveCursor, chooseCursor };
}
