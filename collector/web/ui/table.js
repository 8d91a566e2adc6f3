// The table of functions. It holds a screenful or so, and grows when asked.
import { element, fill, textButton } from "../base/dom.js";
import { baseName, formatCount, formatPlace } from "../base/format.js";
import { rememberLast } from "../base/remember.js";
import { sumFunctions } from "../model/details.js";
import { locateFunction } from "../model/functions.js";
import { keyOfFunction } from "../model/node-key.js";
import { costCells, swatch } from "./cells.js";

/** @import { Profile } from "../model/profile.js" */
/** @import { Tree } from "../model/tree.js" */
/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */
/** @typedef {{ func: number, self: number, total: number, name: string, place: string }} Row */

const COLUMNS = /** @type {const} */ ([
  { name: "self", title: "Self", isCost: true },
  { name: "total", title: "Total", isCost: true },
  { name: "name", title: "Function", isCost: false },
  { name: "place", title: "Where", isCost: false },
]);
const PAGE_ROWS = 200;

/**
 * Costs go down and names go up, unless the sort starts with "-".
 * @param {string} sort
 */
function readSort(sort) {
  const column = COLUMNS.find(({ name }) => sort.endsWith(name)) ?? COLUMNS[0];
  return { column, descends: column.isCost !== sort.startsWith("-") };
}

const sortedRows = rememberLast(
  /** @type {(profile: Profile, tree: Tree, sort: string) => Row[]} */
  (profile, tree, sort) => {
    const { self, total } = sumFunctions(tree);
    const { column, descends } = readSort(sort);
    const rows = tree.functions.names.flatMap((name, func) => {
      if (!total[func]) return [];
      const { file, line, binary } = locateFunction(profile, tree.functions, func);
      const place = formatPlace(baseName(file), line) || binary;
      return { func, name, place, self: self[func], total: total[func] };
    });
    return rows.sort((a, b) => {
      const order =
        Number(a[column.name] > b[column.name]) - Number(a[column.name] < b[column.name]);
      return (descends ? -order : order) || b.total - a.total;
    });
  },
);

/**
 * @param {Store} store
 * @param {typeof COLUMNS[number]} column
 */
function headerCell(store, column) {
  const button = textButton(column.title, () => {
    const turns = readSort(store.state.sort).column === column && !store.state.sort.startsWith("-");
    store.go({ sort: `${turns ? "-" : ""}${column.name}` });
  });
  return element(
    "th",
    { scope: "col", class: column.name, colspan: column.isCost ? "2" : "1" },
    button,
  );
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
export function functionTable(profile, store) {
  const headers = COLUMNS.map((column) => headerCell(store, column));
  const body = element("tbody");
  const table = element(
    "table",
    { "aria-label": "Functions" },
    element("thead", {}, element("tr", {}, ...headers)),
    body,
  );
  const rest = element("p", { class: "quiet rest" });
  const root = element("div", { class: "functions" }, table, rest);
  let most = PAGE_ROWS;

  /**
   * @param {View} view
   * @param {Row} row
   */
  function drawRow(view, { func, self, total, name, place }) {
    const key = keyOfFunction(view.functions, func);
    const link = element(
      "a",
      { href: store.link({ function: key }), title: name, "data-key": key },
      name,
    );
    const row = element(
      "tr",
      func === view.chosen ? { "aria-current": "true" } : {},
      ...costCells(view, self, "self"),
      ...costCells(view, total, "total"),
      element("td", { class: "name" }, swatch(view.colourOf(func)), link),
      element("td", { class: "place quiet", title: place }, place),
    );
    row.addEventListener("click", ({ target }) => target !== link && store.go({ function: key }));
    return row;
  }

  /** @param {View} view */
  function update(view) {
    const { column, descends } = readSort(store.state.sort);
    headers.forEach((header, index) => {
      const order = descends ? "descending" : "ascending";
      header.ariaSort = COLUMNS[index] === column ? order : null;
    });
    const found = sortedRows(profile, view.calls, store.state.sort).filter(
      ({ func }) => !view.matches || view.matchesFunction(func),
    );
    const rows = found.filter(({ total }) => total >= view.arrangement.least);
    const focused = document.activeElement?.getAttribute("data-key");
    fill(body, ...rows.slice(0, most).map((row) => drawRow(view, row)));
    /** @type {HTMLElement | null} */ (body.querySelector(`[data-key="${focused}"]`))?.focus();
    const more = textButton("Show more", () => {
      most += PAGE_ROWS;
      update(view);
    });
    fill(
      rest,
      `${rows.length > most ? `${most} of ` : ""}${formatCount(rows.length, "function")}`,
      found.length > rows.length && `, and ${found.length - rows.length} under the threshold`,
      rows.length > most && more,
    );
  }

  return { root, update };
}
