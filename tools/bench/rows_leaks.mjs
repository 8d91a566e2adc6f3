// The CPU time of a leak check, over that of a plain run. The collector is counted.
import { collector } from "../../tests/e2e/harness.mjs";
import { built, cpuRatio, eachRound } from "./measure.mjs";
import * as under from "./profilers.mjs";
import { TIMES } from "./table.mjs";

/** @typedef {import("./measure.mjs").Command} Command */

/** @type {under.Profiler} */
const profLeaks = (command) => [collector, "leaks", "--", ...command];

/** @type {under.Profiler} */
const valgrind = (command) => ["valgrind", "--leak-check=summary", ...command];

/** @type {under.Profiler} */
const leakSanitizer = (command) =>
  under.preloading(
    `liblsan.so.0:${built("leak_sanitizer.so")}`,
    command,
    "LSAN_OPTIONS=exitcode=0",
  );

// Smaller than the other tables' work, since valgrind takes some fifty times as long.
const INDEXING =
  "create table t as select printf('%x', value * 2654435761) a from generate_series(1, 500000);" +
  "create index i on t(a)";

/** @type {[string, Command][]} */
const PROGRAMS = [
  ["sqlite3, indexing 500,000 rows", ["sqlite3", ":memory:", INDEXING]],
  ["perl, 200,000 lists live at exit", ["perl", "-e", "our %h = map { $_ => [1 .. 3] } 1 .. 2e5"]],
  ["`churn.c`", [built("churn"), "5000000"]],
];

/** @type {import("./table.mjs").Row[]} */
export const LEAK_ROWS = PROGRAMS.map(([name, command]) => ({
  title: `\`prof leaks\` on ${name}`,
  async measure() {
    /** @type {(profiler: under.Profiler) => number} */
    const cost = (profiler) => cpuRatio(under.plain(command), profiler(command));
    const peers = { valgrind: cost(valgrind), LeakSanitizer: cost(leakSanitizer) };
    return {
      values: await eachRound(() => cost(profLeaks)),
      unit: TIMES,
      peers,
      atMost: peers.valgrind / 10,
      basis: "a tenth of valgrind's",
    };
  },
}));
