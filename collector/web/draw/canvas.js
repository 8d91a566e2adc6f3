// What every painter needs of a canvas: sharp pixels, and labels that fit.

export const FONT = '12px system-ui, "Segoe UI", Roboto, "Liberation Sans", sans-serif';
export const PADDING_PX = 5;
export const NARROWEST_LABEL_PX = 28;
const NARROWEST_GLYPH_PX = 2;

/**
 * Sizes the canvas to whole device pixels, so that nothing is resampled.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function prepareCanvas(canvas, width, height) {
  canvas.width = Math.floor(width * devicePixelRatio);
  canvas.height = Math.floor(height * devicePixelRatio);
  canvas.style.width = `${canvas.width / devicePixelRatio}px`;
  canvas.style.height = `${canvas.height / devicePixelRatio}px`;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/**
 * Moving the window to another screen changes the density but not the size.
 * @param {() => void} redraw
 */
export function watchDensity(redraw) {
  const changed = () => {
    redraw();
    watchDensity(redraw);
  };
  const current = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
  current.addEventListener("change", changed, { once: true });
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} room
 */
export function fitsIn(context, text, room) {
  return text.length * NARROWEST_GLYPH_PX <= room && context.measureText(text).width <= room;
}

/**
 * The longest start or end of the text that fits, with an ellipsis if it was cut.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} room
 * @param {boolean} [keepsEnd]
 */
export function shorten(context, text, room, keepsEnd = false) {
  if (fitsIn(context, text, room)) return text;
  const most = Math.floor(room / NARROWEST_GLYPH_PX);
  const letters = [...(keepsEnd ? text.slice(-most) : text.slice(0, most))];
  const cut = (/** @type {number} */ count) =>
    keepsEnd ? `…${letters.slice(-count).join("")}` : `${letters.slice(0, count).join("")}…`;
  let fits = 0;
  let overflows = letters.length;
  while (overflows - fits > 1) {
    const middle = (fits + overflows) >> 1;
    if (context.measureText(cut(middle)).width <= room) fits = middle;
    else overflows = middle;
  }
  return fits > 1 ? cut(fits) : "";
}
