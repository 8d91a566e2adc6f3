// The page's entry: loads the data, puts the parts together, and updates them when the state changes.
import { afterPaint, element, symbolButton, withCode } from "./base/dom.js";
import { MILLISECOND_US } from "./base/format.js";
import { loadProfile } from "./model/profile.js";
import { modesOf } from "./state/modes.js";
import { Store } from "./state/store.js";
import { otherTheme, watchSystemTheme } from "./state/theme.js";
import { viewer } from "./state/view.js";
import { overTime } from "./time/over-time.js";
import { loadTimeline } from "./time/timeline.js";
import { breadcrumbs } from "./ui/breadcrumbs.js";
import { caption } from "./ui/caption.js";
import { chips } from "./ui/chips.js";
import { exportMenu } from "./ui/export-menu.js";
import { filterMenu } from "./ui/filter-menu.js";
import { bindKeys, keysDialog } from "./ui/keys.js";
import { movingCommands } from "./ui/moving-keys.js";
import { overview } from "./ui/overview.js";
import { sidePanel } from "./ui/panel.js";
import { searchBox } from "./ui/search-box.js";
import { selectors } from "./ui/selectors.js";
import { stage } from "./ui/stage.js";
import { Tooltip } from "./ui/tooltip.js";
import { typeTabs } from "./ui/type-tabs.js";
import { viewMenu } from "./ui/view-menu.js";
import { viewTabs } from "./ui/view-tabs.js";

/** @import { Profile } from "./model/profile.js" */
/** @import { Timeline } from "./time/timeline.js" */

/** @param {...Node} parts */
function show(...parts) {
  document.getElementById("placeholder")?.replaceWith(...parts);
}

/** @param {Profile} profile */
function heading({ run }) {
  const started = new Date(run.startUnixUs / MILLISECOND_US);
  const facts = [
    run.title && run.command,
    run.headline,
    run.startUnixUs && started.toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
    run.filter && `narrowed by ${run.filter}`,
  ];
  return [
    element("h1", { title: run.title ?? run.command }, run.title ?? run.command),
    element("p", { class: "quiet" }, facts.filter(Boolean).join(" · ")),
  ];
}

/** @param {Profile} profile */
function start(profile) {
  const store = new Store(update, profile.opening);
  const deriveView = viewer(profile, store);
  /** @type {Timeline | undefined} */
  let timeline;
  const isComparison = Boolean(profile.changesOf);
  const hasTimes = Boolean(profile.run.hasTimes);
  let isLoading = hasTimes;
  let view = deriveView(timeline, isLoading);
  const modes = modesOf(profile);
  const tooltip = new Tooltip(profile);
  const modeTabs = viewTabs(store, modes);
  const findings = overview(profile, store);
  const tabs = typeTabs(profile, store);
  const search = searchBox(store);
  const charts = hasTimes ? [overTime(profile, store)] : [];
  const crumbs = breadcrumbs(store);
  const lists = selectors(profile, store);
  const menus = [
    filterMenu(profile, store),
    viewMenu(profile, store),
    ...(isComparison ? [] : [exportMenu(profile, store, () => view)]),
  ];
  const inForce = chips(store);
  const panel = sidePanel(profile, store);
  const footer = caption(profile);
  const views = stage(profile, store, tooltip);
  // The views come last, because they take the room that the others leave.
  const parts = [
    modeTabs,
    findings,
    tabs,
    search,
    ...charts,
    crumbs,
    lists,
    ...menus,
    inForce,
    panel,
    footer,
    views,
  ];

  function update() {
    view = deriveView(timeline, isLoading);
    document.documentElement.dataset.theme = view.theme;
    document.body.ariaBusy = String(isLoading || view.pending || view.searching);
    for (const part of parts) part.update(view);
  }

  const switchTheme = () => store.amend({ theme: otherTheme(store.state.theme) });
  const listKeys = () => keys.showModal();
  const commands = [
    ...movingCommands(profile, store, { view: () => view, modes, search, lists, views }),
    ...menus.flatMap((menu) => menu.commands),
    { keys: ["t"], does: "Light or dark", run: switchTheme },
    { keys: ["?"], does: "This list", run: listKeys },
  ];
  const keys = keysDialog(commands);

  show(
    element(
      "header",
      {},
      ...heading(profile),
      modeTabs.root,
      symbolButton("◐", "Light or dark", switchTheme),
      symbolButton("?", "List the keys", listKeys),
    ),
    findings.root,
    element("div", { class: "toolbar" }, tabs.root, search.root),
    ...charts.map(({ root }) => root),
    element(
      "div",
      { class: "position" },
      crumbs.root,
      search.result,
      lists.root,
      ...menus.map(({ root }) => root),
    ),
    inForce.root,
    element("main", {}, views.root, panel.root),
    footer.root,
    tooltip.root,
    keys,
  );
  bindKeys(commands);
  watchSystemTheme(update);
  update();
  if (!hasTimes) return;
  afterPaint(async () => {
    timeline = await loadTimeline().catch(() => undefined);
    isLoading = false;
    update();
  });
}

loadProfile().then(start, () => {
  const cause = "This page's data is damaged, or this browser is too old to unpack it.";
  const nextStep = "Make the page again with `prof report --format html`, or try a newer browser.";
  show(element("p", { class: "notice", role: "alert" }, `${cause} `, ...withCode(nextStep)));
});
