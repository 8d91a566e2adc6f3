// What the reader has chosen from the store, its spelling in the address, and the questions that it
// puts to the server. The fragment belongs to the page inside. Times are Unix time in seconds.

/**
 * @typedef {object} Choice  An empty string is each field's default.
 * @property {string} service
 * @property {string[]} labels  Each is "KEY=VALUE".
 * @property {string} last  What the chart spans: a key of WINDOWS.
 * @property {string} since  With `until`, the range. Without them it is all of the chart.
 * @property {string} until
 * @property {string} live
 * @property {string} by  The label that splits the chart.
 * @property {string} group  "1" to group the stacks by it too.
 * @property {string} compare  "time" for two ranges, or "label" for two values of `by`.
 * @property {string} beforeSince
 * @property {string} beforeUntil
 * @property {string} before  A value of `by`, as is `after`.
 * @property {string} after
 * @property {string} shares  "1" to compare shares, and not amounts.
 */
/** @typedef {{ since: number, until: number }} Range */
/** @typedef {{ complete: number, first: number, last: number }} Extent */
/** @typedef {{ chart: Range, after: Range, before?: Range }} Ranges */

export const SERVICE = "service";
export const DEFAULT_WINDOW = "15m";
/** @type {Record<string, { title: string, seconds: number }>} */
export const WINDOWS = {
  "1m": { title: "Last minute", seconds: 60 },
  "5m": { title: "Last 5 minutes", seconds: 300 },
  "15m": { title: "Last 15 minutes", seconds: 900 },
  "1h": { title: "Last hour", seconds: 3600 },
  "6h": { title: "Last 6 hours", seconds: 21_600 },
  "1d": { title: "Last day", seconds: 86_400 },
  "7d": { title: "Last week", seconds: 604_800 },
  all: { title: "All that is stored", seconds: Infinity },
  near: { title: "Around the range", seconds: Infinity },
};
export const NO_RANGES = { since: "", until: "", beforeSince: "", beforeUntil: "" };

const TIME = /^[1-9]\d{0,10}$/;
/** @type {Record<Exclude<keyof Choice, "labels">, RegExp>} */
const FIELDS = {
  service: /^/,
  last: new RegExp(`^(${Object.keys(WINDOWS).join("|")})$`),
  since: TIME,
  until: TIME,
  live: /^1$/,
  by: /^/,
  group: /^1$/,
  compare: /^(time|label)$/,
  beforeSince: TIME,
  beforeUntil: TIME,
  before: /^/,
  after: /^/,
  shares: /^1$/,
};
const NAMES = /** @type {(keyof FIELDS)[]} */ (Object.keys(FIELDS));

/**
 * Keeps every part that is valid, and lists the others.
 * @param {string} search
 */
export function parseChoice(search) {
  const blanks = Object.fromEntries(NAMES.map((name) => [name, ""]));
  const choice = /** @type {Choice} */ (/** @type {unknown} */ ({ ...blanks, labels: [] }));
  const rejected = [];
  for (const [key, value] of new URLSearchParams(search)) {
    const name = NAMES.find((known) => known === key);
    if (name && FIELDS[name].test(value)) choice[name] = value;
    else if (key === "label" && value.indexOf("=") > 0) choice.labels.push(value);
    else rejected.push(`${key}=${value}`);
  }
  return { choice, rejected };
}

/** @param {Choice} choice */
export function formatChoice(choice) {
  const fields = NAMES.filter((name) => choice[name]).map((name) => [name, choice[name]]);
  const search = new URLSearchParams([...fields, ...choice.labels.map((pair) => ["label", pair])]);
  return search.size ? `?${search}` : "./";
}

/**
 * The label that splits the chart, or "".
 * @param {Choice} choice
 */
export function splitOf({ by, service }) {
  return by || (service ? "" : SERVICE);
}

/**
 * @param {string} since
 * @param {string} until
 */
function rangeOf(since, until) {
  return since && Number(until) > Number(since)
    ? { since: Number(since), until: Number(until) }
    : undefined;
}

/**
 * The chart always holds the chosen ranges, however old the link to them is.
 * @param {Choice} choice
 * @param {Extent} extent
 * @returns {Ranges}
 */
export function rangesOf(choice, { complete, first, last }) {
  // The seconds that are still arriving would look like a fall.
  const now = Math.max(complete, first + 1);
  const { seconds } = WINDOWS[choice.last || DEFAULT_WINDOW];
  const end = seconds === Infinity && last ? Math.min(last, now) : now;
  const since = Math.min(Math.max(end - seconds, first || now), end - 1);
  let chart = { since, until: end };
  let after = rangeOf(choice.since, choice.until);
  let before;
  if (choice.compare === "time") {
    after ??= { since: end - Math.max(1, Math.floor((end - since) / 2)), until: end };
    before = rangeOf(choice.beforeSince, choice.beforeUntil) ?? {
      since: Math.max(1, 2 * after.since - after.until),
      until: after.since,
    };
  }
  if (!after) return { chart, after: chart };
  const earliest = Math.min(after.since, before?.since ?? Infinity);
  const latest = Math.max(after.until, before?.until ?? 0);
  if (choice.last === "near" || latest <= since) {
    const margin = latest - earliest;
    chart = { since: Math.max(1, earliest - margin), until: Math.min(now, latest + margin) };
  }
  chart = { since: Math.min(chart.since, earliest), until: Math.max(chart.until, latest) };
  return { chart, after, before };
}

/**
 * @param {Choice} choice
 * @param {Range} range
 * @param {string} [without]  A label whose value is not to narrow it.
 */
export function selectionOf({ service, labels }, { since, until }, without) {
  const pairs = [...(service ? [`${SERVICE}=${service}`] : []), ...labels];
  return new URLSearchParams([
    ...pairs.filter((pair) => !pair.startsWith(`${without}=`)).map((pair) => ["label", pair]),
    ["since", String(since)],
    ["until", String(until)],
  ]);
}

/**
 * The address of the page that shows the choice.
 * @param {Choice} choice
 * @param {Ranges} ranges
 * @param {string} type  Only a comparison needs it, since any other page holds every type.
 */
export function pageOf(choice, { after, before }, type) {
  const split = splitOf(choice);
  const isByLabel = choice.compare === "label";
  const search = selectionOf(choice, after, isByLabel ? split : undefined);
  search.set("format", "html");
  if (choice.group && split && !isByLabel) search.set("group-by", `tag:${split}`);
  if (!choice.compare) return `report?${search}`;
  search.set("type", type);
  if (choice.shares) search.set("normalize", "1");
  if (before) {
    search.set("before-since", String(before.since));
    search.set("before-until", String(before.until));
  } else {
    search.append("label", `${split}=${choice.after}`);
    search.set("before-label", `${split}=${choice.before}`);
  }
  return `diff?${search}`;
}
