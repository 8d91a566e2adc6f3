// The chosen range of time: reading it from the view state, and moving it.
import { wholeSpan } from "./timeline.js";

/** @import { ViewState } from "../state/view-state.js" */
/** @import { Span, Timeline } from "./timeline.js" */

const SHORTEST_US = 100;
const ZOOM_STEP = 2;
const PAN_SHARE = 0.25;

/**
 * Moves a span inside the whole, keeping its length if it can.
 * @param {Span} span
 * @param {Span} whole
 * @returns {Span}
 */
export function keepWithin(span, whole) {
  const length = Math.min(Math.max(span.to - span.from, SHORTEST_US), whole.to - whole.from);
  const from = Math.max(whole.from, Math.min(span.from, whole.to - length));
  return { from, to: from + length };
}

/**
 * @param {Timeline} timeline
 * @param {{ from: string | number, to: string | number }} range  Empty or 0 for an open end.
 */
export function spanOf(timeline, range) {
  const whole = wholeSpan(timeline);
  const from = Math.max(Number(range.from), whole.from);
  return keepWithin({ from, to: Math.min(Number(range.to) || whole.to, whole.to) }, whole);
}

/**
 * @param {Timeline} timeline
 * @param {Span} span
 * @returns {Partial<ViewState>}
 */
export function stateOf(timeline, span) {
  const whole = wholeSpan(timeline);
  const [from, to] = [Math.round(span.from), Math.round(span.to)];
  return { from: from > whole.from ? `${from}` : "", to: to < whole.to ? `${to}` : "" };
}

/**
 * @param {Span} span
 * @param {number} factor  Of the length.
 * @param {number} pivot  The time that stays in place.
 */
export function stretch({ from, to }, factor, pivot = (from + to) / 2) {
  return { from: pivot - (pivot - from) * factor, to: pivot + (to - pivot) * factor };
}

/**
 * @param {Span} span
 * @param {number} us
 */
export function shift({ from, to }, us) {
  return { from: from + us, to: to + us };
}

/**
 * The span after a key; undefined if the key does not move it.
 * @param {KeyboardEvent} event
 * @param {Span} span
 * @param {Span} whole
 */
export function spanAfterKey(event, span, whole) {
  if (event.ctrlKey || event.metaKey || event.altKey) return undefined;
  const pan = (span.to - span.from) * PAN_SHARE;
  const moved = new Map([
    ["+", stretch(span, 1 / ZOOM_STEP)],
    ["=", stretch(span, 1 / ZOOM_STEP)],
    ["-", stretch(span, ZOOM_STEP)],
    ["ArrowLeft", shift(span, -pan)],
    ["ArrowRight", shift(span, pan)],
    ["0", whole],
  ]).get(event.key);
  return moved && keepWithin(moved, whole);
}
