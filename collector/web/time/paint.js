// Paints the time views. Colours come from the page's style, and so follow its theme.
import { unqualified } from "../base/format.js";
import { FONT, NARROWEST_LABEL_PX, PADDING_PX, shorten } from "../draw/canvas.js";
import { ROW_PX } from "../draw/measures.js";
import { BarRows, pixelOf } from "./bar-rows.js";

/** @import { Scale } from "./axis.js" */
/** @import { Bar } from "./lanes.js" */
/** @import { Plot, Series } from "./series.js" */
/** @import { Span } from "./timeline.js" */

export const AXIS_PX = 20;
const VEIL_OPACITY = 0.7;

/** @type {WeakMap<object, Int32Array>} By colouring, then by function; 0 until it is first drawn. */
const knownPixels = new WeakMap();

/**
 * The name of a series' colour in time.css.
 * @param {Series} series
 * @param {number} index
 */
export function seriesColour({ isRest }, index) {
  return isRest ? "series-rest" : `series-${index + 1}`;
}

export class Painter {
  #density = devicePixelRatio;
  #style = getComputedStyle(document.documentElement);

  /** @param {CanvasRenderingContext2D} context */
  constructor(context) {
    this.context = context;
    this.width = context.canvas.width / this.#density;
    this.height = context.canvas.height / this.#density;
    context.font = FONT;
    context.textBaseline = "middle";
  }

  /** @param {number} px */
  #onPixel(px) {
    return Math.round(px * this.#density) / this.#density;
  }

  /** @param {string} name  Of a custom property, without its dashes. */
  ink(name) {
    return this.#style.getPropertyValue(`--${name}`);
  }

  /**
   * On whole device pixels, and at least one wide.
   * @param {string} colour
   * @param {number} left
   * @param {number} top
   * @param {number} right
   * @param {number} bottom
   */
  box(colour, left, top, right, bottom) {
    const [x, y] = [this.#onPixel(left), this.#onPixel(top)];
    this.context.fillStyle = colour;
    this.context.fillRect(
      x,
      y,
      Math.max(1 / this.#density, this.#onPixel(right) - x),
      this.#onPixel(bottom) - y,
    );
  }

  /**
   * In the row that starts at `top`, cut to fit.
   * @param {string} colour
   * @param {string} text
   * @param {number} left
   * @param {number} top
   * @param {number} room
   */
  text(colour, text, left, top, room = this.width - left) {
    this.context.fillStyle = colour;
    this.context.fillText(shorten(this.context, text, Math.max(0, room)), left, top + ROW_PX / 2);
  }

  /**
   * A lane's bars, each with its name if there is room.
   * @param {Bar[]} bars
   * @param {number} top  Of depth 0.
   * @param {(func: number) => string} colourOf
   * @param {string[]} names  By function.
   */
  frames(bars, top, colourOf, names) {
    const first = Math.max(0, Math.floor(-top / ROW_PX));
    const last = bars.reduce((deepest, { depth }) => Math.max(deepest, depth), -1);
    if (last < first) return;
    const device = (/** @type {number} */ px) => Math.round(px * this.#density);
    const rows = new BarRows(this.context.canvas.width, last - first + 1);
    const pixels = knownPixels.get(colourOf) ?? new Int32Array(names.length);
    knownPixels.set(colourOf, pixels);
    const labelled = [];
    for (const bar of bars) {
      if (bar.depth < first) continue;
      pixels[bar.func] ||= pixelOf(colourOf(bar.func));
      rows.fill(pixels[bar.func], bar.depth - first, device(bar.left), device(this.#filledTo(bar)));
      if (bar.right - bar.left >= NARROWEST_LABEL_PX) labelled.push(bar);
    }
    rows.stretchOnto(this.context, (row) => {
      const y = top + (first + row) * ROW_PX;
      return [device(y), device(y + ROW_PX - 1)];
    });
    for (const bar of labelled) this.#label(names[bar.func], bar, top + bar.depth * ROW_PX);
  }

  /** @param {{ left: number, right: number }} bar  One that is wide enough ends in a hairline gap. */
  #filledTo({ left, right }) {
    return right - left > 2 ? right - 1 / this.#density : right;
  }

  /**
   * @param {string} name
   * @param {{ left: number, right: number }} bar
   * @param {number} top
   */
  #label(name, { left, right }, top) {
    if (right - left < NARROWEST_LABEL_PX) return;
    const room = right - left - 2 * PADDING_PX;
    const fits = this.context.measureText(name).width <= room;
    this.text(this.ink("text"), fits ? name : unqualified(name), left + PADDING_PX, top, room);
  }

  /**
   * @param {{ left: number, right: number }} bar
   * @param {number} top
   */
  outline({ left, right }, top) {
    this.context.strokeStyle = this.ink("text");
    this.context.strokeRect(
      this.#onPixel(left) + 0.5,
      this.#onPixel(top) + 0.5,
      Math.max(0, right - left - 2),
      ROW_PX - 2,
    );
  }

  /** @param {Scale} scale */
  grid(scale) {
    for (const { x } of scale.ticks()) this.box(this.ink("rule"), x, 0, x, this.height);
  }

  /**
   * @param {Scale} scale
   * @param {number} top
   */
  axis(scale, top) {
    this.box(this.ink("page"), 0, top, this.width, top + AXIS_PX);
    for (const { x, label } of scale.ticks()) {
      this.box(this.ink("rule"), x, top, x, top + AXIS_PX - PADDING_PX);
      const fits = x + PADDING_PX + this.context.measureText(label).width <= this.width;
      if (fits) this.text(this.ink("quiet"), label, x + PADDING_PX, top);
    }
  }

  /**
   * Stacks the series as steps, since each value stands for its whole bin.
   * @param {Plot} plot
   * @param {Scale} scale
   * @param {number} top  Where the highest total reaches.
   * @param {number} bottom
   */
  areas({ from, binUs, series, totals }, scale, top, bottom) {
    const pxPerUnit = (bottom - top) / Math.max(...totals);
    const floors = totals.map(() => bottom);
    series.forEach((one, index) => {
      const colour = this.ink(seriesColour(one, index));
      one.values.forEach((value, bin) => {
        const [left, right] = [bin, bin + 1].map((edge) => scale.x(from + edge * binUs));
        const ceiling = floors[bin] - Math.max(0, value) * pxPerUnit;
        this.box(colour, left, ceiling, right, floors[bin]);
        floors[bin] = ceiling;
      });
    });
  }

  /**
   * Veils all but a span.
   * @param {Span} span
   * @param {Scale} scale
   * @param {number} bottom
   */
  selection(span, scale, bottom) {
    const [left, right] = [scale.x(span.from), scale.x(span.to)];
    this.context.globalAlpha = VEIL_OPACITY;
    this.box(this.ink("page"), scale.left, 0, left, bottom);
    this.box(this.ink("page"), right, 0, scale.right, bottom);
    this.context.globalAlpha = 1;
    this.box(this.ink("accent"), left, 0, left + 1, bottom);
    this.box(this.ink("accent"), right - 1, 0, right, bottom);
  }
}
