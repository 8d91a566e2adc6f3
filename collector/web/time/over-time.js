// The chart of CPU, heap or resident memory over time, on which a range is chosen for every view.
import { element, fill } from "../base/dom.js";
import { formatTime, shortenTo } from "../base/format.js";
import { rememberLast } from "../base/remember.js";
import { prepareCanvas } from "../draw/canvas.js";
import { Scale, formatSpan } from "./axis.js";
import { Card } from "./card.js";
import { watchPointer, watchSize } from "./gestures.js";
import { splitsOf } from "./splits.js";
import { AXIS_PX, Painter, seriesColour } from "./paint.js";
import { spanAfterKey, spanOf, stateOf } from "./range.js";
import { MEASURES, importedMeasure, plotOf } from "./series.js";

/** @import { Profile } from "../model/profile.js" */
/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */
/** @import { Split } from "./splits.js" */
/** @import { Measure, Plot, Series } from "./series.js" */
/** @import { Span, Timeline } from "./timeline.js" */

const PLOT_PX = 34;
const LEGEND_CHARACTERS = 24;

/**
 * @param {Series} series
 * @param {number} index
 */
function keyOf(series, index) {
  const style = `background: var(--${seriesColour(series, index)})`;
  const swatch = element("i", { class: "swatch", style });
  return element("span", {}, swatch, shortenTo(series.label, LEGEND_CHARACTERS));
}

/**
 * @param {Plot} plot
 * @param {Measure} measure
 * @param {number} time
 */
function describe({ from, binUs, grainUs, series, totals }, { format, meaning }, time) {
  const bin = Math.min(totals.length - 1, Math.floor((time - from) / binUs));
  const parts = series.map((one, index) => [keyOf(one, index), format(one.values[bin])]);
  return {
    title: formatSpan({ from: from + bin * binUs, to: from + (bin + 1) * binUs }),
    rows: [...(parts.length > 1 ? parts : []), ["Total", format(totals[bin])]],
    note:
      grainUs > binUs
        ? `${meaning}. A change may show up to ${formatTime(grainUs)} early.`
        : meaning,
  };
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
export function overTime(profile, store) {
  /** @type {{ timeline: Timeline, plot: Plot, measure: Measure, range: Span } | undefined} */
  let shown;
  /** @type {Span | undefined} */
  let dragged;
  const plotFor = rememberLast(
    /** @type {(timeline: Timeline, measure: Measure, split: Split, keepsThread: View["keepsThread"]) => Plot} */
    (timeline, measure, split, keepsThread) =>
      plotOf(profile, timeline, { measure, split, keepsThread }),
  );
  const { isImported } = profile.run;
  const measureOfImport = rememberLast(importedMeasure);
  const choices = splitsOf(profile);
  const buttons = (isImported ? [] : MEASURES).map(({ name, title }) => {
    const button = element("button", { type: "button", class: "symbol" }, title);
    button.addEventListener("click", () => store.go({ measure: name }));
    return button;
  });
  const splits = element(
    "select",
    { "aria-label": "Split the chart" },
    ...choices.map(({ name, title }) => element("option", { value: name }, title)),
  );
  splits.addEventListener("change", () => store.go({ split: splits.value }));
  const legend = element("p", { class: "quiet time-legend" });
  const range = element("span", { class: "time-range" });
  const canvas = element("canvas");
  const attributes = { class: "time-plot", tabindex: "0", role: "img" };
  const frame = element("div", { ...attributes, "aria-label": "Chart over time" }, canvas);
  frame.style.height = `${PLOT_PX + AXIS_PX}px`;
  const card = new Card();
  const head = element(
    "div",
    { class: "time-head" },
    !isImported && element("span", {}, ...buttons),
    splits,
    legend,
    range,
  );
  const root = element("section", { class: "over-time" }, head, frame, card.root);
  const scaleOf = (/** @type {Plot} */ plot) => new Scale(plot, 0, frame.clientWidth);

  function draw() {
    if (!shown || !frame.clientWidth) return;
    const { plot } = shown;
    const scale = scaleOf(plot);
    const span = dragged ?? shown.range;
    const isPart = span.from > plot.from || span.to < plot.to;
    const painter = new Painter(prepareCanvas(canvas, frame.clientWidth, PLOT_PX + AXIS_PX));
    painter.box(painter.ink("panel"), 0, 0, painter.width, PLOT_PX);
    painter.areas(plot, scale, 2, PLOT_PX);
    if (isPart) painter.selection(span, scale, PLOT_PX);
    painter.axis(scale, PLOT_PX);
    const length = formatTime(span.to - span.from);
    range.textContent = dragged ? `${formatSpan(span)} (${length})` : "Drag to choose a range";
    range.classList.toggle("quiet", !dragged);
  }

  watchPointer(canvas, {
    hover(event) {
      if (!event || !shown) return card.hide();
      const time = scaleOf(shown.plot).time(event.offsetX);
      card.show(describe(shown.plot, shown.measure, time), event);
    },
    click: () => store.go({ from: "", to: "" }),
    drag(startX, x) {
      if (!shown) return;
      const scale = scaleOf(shown.plot);
      dragged = { from: scale.time(Math.min(startX, x)), to: scale.time(Math.max(startX, x)) };
      card.hide();
      draw();
    },
    drop(isCancelled) {
      const span = dragged;
      dragged = undefined;
      if (shown && span && span.to - span.from >= 1 && !isCancelled)
        store.go(stateOf(shown.timeline, span));
      draw();
    },
  });
  frame.addEventListener("keydown", (event) => {
    const span = shown && spanAfterKey(event, spanOf(shown.timeline, store.state), shown.plot);
    if (!shown || !span) return;
    event.preventDefault();
    event.stopPropagation();
    store.go(stateOf(shown.timeline, span));
  });
  watchSize(frame, draw);
  /** @type {(plot: Plot, from: number, to: number, theme: string) => void} */
  const drawIfChanged = rememberLast(draw);

  /** @param {View} view */
  function update(view) {
    const { timeline, type } = view;
    const wanted = store.state.measure || (type.unit === "microseconds" ? "cpu" : "heap");
    const measure = isImported
      ? measureOfImport(type)
      : (MEASURES.find(({ name }) => name === wanted) ?? MEASURES[0]);
    const split = choices.find(({ name }) => name === view.split) ?? choices[0];
    buttons.forEach((button, index) =>
      button.setAttribute("aria-pressed", `${MEASURES[index] === measure}`),
    );
    splits.value = split.name;
    card.hide();
    if (!timeline) return;
    const plot = plotFor(timeline, measure, split, view.keepsThread);
    shown = { timeline, plot, measure, range: spanOf(timeline, view) };
    const highest = `Scale: 0 to ${measure.format(Math.max(...plot.totals))}`;
    const summary = element("span", {}, plot.series.length ? highest : "None was recorded");
    fill(legend, summary, ...(split.name ? plot.series.map(keyOf) : []));
    drawIfChanged(plot, shown.range.from, shown.range.to, view.theme);
  }

  return { root, update };
}
