// What ten times as much of one thing costs. Each is measured once.
import { largeRecording } from "../../tests/web/recording.mjs";
import { cpuRatio, once } from "./measure.mjs";
import { recorded } from "./profilers.mjs";
import { SAMPLES, STACKS, intakeOf, largeFile, largeIntake, reporting } from "./rows_collector.mjs";
import { addedResidentBytes, holding } from "./rows_shim.mjs";
import { starting } from "./rows_trees.mjs";
import { TIMES } from "./table.mjs";

const FACTOR = 10;
// "About ten times" and "no growth" both leave a tenth for noise.
const LEVEL = 1.1;
const LINEAR = FACTOR * LEVEL;

const shortFile = once(() => largeRecording(STACKS, SAMPLES / FACTOR));

/** @type {(title: string, atMost: number, ratio: () => number | Promise<number>) => import("./table.mjs").Row} */
const growth = (title, atMost, ratio) => ({
  title: `Ten times the ${title}`,
  measure: async () => ({ values: [await ratio()], unit: TIMES, atMost }),
});

/** @type {(count: number, command: (count: number) => import("./measure.mjs").Command) => () => number} */
const cpuFrom = (count, command) => () => cpuRatio(command(count), command(count * FACTOR));

export const GROWTH_ROWS = [
  growth("samples, from 1 million: CPU time of `prof report`", LINEAR, () =>
    cpuRatio(reporting(shortFile()), reporting(largeFile())),
  ),
  growth(
    "stacks, from 10,000: CPU time of `prof report`",
    LINEAR,
    cpuFrom(STACKS / FACTOR, (stacks) => reporting(largeRecording(stacks, STACKS))),
  ),
  growth(
    "threads, from 400: CPU time of `prof record`",
    LINEAR,
    cpuFrom(400, (threads) => recorded(holding({ threads, seconds: 1 }))),
  ),
  growth(
    "processes, from 200: CPU time of `prof record`",
    LINEAR,
    cpuFrom(200, (count) => recorded(starting(count))),
  ),
  growth(
    "live blocks, from 200,000: CPU time of `prof record --heap exact`",
    LINEAR,
    cpuFrom(200_000, (blocks) =>
      recorded(holding({ blocks, seconds: 0 }), "--heap", "exact", "--exit-scan", "always"),
    ),
  ),
  growth("live blocks, from 1 million: shim memory", LEVEL, async () => {
    const few = await addedResidentBytes({ blocks: 1e6 });
    return (await addedResidentBytes({ blocks: 1e6 * FACTOR })) / few;
  }),
  growth("duration, from 300,000 samples of 1,000 stacks: collector memory", LEVEL, () => {
    const [short, long] = [3e5, 3e5 * FACTOR].map((samples) =>
      intakeOf(largeRecording(1000, samples)),
    );
    return long.peakBytes / short.peakBytes;
  }),
  growth(
    "duration, from 1 million samples of 100,000 stacks: collector memory",
    LEVEL,
    () => largeIntake().peakBytes / intakeOf(shortFile()).peakBytes,
  ),
];
