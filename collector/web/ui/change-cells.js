// Before, after and the change, as the tooltip, the panel and the table of a comparison show them.
import {
  formatFinely,
  formatInterval,
  formatRelative,
  formatSigned,
} from "../base/change-format.js";
import { element } from "../base/dom.js";

/** @import { Unit } from "../base/format.js" */
/** @import { Change } from "../model/changes.js" */

/** @type {Record<string, (change: Change, unit: Unit) => string>} */
const FACTS = {
  Before: ({ before }, unit) => formatFinely(before, unit),
  After: ({ after }, unit) => formatFinely(after, unit),
  Change: ({ before, after }, unit) => formatSigned(after - before, unit),
  Relative: formatRelative,
  Interval: formatInterval,
  Verdict: ({ verdict }) => verdict,
};

/**
 * @param {string} fact  A key of FACTS.
 * @param {Change} change
 * @param {Unit} unit
 */
export function changeCell(fact, change, unit) {
  const attributes = { class: `change ${fact.toLowerCase()}`, "data-verdict": change.verdict };
  const text = change.before + change.after > 0 ? FACTS[fact](change, unit) : "";
  // An interval may break over two lines, but not between a number and its unit.
  const phrases = text
    .split(/ (?=to )/)
    .flatMap((phrase, index) => [index > 0 && " ", element("span", { class: "phrase" }, phrase)]);
  return element("td", attributes, ...phrases);
}

/**
 * A row for each fact, and a column for each cost that either side has.
 * @param {Record<string, Change>} all  By heading.
 * @param {Unit} unit
 */
export function changeTable(all, unit) {
  const costs = Object.fromEntries(
    Object.entries(all).filter(([, { before, after }]) => before + after > 0),
  );
  const headings = Object.keys(costs).map((heading) => element("th", { scope: "col" }, heading));
  const rows = Object.keys(FACTS).map((fact) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, fact),
      ...Object.values(costs).map((change) => changeCell(fact, change, unit)),
    ),
  );
  return element(
    "table",
    { class: "changes" },
    element("tr", {}, element("td"), ...headings),
    ...rows,
  );
}
