// The store over time, stacked by a label. A drag on it chooses a range.
import { element, fill, svgElement, textButton } from "../base/dom.js";
import { bandsOf, formatRate, sum } from "./bands.js";
import { formatDate, ticksOf } from "./calendar.js";

/** @import { Band } from "./bands.js" */
/** @import { Range, Ranges } from "./choice.js" */
/** @import { Series } from "./server.js" */

const LEAST_DRAG_PX = 4;
const TICK_GAP_PX = 110;
const TICK_LABEL_PX = 60;
const HEADROOM = 1.2;

/**
 * @param {Band[]} bands
 * @param {Series} series
 * @param {Range} span
 * @param {number} top
 */
function picture(bands, { since, step }, span, top) {
  const viewBox = `0 0 ${span.until - span.since} 1`;
  const svg = svgElement("svg", { viewBox, preserveAspectRatio: "none" });
  const heights = bands[0]?.rates.map(() => 0) ?? [];
  for (const { rates, colour } of bands) {
    const steps = rates.map((rate, index) => {
      const left = since + index * step - span.since;
      heights[index] += rate / top;
      return `V${1 - heights[index]}H${left + step}`;
    });
    const path = svgElement("path", { d: `M${since - span.since} 1${steps.join("")}V1Z` });
    path.style.fill = colour;
    svg.prepend(path);
  }
  return svg;
}

export class Chart {
  /** @type {Range} */
  #span = { since: 0, until: 1 };
  /** @type {(time: number) => void} */
  #showLegend = () => {};
  /** @type {number | undefined} */
  #pressedAt;
  #summary = "";
  #drawing = element("div", { class: "drawing" });
  #dragged = element("div", { class: "range", hidden: "" });
  #plot = element("div", { class: "plot", role: "img" }, this.#drawing, this.#dragged);
  #axis = element("div", { class: "axis quiet" });
  legend = element("p", { class: "bands" });
  root = element("div", { class: "history" }, this.#plot, this.#axis);

  /**
   * @param {(range?: Range) => void} chooseRange  With none for a click.
   * @param {(value: string) => void} chooseValue
   */
  constructor(chooseRange, chooseValue) {
    this.chooseValue = chooseValue;
    const plot = this.#plot;
    plot.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      this.#pressedAt = event.clientX;
      plot.setPointerCapture(event.pointerId);
    });
    plot.addEventListener("pointermove", ({ clientX }) => {
      const range = this.#rangeTo(clientX);
      this.#dragged.hidden = !range;
      if (range) this.#place(this.#dragged, range);
      this.#showLegend(this.#timeAt(clientX));
    });
    plot.addEventListener("pointerleave", () => this.#showLegend(NaN));
    plot.addEventListener("pointerup", ({ clientX }) => {
      if (this.isDragging) chooseRange(this.#rangeTo(clientX));
    });
    plot.addEventListener("lostpointercapture", () => {
      this.#pressedAt = undefined;
      this.#dragged.hidden = true;
    });
  }

  get isDragging() {
    return this.#pressedAt !== undefined;
  }

  /** @param {number} x */
  #timeAt(x) {
    const { left, width } = this.#plot.getBoundingClientRect();
    const { since, until } = this.#span;
    return since + Math.min(1, Math.max(0, (x - left) / width)) * (until - since);
  }

  /** @param {number} x */
  #rangeTo(x) {
    const start = this.#pressedAt ?? x;
    if (Math.abs(x - start) < LEAST_DRAG_PX) return undefined;
    const since = Math.round(this.#timeAt(Math.min(x, start)));
    return { since, until: Math.max(since + 1, Math.round(this.#timeAt(Math.max(x, start)))) };
  }

  /**
   * @param {HTMLElement} part
   * @param {Range} range
   */
  #place(part, { since, until }) {
    const percent = 100 / (this.#span.until - this.#span.since);
    part.style.left = `${(since - this.#span.since) * percent}%`;
    part.style.width = `${(until - since) * percent}%`;
    return part;
  }

  /**
   * @param {Band[]} bands
   * @param {Series} series
   * @param {string} split
   * @param {number} time  Under the pointer, or NaN.
   */
  #fillLegend(bands, series, split, time) {
    const index = Math.floor((time - series.since) / series.step);
    const isPointed = bands[0]?.rates[index] !== undefined;
    const entries = (split || isPointed ? bands : []).map(({ name, value, colour, rates }) => {
      const text = isPointed ? `${name} ${formatRate(rates[index], series)}` : name;
      const entry =
        split && value !== undefined
          ? textButton(text, () => this.chooseValue(value), { title: `Show only ${name}` })
          : element("span", {}, text);
      entry.style.setProperty("--swatch", colour);
      return entry;
    });
    const caption = isPointed ? formatDate(series.since + index * series.step) : this.#summary;
    fill(this.legend, element("span", { class: "quiet" }, caption), ...entries);
  }

  /**
   * @param {Series} series
   * @param {Ranges} ranges
   * @param {string} split
   */
  update(series, { chart, after, before }, split) {
    this.#span = chart;
    const bands = bandsOf(series, chart, split);
    const stacked = bands[0]?.rates.map((_, index) => sum(bands.map(({ rates }) => rates[index])));
    const peak = Math.max(0, ...(stacked ?? []));
    /**
     * @param {Range} range
     * @param {string} name
     */
    const mark = (range, name) => this.#place(element("div", { class: "range" }, name), range);
    this.#summary = peak ? `${series.title}, up to ${formatRate(peak, series)}` : series.title;
    this.#plot.ariaLabel = `${this.#summary}. Drag to choose a range.`;
    fill(
      this.#drawing,
      picture(bands, series, chart, peak * HEADROOM),
      before && mark(before, "Before"),
      after !== chart && mark(after, before ? "After" : ""),
    );
    const { width, right } = this.#plot.getBoundingClientRect();
    const ticks = ticksOf(chart, Math.max(2, width / TICK_GAP_PX)).filter(
      ({ time }) => time < this.#timeAt(right - TICK_LABEL_PX),
    );
    fill(
      this.#axis,
      ...ticks.map(({ time, label }) =>
        this.#place(element("span", {}, label), { since: time, until: chart.until }),
      ),
    );
    this.#showLegend = (time) => this.#fillLegend(bands, series, split, time);
    this.#showLegend(NaN);
  }
}
