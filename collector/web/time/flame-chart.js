// The flame chart: each thread's spans and stacks along a time axis.
import { element } from "../base/dom.js";
import { formatCount, formatTime } from "../base/format.js";
import { rememberLast } from "../base/remember.js";
import { ROW_PX } from "../draw/measures.js";
import { shade } from "../draw/palette.js";
import { contextsOf } from "../model/contexts.js";
import { nameThread } from "../model/groups.js";
import { hashName } from "../model/node-key.js";
import { formatSpan } from "./axis.js";
import { MOST_DRIFT_US, buildLanes, layOutLane, runAround, sliceAfter, spanLane } from "./lanes.js";
import { Pane } from "./pane.js";
import { spanOf } from "./range.js";

/** @import { Palette } from "../draw/palette.js" */
/** @import { Profile } from "../model/profile.js" */
/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */
/** @import { Bar, Lane } from "./lanes.js" */
/** @import { Content } from "./pane.js" */
/** @import { Timeline } from "./timeline.js" */
/** @typedef {{ lane: Lane, isOfSpans: boolean, top: number }} Band  Rows of bars, from `top` down. */

export const LANE_HEAD_PX = 24;
const SPAN_GAP_PX = 3;
const CONTROLS = "Drag to pan; Ctrl-scroll, + or − to zoom; 0 for all.";

/**
 * What a position means, which changes once samples have been merged.
 * @param {Timeline} timeline
 */
function explainPositions({ sampleGrainUs }) {
  if (sampleGrainUs === 1)
    return `Bars are runs of samples, not calls, placed to within ${formatTime(MOST_DRIFT_US)}.`;
  return `Samples are merged within ${formatTime(sampleGrainUs)}, and their order inside that means nothing.`;
}

/**
 * @param {Bar[]} bars
 * @param {number} x
 * @param {number} y  From the top of the band.
 */
function barAt(bars, x, y) {
  const depth = Math.floor(y / ROW_PX);
  return bars.find((bar) => bar.depth === depth && x >= bar.left && x < bar.right);
}

/**
 * @param {{ lane: Lane, spans: Lane }} thread
 * @param {number} top
 */
function placeThread({ lane, spans }, top) {
  const first = top + LANE_HEAD_PX;
  const stacksTop = first + (spans.depth && spans.depth * ROW_PX + SPAN_GAP_PX);
  /** @type {Band[]} */
  const bands = [
    { lane: spans, isOfSpans: true, top: first },
    { lane, isOfSpans: false, top: stacksTop },
  ];
  return { lane, bands, top, bottom: stacksTop + lane.depth * ROW_PX };
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
export function flameChart(profile, store) {
  /** @type {View} */
  let view;
  /** @type {ReturnType<typeof placeThread>[]} */
  let placed = [];
  const idle = profile.tables.threads.column("idle");
  const real = profile.tables.threads.column("real");
  const contexts = contextsOf(profile);
  const lanesOf = rememberLast(
    /** @type {(timeline: Timeline, kinds: number, filter: View["filter"]) => { lane: Lane, spans: Lane }[]} */
    (timeline, kinds, filter) =>
      buildLanes(timeline, kinds, filter.keepsThread, view.filterStack, (role) => real[role])
        .sort((a, b) => idle[a.thread] - idle[b.thread] || b.weight - a.weight)
        .map((lane) => ({ lane, spans: spanLane(lane, (role) => contexts.spansOf(role)) })),
  );
  const spanColours = rememberLast(
    /** @type {(palette: Palette) => (span: number) => string} */
    (palette) => (span) => shade(palette.tones.span, hashName(contexts.spanNames[span])),
  );
  const namesIn = (/** @type {Band} */ { isOfSpans }) =>
    isOfSpans ? contexts.spanNames : view.functions.names;

  /** @type {Content["paint"]} */
  function paint(painter, scale, offset, pointer) {
    for (const { lane, bands, top, bottom } of placed) {
      if (offset + bottom < 0 || offset + top > painter.height) continue;
      const first = offset + top + LANE_HEAD_PX;
      const facts = `${formatTime(lane.weight)} in the whole run${idle[lane.thread] ? ", idle" : ""}`;
      painter.box(painter.ink("panel"), 0, first - ROW_PX - 1, painter.width, first - 1);
      painter.text(
        painter.ink("text"),
        `${nameThread(profile, lane.thread)} · ${facts}`,
        5,
        first - ROW_PX - 1,
      );
      for (const band of bands) {
        const y = offset + band.top;
        const bars = layOutLane(band.lane, scale, Math.floor((painter.height - y) / ROW_PX) + 1);
        const colourOf = band.isOfSpans ? spanColours(view.palette) : view.colourOf;
        painter.frames(bars, y, colourOf, namesIn(band));
        const pointed = pointer && barAt(bars, pointer.x, pointer.y - band.top);
        if (pointed) painter.outline(pointed, y + pointed.depth * ROW_PX);
      }
    }
  }

  /** @type {Content["find"]} */
  function find(scale, { x, y }) {
    const { bands = [] } = placed.find(({ bottom }) => y < bottom) ?? {};
    const band = bands.filter(({ top }) => top <= y).at(-1);
    const bar = band && barAt(layOutLane(band.lane, scale), x, y - band.top);
    if (!band || !bar) return undefined;
    const { lane } = band;
    const { depth } = bar;
    const under = sliceAfter(lane.slices, scale.time(x));
    const index = lane.slices[under]?.path[depth] === bar.func ? under : bar.slice;
    const run = runAround(lane, index, depth);
    const rows = [
      ["Total", formatTime(run.weight)],
      ...(band.isOfSpans ? [] : [["Self", formatTime(run.self)]]),
      ["About", formatSpan(run)],
    ];
    const samples =
      view.type.countsSamples === false ? "Samples" : formatCount(run.samples, "sample");
    const note = `${band.isOfSpans ? "A span, from " : ""}${samples} on ${nameThread(profile, lane.thread)}`;
    return {
      facts: { title: namesIn(band)[bar.func], rows, note },
      choose: () => pane.go(run),
    };
  }

  const pane = new Pane(store, { label: "Flame chart", gutterShare: 0, paint, find });
  const hint = element("p", { class: "quiet" });
  const empty = element("p", { class: "nothing quiet" });
  const head = element("div", { class: "time-head" }, hint);
  const root = element(
    "section",
    { class: "time-view flame-chart" },
    head,
    pane.root,
    empty,
    pane.card.root,
  );

  /** @param {View} next */
  function update(next) {
    view = next;
    const { timeline, type } = view;
    pane.card.hide();
    // A bar is as wide as its weight, so a count of events has none.
    const sampleKinds = type.unit === "microseconds" && timeline?.types[type.name].sampleKinds;
    placed = [];
    if (timeline && sampleKinds) {
      const span = spanOf(timeline, store.state);
      for (const { lane, spans } of lanesOf(timeline, sampleKinds, view.filter)) {
        if (!(lane.slices[sliceAfter(lane.slices, span.from)]?.from < span.to)) continue;
        placed.push(placeThread({ lane, spans }, placed.at(-1)?.bottom ?? 0));
      }
      hint.textContent = `${explainPositions(timeline)} ${CONTROLS}`;
    }
    // The pane stays when its range is empty, so that the reader can pan out of it.
    head.hidden = pane.root.hidden = !sampleKinds;
    empty.hidden = placed.length > 0;
    if (!timeline) empty.textContent = "The times of the samples have not been read.";
    else if (sampleKinds) empty.textContent = "No sample is in this range and passes the filters.";
    else empty.textContent = "The flame chart shows time. Choose CPU, Wall or Off-CPU.";
    if (timeline && sampleKinds) pane.update(timeline, placed.at(-1)?.bottom ?? 0);
  }

  return { root, update };
}
