// Runs real software under prof and under independent witnesses, and prints both figures in
// Markdown. ROWS, LOAD and FIGURES are regular expressions that choose a part.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { shim } from "../../tests/e2e/harness.mjs";
import { describeMachine, launch, stopAll } from "../bench/measure.mjs";
import { FIGURES, newTrial } from "./figures.mjs";
import { checkLostBytes } from "./lost_bytes.mjs";
import { COMMAND_ROWS } from "./rows_commands.mjs";
import { LEAK_ROWS } from "./rows_leaks.mjs";
import { SERVER_ROWS } from "./rows_servers.mjs";
import { SERVICE_ROWS } from "./rows_services.mjs";

/**
 * @typedef {import("./figures.mjs").Check} Check
 * @typedef {{ row: import("./jobs.mjs").Row, load: string }} Cell
 */

const ROWS = [...SERVER_ROWS, ...COMMAND_ROWS, ...SERVICE_ROWS];
const BUSY_LOOPS = { idle: 0, loaded: os.availableParallelism() };
const KEPT = path.join(path.dirname(shim), "truth");

/** @type {(variable: string, names: string[]) => string[]} */
function choose(variable, names) {
  const chosen = names.filter((name) => new RegExp(process.env[variable] ?? "", "i").test(name));
  if (chosen.length > 0) return chosen;
  console.error(`truth: ${variable} must match one of: ${names.join(", ")}`);
  process.exit(2);
}

/** @type {(cell: Cell, figures: string[], suffix?: string) => Promise<(Check & { figure: string })[]>} */
async function runTrial({ row, load }, figures, suffix = "") {
  const folder = path.join(
    KEPT,
    `${row.title.toLowerCase().replace(/\W+/g, "-")}-${load}${suffix}`,
  );
  fs.rmSync(folder, { recursive: true, force: true });
  const trial = newTrial(row, folder);
  const checks = [];
  try {
    for (let i = 0; i < BUSY_LOOPS[load]; i++) launch(["sh", "-c", "while :; do :; done"]);
    for (const figure of figures) {
      checks.push(...(await FIGURES[figure](trial)).map((check) => ({ ...check, figure })));
    }
  } finally {
    stopAll();
  }
  return checks;
}

/** @type {(check: Check, result: string) => void} */
function print({ title, ours, witness, bound }, result) {
  console.log(`| ${[title.replaceAll("|", "\\|"), ours, witness, bound, result].join(" | ")} |`);
}

/** @param {string} name */
function printHeading(name) {
  console.log(`\n| ${name} | prof | Witness | Bound | Result |\n|---|---|---|---|---|`);
}

const tally = { held: 0, heldOnRepeat: 0, unwitnessed: 0 };
/** @type {string[]} */
const failures = [];

/**
 * Of several hundred checks at three standard deviations, a few miss by chance. So one that misses
 * is made once more, in a new run and with the same bound, and fails if it misses again.
 * @type {(cell: Cell, figures: string[]) => Promise<string[]>} Gives the titles of those that fail.
 */
async function judge(cell, figures) {
  const checks = (await runTrial(cell, figures)).filter((check) => !check.isOnlyForRepeat);
  for (const check of checks) {
    print(check, check.holds === undefined ? "no witness" : check.holds ? "holds" : "missed");
  }
  tally.held += checks.filter(({ holds }) => holds).length;
  tally.unwitnessed += checks.filter(({ holds }) => holds === undefined).length;
  const missed = checks.filter(({ holds }) => holds === false);
  if (missed.length === 0) return [];
  if (process.env.REPEAT === "no") return missed.map(({ title }) => title);

  const repeats = await runTrial(cell, [...new Set(missed.map(({ figure }) => figure))], "-repeat");
  const failed = [];
  for (const first of missed) {
    const unseen = { ...first, ours: "not seen", witness: "not seen", bound: "" };
    const repeat = repeats.find(({ key }) => key === first.key) ?? unseen;
    print({ ...repeat, title: `${first.title}, repeated` }, repeat.holds ? "holds" : "**fails**");
    if (repeat.holds) tally.heldOnRepeat++;
    else failed.push(first.title);
  }
  return failed;
}

/**
 * Lost bytes depend on neither load nor chance, so each row runs once.
 * @param {import("./rows_leaks.mjs").LeakRow[]} rows
 */
function judgeLostBytes(rows) {
  if (rows.length > 0) printHeading("Programs that end");
  for (const row of rows) {
    try {
      const check = checkLostBytes(row);
      print(check, check.holds ? "holds" : "**fails**");
      if (check.holds) tally.held++;
      else failures.push(row.title);
    } catch (error) {
      console.error(`truth: ${/** @type {Error} */ (error).message}`);
      failures.push(`${row.title}: could not be measured`);
    }
  }
}

const titles = choose(
  "ROWS",
  [...ROWS, ...LEAK_ROWS].map(({ title }) => title),
);
const loads = choose("LOAD", Object.keys(BUSY_LOOPS));
const figures = choose("FIGURES", [...Object.keys(FIGURES), "lost"]);

console.log(`${describeMachine()}. Recordings and perf's data are kept in ${KEPT}.`);
for (const row of ROWS.filter(({ title }) => titles.includes(title))) {
  const own = figures.filter(
    (figure) => figure in FIGURES && (figure === "services") === "service" in row,
  );
  for (const load of own.length > 0 ? loads : []) {
    const name = `${row.title}, ${load}`;
    printHeading(name);
    try {
      failures.push(...(await judge({ row, load }, own)).map((title) => `${name}: ${title}`));
    } catch (error) {
      console.error(`truth: ${/** @type {Error} */ (error).message}`);
      failures.push(`${name}: could not be measured`);
    }
  }
}
if (figures.includes("lost"))
  judgeLostBytes(LEAK_ROWS.filter(({ title }) => titles.includes(title)));
console.log();
for (const failure of failures) console.log(`Failed: ${failure}`);
console.log(
  `${tally.held} held, ${tally.heldOnRepeat} held when repeated, ${failures.length} failed, ` +
    `${tally.unwitnessed} have no witness. Measured in ${Math.round(process.uptime())} s.`,
);
// A client may still be waiting for a server that failed to start.
process.exit(failures.length > 0 ? 1 : 0);
