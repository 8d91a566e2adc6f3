// The list of functions, with the rows that renaming and grouping add to it.
import { hashName } from "./node-key.js";

/** @import { Profile } from "./profile.js" */
/** @import { Functions } from "./tree.js" */

/**
 * A copy that can grow. `add` gives one row for each name.
 * @param {Functions} base
 */
export function extendFunctions(base) {
  const functions = {
    names: [...base.names],
    keys: Array.from(base.keys),
    origins: Array.from(base.origins),
  };
  /** @type {Map<string, number>} */
  const added = new Map();
  /** @type {(name: string, origin?: number) => number} */
  const add = (name, origin = 0) => {
    let row = added.get(name);
    if (row === undefined) {
      row = functions.names.push(name) - 1;
      functions.keys.push(hashName(name));
      functions.origins.push(origin);
      added.set(name, row);
    }
    return row;
  };
  return { functions, add };
}

/**
 * Where a function is declared. What is unknown is empty, or 0.
 * @param {Profile} profile
 * @param {Functions} functions
 * @param {number} func
 */
export function locateFunction(profile, { origins }, func) {
  const { functions } = profile.tables;
  return {
    binary: profile.text("modules", "name", functions.column("module")[origins[func]]),
    file: profile.text("functions", "file", origins[func]),
    line: functions.column("line")[origins[func]],
  };
}
