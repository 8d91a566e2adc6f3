// Paints a laid-out flame graph. Only the rows in view are painted, so depth costs nothing.
import { unqualified } from "../base/format.js";
import { FONT, NARROWEST_LABEL_PX, PADDING_PX, fitsIn, shorten } from "./canvas.js";
import { ROW_PX } from "./measures.js";

/** @import { Box, Layout } from "../layout/flame.js" */
/** @import { Palette } from "./palette.js" */
/**
 * @typedef {object} Scene
 * @property {Layout} layout
 * @property {Palette} palette
 * @property {string} sliverColour
 * @property {(depth: number) => number} topOf  Where a row is on the canvas.
 * @property {boolean} alignRight
 * @property {(node: number) => { name: string, amount: string }} label
 * @property {(node: number) => string} colour
 * @property {(node: number) => number} hiddenMatch  The share of the node that matches further down.
 * @property {(node: number) => boolean} outlined
 */

const AMOUNT_GAP_PX = 12;
const MATCH_MARK_PX = 3;
const CALLER_OPACITY = 0.45;
const AMOUNT_OPACITY = 0.7;

/** @param {number} position */
function snap(position) {
  return Math.round(position * devicePixelRatio) / devicePixelRatio;
}

/**
 * @param {Box} box
 * @param {number} top
 * @returns {[number, number, number, number]} Left, top, width and height, less a hairline gap.
 */
function rectangle(box, top) {
  const hairline = 1 / devicePixelRatio;
  const left = snap(box.left);
  const width = Math.max(hairline, snap(box.left + box.width) - left - hairline);
  return [left, snap(top), width, snap(ROW_PX - 1)];
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Box} box
 * @param {number} top
 */
function drawLabel(context, scene, box, top) {
  const { name, amount } = scene.label(box.node);
  const room = box.width - 2 * PADDING_PX;
  const middle = top + ROW_PX / 2;
  const fits = fitsIn(context, name, room);
  const { alignRight } = scene;
  const shown = fits
    ? name
    : shorten(context, alignRight ? name : unqualified(name), room, alignRight);
  /** @type {(text: string, atRight: boolean) => void} */
  const write = (text, atRight) => {
    context.textAlign = atRight ? "right" : "left";
    context.fillText(text, box.left + PADDING_PX + (atRight ? room : 0), middle);
  };
  write(shown, alignRight);
  if (!fits) return;
  const amountWidth = context.measureText(amount).width;
  if (context.measureText(name).width + AMOUNT_GAP_PX + amountWidth > room) return;
  context.globalAlpha = AMOUNT_OPACITY;
  write(amount, !alignRight);
  context.globalAlpha = 1;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {number} depth
 */
function drawRow(context, scene, depth) {
  const { layout, palette } = scene;
  const top = scene.topOf(depth);
  context.fillStyle = scene.sliverColour;
  for (const sliver of layout.slivers[depth]) context.fillRect(...rectangle(sliver, top));
  for (const box of layout.rows[depth]) {
    const [left, upper, width, height] = rectangle(box, top);
    context.globalAlpha = depth < layout.zoomDepth ? CALLER_OPACITY : 1;
    context.fillStyle = scene.colour(box.node);
    context.fillRect(left, upper, width, height);
    context.globalAlpha = 1;
    const share = scene.hiddenMatch(box.node);
    if (share > 0) {
      context.fillStyle = palette.matchMark;
      const markWidth = Math.max(1, width * share);
      context.fillRect(left, upper + height - MATCH_MARK_PX, markWidth, MATCH_MARK_PX);
    }
    context.fillStyle = context.strokeStyle = palette.text;
    if (scene.outlined(box.node)) {
      context.strokeRect(left + 0.5, upper + 0.5, Math.max(0, width - 1), height - 1);
    }
    if (box.width >= NARROWEST_LABEL_PX) drawLabel(context, scene, box, top);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 */
export function drawFlame(context, scene) {
  const height = context.canvas.height / devicePixelRatio;
  context.font = FONT;
  context.textBaseline = "middle";
  scene.layout.rows.forEach((_, depth) => {
    const top = scene.topOf(depth);
    if (top > -ROW_PX && top < height) drawRow(context, scene, depth);
  });
}
