// What kind of code a function is: native, inlined, a script's, or the system's.
import { rememberLast } from "../base/remember.js";

/** @import { Profile } from "./profile.js" */

export const FRAME_KINDS = {
  python: "Python",
  jit: "JIT",
  native: "Native",
  inlined: "Inlined",
  system: "System",
  wait: "Waiting",
  other: "Not code",
};

/**
 * @param {Profile} profile
 * @param {number} func
 * @returns {"python" | "jit" | undefined}
 */
export function scriptOf(profile, func) {
  const language = profile.text("functions", "language", func);
  return language === "python" || language === "jit" ? language : undefined;
}

export const hasScripts = rememberLast((/** @type {Profile} */ profile) =>
  profile.functions.names.some((_, func) => scriptOf(profile, func)),
);

/** The functions that are inlined wherever they occur. */
const inlinedFunctions = rememberLast((/** @type {Profile} */ { tables: { frames } }) => {
  const [funcs, isInlined] = [frames.column("function"), frames.column("inlined")];
  const inlined = new Set(funcs.filter((_, frame) => isInlined[frame]));
  funcs.forEach((func, frame) => isInlined[frame] || inlined.delete(func));
  return inlined;
});

/**
 * A script's standard library is of the script's kind, as in `prof report --format json`.
 * @param {Profile} profile
 * @param {number} func
 * @returns {keyof typeof FRAME_KINDS}
 */
export function frameKindOf(profile, func) {
  const owner = profile.kindOf(func);
  if (owner === "wait" || owner === "other") return owner;
  const script = scriptOf(profile, func);
  if (script) return script;
  if (owner === "system") return owner;
  return inlinedFunctions(profile).has(func) ? "inlined" : "native";
}
