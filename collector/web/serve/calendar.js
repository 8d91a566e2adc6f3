// Moments and ranges by the reader's own clock. Times are Unix time in seconds.

/** @import { Range } from "./choice.js" */

const SECOND_MS = 1000;
const MINUTE_S = 60;
const HOUR_S = 3600;
const DAY_S = 86_400;
const STEPS_S = [1, 2, 5, 10, 15, 30]
  .concat([1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE_S))
  .concat([1, 2, 3, 6, 12].map((hours) => hours * HOUR_S));

/** @param {number} time */
const dateOf = (time) => new Date(time * SECOND_MS);

/** @param {number} time */
const formatDay = (time) => dateOf(time).toLocaleDateString([], { month: "short", day: "numeric" });

/**
 * @param {number} time
 * @param {"short" | "medium"} timeStyle
 */
const formatClock = (time, timeStyle) =>
  dateOf(time).toLocaleTimeString([], { timeStyle, hourCycle: "h23" });

/** @param {number} time */
export function formatDate(time) {
  const isToday = dateOf(time).toDateString() === new Date().toDateString();
  return `${isToday ? "" : `${formatDay(time)}, `}${formatClock(time, "medium")}`;
}

/** @param {Range} range */
export function formatRange({ since, until }) {
  const isOneDay = formatDay(since) === formatDay(until);
  return `${formatDate(since)} to ${isOneDay ? formatClock(until, "medium") : formatDate(until)}`;
}

/**
 * Marks at round times, with the day in place of midnight.
 * @param {Range} range
 * @param {number} most
 */
export function ticksOf({ since, until }, most) {
  const least = (until - since) / most;
  const step = STEPS_S.find((length) => length >= least) ?? Math.ceil(least / DAY_S) * DAY_S;
  const offset = dateOf(since).getTimezoneOffset() * MINUTE_S;
  const ticks = [];
  for (let time = Math.ceil((since - offset) / step) * step + offset; time < until; time += step) {
    const isMidnight = (time - offset) % DAY_S === 0;
    const clock = formatClock(time, step < MINUTE_S ? "medium" : "short");
    ticks.push({ time, label: isMidnight ? formatDay(time) : clock });
  }
  return ticks;
}
