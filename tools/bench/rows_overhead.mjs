// The CPU time of one program, over that of a plain run. The peers run for one round.
import os from "node:os";
import { built, cpuRatio, cpuRatios, duet, eachRound, once, source } from "./measure.mjs";
import * as under from "./profilers.mjs";
import { RATIO } from "./table.mjs";

/**
 * @typedef {import("./measure.mjs").Command} Command
 * @typedef {import("./table.mjs").Row} Row
 */

const CHURN_PAIRS = 50_000_000;
// Enough where each call is recorded, and so takes many times as long.
const RECORDED_PAIRS = 5_000_000;

const SQLITE = ["sqlite3", ":memory:", `.read "${source("index_build.sql")}"`];
const PYTHON = ["/usr/bin/python3", source("json_heavy.py")];
const SINGLE_THREAD = [built("single_thread")];

/** @type {(...numbers: number[]) => Command} */
const churn = (...numbers) => [built("churn"), ...numbers.map(String)];

/** @type {(profilers: Record<string, under.Profiler>, command: Command) => Record<string, number>} */
function overheads(profilers, command) {
  // Set outside the profiler, since heaptrack does not follow an exec.
  const settings = ["env", "PYTHONMALLOC=malloc"];
  const all = [under.plain, ...Object.values(profilers)];
  const ratios = cpuRatios(...all.map((profiler) => [...settings, ...profiler(command)]));
  return Object.fromEntries(Object.keys(profilers).map((name, index) => [name, ratios[index]]));
}

/** @type {(profiler: under.Profiler, command: Command) => number} */
const overhead = (profiler, command) => overheads({ profiler }, command).profiler;

const WHOLE_TOOL = { "`prof record`, with symbols and page": under.recorded };
const USUAL_PEERS = {
  "gperftools, CPU only": under.gperftools,
  "perf with DWARF": under.perf,
  heaptrack: under.heaptrack,
  ...WHOLE_TOOL,
};

const peersOnPython = once(() => overheads(USUAL_PEERS, PYTHON));
const heaptrackOnChurn = once(() => overhead(under.heaptrack, churn(RECORDED_PAIRS)));

/** @type {(title: string, command: Command, atMost: number, peers: () => Record<string, number>) => Row} */
const withDefaults = (title, command, atMost, peers) => ({
  title: `${title}, every default on`,
  measure: async () => ({
    values: await eachRound(() => overhead(under.shimmed, command)),
    unit: RATIO,
    peers: peers(),
    atMost,
  }),
});

/**
 * Threads must run side by side to contend, so these runs cannot share one core.
 * @param {under.Profiler} profiler
 */
function twoThreadsOverOne(profiler) {
  if (os.availableParallelism() < 2) throw new Error("two threads need two cores");
  const [one, two] = [1, 2].map((threads) => duet(profiler(churn(RECORDED_PAIRS, threads)))[0]);
  return two.cpuSeconds / 2 / one.cpuSeconds;
}

/** @type {Row[]} */
export const OVERHEAD_ROWS = [
  withDefaults("sqlite3 `index_build.sql`", SQLITE, 1.015, () => overheads(USUAL_PEERS, SQLITE)),
  withDefaults("python3 `json_heavy.py`", PYTHON, 1.025, peersOnPython),
  withDefaults("`single_thread.cpp`", SINGLE_THREAD, 1.03, () =>
    overheads({ "any pthread helper": under.pthreadHelper, ...WHOLE_TOOL }, SINGLE_THREAD),
  ),
  withDefaults("`churn.c`", churn(CHURN_PAIRS), 1.15, () => ({
    "jemalloc's sampling, over jemalloc": cpuRatio(
      under.jemalloc(churn(CHURN_PAIRS)),
      under.jemalloc(churn(CHURN_PAIRS), "prof:true"),
    ),
    heaptrack: heaptrackOnChurn(),
  })),
  {
    title: "`json_heavy.py`, exact heap",
    measure: async () => ({
      values: await eachRound(() => overhead(under.exact, PYTHON)),
      unit: RATIO,
      peers: { heaptrack: peersOnPython().heaptrack },
      atMost: 1.35,
    }),
  },
  {
    title: "`churn.c`, exact heap",
    measure: async () => ({
      values: await eachRound(() => overhead(under.exact, churn(RECORDED_PAIRS))),
      unit: RATIO,
      peers: { heaptrack: heaptrackOnChurn() },
      atMost: heaptrackOnChurn() / 5,
      basis: "a fifth of heaptrack's",
    }),
  },
  {
    title: "`churn.c`, exact heap, a call on two threads over a call on one",
    measure: async () => ({
      values: await eachRound(() => twoThreadsOverOne(under.exact)),
      unit: RATIO,
      peers: { "no profiler": twoThreadsOverOne(under.plain) },
      atMost: 1,
    }),
  },
];
