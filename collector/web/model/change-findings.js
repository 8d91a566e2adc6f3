// The findings of a comparison: the functions whose own cost changed most.
import { formatRelative, formatSides, formatSigned } from "../base/change-format.js";
import { baseName, formatPlace } from "../base/format.js";
import { locateFunction } from "./functions.js";
import { keyOfFunction } from "./node-key.js";

/** @import { Change, Changes } from "./changes.js" */
/** @import { Finding } from "./findings.js" */
/** @import { Profile } from "./profile.js" */
/** @typedef {{ func: number, change: Change }} Changed */

const MOST_IN_A_TOPIC = 5;

/**
 * @param {Profile} profile
 * @param {Changes} changes
 * @returns {Finding[]}
 */
export function changeFindings(profile, changes) {
  const { functions } = profile;
  const { unit } = profile.types[0];
  const size = (/** @type {Changed} */ { change }) => Math.abs(change.after - change.before);
  const changed = functions.names
    .map((_, func) => ({ func, change: changes.functionSelf(func) }))
    .filter((row) => row.func && size(row) > 0)
    .sort((a, b) => size(b) - size(a));
  const isAnyClear = changed.some(({ change }) => change.verdict !== "unclear");
  /** @type {Record<string, (change: Change) => boolean>} */
  const topics = {
    Worse: ({ verdict }) => verdict === "worse",
    Better: ({ verdict }) => verdict === "better",
    Unclear: () => !isAnyClear,
  };
  return Object.entries(topics).flatMap(([heading, belongs]) =>
    changed
      .filter(({ change }) => belongs(change))
      .slice(0, MOST_IN_A_TOPIC)
      .map(({ func, change }) => {
        const { file, line } = locateFunction(profile, functions, func);
        return {
          heading,
          subject: functions.names[func],
          claim: `${formatSigned(change.after - change.before, unit)} (${formatRelative(change)})`,
          asides: [
            [formatSides(change, unit), formatPlace(baseName(file), line)]
              .filter(Boolean)
              .join(" · "),
          ],
          target: { zoom: keyOfFunction(functions, func) },
        };
      }),
  );
}
