// The page's views, and which of them and of their settings a profile can fill.
import { quote } from "../base/format.js";
import { groupingsOf } from "../model/groups.js";
import { hasCommands } from "../time/command-rows.js";

/** @import { Profile } from "../model/profile.js" */
/** @import { Store } from "./store.js" */

export const MODES = {
  flame: "Flame graph",
  chart: "Flame chart",
  commands: "Commands",
  table: "Table",
  sandwich: "Sandwich",
};

const TIMELESS_MODES = ["flame", "table", "sandwich"];

/**
 * The views that a profile can fill.
 * @param {Profile} profile
 */
export function modesOf(profile) {
  const { hasTimes } = profile.run;
  /** @type {Partial<Record<keyof MODES, boolean | undefined>>} */
  const needs = {
    chart: hasTimes && profile.types.some(({ unit }) => unit === "microseconds"),
    commands: hasTimes && hasCommands(profile),
  };
  const modes = /** @type {(keyof MODES)[]} */ (Object.keys(MODES));
  return modes.filter((mode) => !(mode in needs) || needs[mode]);
}

/**
 * The state without what the profile cannot give, and sentences that say what that was.
 * @param {Profile} profile
 * @param {Store["state"]} asked
 */
export function feasibleState(profile, asked) {
  const state = { ...asked, group: profile.changesOf ? "" : asked.group };
  const unmet = [];
  for (const field of /** @type {const} */ (["group", "split"])) {
    if (!state[field] || groupingsOf(profile).some(({ name }) => name === state[field])) continue;
    unmet.push(`This page has no ${quote(state[field])} to ${field} by.`);
    state[field] = "";
  }
  if (profile.run.hasTimes) return { state, unmet };
  if (state.from || state.to) unmet.push("This profile has no times, so all of it is shown.");
  const view = TIMELESS_MODES.includes(state.view) ? state.view : "";
  return { state: { ...state, view, from: "", to: "" }, unmet };
}
