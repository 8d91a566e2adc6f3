// Measures what profiling costs, beside other profilers, and prints the tables in Markdown.
// ROWS is a regular expression for the titles of the rows, and ROUNDS is how often each is repeated.
import { ROUNDS, describeMachine, stopAll } from "./measure.mjs";
import { COLLECTOR_ROWS } from "./rows_collector.mjs";
import { GROWTH_ROWS } from "./rows_growth.mjs";
import { LEAK_ROWS } from "./rows_leaks.mjs";
import { OVERHEAD_ROWS } from "./rows_overhead.mjs";
import { SERVE_ROWS } from "./rows_serve.mjs";
import { SHIM_ROWS } from "./rows_shim.mjs";
import { TREE_ROWS } from "./rows_trees.mjs";
import { heading, line } from "./table.mjs";

const TABLES = {
  "CPU time over a plain run": OVERHEAD_ROWS,
  "A leak check's CPU time over a plain run": LEAK_ROWS,
  "Other costs": [...TREE_ROWS, ...SHIM_ROWS, ...COLLECTOR_ROWS],
  "Continuous profiling": SERVE_ROWS,
  "Growth, for ten times as much": GROWTH_ROWS,
};

/** @param {import("./table.mjs").Row} row */
async function measureRow(row) {
  try {
    console.log(line(row.title, await row.measure()));
  } catch (error) {
    console.log(`| ${row.title} | | | | | failed |`);
    console.error(`bench: ${/** @type {Error} */ (error).message}`);
    process.exitCode = 1;
  } finally {
    stopAll();
  }
}

const pattern = new RegExp(process.env.ROWS ?? "", "i");
const chosen = Object.entries(TABLES)
  .map(([name, rows]) => ({ name, rows: rows.filter(({ title }) => pattern.test(title)) }))
  .filter(({ rows }) => rows.length > 0);
if (chosen.length === 0 || !Number.isInteger(ROUNDS) || ROUNDS < 1) {
  const titles = Object.values(TABLES).flatMap((rows) => rows.map(({ title }) => title));
  console.error("bench: ROUNDS must be a count from 1, and ROWS must match one of:");
  console.error(titles.join("\n"));
  process.exit(2);
}

console.log(`${describeMachine()}. A figure with a range is a median (ROUNDS=${ROUNDS}).`);
for (const { name, rows } of chosen) {
  console.log(`\n${heading(name)}`);
  for (const row of rows) await measureRow(row);
}
console.log(`\nMeasured in ${Math.round(process.uptime())} s.`);
