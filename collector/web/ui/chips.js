// Says what narrows the numbers on screen. Each chip removes its own setting.
import { element, fill } from "../base/dom.js";
import { formatAmount, formatCount, formatShare, formatTime, shortenTo } from "../base/format.js";
import { rememberLast } from "../base/remember.js";
import { PRESETS } from "../model/filter.js";
import { sumHidden } from "../model/order.js";
import { PATTERN_FIELDS, splitList } from "../state/rules.js";
import { UNZOOM, joinTags, tagsIn } from "../state/view-state.js";
import { togglePreset } from "./filter-menu.js";

/** @import { Store } from "../state/store.js" */
/** @import { ViewState } from "../state/view-state.js" */
/** @import { View } from "../state/view.js" */

/** The change that brings back the whole run. */
export const UNFILTERED = Object.fromEntries(
  ["from", "to", "process", "thread", "tag", "preset", "min", "zoom", ...PATTERN_FIELDS].map(
    (name) => [name, ""],
  ),
);

const PATTERN_CHARACTERS = 40;
// Enough for the whole id of a trace.
const TAG_CHARACTERS = 48;
const hiddenOf = rememberLast(sumHidden);

/**
 * @param {ViewState} state
 * @param {View} view
 * @returns {[string, Partial<ViewState>][]}
 */
export function describeSettings(state, view) {
  const { from, to, type, mode, whole } = view;
  /** @type {[string, Partial<ViewState>][]} */
  const chips = [];
  if (from || to) {
    chips.push([
      `${from ? formatTime(from) : "Start"} to ${to ? formatTime(to) : "end"}`,
      { from: "", to: "" },
    ]);
  }
  for (const field of PATTERN_FIELDS.filter((name) => state[name])) {
    chips.push([
      `${field}: ${shortenTo(state[field], PATTERN_CHARACTERS)}`,
      { [field]: "", ...UNZOOM },
    ]);
  }
  for (const tag of tagsIn(state)) {
    const others = tagsIn(state).filter((other) => other !== tag);
    chips.push([`tag: ${shortenTo(tag, TAG_CHARACTERS)}`, { tag: joinTags(others), ...UNZOOM }]);
  }
  for (const [name, title] of Object.entries(PRESETS)) {
    if (splitList(state.preset).includes(name)) chips.push([title, togglePreset(state, name)]);
  }
  if (Number(state.min)) {
    const { frames, weight } = hiddenOf(view.arrangement);
    const cost = `${formatAmount(weight, type.unit)} (${formatShare(weight, whole)})`;
    const hidden = mode === "flame" ? `: ${formatCount(frames, "frame")}, ${cost}` : "";
    chips.push([`Hidden under ${state.min}%${hidden}`, { min: "" }]);
  }
  if (view.reversed) chips.push(["Leaves first", { reverse: "", ...UNZOOM }]);
  return chips;
}

/** @param {Store} store */
export function chips(store) {
  const root = element("div", { class: "chips", role: "group", "aria-label": "Filters in force" });

  /** @param {View} view */
  function update(view) {
    const links = describeSettings(store.state, view).map(([text, undo]) =>
      element(
        "a",
        { href: store.link(undo), title: "Remove", "aria-label": `Remove ${text}` },
        text,
      ),
    );
    fill(root, ...links, view.rangeNote && element("span", { class: "quiet" }, view.rangeNote));
    root.hidden = links.length === 0;
  }

  return { root, update };
}
