// Turns a series into the bands of a stacked chart.
import { SECOND_US, fixed, formatAmount } from "../base/format.js";

/** @import { Range } from "./choice.js" */
/** @import { Series } from "./server.js" */
/**
 * @typedef {object} Band
 * @property {string} name
 * @property {string} [value]  Of the label; absent for the band of all the rest.
 * @property {string} colour
 * @property {number[]} rates  For each step: a level, or an amount per second.
 */

const COLOURS = 6;

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/**
 * The heaviest lines get a colour each. They stay in the order of their names, so that a refresh
 * does not swap the colours of two that are alike.
 * @param {Series} series
 * @param {Range} chart
 * @param {string} split
 * @returns {Band[]}
 */
export function bandsOf({ lines, since, step, is_mean: isMean, title }, chart, split) {
  /** @param {number[]} totals */
  const ratesOf = (totals) =>
    totals.map((total, index) =>
      isMean ? total : total / Math.max(1, Math.min(step, chart.until - since - index * step)),
    );
  const ranked = lines
    .map((line) => ({ line, weight: sum(line.totals) }))
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => b.weight - a.weight)
    .map(({ line }) => line);
  const heaviest = ranked.slice(0, COLOURS);
  const rest = ranked.slice(COLOURS);
  const bands = lines
    .filter((line) => heaviest.includes(line))
    .map(({ value, totals }, index) => ({
      name: split ? value || `no ${split}` : title,
      value,
      colour: `var(--series-${index + 1})`,
      rates: ratesOf(totals),
    }));
  if (!rest.length) return bands;
  const totals = rest[0].totals.map((_, index) => sum(rest.map((line) => line.totals[index])));
  const colour = "var(--series-rest)";
  return [...bands, { name: `${rest.length} more`, colour, rates: ratesOf(totals) }];
}

/**
 * @param {number} rate
 * @param {Series} series
 */
export function formatRate(rate, { unit, is_mean: isMean, type }) {
  if (unit !== "microseconds") return `${formatAmount(rate, unit)}${isMean ? "" : "/s"}`;
  const amount = rate / SECOND_US;
  const decimals = amount > 0 && amount < 0.1 ? 3 : 2;
  return `${fixed(amount, decimals)} ${type === "cpu" ? "cores" : "threads"}`;
}
