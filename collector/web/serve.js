// The entry of the page that `prof serve` shows: a choice from the store, around the page for it.
import { element, fill, withCode } from "./base/dom.js";
import { quote } from "./base/format.js";
import { Chart } from "./serve/chart.js";
import {
  NO_RANGES,
  SERVICE,
  formatChoice,
  pageOf,
  parseChoice,
  rangesOf,
  selectionOf,
  splitOf,
} from "./serve/choice.js";
import { chipsOf, comparisonControls, mainControls } from "./serve/controls.js";
import { InnerPage } from "./serve/inner-page.js";
import { headingOf, messageOf } from "./serve/messages.js";
import { askLabels, askSeries, valuesOf } from "./serve/server.js";
import { resolveTheme, watchSystemTheme } from "./state/theme.js";
import { formatFragment, parseFragment } from "./state/view-state.js";

/** @import { Choice, Range } from "./serve/choice.js" */
/** @import { Scene } from "./serve/controls.js" */
/** @import { Listing } from "./serve/server.js" */

const REFRESH_MS = 3000;
// So that a live view of a long range cannot keep the server busy.
const REST_PER_WORK = 2;
// These name rows and times of one page, and would mean others in the next.
const OF_ONE_PAGE = { from: "", to: "", process: "", thread: "" };

const controls = mainControls(go);
const comparison = comparisonControls(go, (type) => moveTo(formatFragment({ ...view(), type })));
const chart = new Chart(chooseRange, chooseValue);
const inner = new InnerPage(moveTo);
const narrowing = element("p", { class: "narrowing" });
const overTime = element(
  "section",
  { hidden: "" },
  element("div", { class: "time-head" }, chart.legend, narrowing),
  chart.root,
);
const notice = element("p", { class: "notice", role: "alert", hidden: "" });
const message = element("div", { class: "message", hidden: "" });

/** @type {Scene | undefined} */
let scene;
/** What the scene was made for: the window's query, and the type. */
let asked = "";
let latestRefresh = 0;
let restsUntil = 0;

const view = () => parseFragment(location.hash).state;
const asking = () => `${location.search} ${view().type}`;

/** @param {Partial<Choice>} changes */
function go(changes) {
  const choice = { ...(scene?.choice ?? parseChoice(location.search).choice), ...changes };
  const fragment = formatFragment({ ...view(), ...OF_ONE_PAGE });
  history.pushState(null, "", formatChoice(choice) + (fragment === "#" ? "" : fragment));
  if (scene) scene.choice = choice;
  refresh(true);
}

/** @param {string} fragment */
function moveTo(fragment, isStep = true) {
  history[isStep ? "pushState" : "replaceState"](null, "", fragment);
  follow();
}

function follow() {
  document.documentElement.dataset.theme = resolveTheme(view().theme);
  // Another type is another chart of the same times.
  if (asked !== asking()) refresh(!asked.startsWith(`${location.search} `));
}

/** @param {Range} [range] */
function chooseRange(range) {
  if (!range || !scene) return go(NO_RANGES);
  const { before, after } = scene.ranges;
  const setsBefore = before && comparison.dragsBefore();
  const { since, until } = setsBefore ? after : range;
  const earlier = setsBefore
    ? { beforeSince: `${range.since}`, beforeUntil: `${range.until}` }
    : {};
  return go({ live: "", since: `${since}`, until: `${until}`, ...earlier });
}

/** @param {string} value */
function chooseValue(value) {
  if (!scene) return;
  const split = splitOf(scene.choice);
  const others = scene.choice.labels.filter((pair) => !pair.startsWith(`${split}=`));
  go(split === SERVICE ? { service: value } : { labels: [...others, `${split}=${value}`] });
}

/**
 * Fills in what a comparison of two values has not been told.
 * @param {Choice} choice
 * @param {Listing} listing
 */
function pair(choice, listing) {
  choice.by ||= splitOf(choice)
    ? ""
    : (listing.labels.find(({ values }) => values.length > 1)?.key ?? "");
  const values = [...valuesOf(listing, splitOf(choice))].sort((a, b) =>
    b.localeCompare(a, "en", { numeric: true }),
  );
  choice.after ||= values.find((value) => value !== choice.before) ?? "";
  choice.before ||= values.find((value) => value !== choice.after) ?? "";
}

/**
 * @param {Choice} choice
 * @param {boolean} movesOn  Whether "now" is to be read again.
 * @returns {Promise<Scene>}
 */
async function sceneOf(choice, movesOn) {
  const everything = scene && !movesOn ? scene.everything : await askLabels(new URLSearchParams());
  const ranges = rangesOf(choice, everything);
  const listing = await askLabels(selectionOf({ ...choice, labels: [] }, ranges.chart));
  if (choice.compare === "label") pair(choice, listing);
  const { name } = listing.types.find((type) => type.name === view().type) ?? listing.types[0];
  return { choice, ranges, everything, listing, type: name };
}

/** @param {string} problem */
function say(problem) {
  fill(notice, ...withCode(problem));
  notice.hidden = !problem;
}

/** @param {boolean} movesOn */
async function refresh(movesOn) {
  const turn = ++latestRefresh;
  const { choice, rejected } = parseChoice(location.search);
  asked = asking();
  document.body.ariaBusy = "true";
  let problem = rejected.length ? `The address's ${quote(rejected.join("&"))} means nothing.` : "";
  try {
    const next = await sceneOf(choice, movesOn);
    const { ranges, type } = next;
    const series = await askSeries(selectionOf(choice, ranges.chart), type, splitOf(choice));
    if (turn !== latestRefresh) return;
    scene = next;
    const instead = messageOf(scene, go);
    document.title = choice.service ? `${choice.service} · prof` : "prof";
    overTime.hidden = !scene.everything.first;
    message.hidden = !instead;
    controls.update(scene);
    comparison.update(scene);
    chart.update(series, ranges, splitOf(choice));
    fill(narrowing, ...chipsOf(scene, go));
    fill(message, ...(instead ?? []));
    if (instead) inner.clear();
    else await inner.show(pageOf(choice, ranges, type), headingOf(scene));
  } catch (error) {
    problem = /** @type {Error} */ (error).message;
    // What is on show is not what the address asks for.
    if (turn === latestRefresh) inner.clear();
  }
  if (turn !== latestRefresh) return;
  say(problem);
  document.body.ariaBusy = "false";
}

async function keepLive() {
  const isWanted = scene?.choice.live || !scene?.everything.first || !message.hidden;
  const { from, to, process, thread } = view();
  const isHeld = inner.isInUse || chart.isDragging || from || to || process || thread;
  document.body.classList.toggle("held", Boolean(isHeld));
  if (!isWanted || isHeld || document.hidden || document.body.ariaBusy === "true") return;
  const started = performance.now();
  if (started < restsUntil) return;
  await refresh(true);
  restsUntil = performance.now() + REST_PER_WORK * (performance.now() - started);
}

document.body.append(controls.root, comparison.root, overTime, notice, message, inner.root);
addEventListener("popstate", () => {
  follow();
  inner.follow();
});
watchSystemTheme(follow);
setInterval(keepLive, REFRESH_MS);
follow();
