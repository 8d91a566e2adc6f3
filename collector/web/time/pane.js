// A canvas under a time axis, which scrolls down and pans and zooms across. What it shows is the
// page's range, so the address and every other view follow it.
import { element } from "../base/dom.js";
import { prepareCanvas } from "../draw/canvas.js";
import { Scale } from "./axis.js";
import { Card } from "./card.js";
import { watchPointer, watchSize } from "./gestures.js";
import { AXIS_PX, Painter } from "./paint.js";
import { keepWithin, shift, spanAfterKey, spanOf, stateOf, stretch } from "./range.js";
import { wholeSpan } from "./timeline.js";

/** @import { Store } from "../state/store.js" */
/** @import { Facts } from "./card.js" */
/** @import { Span, Timeline } from "./timeline.js" */
/** @typedef {{ x: number, y: number }} Point  `y` is from the top of the content. */
/**
 * @typedef {object} Content
 * @property {string} label
 * @property {number} gutterShare  Of the width, to the left of the axis.
 * @property {(painter: Painter, scale: Scale, top: number, pointer?: Point) => void} paint
 * @property {(scale: Scale, point: Point) => { facts: Facts, choose: () => void } | undefined} find
 */

const WHEEL_PX_PER_DOUBLING = 200;
// A new range sums a large profile again, so the page follows only once the reader pauses.
const REST_MS = 250;

export class Pane {
  #canvas = element("canvas");
  #sheet = element("div", {}, this.#canvas);
  card = new Card();
  /** @type {Timeline | undefined} */
  #timeline;
  /** @type {Point | undefined} */
  #pointer;
  #span = { from: 0, to: 1 };
  /** @type {Span | undefined} The span when a drag began. */
  #grabbed;
  #resting = 0;
  #store;
  #content;

  /**
   * @param {Store} store
   * @param {Content} content
   */
  constructor(store, content) {
    this.#store = store;
    this.#content = content;
    const attributes = { class: "time-pane", tabindex: "0", role: "img" };
    this.root = element("div", { ...attributes, "aria-label": content.label }, this.#sheet);
    watchPointer(this.#canvas, {
      hover: (event) => this.point(event && this.#pointOf(event)),
      click: (event) => this.#find(this.#pointOf(event))?.choose(),
      drag: (startX, x) => {
        clearTimeout(this.#resting);
        this.#grabbed ??= this.#span;
        this.#show(shift(this.#grabbed, (startX - x) * this.scale.usPerPx));
      },
      drop: () => {
        this.#grabbed = undefined;
        this.go(this.#span);
      },
    });
    this.root.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    this.root.addEventListener("scroll", () => this.point(undefined));
    this.root.addEventListener("keydown", (event) => this.#press(event));
    watchSize(this.root, () => this.#draw());
  }

  get scale() {
    const width = this.root.clientWidth;
    return new Scale(this.#span, Math.round(width * this.#content.gutterShare), width);
  }

  /**
   * @param {Timeline} timeline
   * @param {number} height  Of the content.
   */
  update(timeline, height) {
    this.#timeline = timeline;
    this.#sheet.style.height = `${AXIS_PX + height}px`;
    this.#show(spanOf(timeline, this.#store.state));
  }

  /** @param {Span} span */
  go(span) {
    if (this.#timeline) this.#store.go(stateOf(this.#timeline, span));
  }

  /** @param {Point | undefined} point  What to outline and describe. */
  point(point) {
    const found = this.#find(point);
    this.#pointer = found && point;
    this.#canvas.style.cursor = found ? "pointer" : "";
    const { left, top } = this.#sheet.getBoundingClientRect();
    if (!found || !point) this.card.hide();
    else this.card.show(found.facts, { clientX: left + point.x, clientY: top + AXIS_PX + point.y });
    this.#draw();
  }

  /** @param {MouseEvent} event */
  #pointOf({ offsetX, offsetY }) {
    if (offsetY < AXIS_PX) return undefined;
    return { x: offsetX, y: offsetY - AXIS_PX + this.root.scrollTop };
  }

  /** @param {Point | undefined} point */
  #find(point) {
    return point && this.#content.find(this.scale, point);
  }

  /** @param {Span} span */
  #show(span) {
    if (this.#timeline) this.#span = keepWithin(span, wholeSpan(this.#timeline));
    this.point(undefined);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    // The page's own arrows would keep the browser from scrolling.
    if (/^Arrow(Up|Down)$/.test(event.key)) event.stopPropagation();
    const span = this.#timeline && spanAfterKey(event, this.#span, wholeSpan(this.#timeline));
    if (!span) return;
    event.preventDefault();
    event.stopPropagation();
    this.#show(span);
    this.#goAfterRest();
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    const { scale } = this;
    if (event.ctrlKey || event.metaKey) {
      const factor = 2 ** (event.deltaY / WHEEL_PX_PER_DOUBLING);
      this.#show(stretch(this.#span, factor, scale.time(event.offsetX)));
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.#show(shift(this.#span, (event.deltaX || event.deltaY) * scale.usPerPx));
    } else {
      return;
    }
    event.preventDefault();
    this.#goAfterRest();
  }

  #goAfterRest() {
    clearTimeout(this.#resting);
    this.#resting = setTimeout(() => this.go(this.#span), REST_MS);
  }

  #draw() {
    const { clientWidth, clientHeight, scrollTop } = this.root;
    if (!this.#timeline || !clientWidth) return;
    const height = Math.min(clientHeight, this.#sheet.offsetHeight);
    const painter = new Painter(prepareCanvas(this.#canvas, clientWidth, height));
    painter.grid(this.scale);
    this.#content.paint(painter, this.scale, AXIS_PX - scrollTop, this.#pointer);
    painter.axis(this.scale, 0);
  }
}
