// Cost by source line, with the text of the lines if the report embedded it.
import { element, withCode } from "../base/dom.js";
import { baseName } from "../base/format.js";
import { costCells } from "./cells.js";

/** @import { Line } from "../model/details.js" */
/** @import { Profile } from "../model/profile.js" */
/** @import { View } from "../state/view.js" */

const MOST_LINES = 60;
const CONTEXT_LINES = [-1, 0, 1];

/**
 * @param {View} view
 * @param {string} file
 * @param {Line[]} lines
 * @param {Record<string, string>} texts  By line number.
 */
function fileTable(view, file, lines, texts) {
  const totals = new Map(lines.map(({ line, total }) => [line, total]));
  const near = lines.flatMap(({ line }) => CONTEXT_LINES.map((step) => line + step));
  const numbers = [...new Set(near)]
    .filter((line) => totals.has(line) || line in texts)
    .sort((a, b) => a - b);
  const indents = numbers
    .map((line) => texts[line]?.search(/\S/) ?? -1)
    .filter((indent) => indent >= 0);
  const rows = numbers.map((line) => {
    const total = totals.get(line) ?? 0;
    return element(
      "tr",
      { style: `--heat: ${total / lines[0].total}` },
      element("th", { scope: "row" }, String(line)),
      ...(total ? costCells(view, total) : [element("td", { colspan: "2" })]),
      element("td", { class: "source" }, texts[line]?.slice(Math.min(...indents))),
    );
  });
  return element(
    "div",
    { class: "lines" },
    element("table", { "aria-label": `Cost by line of ${file}` }, ...rows),
  );
}

/**
 * @param {Profile} profile
 * @param {View} view
 * @param {Line[]} lines  Costliest first.
 */
export function lineCosts({ sources }, view, lines) {
  const known = lines.filter(({ line }) => line > 0);
  const shown = known.slice(0, MOST_LINES);
  /** @type {(text: string) => HTMLElement} */
  const note = (text) => element("p", { class: "quiet" }, ...withCode(text));
  const sections = [...new Set(shown.map(({ file }) => file))].flatMap((file) => {
    const source = sources && Object.hasOwn(sources, file) ? sources[file] : undefined;
    const own = shown.filter((line) => line.file === file);
    return [
      element("h3", { title: file }, `Total by line of ${baseName(file)}`),
      fileTable(view, file, own, source?.lines ?? {}),
      source?.problem && note(source.problem),
    ];
  });
  return [
    ...sections,
    known.length > MOST_LINES && note(`The ${MOST_LINES} costliest of ${known.length} lines.`),
    known.length > 0 && !sources && note("For their text, make the page with `--embed-source`."),
  ];
}
