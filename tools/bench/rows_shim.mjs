// The shim's other costs: unwinding, a server, idleness, memory, the recording's size and a scan.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { collector, report, run } from "../../tests/e2e/harness.mjs";
import { statusOf } from "../soak/growth.mjs";
import { built, cpuSecondsOf, eachRound, launch, output, stopAll, switchesOf } from "./measure.mjs";
import { gperftools, newFile, perf, plain, shimmed } from "./profilers.mjs";
import { redisRatio } from "./redis.mjs";
import { KIB, MEBIBYTES, MIB, RATIO, median, unit } from "./table.mjs";

/**
 * @typedef {import("./measure.mjs").Command} Command
 * @typedef {{ threads?: number, blocks?: number, seconds?: number }} Holdings
 */

const THREADS = 1000;
const SETTLE_MS = 1000;
const WATCH_SECONDS = 2;
const WARM_UP_MS = 10_000;
const BYTES = unit(1, " bytes");
const ENDLESS_QUERY = [
  ...["sqlite3", ":memory:"],
  "with recursive n(i) as (select 1 union all select i + 1 from n) select max(hex(i)) from n",
];

/** @type {(holdings: Holdings) => Command} */
export const holding = ({ threads = 0, blocks = 0, seconds = 600 }) => [
  built("holds"),
  ...[threads, blocks, seconds].map(String),
];

/** @param {Command} command Of holding(). */
async function settled(command) {
  const target = launch(command);
  await target.printed(/ready/);
  await sleep(SETTLE_MS);
  return target.pid;
}

/** @type {(command: Command, read: (pid: number) => number) => Promise<number>} */
async function gainPerSecond(command, read) {
  const pid = await settled(command);
  const [before, beganMs] = [read(pid), performance.now()];
  await sleep(WATCH_SECONDS * 1000);
  const gain = (read(pid) - before) / ((performance.now() - beganMs) / 1000);
  stopAll();
  return gain;
}

/** @param {Holdings} holdings */
export async function addedResidentBytes(holdings) {
  const pids = await Promise.all(
    [plain, shimmed].map((under) => settled(under(holding(holdings)))),
  );
  const [base, measured] = pids.map((pid) => statusOf(pid, "VmRSS") * KIB);
  stopAll();
  return measured - base;
}

/**
 * What a recording gains once most of its stacks are known.
 * @param {string[]} variables
 */
async function bytesPerSample(variables) {
  const file = newFile();
  launch(shimmed(ENDLESS_QUERY, `PROF_OUTPUT=${file}`, ...variables));
  const snapshot = async () => {
    await sleep(WARM_UP_MS);
    const copy = newFile();
    fs.copyFileSync(file, copy);
    return { bytes: fs.statSync(copy).size, samples: report(copy).samples };
  };
  const [early, late] = [await snapshot(), await snapshot()];
  return (late.bytes - early.bytes) / (late.samples - early.samples);
}

function perfBytesPerSample() {
  const file = newFile("perf.data");
  const { stderr } = run(perf(["timeout", String(WATCH_SECONDS), ...ENDLESS_QUERY], file));
  const samples = stderr.match(/(\d+) samples/);
  if (!samples) throw new Error(stderr);
  return fs.statSync(file).size / Number(samples[1]);
}

/** @type {(heap: string) => number[]} */
const unwindingNs = (heap) =>
  output(shimmed([built("unwind_cost")], `PROF_HEAP=${heap}`))
    .split("\n")
    .map(Number);

async function longestPauseMs() {
  const target = launch(shimmed([built("scan_pause"), "1024"], "PROF_MODE=standby"));
  await target.printed(/pause/);
  const { status, stderr } = run([
    collector,
    "leaks",
    "--pid",
    String(target.pid),
    "--duration",
    "1s",
  ]);
  if (status > 1) throw new Error(stderr);
  target.child.kill("SIGUSR1");
  const [, pause] = await target.printed(/pause[^]*pause ([\d.]+)/);
  return Number(pause);
}

/** @type {import("./table.mjs").Row[]} */
export const SHIM_ROWS = [
  {
    title: "Unwinding and storing a stack, per frame",
    async measure() {
      // Exact mode would know the stack from the call before, and not walk it.
      const rounds = await eachRound(() => unwindingNs("1"));
      const peer = median(rounds.map(([, theirs]) => theirs));
      return {
        values: rounds.map(([ours]) => ours),
        unit: unit(1, " ns"),
        peers: {
          "`unw_backtrace`": peer,
          "a repeated stack in exact mode": unwindingNs("exact")[0],
        },
        atMost: peer / 3,
        basis: "a third of `unw_backtrace`",
      };
    },
  },
  ...["A span, begun and ended", "A tag, set"].map((title, line) => ({
    title,
    measure: async () => ({
      values: await eachRound(() =>
        Number(output(shimmed([built("span_cost")])).split("\n")[line]),
      ),
      unit: unit(1, " ns"),
      peers: { "without the shim": Number(output([built("span_cost")]).split("\n")[line]) },
      atMost: 50,
    }),
  })),
  {
    title: "redis-server's CPU per request",
    measure: async () => ({
      values: await eachRound(() => redisRatio(shimmed)),
      unit: RATIO,
      peers: { "gperftools, CPU only": await redisRatio(gperftools) },
      atMost: 1.015,
    }),
  },
  {
    title: "Standby, on an idle program",
    measure: async () => ({
      values: [await gainPerSecond(shimmed(holding({}), "PROF_MODE=standby"), switchesOf)],
      unit: unit(1, " wake-ups a second"),
      atMost: 0,
    }),
  },
  {
    title: "1,000 idle threads, wall sampling on",
    measure: async () => ({
      values: await eachRound(() =>
        gainPerSecond(shimmed(holding({ threads: THREADS })), cpuSecondsOf),
      ),
      unit: unit(2, "% of a core", 0.01),
      atMost: 0.02,
    }),
  },
  {
    title: "Shim memory, resident, with its libraries",
    measure: async () => ({
      values: await eachRound(() => addedResidentBytes({})),
      unit: MEBIBYTES,
      atMost: 3 * MIB,
    }),
  },
  {
    title: "Shim memory, for each thread",
    measure: async () => ({
      values: [
        ((await addedResidentBytes({ threads: THREADS })) - (await addedResidentBytes({}))) /
          THREADS,
      ],
      unit: unit(1, " KiB", KIB),
      atMost: 32 * KIB,
    }),
  },
  {
    title: "Recording, per CPU sample, in a long run of sqlite3",
    async measure() {
      const [cpuOnly, withDefaults] = await Promise.all(
        [["PROF_HEAP=off", "PROF_WALL_HZ=0"], []].map(bytesPerSample),
      );
      stopAll();
      const peers = {
        "perf with DWARF": perfBytesPerSample(),
        "with wall and heap records": withDefaults,
      };
      return { values: [cpuOnly], unit: BYTES, peers, atMost: 16 };
    },
  },
  {
    title: "Longest pause in a scan of 1 GiB",
    measure: async () => ({ values: [await longestPauseMs()], unit: unit(1, " ms") }),
  },
];
