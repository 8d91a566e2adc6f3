// Changes as a person reads them, spelled as collector/formats/comparison_format.c spells them.
import { fixed, formatAmount } from "./format.js";

/** @import { Change } from "../model/changes.js" */
/** @import { Unit } from "./format.js" */

const HUNDRED = 100;
const FIGURES = 3;

/**
 * Keeps the fraction of a small amount, such as the cost of one unit of work.
 * @param {number} amount
 * @param {Unit} unit
 */
export function formatFinely(amount, unit) {
  const shown = formatAmount(amount, unit);
  if (amount >= HUNDRED || Number.isInteger(amount)) return shown;
  return shown.replace(/^\S+/, String(Number(amount.toPrecision(FIGURES))));
}

/**
 * @param {number} amount
 * @param {Unit} unit
 */
export function formatSigned(amount, unit) {
  return `${["-", "", "+"][Math.sign(amount) + 1]}${formatFinely(Math.abs(amount), unit)}`;
}

/**
 * "+20.0%", "new" or "gone".
 * @param {Change} change
 */
export function formatRelative({ before, after }) {
  if (before === after) return "0%";
  if (!before || !after) return before ? "gone" : "new";
  const percent = Math.abs((HUNDRED * (after - before)) / before);
  return `${after > before ? "+" : "-"}${fixed(percent, Number(percent < HUNDRED))}%`;
}

/**
 * @param {Change} change
 * @param {Unit} unit
 */
export function formatInterval({ low, high }, unit) {
  if (Number.isNaN(low)) return "unknown";
  return low === high ? "exact" : `${formatSigned(low, unit)} to ${formatSigned(high, unit)}`;
}

/**
 * "250 ms → 300 ms".
 * @param {Change} change
 * @param {Unit} unit
 */
export function formatSides({ before, after }, unit) {
  return `${formatFinely(before, unit)} → ${formatFinely(after, unit)}`;
}
