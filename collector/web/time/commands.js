// The timeline of a process tree's commands.
import { element } from "../base/dom.js";
import { formatCount, formatTime } from "../base/format.js";
import { ROW_PX } from "../draw/measures.js";
import { UNZOOM } from "../state/view-state.js";
import { formatSpan } from "./axis.js";
import { commandRows, processesOf } from "./command-rows.js";
import { nameProgram } from "./splits.js";
import { Pane } from "./pane.js";
import { spanOf } from "./range.js";

/** @import { Profile } from "../model/profile.js" */
/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */
/** @import { CommandRow } from "./command-rows.js" */
/** @import { Content } from "./pane.js" */

const GUTTER_SHARE = 0.3;
const INDENT_PX = 12;
const DEEPEST_INDENT = 8;
const INSET_PX = 4;
const GAP_PX = 6;
const LABEL_ROOM_PX = 64;
const PROGRAM_FOLDER = /^\/\S*\//;
// In order of start, the first screen of a long list is only its first moments.
const MOST_ROWS_BY_START = 40;
/** By enum process_ending in collector/profile/process.h. */
const ENDINGS = new Map([
  [1, "exit "],
  [2, "killed by signal "],
]);

/**
 * @param {Profile} profile
 * @param {CommandRow} row
 */
function describe(profile, row) {
  const { processes } = profile.tables;
  const ending = ENDINGS.get(processes.column("ending")[row.process]);
  const status = ending ? `, ${ending}${processes.column("status")[row.process]}` : "";
  return {
    title: row.command,
    rows: [
      ["Elapsed", formatTime(row.to - row.from)],
      ["Own CPU", formatTime(row.cpu)],
      ["Ran from", formatSpan(row)],
    ],
    note: `${nameProgram(profile, row.process)}${status}. Click to see only this process.`,
  };
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
export function commandsChart(profile, store) {
  /** @type {CommandRow[]} */
  let rows = [];
  let cursor = -1;

  /** @type {Content["paint"]} */
  function paint(painter, scale, offset, pointer) {
    const first = Math.max(0, Math.floor(-offset / ROW_PX));
    const pointed = pointer ? Math.floor(pointer.y / ROW_PX) : cursor;
    rows.slice(first, first + painter.height / ROW_PX + 2).forEach((row, index) => {
      const top = offset + (first + index) * ROW_PX;
      const isChosen = store.state.process === `${row.process}`;
      if (isChosen || first + index === pointed) {
        painter.box(painter.ink("rule"), 0, top, painter.width, top + ROW_PX);
      }
      const indent = GAP_PX + Math.min(row.depth, DEEPEST_INDENT) * INDENT_PX;
      const ink = painter.ink(isChosen ? "accent" : "text");
      painter.text(
        ink,
        row.command.replace(PROGRAM_FOLDER, ""),
        indent,
        top,
        scale.left - indent - GAP_PX,
      );
      const left = scale.x(row.from);
      const right = Math.max(scale.x(row.to), left + 1);
      const isBusy = 2 * row.cpu >= row.to - row.from;
      const colour = painter.ink(isBusy ? "series-1" : "series-2");
      painter.box(colour, left, top + INSET_PX, right, top + ROW_PX - INSET_PX);
      const elapsed = formatTime(row.to - row.from);
      const before = left - GAP_PX - painter.context.measureText(elapsed).width;
      if (right + LABEL_ROOM_PX < scale.right)
        painter.text(painter.ink("quiet"), elapsed, right + GAP_PX, top);
      else if (before > scale.left) painter.text(painter.ink("quiet"), elapsed, before, top);
    });
  }

  /** @param {CommandRow} row */
  function choose({ process }) {
    store.go({ process: `${process}`, thread: "", ...UNZOOM, view: "" });
  }

  /** @type {Content["find"]} */
  function find(_, { y }) {
    const row = rows[Math.floor(y / ROW_PX)];
    return row && { facts: describe(profile, row), choose: () => choose(row) };
  }

  const pane = new Pane(store, {
    label: "Timeline of commands",
    gutterShare: GUTTER_SHARE,
    paint,
    find,
  });
  pane.root.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && rows[cursor]) choose(rows[cursor]);
    const step = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
    if (!step) return;
    event.preventDefault();
    cursor = Math.max(0, Math.min(rows.length - 1, cursor + step));
    const least = (cursor + 2) * ROW_PX - pane.root.clientHeight;
    pane.root.scrollTop = Math.min(Math.max(pane.root.scrollTop, least), cursor * ROW_PX);
    pane.point({ x: pane.scale.left, y: (cursor + 0.5) * ROW_PX });
  });

  const order = element(
    "select",
    { "aria-label": "Order of commands" },
    element("option", { value: "start" }, "In order of start"),
    element("option", { value: "longest" }, "Longest first"),
  );
  order.addEventListener("change", () => store.go({ commandOrder: order.value }));
  const usualOrder = processesOf(profile).length > MOST_ROWS_BY_START ? "longest" : "start";
  const count = element("p", { class: "quiet" });
  const legend = ["Mostly running", "Mostly waiting"].map((text, index) =>
    element(
      "span",
      { class: "quiet" },
      element("i", { class: "swatch", style: `background: var(--series-${index + 1})` }),
      text,
    ),
  );
  const head = element("div", { class: "time-head" }, count, ...legend, order);
  const root = element("section", { class: "time-view commands" }, head, pane.root, pane.card.root);

  /** @param {View} view */
  function update(view) {
    pane.card.hide();
    if (!view.timeline) return;
    order.value = store.state.commandOrder || usualOrder;
    rows = commandRows(profile, spanOf(view.timeline, store.state), order.value === "longest");
    cursor = -1;
    count.textContent = `${formatCount(rows.length, "command")}, each under its parent. Click one to see only that process.`;
    pane.update(view.timeline, rows.length * ROW_PX);
  }

  return { root, update };
}
