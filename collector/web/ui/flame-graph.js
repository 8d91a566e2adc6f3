// The flame graph on the page: joins layout and drawing to scrolling, the pointer and the cursor.
import { element } from "../base/dom.js";
import { formatAmount } from "../base/format.js";
import { drawFlame, prepareCanvas } from "../draw/flame.js";
import { ROW_PX } from "../draw/measures.js";
import { PALETTES, shade } from "../draw/palette.js";
import { boxAt, layOutFlame } from "../layout/flame.js";
import { keyOfNode } from "../model/node-key.js";
import { nameOf } from "../model/tree.js";
import { resolveTheme } from "./theme.js";

/** @import { Box, Layout } from "../layout/flame.js" */
/** @import { Profile } from "../model/profile.js" */
/** @import { Store } from "../state/store.js" */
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
  root = element(
    "div",
    { class: "graph", tabindex: "0", role: "img", "aria-label": "Flame graph" },
    this.#content,
  );
  /** @type {Layout} */
  #layout = { rows: [], slivers: [], zoomDepth: 0 };
  /** @type {Place | undefined} The frame under the pointer, or chosen with the arrow keys. */
  #cursor;
  #cursorFollowsPointer = false;
  #profile;
  #store;
  #tooltip;
  #view;

  /**
   * @param {Profile} profile
   * @param {Store} store
   * @param {Tooltip} tooltip
   * @param {View} view
   */
  constructor(profile, store, tooltip, view) {
    this.#profile = profile;
    this.#store = store;
    this.#tooltip = tooltip;
    this.#view = view;
    this.#canvas.addEventListener("mousemove", (event) => this.#point(event));
    this.#canvas.addEventListener("mouseleave", () => this.#setCursor(undefined));
    this.#canvas.addEventListener("click", (event) => {
      this.#cursor = this.#placeOf(event);
      this.zoomToCursor();
    });
    this.root.addEventListener("scroll", () => {
      this.root.classList.toggle("scrolled", this.root.scrollTop > 0);
      if (this.#cursorFollowsPointer) this.#setCursor(undefined);
      this.#draw();
    });
    new ResizeObserver(() => this.update(this.#view)).observe(this.root);
    this.#watchDensity();
  }

  /** @param {View} view */
  update(view) {
    const moved = view.tree !== this.#view.tree || view.zoom !== this.#view.zoom;
    const first = this.#layout.rows.length === 0;
    this.#view = view;
    this.root.hidden = Boolean(view.type.empty);
    this.#cursor = undefined;
    this.#tooltip.hide();
    if (this.root.hidden) return;
    this.#layout = layOutFlame(view.tree, view.zoom, this.#content.clientWidth);
    this.#content.style.height = `${this.#layout.rows.length * ROW_PX}px`;
    if (moved || first) this.#scrollToInterest();
    this.#draw();
  }

  zoomToCursor() {
    const node = this.#cursor?.box.node;
    if (node !== undefined) this.#store.go({ zoom: keyOfNode(this.#view.tree, node) });
  }

  /** @param {"caller" | "callee" | "left" | "right"} direction */
  moveCursor(direction) {
    if (this.root.hidden) return;
    // Otherwise Enter would go to the link or button that was last used.
    this.root.focus();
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
    const bottom = (place.depth + 1) * ROW_PX;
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

  /** Brings into view the zoomed frame, or with no zoom the end of the trunk. */
  #scrollToInterest() {
    const { rows, zoomDepth } = this.#layout;
    const isTrunk = (/** @type {Box} */ box) => box.width >= rows[0][0].width * TRUNK_SHARE;
    const depth = zoomDepth || rows.findIndex((row) => !row.some(isTrunk)) - 1;
    const rowsAbove = Math.floor((this.root.clientHeight * LOWEST_INTEREST_SHARE) / ROW_PX);
    this.root.scrollTop = (depth - rowsAbove) * ROW_PX;
  }

  /** @param {MouseEvent} event */
  #placeOf(event) {
    const { left, top } = this.#content.getBoundingClientRect();
    const depth = Math.floor((event.clientY - top) / ROW_PX);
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

  /** Moving the window to another screen changes the density but not the size. */
  #watchDensity() {
    const changed = () => {
      this.#draw();
      this.#watchDensity();
    };
    const current = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    current.addEventListener("change", changed, { once: true });
  }

  #draw() {
    const { tree, type, matches } = this.#view;
    const layout = this.#layout;
    const palette = PALETTES[resolveTheme(this.#store.state.theme)];
    const height = Math.min(this.root.clientHeight, layout.rows.length * ROW_PX);
    const found = matches?.outermost.length ? matches : undefined;
    const isMatch = (/** @type {number} */ node) => found?.byFunction[tree.func[node]];
    const cursorFunction = this.#cursor && tree.func[this.#cursor.box.node];
    const hiddenMatches = found ? sumHiddenMatches(layout, tree.parent, found.within) : undefined;
    drawFlame(prepareCanvas(this.#canvas, this.#content.clientWidth, height), {
      layout,
      palette,
      sliverColour: found ? shade(palette.tones.miss) : palette.sliver,
      scrollTop: this.root.scrollTop,
      label: (node) => ({
        name: nameOf(tree, node),
        amount: formatAmount(tree.total[node], type.unit),
      }),
      colour: (node) => {
        if (found) return shade(isMatch(node) ? palette.tones.match : palette.tones.miss);
        return shade(
          palette.tones[this.#profile.kindOf(tree.func[node])],
          tree.functions.keys[tree.func[node]],
        );
      },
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
