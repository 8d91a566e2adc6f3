// The colours of frames. Hue says what kind of frame it is, and a small step in hue and lightness,
// fixed by the name, keeps neighbours apart. The page's other colours are in page.css.
import { SHADES } from "./measures.js";

/** @import { Kind } from "../model/profile.js" */
/** @import { ChangeStyle } from "./change-colours.js" */
/** @typedef {[hue: number, saturation: number, lightness: number]} Tone */
/**
 * @typedef {object} Palette
 * @property {Record<Kind | "inlined" | "python" | "jit" | "span" | "match" | "miss", Tone>} tones
 * @property {[saturation: number, lightness: number]} category  For hues that stand for places.
 * @property {Tone[]} heat  Hottest first.
 * @property {Record<ChangeStyle, Tone>} changes
 * @property {string} text
 * @property {string} sliver
 * @property {string} matchMark
 */

/** @type {Record<"light" | "dark", Palette>} */
export const PALETTES = {
  light: {
    tones: {
      application: [30, 92, 74],
      system: [42, 42, 81],
      wait: [208, 68, 80],
      other: [220, 6, 87],
      inlined: [50, 86, 72],
      python: [152, 44, 72],
      jit: [336, 70, 83],
      span: [250, 56, 86],
      match: [284, 78, 80],
      miss: [40, 8, 91],
    },
    category: [66, 78],
    heat: [
      [8, 88, 68],
      [28, 94, 73],
      [46, 88, 80],
      [220, 6, 89],
    ],
    changes: {
      "worse strong": [24, 94, 63],
      worse: [30, 95, 80],
      other: [220, 6, 87],
      better: [208, 82, 82],
      "better strong": [210, 84, 67],
    },
    text: "#1d1f23",
    sliver: "#d9d7d2",
    matchMark: "#a43bd1",
  },
  dark: {
    tones: {
      application: [24, 62, 36],
      system: [40, 17, 28],
      wait: [210, 46, 35],
      other: [220, 7, 25],
      inlined: [52, 58, 28],
      python: [156, 42, 29],
      jit: [334, 38, 38],
      span: [250, 28, 40],
      match: [282, 50, 44],
      miss: [220, 6, 19],
    },
    category: [42, 33],
    heat: [
      [6, 72, 44],
      [24, 62, 35],
      [44, 42, 27],
      [220, 7, 23],
    ],
    changes: {
      "worse strong": [22, 88, 39],
      worse: [26, 55, 30],
      other: [220, 7, 25],
      better: [210, 48, 33],
      "better strong": [212, 78, 44],
    },
    text: "#f3f1ee",
    sliver: "#3b3e45",
    matchMark: "#d28bf0",
  },
};

const HUE_STEP = 2.5;
const LIGHTNESS_STEP = 1.3;

/**
 * @param {Tone} tone
 * @param {number} [key]  A function's. Without it, the middle of the tone's range.
 */
export function shade([hue, saturation, lightness], key) {
  const step = key ? (key % SHADES) - (SHADES - 1) / 2 : 0;
  return `hsl(${hue + step * HUE_STEP} ${saturation}% ${lightness + step * LIGHTNESS_STEP}%)`;
}
