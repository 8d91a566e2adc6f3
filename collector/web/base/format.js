// Quantities as a person reads them, spelled exactly as collector/base/units.c spells them.

/** @typedef {"microseconds" | "bytes" | "count"} Unit */

export const MILLISECOND_US = 1e3;
export const SECOND_US = 1e6;

const KIB = 1024;
const BYTE_SUFFIXES = ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
const MINUTE_S = 60;
const HOUR_S = 3600;
// Above these, a value rounds to one more digit.
const UNDER_TEN = 9.995;
const UNDER_HUNDRED = 99.95;
const UNDER_THOUSAND = 999.5;
const SMALLEST_PERCENT = 0.1;
const QUOTED_CHARACTERS = 60;
const TIE = "5".padEnd(30, "0");

/**
 * Like toFixed, but an exact tie goes to the even digit, as it does in printf.
 * @param {number} value
 * @param {number} decimals
 */
export function fixed(value, decimals) {
  const exact = value.toFixed(decimals + TIE.length);
  const kept = exact.slice(0, -TIE.length).replace(/\.$/, "");
  return exact.endsWith(TIE) && /[02468]$/.test(kept) ? kept : value.toFixed(decimals);
}

/**
 * @param {number} value
 * @param {string} suffix
 */
function threeFigures(value, suffix) {
  return `${fixed(value, value < UNDER_TEN ? 2 : Number(value < UNDER_HUNDRED))} ${suffix}`;
}

/** @param {number} us */
export function formatTime(us) {
  const seconds = us / SECOND_US;
  if (us < UNDER_THOUSAND) return `${fixed(us, 0)} µs`;
  if (us / MILLISECOND_US < UNDER_THOUSAND) return threeFigures(us / MILLISECOND_US, "ms");
  if (seconds < UNDER_THOUSAND) return threeFigures(seconds, "s");
  if (seconds < 2 * HOUR_S) return threeFigures(seconds / MINUTE_S, "min");
  return threeFigures(seconds / HOUR_S, "h");
}

/** @param {number} bytes */
function formatBytes(bytes) {
  if (bytes < KIB) return `${fixed(bytes, 0)} B`;
  let step = 0;
  for (bytes /= KIB; bytes >= UNDER_THOUSAND && step + 1 < BYTE_SUFFIXES.length; bytes /= KIB)
    step++;
  return threeFigures(bytes, BYTE_SUFFIXES[step]);
}

/**
 * @param {number} value
 * @param {Unit} unit
 */
export function formatAmount(value, unit) {
  if (unit === "microseconds") return formatTime(value);
  if (unit === "bytes") return formatBytes(value);
  return fixed(value, 0).replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * "1 frame", "1,200 frames".
 * @param {number} count
 * @param {string} noun
 */
export function formatCount(count, noun) {
  return `${formatAmount(count, "count")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Never rounds a part up to "100%", or down to "0%".
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole) {
  const percent = whole > 0 ? (100 * part) / whole : 0;
  if (percent > 0 && percent < SMALLEST_PERCENT) return `<${SMALLEST_PERCENT}%`;
  if (percent > 99 && part < whole)
    return `${fixed(Math.min(percent, 100 - SMALLEST_PERCENT), 1)}%`;
  return `${fixed(percent, Number(percent > 0 && percent < 1))}%`;
}

/**
 * "server.c:12". Empty when the file is unknown.
 * @param {string} file
 * @param {number} line
 */
export function formatPlace(file, line) {
  return file && line ? `${file}:${line}` : file;
}

/** @param {string} path */
export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/**
 * Ends the text with an ellipsis if it has more than `most` characters.
 * @param {string} text
 * @param {number} most
 */
export function shortenTo(text, most) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

/**
 * The reader's own text, as a message quotes it.
 * @param {string} text
 */
export function quote(text) {
  return `“${shortenTo(text, QUOTED_CHARACTERS)}”`;
}

/**
 * A C++ or Rust name without its namespaces and class, which are the part that neighbours share.
 * @param {string} name
 */
export function unqualified(name) {
  let start = 0;
  let depth = 0;
  for (const { 0: token, index } of name.matchAll(/::|[<({]|[>)}]/g)) {
    if (token !== "::") depth += "<({".includes(token) ? 1 : -1;
    // A closure has no name of its own, so it keeps that of its function.
    else if (depth === 0 && !/^[{<]|^operator\(/.test(name.slice(index + token.length)))
      start = index + token.length;
  }
  return name.slice(start);
}
