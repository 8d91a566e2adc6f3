// Where the marks of a time axis go, and what they say.
import { MILLISECOND_US, SECOND_US } from "../base/format.js";

/** @import { Span } from "./timeline.js" */

const TICK_GAP_PX = 90;
const STEPS_IN_SPAN = 10;
const STEPS = [1, 2, 5, 10];

/**
 * A moment, with enough decimals to tell it from one that is `stepUs` away.
 * @param {number} us
 * @param {number} stepUs
 */
export function formatMoment(us, stepUs) {
  if (us === 0) return "0";
  const [unit, name] =
    us < SECOND_US && stepUs < SECOND_US / 10 ? [MILLISECOND_US, "ms"] : [SECOND_US, "s"];
  const decimals = Math.max(0, Math.ceil(Math.log10(unit / Math.max(1, stepUs)) - 1e-9));
  return `${(us / unit).toFixed(decimals)} ${name}`;
}

/** @param {Span} span */
export function formatSpan({ from, to }) {
  const step = (to - from) / STEPS_IN_SPAN;
  return `${formatMoment(from, step)} to ${formatMoment(to, step)}`;
}

/** Turns times into pixels and back. */
export class Scale {
  /**
   * @param {Span} span
   * @param {number} left
   * @param {number} right
   */
  constructor({ from, to }, left, right) {
    this.from = from;
    this.to = to;
    this.left = left;
    this.right = Math.max(right, left + 1);
    this.usPerPx = (to - from) / (this.right - left);
  }

  /**
   * A time outside the span goes to the nearer edge.
   * @param {number} time
   */
  x(time) {
    return Math.min(this.right, Math.max(this.left, this.left + (time - this.from) / this.usPerPx));
  }

  /** @param {number} x */
  time(x) {
    return Math.min(this.to, Math.max(this.from, this.from + (x - this.left) * this.usPerPx));
  }

  ticks() {
    const least = Math.max(1, this.usPerPx * TICK_GAP_PX);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * (STEPS.find((factor) => factor * power >= least) ?? 1);
    const ticks = [];
    for (let count = Math.ceil(this.from / step); count * step <= this.to; count++) {
      ticks.push({ x: this.x(count * step), label: formatMoment(count * step, step) });
    }
    return ticks;
  }
}
