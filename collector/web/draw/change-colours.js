// The colours of a differential graph. Orange and blue stay apart in every common kind of colour
// blindness, and a frame's label gives its change as well.
import { shade } from "./palette.js";

/** @import { Change, Changes, Comparison } from "../model/changes.js" */
/** @import { Colours } from "./colourings.js" */
/** @import { Palette } from "./palette.js" */
/** @typedef {"worse strong" | "worse" | "other" | "better" | "better strong"} ChangeStyle */

const STRONG_SHARE = 0.25;

/**
 * The classes of svg.css. When the noise is unknown, the direction alone decides.
 * @param {Comparison} comparison
 * @param {Change} change
 * @returns {ChangeStyle}
 */
export function styleOfChange({ noise }, { before, after, verdict }) {
  if (verdict === "unclear" && (noise !== "unknown" || before === after)) return "other";
  if (after > before) return after > before * (1 + STRONG_SHARE) ? "worse strong" : "worse";
  return after < before * (1 - STRONG_SHARE) ? "better strong" : "better";
}

/**
 * @param {Palette} palette
 * @param {Comparison} comparison
 * @param {Change} change
 */
export function colourOfChange(palette, comparison, change) {
  return shade(palette.changes[styleOfChange(comparison, change)]);
}

/**
 * A function, as in the table, has the colour of its self cost's change.
 * @param {Palette} palette
 * @param {Changes} changes
 * @returns {Colours}
 */
export function changeColours(palette, { comparison, functionSelf }) {
  const [up, level, down] =
    comparison.noise === "unknown"
      ? ["More", "The same", "Less"]
      : ["Worse", "Within noise", "Better"];
  /** @type {[ChangeStyle, string][]} */
  const steps = [
    ["worse strong", `${up} > 25%`],
    ["worse", up],
    ["other", level],
    ["better", down],
    ["better strong", `${down} > 25%`],
  ];
  return {
    colourOf: (func) => colourOfChange(palette, comparison, functionSelf(func)),
    legend: steps.map(([style, label]) => ({ label, colour: shade(palette.changes[style]) })),
  };
}
