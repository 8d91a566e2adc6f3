// The room that the views share. Each is built when it is first shown, and only that one is updated.
import { element } from "../base/dom.js";
import { keyOfNode } from "../model/node-key.js";
import { commandsChart } from "../time/commands.js";
import { flameChart } from "../time/flame-chart.js";
import { emptyMessage } from "./empty-message.js";
import { FlameGraph } from "./flame-graph.js";
import { minimap } from "./minimap.js";
import { sandwich } from "./sandwich.js";
import { functionTable } from "./table.js";

/** @import { Profile } from "../model/profile.js" */
/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */
/** @import { Tooltip } from "./tooltip.js" */
/**
 * @typedef {object} Part
 * @property {HTMLElement} root
 * @property {(view: View) => void} update
 * @property {FlameGraph["moveCursor"]} [moveCursor]
 * @property {() => void} [chooseCursor]
 */

/**
 * @param {Profile} profile
 * @param {Store} store
 * @param {Tooltip} tooltip
 */
export function stage(profile, store, tooltip) {
  /** @type {(view: View, node: number) => void} */
  const zoomTo = ({ tree }, node) => store.go({ zoom: keyOfNode(tree, node) });
  /** @type {Record<string, (view: View) => Part>} */
  const makers = {
    flame: (view) => new FlameGraph("Flame graph", tooltip, view, zoomTo),
    chart: () => flameChart(profile, store),
    commands: () => commandsChart(profile, store),
    table: () => functionTable(profile, store),
    sandwich: (view) => sandwich(profile, store, tooltip, view),
    empty: emptyMessage,
  };
  const map = minimap(zoomTo);
  const root = element("div", { class: "stage" }, map.root);
  /** @type {Map<string, Part>} */
  const made = new Map();
  /** @type {Part | undefined} */
  let current;

  /** @param {View} view */
  function update(view) {
    // The views on a time axis stay through an empty range, so that the reader can pan out of it.
    const hasAxis = view.mode === "commands" || (view.mode === "chart" && !view.type.empty);
    const isEmpty = view.pending || (view.whole === 0 && !hasAxis);
    const name = isEmpty ? "empty" : view.mode;
    current = made.get(name) ?? makers[name](view);
    if (!made.has(name)) root.append(current.root);
    made.set(name, current);
    for (const part of made.values()) part.root.hidden = part !== current;
    tooltip.hide();
    map.root.hidden = name !== "flame" || !store.state.minimap;
    map.update(view);
    current.update(view);
  }

  return { root, update, current: () => current };
}
