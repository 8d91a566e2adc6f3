// The keys that move around the page. The menus bring their own.
import { keyOfNode } from "../model/node-key.js";
import { UNZOOM } from "../state/view-state.js";
import { UNFILTERED } from "./chips.js";
import { switchTo } from "./view-tabs.js";

/** @import { Profile } from "../model/profile.js" */
/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */
/** @import { Command } from "./keys.js" */
/**
 * @typedef {object} Targets
 * @property {() => View} view
 * @property {string[]} modes
 * @property {ReturnType<typeof import("./search-box.js").searchBox>} search
 * @property {ReturnType<typeof import("./selectors.js").selectors>} lists
 * @property {ReturnType<typeof import("./stage.js").stage>} views
 */

const DIGIT_KEYS = [..."123456789"];
const ARROWS = /** @type {const} */ (["up", "down", "left", "right"]);

/**
 * @param {Profile} profile
 * @param {Store} store
 * @param {Targets} targets
 * @returns {Command[]}
 */
export function movingCommands({ types }, store, { view, modes, search, lists, views }) {
  const showType = (/** @type {number} */ index) =>
    store.go({ type: types.at(index % types.length)?.name, ...UNZOOM });
  const showMode = (/** @type {number} */ index) =>
    store.go(switchTo(view(), modes.at(index % modes.length) ?? ""));
  const typeKeys = DIGIT_KEYS.slice(0, types.length);
  const zoomOut = () => {
    const { tree, zoom } = view();
    store.go({ zoom: keyOfNode(tree, tree.parent[zoom]) });
  };
  const clear = () => {
    const chosen = view().mode === "flame" ? "zoom" : "function";
    store.go({ [store.state.search ? "search" : chosen]: "" });
  };
  return [
    {
      keys: ["v", "V"],
      does: "Next or previous view",
      run: (index) => showMode(modes.indexOf(view().mode) + (index ? -1 : 1)),
    },
    { keys: typeKeys, shown: [`1–${typeKeys.length}`], does: "Choose a type", run: showType },
    {
      keys: ["[", "]"],
      does: "Previous or next type",
      run: (index) => showType(types.indexOf(view().type) + (index ? 1 : -1)),
    },
    { keys: ["/"], does: "Search", run: search.focus },
    { keys: ["r"], does: "Plain text or regular expression", run: search.toggleExpression },
    {
      keys: ["n", "N"],
      does: "Next or previous match",
      run: (index) => search.step(index ? -1 : 1),
    },
    {
      keys: ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"],
      shown: ["↑", "↓", "←", "→"],
      does: "Move among frames",
      applies: () => Boolean(views.current()?.moveCursor),
      run: (index) => views.current()?.moveCursor?.(ARROWS[index]),
    },
    { keys: ["Enter"], does: "Zoom to that frame", run: () => views.current()?.chooseCursor?.() },
    { keys: ["-"], does: "Zoom out one level", run: zoomOut },
    { keys: ["Escape"], shown: ["Esc"], does: "Clear the search, then the zoom", run: clear },
    { keys: ["p", "P"], does: "Choose a process, or a thread", run: lists.focus },
    { keys: ["x"], does: "Remove every filter", run: () => store.go(UNFILTERED) },
  ];
}
