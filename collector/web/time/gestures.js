// What the pointer does on a canvas: hovering, clicking and dragging; and when it must be redrawn.
import { watchDensity } from "../draw/canvas.js";

/**
 * @typedef {object} Gestures  Positions are from the canvas's corner.
 * @property {(event?: MouseEvent) => void} hover  Without an event, the pointer has gone.
 * @property {(event: MouseEvent) => void} click
 * @property {(startX: number, x: number) => void} drag
 * @property {(isCancelled: boolean) => void} drop
 */

const LEAST_DRAG_PX = 4;

/**
 * @param {HTMLElement} frame  What the canvas fills.
 * @param {() => void} redraw
 */
export function watchSize(frame, redraw) {
  new ResizeObserver(redraw).observe(frame);
  watchDensity(redraw);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Gestures} gestures
 */
export function watchPointer(canvas, { hover, click, drag, drop }) {
  /** @type {number | undefined} */
  let startX;
  let isDragging = false;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    startX = event.offsetX;
  });
  canvas.addEventListener("pointermove", (event) => {
    isDragging ||= startX !== undefined && Math.abs(event.offsetX - startX) >= LEAST_DRAG_PX;
    if (isDragging) drag(startX ?? 0, event.offsetX);
    else hover(event);
  });
  const release = (/** @type {PointerEvent} */ event) => {
    const isCancelled = event.type === "pointercancel";
    if (isDragging) drop(isCancelled);
    else if (startX !== undefined && !isCancelled) click(event);
    startX = undefined;
    isDragging = false;
  };
  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("pointercancel", release);
  canvas.addEventListener("pointerleave", () => hover());
}
