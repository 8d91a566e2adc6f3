// The CPU time of a leak check, over that of a plain run. The collector is counted.
import { collector } from "../../tests/e2e/harness.mjs";
import { built, cpuRatio, eachRound, source } from "./measure.mjs";
import * as under from "./profilers.mjs";
import { TIMES } from "./table.mjs";

/** @typedef {import("./measure.mjs").Command} Command */

/** @type {under.Profiler} */
const profLeaks = (command) => [collector, "leaks", "--", ...command];

/** @type {under.Profiler} */
const valgrind = (command) => ["valgrind", "--leak-check=summary", ...command];

/** @type {under.Profiler} */
const leakSanitizer = (command) =>
  under.preloading("liblsan.so.0", command, "LSAN_OPTIONS=exitcode=0");

/** @type {[string, Command][]} */
const PROGRAMS = [
  ["sqlite3 `index_build.sql`", ["sqlite3", ":memory:", `.read "${source("index_build.sql")}"`]],
  ["perl, 500,000 lists live at exit", ["perl", "-e", "our %h = map { $_ => [1 .. 3] } 1 .. 5e5"]],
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
