// The View menu, and the keys that do the same.
import { COLOURINGS, usualColouring } from "../draw/colourings.js";
import { groupingsOf } from "../model/groups.js";
import { UNZOOM } from "../state/view-state.js";
import { checkField, choiceField, menu } from "./menu.js";

/** @import { Profile } from "../model/profile.js" */
/** @import { Store } from "../state/store.js" */
/** @import { ViewState } from "../state/view-state.js" */
/** @import { Command } from "./keys.js" */

/**
 * @param {{ name: string, title: string }[]} list
 * @returns {[string, string][]}
 */
function choicesOf(list) {
  return list.map(({ name, title }) => [name, title]);
}

/** @param {Profile} profile */
function colourChoices(profile) {
  const usual = profile.changesOf ? "owner" : usualColouring(profile);
  const others = Object.entries(COLOURINGS)
    .filter(([name]) => name !== usual)
    .map(([name, { title }]) => ({ name, title }));
  const title = profile.changesOf ? "Change" : COLOURINGS[usual].title;
  return choicesOf([{ name: "", title }, ...others]);
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
export function viewMenu(profile, store) {
  // A comparison has no threads to group by.
  const isComparison = Boolean(profile.changesOf);
  /** @type {(name: keyof ViewState, value: string, label: string, alsoSets?: Partial<ViewState>) => ReturnType<typeof checkField>} */
  const flag = (name, value, label, alsoSets) =>
    checkField(
      label,
      () => (store.state[name] === value) !== (value === "0"),
      () => store.go({ ...alsoSets, [name]: store.state[name] === value ? "" : value }),
    );
  const order = choiceField(store, "order", "Order", [
    ["", "Heaviest first"],
    ["name", "Alphabetical"],
    ...choicesOf(profile.run.hasTimes ? [{ name: "call", title: "Call order" }] : []),
  ]);
  const colour = choiceField(store, "colour", "Colour by", colourChoices(profile));
  const group = choiceField(
    store,
    "group",
    "Group by",
    [["", "Nothing"], ...choicesOf(groupingsOf(profile))],
    UNZOOM,
  );
  const reverse = flag("reverse", "1", "Reverse: leaves first", UNZOOM);
  const flame = flag("root", "bottom", "Flame: root at the bottom");
  const align = flag("align", "right", "Right-align names");
  const minimap = flag("minimap", "1", "Minimap");
  const findings = flag("findings", "0", "Findings");
  const panel = flag("panel", "0", "Side panel");
  const { root, update } = menu("View", [
    order,
    colour,
    ...(isComparison ? [] : [group]),
    reverse,
    flame,
    align,
    minimap,
    findings,
    panel,
  ]);
  /** @type {Command[]} */
  const commands = [
    { keys: ["o"], does: "Next order", run: order.cycle },
    { keys: ["c"], does: "Next colouring", run: colour.cycle },
    ...(isComparison ? [] : [{ keys: ["g"], does: "Next grouping", run: group.cycle }]),
    { keys: ["b"], does: "Reverse: leaves first", run: reverse.toggle },
    { keys: ["i"], does: "Icicle or flame", run: flame.toggle },
    { keys: ["l"], does: "Align names left or right", run: align.toggle },
    { keys: ["m"], does: "Minimap", run: minimap.toggle },
    { keys: ["h"], does: "Hide or show the findings", run: findings.toggle },
    { keys: ["d"], does: "Hide or show the side panel", run: panel.toggle },
  ];
  return { root, update, commands };
}
