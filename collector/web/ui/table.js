// The table of functions. It holds a screenful or so, and grows when asked.
import { element, fill, textButton } from "../base/dom.js";
import { baseName, formatCount, formatPlace } from "../base/format.js";
import { rememberLast } from "../base/remember.js";
import { sumFunctions } from "../model/details.js";
import { locateFunction } from "../model/functions.js";
import { keyOfFunction } from "../model/node-key.js";
import { swatch } from "./cells.js";
import { numberColumns } from "./table-columns.js";

/** @import { Profile } from "../model/profile.js" */
/** @import { Tree } from "../model/tree.js" */
/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */
/** @import { Column } from "./table-columns.js" */
/** @typedef {{ func: number, weight: number, keys: Record<string, number | string> }} Row */
/** @typedef {Pick<Column, "name" | "title" | "span"> & Partial<Column>} Heading */

const TEXT_COLUMNS = [
  { name: "name", title: "Function", span: 1 },
  { name: "place", title: "Where", span: 1 },
];
const PAGE_ROWS = 200;

/**
 * Costs go down and names go up, unless the sort starts with "-".
 * @param {Heading[]} headings
 * @param {string} sort
 */
function readSort(headings, sort) {
  const column = headings.find(({ name }) => sort.endsWith(name));
  return {
    name: column?.name ?? "self",
    descends: (!column || Boolean(column.values)) !== sort.startsWith("-"),
  };
}

const sortedRows = rememberLast(
  /** @type {(profile: Profile, columns: Column[], tree: Tree, sort: string) => Row[]} */
  (profile, columns, tree, sort) => {
    const { total } = sumFunctions(tree);
    const { name: by, descends } = readSort([...columns, ...TEXT_COLUMNS], sort);
    const readers = columns.map(({ values }) => values(tree));
    const rows = tree.functions.names.flatMap((name, func) => {
      if (!total[func]) return [];
      const { file, line, binary } = locateFunction(profile, tree.functions, func);
      /** @type {Row["keys"]} */
      const keys = { name, place: formatPlace(baseName(file), line) || binary };
      columns.forEach((column, index) => (keys[column.name] = readers[index](func)));
      return { func, weight: total[func], keys };
    });
    return rows.sort((a, b) => {
      const order = Number(a.keys[by] > b.keys[by]) - Number(a.keys[by] < b.keys[by]);
      return (descends ? -order : order) || b.weight - a.weight;
    });
  },
);

/**
 * @param {Store} store
 * @param {Heading[]} headings
 * @param {Heading} heading
 */
function headerCell(store, headings, { name, title, span }) {
  const button = textButton(title, () => {
    const { sort } = store.state;
    const turns = readSort(headings, sort).name === name && !sort.startsWith("-");
    store.go({ sort: `${turns ? "-" : ""}${name}` });
  });
  return element("th", { scope: "col", class: name, colspan: String(span) }, button);
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
export function functionTable(profile, store) {
  const columns = numberColumns(profile);
  const headings = [...columns, ...TEXT_COLUMNS];
  const headers = headings.map((heading) => headerCell(store, headings, heading));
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
  function drawRow(view, { func, keys }) {
    const [name, place] = [String(keys.name), String(keys.place)];
    const key = keyOfFunction(view.functions, func);
    const link = element(
      "a",
      { href: store.link({ function: key }), title: name, "data-key": key },
      name,
    );
    const row = element(
      "tr",
      func === view.chosen ? { "aria-current": "true" } : {},
      ...columns.flatMap((column) => column.cells(view, func, Number(keys[column.name]))),
      element("td", { class: "name" }, swatch(view.colourOf(func)), link),
      element("td", { class: "place quiet", title: place }, place),
    );
    row.addEventListener("click", ({ target }) => target !== link && store.go({ function: key }));
    return row;
  }

  /** @param {View} view */
  function update(view) {
    const { name, descends } = readSort(headings, store.state.sort);
    headers.forEach((header, index) => {
      const order = descends ? "descending" : "ascending";
      header.ariaSort = headings[index].name === name ? order : null;
    });
    const found = sortedRows(profile, columns, view.calls, store.state.sort).filter(
      ({ func }) => !view.matches || view.matchesFunction(func),
    );
    const rows = found.filter(({ weight }) => weight >= view.arrangement.least);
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
