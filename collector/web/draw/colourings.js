// The ways to colour frames, each with its legend.
import { baseName, formatShare } from "../base/format.js";
import { sumFunctions } from "../model/details.js";
import { FRAME_KINDS, frameKindOf, hasScripts } from "../model/frame-kinds.js";
import { locateFunction } from "../model/functions.js";
import { shade } from "./palette.js";

/** @import { Profile } from "../model/profile.js" */
/** @import { Tree } from "../model/tree.js" */
/** @import { Palette, Tone } from "./palette.js" */
/** @typedef {{ label: string, colour?: string }} LegendEntry */
/** @typedef {{ colourOf: (func: number) => string, legend: LegendEntry[] }} Colours */
/** @typedef {{ profile: Profile, tree: Tree, palette: Palette }} Subject  The tree is root first. */

// Far apart, and in an order that keeps the first few distinct for colour-blind readers.
const HUES = [30, 208, 150, 330, 56, 255];
const HUE_CIRCLE = 360;
const HEAT_SHARES = [0.2, 0.05, 0.01];

/**
 * @param {Palette} palette
 * @param {number} hue
 * @returns {Tone}
 */
function toneOfHue({ category }, hue) {
  return [hue, ...category];
}

/**
 * Gives each function a class, and lists the classes that occur.
 * @param {Subject} subject
 * @param {[label: string, tone: Tone][]} classes
 * @param {(func: number) => number} classify
 * @returns {Colours}
 */
function byClass({ tree: { functions, func, size } }, classes, classify) {
  const occurs = new Uint8Array(functions.names.length);
  for (let node = 1; node < size; node++) occurs[func[node]] = 1;
  const present = new Set();
  occurs.forEach((found, row) => found && present.add(classify(row)));
  return {
    colourOf: (row) => shade(classes[classify(row)][1], functions.keys[row]),
    legend: classes
      .filter((_, index) => present.has(index))
      .map(([label, tone]) => ({ label, colour: shade(tone) })),
  };
}

/** @param {Subject} subject */
function byOwner(subject) {
  const { profile, tree, palette } = subject;
  const labels = {
    application: "Application",
    system: "Standard library",
    wait: "Waiting",
    other: "Not code",
  };
  const kinds = /** @type {(keyof labels)[]} */ (Object.keys(labels));
  return byClass(
    subject,
    kinds.map((kind) => [labels[kind], palette.tones[kind]]),
    (func) => kinds.indexOf(profile.kindOf(tree.functions.origins[func])),
  );
}

/**
 * The places with the most self cost get a hue each, so that no two share one.
 * @param {Subject} subject
 * @param {"binary" | "file"} part
 */
function byPlace(subject, part) {
  const { profile, tree, palette } = subject;
  const placeOf = (/** @type {number} */ func) =>
    locateFunction(profile, tree.functions, func)[part];
  const { self, total } = sumFunctions(tree);
  /** @type {Map<string, number>} */
  const weights = new Map();
  total.forEach((weight, func) => {
    const place = weight > 0 && placeOf(func);
    if (place) weights.set(place, (weights.get(place) ?? 0) + self[func]);
  });
  const top = [...weights]
    .sort((a, b) => b[1] - a[1])
    .slice(0, HUES.length)
    .map(([place]) => place);
  /** @type {[string, Tone][]} */
  const classes = top.map((place, rank) => [baseName(place), toneOfHue(palette, HUES[rank])]);
  return byClass(
    subject,
    [["Other or none", palette.tones.other], ...classes],
    (func) => top.indexOf(placeOf(func)) + 1,
  );
}

/**
 * @param {Subject} subject
 * @returns {Colours}
 */
function byFunction({ tree: { functions }, palette }) {
  return {
    colourOf: (func) =>
      shade(func ? toneOfHue(palette, functions.keys[func] % HUE_CIRCLE) : palette.tones.other),
    legend: [{ label: "A function has the same colour everywhere" }],
  };
}

/** @param {Subject} subject */
function byKind(subject) {
  const { profile, tree, palette } = subject;
  const tones = { ...palette.tones, native: palette.tones.application };
  const kinds = /** @type {(keyof FRAME_KINDS)[]} */ (Object.keys(FRAME_KINDS));
  return byClass(
    subject,
    kinds.map((kind) => [FRAME_KINDS[kind], tones[kind]]),
    (func) => kinds.indexOf(frameKindOf(profile, tree.functions.origins[func])),
  );
}

/** @param {Subject} subject */
function byHeat(subject) {
  const { tree, palette } = subject;
  const { self } = sumFunctions(tree);
  const labels = HEAT_SHARES.map((share) => `Self ≥ ${formatShare(share, 1)}`);
  return byClass(
    subject,
    [...labels, "Less"].map((label, step) => [label, palette.heat[step]]),
    (func) => HEAT_SHARES.filter((share) => !(self[func] >= share * tree.total[0])).length,
  );
}

/** @type {Record<string, { title: string, make: (subject: Subject) => Colours }>} */
export const COLOURINGS = {
  owner: { title: "Application or system", make: byOwner },
  binary: { title: "Binary", make: (subject) => byPlace(subject, "binary") },
  file: { title: "File", make: (subject) => byPlace(subject, "file") },
  function: { title: "Function", make: byFunction },
  kind: { title: "Frame kind", make: byKind },
  heat: { title: "Heat", make: byHeat },
};

/**
 * The name of the colouring that a page opens with.
 * @param {Profile} profile
 */
export function usualColouring(profile) {
  return hasScripts(profile) ? "kind" : "owner";
}

/**
 * What takes the place of any colouring while a search has matches.
 * @param {Palette} palette
 * @param {Uint8Array} matched  By function.
 * @returns {Colours}
 */
export function searchColours({ tones }, matched) {
  return {
    colourOf: (func) => shade(matched[func] ? tones.match : tones.miss),
    legend: [
      { label: "Matches; a thin bar marks those too narrow to draw", colour: shade(tones.match) },
    ],
  };
}
