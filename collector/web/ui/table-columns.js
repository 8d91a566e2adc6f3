// The columns of numbers in the table of functions: for one profile, and for a comparison.
import { sumFunctions } from "../model/details.js";
import { costCells } from "./cells.js";
import { changeCell } from "./change-cells.js";

/** @import { Change } from "../model/changes.js" */
/** @import { Profile } from "../model/profile.js" */
/** @import { Tree } from "../model/tree.js" */
/** @import { View } from "../state/view.js" */
/**
 * @typedef {object} Column
 * @property {string} name  As the address spells it.
 * @property {string} title
 * @property {number} span
 * @property {(tree: Tree) => (func: number) => number} values  What it sorts by.
 * @property {(view: View, func: number, value: number) => HTMLElement[]} cells
 */

/** @type {Column[]} */
const COST_COLUMNS = /** @type {const} */ ([
  ["self", "Self"],
  ["total", "Total"],
]).map(([name, title]) => ({
  name,
  title,
  span: 2,
  values: (tree) => {
    const sums = sumFunctions(tree)[name];
    return (func) => sums[func];
  },
  cells: (view, _, value) => costCells(view, value, name),
}));

const difference = (/** @type {Change} */ { before, after }) => after - before;

/** @type {[string, string, "functionSelf" | "functionTotal", (change: Change) => number, string[]][]} */
const CHANGE_COLUMNS = [
  ["before", "Self before", "functionSelf", ({ before }) => before, ["Before"]],
  ["after", "Self after", "functionSelf", ({ after }) => after, ["After"]],
  ["self", "Self change", "functionSelf", difference, ["Change", "Relative", "Verdict"]],
  ["total", "Total change", "functionTotal", difference, ["Change", "Relative", "Verdict"]],
];

/**
 * @param {Profile} profile
 * @returns {Column[]} One is named "self", and one "total".
 */
export function numberColumns({ changesOf }) {
  if (!changesOf) return COST_COLUMNS;
  return CHANGE_COLUMNS.map(([name, title, scope, valueOf, facts]) => ({
    name,
    title,
    span: facts.length,
    values: (tree) => {
      const changeOf = changesOf(tree)[scope];
      return (func) => valueOf(changeOf(func));
    },
    cells: ({ calls, type }, func) => {
      const change = changesOf(calls)[scope](func);
      const cells = facts.map((fact) => changeCell(fact, change, type.unit));
      for (const cell of cells) cell.classList.add(name);
      return cells;
    },
  }));
}
