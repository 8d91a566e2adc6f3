// Unpacks the data that collector/formats/page_pack.c writes. docs/viewer-internals.md gives the layout.

/** @typedef {{ offset: number, coding: "plain" | "delta" | "log" }} ColumnPlace */
/** @typedef {{ rows: number, columns: Record<string, ColumnPlace> }} TablePlace */

const MORE = 0x80;
const LOG_STEPS_PER_DOUBLING = 128;

/** A table of numbers. Each column is decoded when it is first asked for. */
export class Table {
  /** @type {Map<string, Float64Array>} */
  #decoded = new Map();
  #bytes;
  #columns;

  /**
   * @param {Uint8Array} bytes
   * @param {TablePlace} place
   */
  constructor(bytes, { rows, columns }) {
    this.rows = rows;
    this.#bytes = bytes;
    this.#columns = columns;
  }

  /** @param {string} name */
  column(name) {
    const values = this.#decoded.get(name) ?? decode(this.#bytes, this.#columns[name], this.rows);
    this.#decoded.set(name, values);
    return values;
  }
}

/**
 * @param {Uint8Array} bytes
 * @param {ColumnPlace} place
 * @param {number} rows
 */
function decode(bytes, { offset, coding }, rows) {
  const values = new Float64Array(rows);
  const delta = coding === "delta";
  let previous = 0;
  for (let row = 0; row < rows; row++) {
    // Arithmetic, since values pass the 32 bits that shifts keep. The lowest bit is the sign.
    let byte = bytes[offset++];
    const negative = byte & 1;
    let magnitude = (byte & ~MORE) >> 1;
    for (let scale = MORE / 2; byte & MORE; scale *= MORE) {
      byte = bytes[offset++];
      magnitude += (byte & ~MORE) * scale;
    }
    values[row] = previous + (negative ? -magnitude - 1 : magnitude);
    if (delta) previous = values[row];
  }
  for (let row = 0; coding === "log" && row < rows; row++) {
    values[row] = Math.exp(values[row] * (Math.LN2 / LOG_STEPS_PER_DOUBLING)) - 1;
  }
  return values;
}

/**
 * @param {string} base64
 * @returns {Uint8Array<ArrayBuffer>}
 */
function fromBase64(base64) {
  const native = Reflect.get(Uint8Array, "fromBase64");
  if (native) return native(base64);
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/**
 * @param {string} base64
 * @returns {Promise<{ manifest: unknown, bytes: Uint8Array }>}
 */
export async function unpack(base64) {
  const packed = fromBase64(base64);
  const inflater = new DecompressionStream("deflate");
  const writer = inflater.writable.getWriter();
  const [buffer] = await Promise.all([
    new Response(inflater.readable).arrayBuffer(),
    writer.write(packed),
    writer.close(),
  ]);
  const bytes = new Uint8Array(buffer);
  const end = bytes.indexOf(0);
  const manifest = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  return { manifest, bytes: bytes.subarray(end + 1) };
}
