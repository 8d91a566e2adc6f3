// The Filter menu, and the keys that do the same.
import { PRESETS } from "../model/filter.js";
import { hasScripts } from "../model/frame-kinds.js";
import { splitList } from "../state/rules.js";
import { UNZOOM } from "../state/view-state.js";
import { contextFields } from "./context-fields.js";
import { checkField, menu, noteField, textField } from "./menu.js";

/** @import { Profile } from "../model/profile.js" */
/** @import { Store } from "../state/store.js" */
/** @import { ViewState } from "../state/view-state.js" */
/** @import { Command } from "./keys.js" */

/**
 * The change that turns a preset on if it is off, and off if it is on.
 * @param {ViewState} state
 * @param {string} name
 */
export function togglePreset({ preset }, name) {
  const names = splitList(preset);
  const others = names.filter((other) => other !== name);
  return { ...UNZOOM, preset: (names.includes(name) ? others : [...others, name]).join() };
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
export function filterMenu(profile, store) {
  /** @type {(name: keyof ViewState, label: string, placeholder: string) => import("./menu.js").Field} */
  const pattern = (name, label, placeholder) =>
    textField(store, name, label, { placeholder }, UNZOOM);
  const presets = Object.entries(PRESETS)
    .filter(([name]) => name !== "script" || hasScripts(profile))
    .map(([name, title]) =>
      checkField(
        title,
        () => splitList(store.state.preset).includes(name),
        () => store.go(togglePreset(store.state, name)),
      ),
    );
  const percentage = {
    placeholder: "% of the total",
    inputmode: "decimal",
    pattern: String.raw`100|\d{1,2}(\.\d+)?`,
    title: "A percentage, such as 0.5",
  };
  const { root, open, update } = menu("Filter", [
    pattern("focus", "Focus", "Keep stacks that match"),
    pattern("ignore", "Ignore", "Drop stacks that match"),
    pattern("hide", "Hide", "Remove frames that match"),
    pattern("rename", "Rename", "expression=>text"),
    noteField("Regular expressions, on function names."),
    ...contextFields(profile, store),
    ...presets,
    textField(store, "min", "Hide under", percentage),
  ]);
  /** @type {Command[]} */
  const commands = [
    { keys: ["f"], does: "Filters, presets and the threshold", run: open },
    { keys: ["a"], does: PRESETS.app, run: presets[0].toggle },
  ];
  return { root, update, commands };
}
