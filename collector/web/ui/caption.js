// The words around the graph: why it is empty, or else what it measures and what its colours mean.
import { element, fill, withCode } from "../base/dom.js";
import { formatAmount, formatCount } from "../base/format.js";
import { PALETTES, shade } from "../draw/palette.js";
import { resolveTheme } from "./theme.js";

/** @import { Kind, Profile } from "../model/profile.js" */
/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */

/** @type {[Kind | "match", string, (view: View) => unknown][]} */
const LEGEND = [
  ["application", "Application", ({ matches }) => !matches?.total],
  ["system", "Standard library", ({ matches }) => !matches?.total],
  ["wait", "Waiting", ({ matches, type }) => !matches?.total && type.hasWaits],
  ["match", "Matches; a thin bar marks those too narrow to draw", ({ matches }) => matches?.total],
];

export function emptyMessage() {
  const root = element("div", { class: "nothing" });

  /** @param {View} view */
  function update({ type: { empty } }) {
    root.hidden = !empty;
    if (empty)
      fill(
        root,
        element("h2", {}, empty.cause),
        element("p", { class: "quiet" }, ...withCode(empty.nextStep)),
      );
  }

  return { root, update };
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
export function caption(profile, store) {
  const root = element("footer");

  /** @param {View} view */
  function update(view) {
    const { type, tree } = view;
    const { tones } = PALETTES[resolveTheme(store.state.theme)];
    const legend = LEGEND.filter(([, , applies]) => !type.empty && applies(view)).map(
      ([tone, label]) => {
        const swatch = element("span", { class: "swatch" });
        swatch.style.background = shade(tones[tone]);
        return element("span", {}, swatch, label);
      },
    );
    const { idleThreads } = profile.run;
    const idle =
      type.hasWaits && idleThreads ? `, counting ${formatCount(idleThreads, "idle thread")}` : "";
    const meaning = type.meaning.replace(/^./, (letter) => letter.toUpperCase()).replace(/\.$/, "");
    const total = `${formatAmount(tree.total[0], type.unit)} from ${formatCount(type.samples, "sample")}`;
    fill(root, element("p", {}, `${meaning}: ${total}${idle}.`), ...legend);
  }

  return { root, update };
}
