// The flame chart: each thread's stacks along a time axis.
import { element } from "../base/dom.js";
import { formatCount } from "../base/format.js";
import { rememberLast } from "../base/remember.js";
import { ROW_PX } from "../draw/measures.js";
import { formatSpan, formatTime } from "./axis.js";
import { nameThread } from "./groups.js";
import { MOST_DRIFT_US, buildLanes, layOutLane, runAround, sliceAfter } from "./lanes.js";
import { Pane } from "./pane.js";
import { spanOf } from "./range.js";

/** @import { Profile } from "../model/profile.js" */
/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */
/** @import { Bar, Lane } from "./lanes.js" */
/** @import { Content } from "./pane.js" */
/** @import { Timeline } from "./timeline.js" */

export const LANE_HEAD_PX = 24;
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
 * @param {number} y  From the top of the lane.
 */
function barAt(bars, x, y) {
  const depth = Math.floor((y - LANE_HEAD_PX) / ROW_PX);
  return bars.find((bar) => bar.depth === depth && x >= bar.left && x < bar.right);
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
export function flameChart(profile, store) {
  /** @type {View} */
  let view;
  /** @type {{ lane: Lane, top: number, bottom: number }[]} */
  let placed = [];
  const idle = profile.tables.threads.column("idle");
  const lanesOf = rememberLast(
    /** @type {(timeline: Timeline, kinds: number, filter: View["filter"]) => Lane[]} */
    (timeline, kinds, filter) =>
      buildLanes(timeline, kinds, filter.keepsThread, view.filterStack).sort(
        (a, b) => idle[a.thread] - idle[b.thread] || b.weight - a.weight,
      ),
  );

  /** @type {Content["paint"]} */
  function paint(painter, scale, offset, pointer) {
    for (const { lane, top, bottom } of placed) {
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
      const bars = layOutLane(lane, scale, Math.floor((painter.height - first) / ROW_PX) + 1);
      painter.frames(bars, first, view.colourOf, view.functions.names);
      const pointed = pointer && barAt(bars, pointer.x, pointer.y - top);
      if (pointed) painter.outline(pointed, first + pointed.depth * ROW_PX);
    }
  }

  /** @type {Content["find"]} */
  function find(scale, { x, y }) {
    const { lane, top = 0 } = placed.find(({ bottom }) => y < bottom) ?? {};
    const bar = lane && barAt(layOutLane(lane, scale), x, y - top);
    if (!lane || !bar) return undefined;
    const { depth } = bar;
    const under = sliceAfter(lane.slices, scale.time(x));
    const index = lane.slices[under]?.path[depth] === bar.func ? under : bar.slice;
    const run = runAround(lane, index, depth);
    const rows = [
      ["Total", formatTime(run.weight)],
      ["Self", formatTime(run.self)],
      ["About", formatSpan(run)],
    ];
    const note = `${formatCount(run.samples, "sample")} on ${nameThread(profile, lane.thread)}`;
    return {
      facts: { title: view.functions.names[bar.func], rows, note },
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
    const sampleKinds = timeline?.types[type.name].sampleKinds;
    placed = [];
    if (timeline && sampleKinds) {
      const span = spanOf(timeline, store.state);
      for (const lane of lanesOf(timeline, sampleKinds, view.filter)) {
        if (!(lane.slices[sliceAfter(lane.slices, span.from)]?.from < span.to)) continue;
        const top = placed.at(-1)?.bottom ?? 0;
        placed.push({ lane, top, bottom: top + LANE_HEAD_PX + lane.depth * ROW_PX });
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
