// Draws a laid-out flame graph as SVG elements, as collector/formats/svg_picture.c does without
// script. svg.css styles both.
import { formatRelative, formatSides } from "../base/change-format.js";
import { svgElement } from "../base/dom.js";
import { formatAmount, formatShare, shortenTo } from "../base/format.js";
import { nameOf } from "../model/tree.js";
import { styleOfChange } from "./change-colours.js";
import { ROW_PX, SHADES } from "./measures.js";

/** @import { Box, Layout } from "../layout/flame.js" */
/** @import { Profile } from "../model/profile.js" */
/** @import { GraphView } from "../state/graph-view.js" */

const BASELINE_PX = 14;
const PADDING_PX = 4;
const CHARACTER_PX = 7.25;
const AMOUNT_GAP_CHARACTERS = 2;
const FEWEST_LABEL_CHARACTERS = 3;

/**
 * @param {Box} box
 * @param {number} top
 */
function rectangle({ left, width }, top) {
  return svgElement("rect", { x: left, y: top, width, height: ROW_PX });
}

/**
 * @param {string} name
 * @param {number} most
 */
function keepEnd(name, most) {
  return [...shortenTo([...name].reverse().join(""), most)].reverse().join("");
}

/**
 * @param {Profile} profile
 * @param {GraphView} view
 * @param {number} node
 */
function describeFrame(profile, { tree, type }, node) {
  const changes = profile.changesOf?.(tree);
  if (changes) {
    const change = changes.nodeTotal(node);
    const amount = formatRelative(change);
    const details = `${formatSides(change, type.unit)}, ${amount}, ${change.verdict}`;
    return { amount, details, ordinary: styleOfChange(changes.comparison, change) };
  }
  const { origins, keys } = tree.functions;
  const func = tree.func[node];
  const amount = formatAmount(tree.total[node], type.unit);
  return {
    amount,
    details: `${amount}, ${formatShare(tree.total[node], tree.total[0])}`,
    ordinary: `${profile.kindOf(origins[func])} shade${keys[func] % SHADES}`,
  };
}

/**
 * @param {Profile} profile
 * @param {GraphView} view
 * @param {Box} box
 * @param {number} top
 */
function drawFrame(profile, view, box, top) {
  const { tree, matches, alignRight } = view;
  const { node, left, width } = box;
  const func = tree.func[node];
  const name = nameOf(tree, node);
  const { amount, details, ordinary } = describeFrame(profile, view, node);
  const title = `${name} (${details})`;
  const searched = matches?.byFunction[func] ? "match" : "miss";
  const attributes = { class: matches?.total ? searched : ordinary, "data-node": node };
  const frame = svgElement("g", attributes, svgElement("title", {}, title), rectangle(box, top));
  const room = Math.floor((width - 2 * PADDING_PX) / CHARACTER_PX);
  if (room >= FEWEST_LABEL_CHARACTERS) {
    const start = { x: left + PADDING_PX, y: top + BASELINE_PX, "text-anchor": "start" };
    const end = { ...start, x: left + width - PADDING_PX, "text-anchor": "end" };
    frame.append(
      svgElement("text", alignRight ? end : start, (alignRight ? keepEnd : shortenTo)(name, room)),
    );
    if ([...name].length + AMOUNT_GAP_CHARACTERS + amount.length <= room) {
      frame.append(svgElement("text", { ...(alignRight ? start : end), class: "amount" }, amount));
    }
  }
  return frame;
}

/**
 * Each frame's element has its node in `data-node`.
 * @param {Profile} profile
 * @param {GraphView} view
 * @param {Layout} layout
 */
export function drawSvgFrames(profile, view, { rows, slivers, zoomDepth }) {
  const frames = document.createDocumentFragment();
  rows.forEach((row, depth) => {
    // The last row of a layout holds only slivers.
    const top = (view.rootAtBottom ? rows.length - 1 - depth : depth) * ROW_PX;
    for (const sliver of slivers[depth]) {
      frames.append(svgElement("g", { class: "sliver" }, rectangle(sliver, top)));
    }
    for (const box of row) {
      const frame = drawFrame(profile, view, box, top);
      frame.classList.toggle("caller", depth < zoomDepth);
      frames.append(frame);
    }
  });
  return frames;
}
