// The collector's costs: finishing a run, reading a large recording, and taking in samples.
import fs from "node:fs";
import path from "node:path";
import { collector, scratch } from "../../tests/e2e/harness.mjs";
import { largeRecording } from "../../tests/web/recording.mjs";
import { duet, eachRound, once, output, quote, source } from "./measure.mjs";
import { asPprof } from "./pprof.mjs";
import { recorded } from "./profilers.mjs";
import { SECONDS, median, unit } from "./table.mjs";

/** @typedef {import("./measure.mjs").Usage} Usage */

export const STACKS = 100_000;
export const SAMPLES = 10_000_000;
const MB = 1e6;

export const largeFile = once(() => largeRecording(STACKS, SAMPLES));

/** @type {(file: string) => import("./measure.mjs").Command} */
export const reporting = (file) => [collector, "report", file];

/** @type {(file: string) => Omit<Usage, "elapsedSeconds">} */
export function intakeOf(file) {
  const feed = ["env", "-u", "LD_PRELOAD", process.execPath, source("feed.mjs"), file];
  return JSON.parse(output(recorded(feed)));
}

export const largeIntake = once(() => intakeOf(largeFile()));

function secondsAfterExit() {
  const target = ["env", "PYTHONMALLOC=malloc", "/usr/bin/python3", source("json_loop.py"), "10"];
  const exitSeconds = Number(output(recorded(["sh", "-c", `${quote(target)} && date +%s.%N`])));
  return Date.now() / 1000 - exitSeconds;
}

const reportRounds = once(() => {
  const pprof = ["go", "tool", "pprof", "-top", asPprof(largeFile())];
  return eachRound(() => ({ ours: duet(reporting(largeFile()))[0], theirs: duet(pprof)[0] }));
});

/** @param {keyof Usage} key */
async function reportFigures(key) {
  const rounds = await reportRounds();
  const peer = median(rounds.map(({ theirs }) => theirs[key]));
  return { values: rounds.map(({ ours }) => ours[key]), peers: { "`go tool pprof -top`": peer } };
}

// A million distinct stacks of 10 frames, in an order that shares few callers.
const millionLines = once(() => {
  const lines = Array.from({ length: 1e6 }, (_, line) => {
    const digits = [...String((line * 618_033) % 1e6).padStart(6, "0")];
    const names = digits.map((digit, depth) => `layer${depth}::step_${digit}`);
    return `_start;main;serve;dispatch;${names.join(";")} ${1 + (line % 100)}\n`;
  });
  const file = path.join(scratch(), "million.folded");
  fs.writeFileSync(file, lines.join(""));
  return file;
});

/** @type {import("./table.mjs").Row[]} */
export const COLLECTOR_ROWS = [
  {
    title: "From a 10 s target's exit to summary and page",
    measure: () => ({
      values: [secondsAfterExit()],
      unit: SECONDS,
      atMost: 0.5,
    }),
  },
  {
    title: "`prof report` on 10 million samples with 100,000 stacks, time",
    async measure() {
      const figures = await reportFigures("elapsedSeconds");
      const atMost = Math.min(3, ...Object.values(figures.peers));
      return { ...figures, unit: SECONDS, atMost, basis: "the less of 3 s and pprof's" };
    },
  },
  {
    title: "`prof report` on 10 million samples with 100,000 stacks, memory",
    measure: async () => ({
      ...(await reportFigures("peakBytes")),
      unit: unit(0, " MB", MB),
      atMost: 300 * MB,
    }),
  },
  {
    title: "`prof report` on a folded file of a million distinct stacks",
    measure: async () => ({
      values: await eachRound(() => duet(reporting(millionLines()))[0].elapsedSeconds),
      unit: SECONDS,
      atMost: 2,
    }),
  },
  {
    title: "Collector intake, for each second of its CPU time",
    measure: () => ({
      values: [SAMPLES / largeIntake().cpuSeconds],
      unit: unit(1, " million samples", 1e6),
      atLeast: 1e6,
    }),
  },
];
