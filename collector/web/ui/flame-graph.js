// The flame graph on the page: joins layout and drawing to scrolling, the pointer and the cursor.
import { formatRelative } from "../base/change-format.js";
import { element } from "../base/dom.js";
import { formatAmount } from "../base/format.js";
import { prepareCanvas, watchDensity } from "../draw/canvas.js";
import { drawFlame } from "../draw/flame.js";
import { ROW_PX } from "../draw/measures.js";
import { shade } from "../draw/palette.js";
import { boxAt, layOutFlame } from "../layout/flame.js";
import { nameOf } from "../model/tree.js";

/** @import { Box, Layout } from "../layout/flame.js" */
/** @import { View } from "../state/view.js" */
/** @import { Tooltip } from "./tooltip.js" */
/** @typedef {{ depth: number, box: Box }} Place */

// How far down the graph the row of interest may lie before the graph scrolls to it.
const LOWEST_INTEREST_SHARE = 0.65;
// Rows as wide as this are the trunk that every stack shares, which tells the reader little.
const TRUNK_SHARE = 0.9;

export class FlameGraph {
  #canvas = element("canvas");
  #content = element("div", {}, this.#canvas);
  root = element("div", { class: "graph", tabindex: "0", role: "img" }, this.#content);
  /** @type {Layout} */
  #layout = { rows: [], slivers: [], zoomDepth: 0 };
  /** @type {Place | undefined} The frame under the pointer, or chosen with the arrow keys. */
  #cursor;
  #cursorFollowsPointer = false;
  #height = 0;
  #size = "";
  #tooltip;
  #view;
  #choose;

  /**
   * @param {string} label
   * @param {Tooltip} tooltip
   * @param {View} view
   * @param {(view: View, node: number) => void} choose  What a click or Enter does.
   */
  constructor(label, tooltip, view, choose) {
    this.root.ariaLabel = `${label}. The arrow keys move among its frames.`;
    this.#tooltip = tooltip;
    this.#view = view;
    this.#choose = choose;
    this.#canvas.addEventListener("mousemove", (event) => this.#point(event));
    this.#canvas.addEventListener("mouseleave", () => this.#setCursor(undefined));
    this.#canvas.addEventListener("click", (event) => {
      this.#cursor = this.#placeOf(event);
      this.chooseCursor();
    });
    this.root.addEventListener("scroll", () => {
      this.root.classList.toggle("scrolled", this.root.scrollTop > 0);
      if (this.#cursorFollowsPointer) this.#setCursor(undefined);
      this.#draw();
    });
    new ResizeObserver(() => {
      if (this.root.clientHeight > 0 && this.#measure() !== this.#size) this.update(this.#view);
    }).observe(this.root);
    watchDensity(() => this.#draw());
  }

  /** @param {View} view */
  update(view) {
    const before = this.#view;
    const moved =
      view.tree !== before.tree ||
      view.zoom !== before.zoom ||
      view.rootAtBottom !== before.rootAtBottom;
    const first = this.#layout.rows.length === 0;
    const below = this.#height - this.root.scrollTop - this.#canvas.clientHeight;
    this.#view = view;
    this.#cursor = undefined;
    this.#tooltip.hide();
    this.#size = this.#measure();
    this.#layout = layOutFlame(view.arrangement, view.zoom, this.#content.clientWidth);
    this.#height = Math.max(
      this.#layout.rows.length * ROW_PX,
      view.rootAtBottom ? this.root.clientHeight : 0,
    );
    this.#content.style.height = `${this.#height}px`;
    if (moved || first) this.#scrollToInterest();
    else if (view.rootAtBottom) this.root.scrollTop = this.#height - this.root.clientHeight - below;
    this.#draw();
  }

  chooseCursor() {
    if (this.#cursor) this.#choose(this.#view, this.#cursor.box.node);
  }

  /** @param {"up" | "down" | "left" | "right"} arrow */
  moveCursor(arrow) {
    // Otherwise Enter would go to the link or button that was last used.
    this.root.focus();
    const [up, down] = this.#view.rootAtBottom
      ? /** @type {const} */ (["callee", "caller"])
      : /** @type {const} */ (["caller", "callee"]);
    const direction = /** @type {const} */ ({ up, down, left: "left", right: "right" })[arrow];
    const { rows, zoomDepth } = this.#layout;
    const { parent } = this.#view.tree;
    const from = this.#cursor ?? { depth: zoomDepth, box: rows[zoomDepth][0] };
    const depth = from.depth + { caller: -1, callee: 1, left: 0, right: 0 }[direction];
    const row = rows[depth] ?? [];
    const box = {
      caller: row.find(({ node }) => node === parent[from.box.node]),
      callee: row.find(({ node }) => parent[node] === from.box.node),
      left: row[row.indexOf(from.box) - 1],
      right: row[row.indexOf(from.box) + 1],
    }[direction];
    const place = box ? { depth, box } : from;
    const bottom = this.#topOf(place.depth) + ROW_PX;
    const leastScroll = Math.max(this.root.scrollTop, bottom - this.root.clientHeight);
    this.root.scrollTop = Math.min(leastScroll, bottom - ROW_PX);
    this.#cursorFollowsPointer = false;
    this.#setCursor(place);
    const { left, top } = this.#content.getBoundingClientRect();
    this.#tooltip.show(
      this.#view,
      place.box.node,
      left + place.box.left,
      top + bottom - ROW_PX / 2,
    );
  }

  /** Brings into view the zoomed frame, a root that is a function, or else the end of the trunk. */
  #scrollToInterest() {
    const { rows, zoomDepth } = this.#layout;
    const isTrunk = (/** @type {Box} */ box) => box.width >= rows[0][0].width * TRUNK_SHARE;
    const depth = zoomDepth || rows.findIndex((row) => !row.some(isTrunk)) - 1;
    const rowsAbove = Math.floor((this.root.clientHeight * LOWEST_INTEREST_SHARE) / ROW_PX);
    const passed = this.#view.tree.func[0] ? 0 : (depth - rowsAbove) * ROW_PX;
    this.root.scrollTop = this.#view.rootAtBottom
      ? this.#height - this.root.clientHeight - passed
      : passed;
  }

  #measure() {
    return `${this.#content.clientWidth} ${this.root.clientHeight}`;
  }

  /** @param {number} depth */
  #topOf(depth) {
    return this.#view.rootAtBottom ? this.#height - (depth + 1) * ROW_PX : depth * ROW_PX;
  }

  /** @param {MouseEvent} event */
  #placeOf(event) {
    const { left, top } = this.#content.getBoundingClientRect();
    const down = event.clientY - top;
    const depth = Math.floor((this.#view.rootAtBottom ? this.#height - down : down) / ROW_PX);
    const box = boxAt(this.#layout.rows[depth], event.clientX - left);
    return box && { depth, box };
  }

  /** @param {MouseEvent} event */
  #point(event) {
    const place = this.#placeOf(event);
    this.#cursorFollowsPointer = true;
    this.#setCursor(place);
    if (place) this.#tooltip.show(this.#view, place.box.node, event.clientX, event.clientY);
  }

  /** @param {Place | undefined} place */
  #setCursor(place) {
    if (place?.box === this.#cursor?.box) return;
    this.#cursor = place;
    this.#canvas.style.cursor = place ? "pointer" : "";
    if (!place) this.#tooltip.hide();
    this.#draw();
  }

  #draw() {
    const { tree, type, matches, palette, frameColours, changesOf, alignRight } = this.#view;
    const layout = this.#layout;
    const { scrollTop, clientHeight } = this.root;
    const height = Math.min(clientHeight, this.#height);
    const found = matches?.outermost.length ? matches : undefined;
    const isMatch = (/** @type {number} */ node) => found?.byFunction[tree.func[node]];
    const cursorFunction = this.#cursor && tree.func[this.#cursor.box.node];
    const hiddenMatches = found ? sumHiddenMatches(layout, tree.parent, found.within) : undefined;
    drawFlame(prepareCanvas(this.#canvas, this.#content.clientWidth, height), {
      layout,
      palette,
      sliverColour: found ? shade(palette.tones.miss) : palette.sliver,
      topOf: (depth) => this.#topOf(depth) - scrollTop,
      alignRight,
      label: (node) => ({
        name: nameOf(tree, node),
        amount: changesOf
          ? formatRelative(changesOf(tree).nodeTotal(node))
          : formatAmount(tree.total[node], type.unit),
      }),
      colour: frameColours(tree),
      hiddenMatch: (node) =>
        isMatch(node) ? 0 : (hiddenMatches?.get(node) ?? 0) / tree.total[node],
      outlined: (node) => tree.func[node] === cursorFunction,
    });
  }
}

/**
 * By drawn frame, the matched cost that lies in callees too narrow to draw.
 * @param {Layout} layout
 * @param {Int32Array} parent
 * @param {Float64Array} within
 */
function sumHiddenMatches({ rows, zoomDepth }, parent, within) {
  /** @type {Map<number, number>} */
  const hidden = new Map();
  for (const { node } of rows.slice(zoomDepth).flat()) {
    const ofCaller = hidden.get(parent[node]);
    if (ofCaller) hidden.set(parent[node], ofCaller - within[node]);
    if (within[node]) hidden.set(node, within[node]);
  }
  return hidden;
}
