// The page's entry: loads the data, puts the parts together, and updates them when the state changes.
import { element, symbolButton, withCode } from "./base/dom.js";
import { keyOfNode } from "./model/node-key.js";
import { loadProfile } from "./model/profile.js";
import { Store } from "./state/store.js";
import { viewer } from "./state/view.js";
import { breadcrumbs } from "./ui/breadcrumbs.js";
import { caption, emptyMessage } from "./ui/caption.js";
import { FlameGraph } from "./ui/flame-graph.js";
import { bindKeys, keysDialog } from "./ui/keys.js";
import { overview } from "./ui/overview.js";
import { searchBox } from "./ui/search-box.js";
import { otherTheme, resolveTheme, watchSystemTheme } from "./ui/theme.js";
import { Tooltip } from "./ui/tooltip.js";
import { typeTabs } from "./ui/type-tabs.js";

/** @import { Profile } from "./model/profile.js" */
/** @import { Command } from "./ui/keys.js" */

const MILLISECOND_US = 1000;
const DIGIT_KEYS = [..."123456789"];

/** @param {...Node} parts */
function show(...parts) {
  document.getElementById("placeholder")?.replaceWith(...parts);
}

/** @param {Profile} profile */
function heading({ run }) {
  const started = new Date(run.startUnixUs / MILLISECOND_US);
  const facts = [
    run.headline,
    run.startUnixUs && started.toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
    run.filter && `narrowed by ${run.filter}`,
  ];
  return element(
    "div",
    {},
    element("h1", { title: run.command }, run.command),
    element("p", { class: "quiet" }, facts.filter(Boolean).join(" · ")),
  );
}

/** @param {Profile} profile */
function start(profile) {
  const store = new Store(update);
  const deriveView = viewer(profile, store);
  let view = deriveView();
  const tooltip = new Tooltip(profile);
  const graph = new FlameGraph("Flame graph", tooltip, view, ({ tree }, node) =>
    store.go({ zoom: keyOfNode(tree, node) }),
  );
  const findings = overview(profile, store);
  const tabs = typeTabs(profile, store);
  const search = searchBox(store);
  const crumbs = breadcrumbs(store);
  const empty = emptyMessage();
  const footer = caption(profile, store);

  function update() {
    view = deriveView();
    document.documentElement.dataset.theme = resolveTheme(store.state.theme);
    graph.root.hidden = Boolean(view.type.empty);
    // The graph comes last, because it takes the room that the others leave.
    for (const part of [findings, tabs, search, crumbs, empty, footer, graph]) part.update(view);
  }

  /** @param {number} index */
  const showType = (index) =>
    store.go({ type: profile.types.at(index % profile.types.length)?.name, zoom: "" });
  const switchTheme = () => store.amend({ theme: otherTheme(store.state.theme) });
  const typeKeys = DIGIT_KEYS.slice(0, profile.types.length);
  /** @type {Command[]} */
  const commands = [
    { keys: typeKeys, shown: [`1–${typeKeys.length}`], does: "Choose a type", run: showType },
    {
      keys: ["[", "]"],
      does: "Previous or next type",
      run: (index) => showType(profile.types.indexOf(view.type) + (index ? 1 : -1)),
    },
    { keys: ["/"], does: "Search", run: search.focus },
    { keys: ["r"], does: "Plain text or regular expression", run: search.toggleExpression },
    {
      keys: ["n", "N"],
      does: "Next or previous match, heaviest first",
      run: (index) => search.step(index ? -1 : 1),
    },
    {
      keys: ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"],
      shown: ["↑", "↓", "←", "→"],
      does: "Move to the caller, a callee or a neighbour",
      run: (index) =>
        graph.moveCursor(/** @type {const} */ (["up", "down", "left", "right"])[index]),
    },
    { keys: ["Enter"], does: "Zoom to that frame", run: () => graph.chooseCursor() },
    {
      keys: ["-"],
      does: "Zoom out one level",
      run: () => store.go({ zoom: keyOfNode(view.tree, view.tree.parent[view.zoom]) }),
    },
    {
      keys: ["Escape"],
      shown: ["Esc"],
      does: "Clear the search, then the zoom",
      run: () => store.go(store.state.search ? { search: "" } : { zoom: "" }),
    },
    { keys: ["t"], does: "Light or dark", run: switchTheme },
    { keys: ["?"], does: "This list", run: () => keys.showModal() },
  ];
  const keys = keysDialog(commands);

  show(
    element(
      "header",
      {},
      heading(profile),
      symbolButton("◐", "Light or dark", switchTheme),
      symbolButton("?", "List the keys", () => keys.showModal()),
    ),
    findings.root,
    element("div", { class: "toolbar" }, tabs.root, search.root),
    element("div", { class: "position" }, crumbs.root, search.result),
    empty.root,
    graph.root,
    footer.root,
    tooltip.root,
    keys,
  );
  bindKeys(commands);
  watchSystemTheme(update);
  update();
}

loadProfile().then(start, () => {
  const cause = "This page's data is damaged, or this browser is too old to unpack it.";
  const nextStep = "Make the page again with `prof report --format html`, or try a newer browser.";
  show(element("p", { class: "notice", role: "alert" }, `${cause} `, ...withCode(nextStep)));
});
