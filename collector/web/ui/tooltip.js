// The card that describes the frame under the pointer.
import { element, fill } from "../base/dom.js";
import { baseName, formatAmount, formatCount, formatPlace } from "../base/format.js";
import {
  markFrames,
  sumFunction,
  weighEvidence,
  weighLines,
  withCallees,
} from "../model/details.js";
import { locateFunction } from "../model/functions.js";
import { nameOf } from "../model/tree.js";
import { costCells } from "./cells.js";
import { changeTable } from "./change-cells.js";

/** @import { Profile } from "../model/profile.js" */
/** @import { View } from "../state/view.js" */

const POINTER_GAP_PX = 14;
const EDGE_GAP_PX = 8;

/**
 * @param {View} view
 * @param {number} node
 */
function costTable(view, node) {
  const { tree, calls } = view;
  /** @type {(label: string, weight: number) => HTMLElement} */
  const row = (label, weight) =>
    element("tr", {}, element("th", {}, label), ...costCells(view, weight));
  // In a reversed or cut tree, what ends at a frame is not its self cost.
  const isWhole = tree === calls;
  if (view.changesOf) {
    const { nodeTotal, nodeSelf } = view.changesOf(tree);
    const costs = { [isWhole ? "Total" : "On this path"]: nodeTotal(node) };
    return changeTable(isWhole ? { ...costs, Self: nodeSelf(node) } : costs, view.type.unit);
  }
  const rows = isWhole
    ? [row("Total", tree.total[node]), row("Self", tree.self[node])]
    : [row("On this path", tree.total[node])];
  const { frames, total, self } = sumFunction(calls, tree.func[node]);
  if (frames > Number(isWhole)) {
    const all = frames > 1 ? ` in all ${formatCount(frames, "frame")}` : "";
    rows.push(row(`Total${all}`, total), row(`Self${all}`, self));
  }
  return element("table", {}, ...rows);
}

/**
 * @param {Profile} profile
 * @param {View} view
 * @param {number} node
 */
function describe(profile, view, node) {
  const { tree, type } = view;
  const marked = markFrames(tree, { node });
  const { samples, error } = weighEvidence(type, tree, withCallees(tree, marked));
  const { lines, inlined } = weighLines(profile, tree, marked);
  const declared = locateFunction(profile, tree.functions, tree.func[node]);
  const costliest = lines.find(({ line }) => line);
  const place = declared.file ? declared : (costliest ?? declared);
  const origin = [
    formatPlace(place.file, place.line),
    declared.binary,
    inlined === "always" && "inlined",
  ].filter(Boolean);
  const line = costliest && formatPlace(baseName(costliest.file), costliest.line);
  const noise =
    error > 0 && !view.changesOf && `, ±${formatAmount(error, type.unit)} (one standard deviation)`;
  return [
    element("h2", {}, nameOf(tree, node)),
    origin.length > 0 && element("p", { class: "quiet" }, origin.join(" · ")),
    costTable(view, node),
    type.countsSamples !== false &&
      element("p", { class: "quiet evidence" }, formatCount(samples, "sample"), noise),
    Boolean(line) && element("p", { class: "quiet" }, `Costliest line: ${line}`),
  ];
}

/**
 * Moves a card next to a point, and keeps it in the window.
 * @param {HTMLElement} card
 * @param {number} x
 * @param {number} y
 */
export function placeBeside(card, x, y) {
  const { offsetWidth: width, offsetHeight: height } = card;
  const left = Math.min(x + POINTER_GAP_PX, innerWidth - width - EDGE_GAP_PX);
  const fitsBelow = y + POINTER_GAP_PX + height + EDGE_GAP_PX <= innerHeight;
  const top = fitsBelow ? y + POINTER_GAP_PX : y - POINTER_GAP_PX - height;
  card.style.translate = [left, top].map((px) => `${Math.max(0, Math.round(px))}px`).join(" ");
}

export class Tooltip {
  root = element("div", { class: "tooltip", role: "tooltip", "aria-live": "polite", hidden: "" });
  #profile;
  #node = 0;

  /** @param {Profile} profile */
  constructor(profile) {
    this.#profile = profile;
  }

  /**
   * Hide it first when the view has changed.
   * @param {View} view
   * @param {number} node
   * @param {number} x
   * @param {number} y
   */
  show(view, node, x, y) {
    if (this.root.hidden || node !== this.#node)
      fill(this.root, ...describe(this.#profile, view, node));
    this.#node = node;
    this.root.hidden = false;
    placeBeside(this.root, x, y);
  }

  hide() {
    this.root.hidden = true;
  }
}
