// Fills rows of bars. A busy lane has a bar for each pixel of each row, far too many to fill one by
// one, so each row is written as one line of pixels and stretched to its height.

const HEX = 16;
const OPAQUE = 0xff;
const PIXEL_BYTES = 4;

/** @type {Map<string, number>} */
const pixels = new Map();
/** @type {OffscreenCanvasRenderingContext2D | undefined} */
let scratch;

function scratchContext() {
  scratch ??= /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d")
  );
  return scratch;
}

/**
 * An opaque CSS colour as the four bytes of a pixel.
 * @param {string} colour
 */
export function pixelOf(colour) {
  let pixel = pixels.get(colour);
  if (pixel === undefined) {
    const context = scratchContext();
    // A context spells any opaque colour as #rrggbb.
    context.fillStyle = colour;
    const bytes = new DataView(new ArrayBuffer(PIXEL_BYTES));
    bytes.setUint32(0, (parseInt(context.fillStyle.slice(1), HEX) << 8) | OPAQUE);
    pixel = new Int32Array(bytes.buffer)[0];
    pixels.set(colour, pixel);
  }
  return pixel;
}

/** Widths and columns are in device pixels. */
export class BarRows {
  #image;
  #pixels;
  #width;

  /**
   * @param {number} width
   * @param {number} rows
   */
  constructor(width, rows) {
    this.#image = new ImageData(width, rows);
    this.#pixels = new Int32Array(this.#image.data.buffer);
    this.#width = width;
  }

  /**
   * At least one column wide.
   * @param {number} pixel  From pixelOf().
   * @param {number} row
   * @param {number} left
   * @param {number} right
   */
  fill(pixel, row, left, right) {
    const start = row * this.#width;
    const end = Math.min(Math.max(right, left + 1), this.#width);
    for (let column = left; column < end; column++) this.#pixels[start + column] = pixel;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {(row: number) => [top: number, bottom: number]} edgesOf  In device pixels.
   */
  stretchOnto(context, edgesOf) {
    const { width, height } = this.#image;
    const lines = scratchContext();
    Object.assign(lines.canvas, { width, height });
    lines.putImageData(this.#image, 0, 0);
    context.save();
    context.resetTransform();
    context.imageSmoothingEnabled = false;
    for (let row = 0; row < height; row++) {
      const [top, bottom] = edgesOf(row);
      context.drawImage(lines.canvas, 0, row, width, 1, 0, top, width, bottom - top);
    }
    context.restore();
  }
}
