// What a row measures, and how it is printed.

/**
 * @typedef {(value: number) => string} Unit
 * @typedef {object} Result
 * @property {number[]} values One for each round.
 * @property {Unit} unit
 * @property {Record<string, number>} [peers] In the same unit.
 * @property {number} [atMost]
 * @property {number} [atLeast]
 * @property {string} [basis] Where a target comes from, if it depends on a measurement.
 * @typedef {{ title: string, measure: () => Result | Promise<Result> }} Row
 */

/** @type {(digits: number, suffix?: string, size?: number) => Unit} */
export const unit =
  (digits, suffix = "", size = 1) =>
  (value) =>
    `${(value / size).toFixed(digits)}${suffix}`;

export const KIB = 2 ** 10;
export const MIB = 2 ** 20;
export const RATIO = unit(3);
export const TIMES = unit(2, "×");
export const SECONDS = unit(2, " s");
export const MEBIBYTES = unit(2, " MiB", MIB);

/** @param {number[]} values */
export function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** @param {string} name */
export function heading(name) {
  return `| ${name} | Measured | Range | Beside it | Target | Result |\n|---|---|---|---|---|---|`;
}

/** @type {(title: string, result: Result) => string} */
export function line(title, { values, unit: show, peers = {}, atMost, atLeast, basis }) {
  const figure = median(values);
  const target = atMost ?? atLeast;
  const isMet = figure <= (atMost ?? Infinity) && figure >= (atLeast ?? -Infinity);
  const cells = [
    title,
    show(figure),
    values.length > 1 ? `${show(Math.min(...values))} to ${show(Math.max(...values))}` : "",
    Object.entries(peers)
      .map(([name, value]) => `${name} ${show(value)}`)
      .join("; "),
    target === undefined ? "" : [show(target), basis].filter(Boolean).join(", "),
    target === undefined ? "" : isMet ? "met" : "**missed**",
  ];
  return `| ${cells.join(" | ")} |`;
}
