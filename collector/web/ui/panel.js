// The side panel: all that is known of the zoomed frame, or of the chosen function.
import { afterPaint, element, fill, symbolButton } from "../base/dom.js";
import { formatAmount, formatCount, formatPlace } from "../base/format.js";
import { exactPattern } from "../base/pattern.js";
import { rememberLast } from "../base/remember.js";
import { TAG_PREFIX, contextsOf } from "../model/contexts.js";
import {
  markFrames,
  sumFunction,
  weighEvidence,
  weighLines,
  withCallees,
} from "../model/details.js";
import { FRAME_KINDS, frameKindOf } from "../model/frame-kinds.js";
import { locateFunction } from "../model/functions.js";
import { keyOfFunction } from "../model/node-key.js";
import { UNZOOM } from "../state/view-state.js";
import { costCells } from "./cells.js";
import { changeTable } from "./change-cells.js";
import { keepTag } from "./context-fields.js";
import { lineCosts } from "./lines.js";

/** @import { Profile } from "../model/profile.js" */
/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */

const INLINED = { always: "Yes", sometimes: "In some places", never: "No" };

/**
 * A frame of a reversed graph has no self cost or lines of its own, so its function stands for it.
 * @param {View} view
 * @returns {[func: number, node: number]} The node is 0 for all of the function's frames.
 */
function subjectOf({ mode, tree, zoom, reversed, chosen }) {
  return mode === "flame" ? [tree.func[zoom], reversed ? 0 : zoom] : [chosen, 0];
}

/**
 * @param {View} view
 * @param {string} label
 * @param {{ weight: number, error?: number }} cost
 */
function costRow(view, label, { weight, error }) {
  const noise = error ? `±${formatAmount(error, view.type.unit)}` : "";
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, label),
    ...costCells(view, weight),
    element("td", { class: "quiet" }, noise),
  );
}

/**
 * @param {Profile} profile
 * @param {View} view
 * @param {number} func
 * @param {number} node
 */
function describe(profile, view, func, node) {
  const { calls, type } = view;
  const marked = markFrames(calls, node ? { node } : { func });
  const self = weighEvidence(type, calls, marked);
  const total = weighEvidence(type, calls, withCallees(calls, marked));
  const everywhere = sumFunction(calls, func);
  const { lines, inlined } = weighLines(profile, calls, marked);
  const { binary, file, line } = locateFunction(profile, calls.functions, func);
  const kind = frameKindOf(profile, calls.functions.origins[func]);
  const isNative = ["native", "inlined", "system"].includes(kind);
  const facts = [
    // Inlining has its own line, which is about the frames on show.
    ["Kind", FRAME_KINDS[kind === "inlined" ? "native" : kind]],
    ["Binary", binary],
    ["File", formatPlace(file, line)],
    ["Inlined", isNative && lines.some((known) => known.line) && INLINED[inlined]],
  ].flatMap(([term, value]) => (value ? [element("dt", {}, term), element("dd", {}, value)] : []));
  const frames = formatCount(everywhere.frames, "frame");
  if (view.changesOf) {
    const changes = view.changesOf(calls);
    const ofFunction = { Total: changes.functionTotal(func), Self: changes.functionSelf(func) };
    const isOneOfMany = node > 0 && everywhere.frames > 1;
    return [
      isOneOfMany &&
        changeTable({ Total: changes.nodeTotal(node), Self: changes.nodeSelf(node) }, type.unit),
      everywhere.frames > 1 && element("h3", {}, `In all ${frames}`),
      changeTable(ofFunction, type.unit),
      element("dl", {}, ...facts),
    ];
  }
  return [
    element(
      "table",
      { class: "costs" },
      costRow(view, "Total", total),
      costRow(view, "Self", self),
      node > 0 &&
        everywhere.frames > 1 &&
        costRow(view, `All ${frames}`, { weight: everywhere.total }),
    ),
    type.countsSamples !== false &&
      element(
        "p",
        { class: "quiet" },
        `${formatCount(total.samples, "sample")} in ${node ? "this frame" : frames}.`,
        self.error + total.error > 0 && " ± is one standard deviation.",
      ),
    element("dl", {}, ...facts),
    ...lineCosts(profile, view, lines),
  ];
}

/**
 * The change that keeps only the span or the tag that a root frame names, if it names one.
 * @param {Profile} profile
 * @param {Store} store
 * @param {string} name
 */
function keepGroup(profile, { state }, name) {
  if (state.group === "span" && contextsOf(profile).spanNames.includes(name))
    return { span: exactPattern(name), ...UNZOOM };
  const key = state.group.slice(TAG_PREFIX.length);
  return state.group.startsWith(TAG_PREFIX) && name.startsWith(`${key}=`) && keepTag(state, name);
}

/**
 * @param {Profile} profile
 * @param {Store} store
 * @param {View} view
 * @param {number} func
 */
function actions(profile, store, { functions, mode }, func) {
  const key = keyOfFunction(functions, func);
  const exactly = exactPattern(functions.names[func]);
  /** @type {(field: "ignore" | "hide") => object} */
  const adding = (field) => ({
    [field]: [store.state[field], exactly].filter(Boolean).join("|"),
    ...UNZOOM,
    function: "",
  });
  // Filters see only the names that were recorded.
  const isRecorded = func < profile.functions.names.length;
  const links = Object.entries({
    "Flame graph": mode !== "flame" && { view: "", zoom: key },
    Sandwich: mode !== "sandwich" && { view: "sandwich", function: key },
    Focus: isRecorded
      ? { focus: exactly, ...UNZOOM }
      : keepGroup(profile, store, functions.names[func]),
    Ignore: isRecorded && adding("ignore"),
    Hide: isRecorded && adding("hide"),
  });
  return links.map(
    ([text, changes]) => changes && element("a", { href: store.link(changes) }, text),
  );
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
export function sidePanel(profile, store) {
  const name = element("h2");
  const close = symbolButton("×", "Hide the side panel", () => store.go({ panel: "0" }));
  const links = element("nav", { "aria-label": "Actions" });
  const body = element("div");
  const root = element(
    "aside",
    { class: "panel", "aria-label": "Details" },
    element("header", {}, name, close),
    links,
    body,
  );
  /** @type {View} */
  let shown;
  let latestTurn = 0;
  const describeOnce = rememberLast(
    /** @type {(calls: View["calls"], func: number, node: number) => void} */
    (_, func, node) => {
      // These sums pass over the whole tree, and a zoom should not wait for them.
      const view = shown;
      const turn = ++latestTurn;
      body.ariaBusy = "true";
      afterPaint(() => {
        if (turn !== latestTurn) return;
        fill(body, ...describe(profile, view, func, node));
        body.ariaBusy = "false";
      });
    },
  );

  /** @param {View} view */
  function update(view) {
    const [func, node] = subjectOf(view);
    shown = view;
    root.hidden = !func || view.pending || view.whole === 0 || Boolean(store.state.panel);
    if (root.hidden) return;
    name.textContent = name.title = view.functions.names[func];
    fill(links, ...actions(profile, store, view, func));
    describeOnce(view.calls, func, node);
  }

  return { root, update };
}
