// The rows of controls above the chart.
import { element, fill, textButton } from "../base/dom.js";
import { formatRange } from "./calendar.js";
import { DEFAULT_WINDOW, NO_RANGES, SERVICE, WINDOWS, splitOf } from "./choice.js";
import { valuesOf } from "./server.js";

/** @import { Choice, Ranges } from "./choice.js" */
/** @import { Listing } from "./server.js" */
/**
 * @typedef {object} Scene
 * @property {Choice} choice
 * @property {Ranges} ranges
 * @property {Listing} everything  The whole store's.
 * @property {Listing} listing  The service's, over the chart.
 * @property {string} type
 */
/** @typedef {[value: string, title: string]} Option */

/** @type {(value: string) => Option} */
const asOption = (value) => [value, value];

/**
 * A list that is made once, so that a refresh neither closes it nor takes the focus.
 * @param {string} name
 * @param {(value: string) => void} choose
 */
function list(name, choose) {
  const select = element("select", { "aria-label": name });
  select.addEventListener("change", () => choose(select.value));
  const root = element("label", {}, element("span", { class: "quiet" }, name), select);
  let shown = "";
  /**
   * @param {Option[]} options
   * @param {string} chosen
   */
  const update = (options, chosen, isShown = true) => {
    const all = options.some(([value]) => value === chosen)
      ? options
      : [...options, asOption(chosen)];
    if (shown !== JSON.stringify(all))
      fill(select, ...all.map(([value, title]) => element("option", { value }, title)));
    shown = JSON.stringify(all);
    select.value = chosen;
    root.hidden = !isShown;
  };
  return { root, update };
}

/**
 * @param {string} name
 * @param {(flag: string) => void} choose
 */
function tickBox(name, choose) {
  const box = element("input", { type: "checkbox" });
  box.addEventListener("change", () => choose(box.checked ? "1" : ""));
  const root = element("label", { class: "check" }, box, name);
  /** @param {string} flag */
  const update = (flag, isShown = true) => {
    box.checked = Boolean(flag);
    root.hidden = !isShown;
  };
  return { root, update };
}

/** @param {(changes: Partial<Choice>) => void} go */
export function mainControls(go) {
  const unpaired = { before: "", after: "" };
  const service = list("Service", (value) => go({ service: value, labels: [], ...unpaired }));
  const time = list("Time", (last) => go(last === "near" ? { last } : { last, ...NO_RANGES }));
  const live = tickBox("Live view", (flag) =>
    go(flag ? { live: flag, ...NO_RANGES } : { live: "" }),
  );
  live.root.classList.add("live");
  const by = list("Split by", (value) => go({ by: value, ...unpaired }));
  const group = tickBox("Group stacks", (flag) => go({ group: flag }));
  const compare = list("Compare", (value) => go({ compare: value }));
  const parts = [service, time, live, by, group, compare].map(({ root }) => root);
  return {
    root: element("nav", { class: "choices", hidden: "" }, element("b", {}, "prof"), ...parts),
    /** @param {Scene} scene */
    update({ choice, everything, listing }) {
      const split = splitOf(choice);
      const services = valuesOf(everything, SERVICE).map(asOption);
      service.update([["", "All"], ...services], choice.service);
      const windows = Object.keys(WINDOWS).filter(
        (key) => key !== "near" || choice.since || choice.last === key,
      );
      time.update(
        windows.map((key) => [key, WINDOWS[key].title]),
        choice.last || DEFAULT_WINDOW,
      );
      live.update(choice.live);
      const keys = listing.labels.map(({ key }) => key).filter((key) => key !== SERVICE);
      by.update([["", choice.service ? "Nothing" : SERVICE], ...keys.map(asOption)], choice.by);
      group.update(choice.group, Boolean(split) && choice.compare !== "label");
      /** @type {Option[]} */
      const comparisons = [
        ["", "Nothing"],
        ["time", "Two ranges"],
        ["label", `Two values of ${split || "a label"}`],
      ];
      compare.update(comparisons, choice.compare);
      this.root.hidden = !everything.first;
    },
  };
}

/**
 * @param {(changes: Partial<Choice>) => void} go
 * @param {(type: string) => void} chooseType
 */
export function comparisonControls(go, chooseType) {
  let side = "after";
  const type = list("Measure", chooseType);
  const before = list("Before", (value) => go({ before: value }));
  const after = list("After", (value) => go({ after: value }));
  const dragged = list("A drag sets", (value) => (side = value));
  const shares = tickBox("Compare shares", (flag) => go({ shares: flag }));
  const note = element("span", { class: "problem" });
  const parts = [type, before, after, dragged, shares].map(({ root }) => root);
  return {
    root: element("div", { class: "choices", hidden: "" }, ...parts, note),
    dragsBefore: () => side === "before",
    /** @param {Scene} scene */
    update({ choice, ranges, listing, type: chosenType }) {
      const values = valuesOf(listing, splitOf(choice)).map(asOption);
      const earlier = ranges.before;
      type.update(
        listing.types.map(({ name, title }) => [name, title]),
        chosenType,
      );
      before.update(values, choice.before, !earlier);
      after.update(values, choice.after, !earlier);
      /** @type {Option[]} */
      const sides = [
        ["before", `Before: ${formatRange(earlier ?? ranges.after)}`],
        ["after", `After: ${formatRange(ranges.after)}`],
      ];
      dragged.update(sides, side, Boolean(earlier));
      shares.update(choice.shares);
      const isUneven =
        earlier && earlier.until - earlier.since !== ranges.after.until - ranges.after.since;
      fill(note, isUneven && !choice.shares && "The ranges differ in length, so amounts will too.");
      this.root.hidden = !choice.compare;
    },
  };
}

/**
 * A chip for each thing that narrows the choice, which removes it.
 * @param {Scene} scene
 * @param {(changes: Partial<Choice>) => void} go
 */
export function chipsOf({ choice, ranges }, go) {
  /** @type {(text: string, changes: Partial<Choice>) => HTMLElement} */
  const chip = (text, changes) =>
    textButton(text, () => go(changes), { class: "chip", title: `Remove ${text}` });
  const range = choice.since
    ? chip(formatRange(ranges.after), NO_RANGES)
    : element("span", { class: "quiet" }, "Drag to choose a range");
  return [
    ...choice.labels.map((pair) =>
      chip(pair, { labels: choice.labels.filter((other) => other !== pair) }),
    ),
    !ranges.before && range,
  ];
}
