// The words under the graph: what it measures and what its colours mean.
import { formatRelative, formatSides } from "../base/change-format.js";
import { element, fill } from "../base/dom.js";
import { formatAmount, formatCount, formatShare } from "../base/format.js";
import { rememberLast } from "../base/remember.js";
import { shade } from "../draw/palette.js";
import { contextsOf } from "../model/contexts.js";
import { countSamples } from "../model/details.js";
import { swatch } from "./cells.js";

/** @import { Profile } from "../model/profile.js" */
/** @import { View } from "../state/view.js" */

const samplesOf = rememberLast(countSamples);

/**
 * What the graph measures, and how much of the run it holds.
 * @param {Profile} profile
 * @param {View} view
 */
export function describeTotal(profile, view) {
  const { type, calls, whole, narrowed, keepsThread } = view;
  if (view.changesOf) {
    const change = view.changesOf(calls).nodeTotal(0);
    return `${formatSides(change, type.unit)} (${formatRelative(change)}). Width is the mean of both.`;
  }
  const { threads } = profile.tables;
  const isIdle = threads.column("idle");
  const idleCount = new Set(
    threads.column("real").filter((_, row) => isIdle[row] && keepsThread(row)),
  ).size;
  const idle =
    type.hasWaits && idleCount ? `, counting ${formatCount(idleCount, "idle thread")}` : "";
  const meaning = type.meaning.replace(/^./, (letter) => letter.toUpperCase()).replace(/\.$/, "");
  const all = narrowed
    ? profile
        .costsOf(type)
        .column("weight")
        .reduce((sum, weight) => sum + weight, 0)
    : whole;
  // What was live at the end of a range is no part of what was live at the end of the run.
  const isPart = !(view.to && view.timeline?.types[type.name].isLive);
  const part =
    isPart && whole < all ? ` (${formatShare(whole, all)} of ${formatAmount(all, type.unit)})` : "";
  const samples = formatCount(narrowed ? samplesOf(calls) : type.samples, "sample");
  const source = type.countsSamples === false ? "" : ` from ${samples}`;
  return `${meaning}: ${formatAmount(whole, type.unit)}${part}${source}${narrowed && !whole ? "" : idle}.`;
}

/** @param {Profile} profile */
export function caption(profile) {
  const root = element("footer");

  /** @param {View} view */
  function update(view) {
    const showsSpans = view.mode === "chart" && contextsOf(profile).hasSpans;
    const spans = showsSpans ? [{ label: "Span", colour: shade(view.palette.tones.span) }] : [];
    const legend = [...spans, ...view.legend].map(({ label, colour }) =>
      element("span", {}, colour && swatch(colour), label),
    );
    const total = view.pending ? "" : describeTotal(profile, view);
    const isColoured = view.whole > 0 && view.mode !== "commands";
    fill(root, element("p", { title: total }, total), ...(isColoured ? legend : []));
  }

  return { root, update };
}
