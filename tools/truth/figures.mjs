// The figures that are checked, and the bound of each.
import fs from "node:fs";
import path from "node:path";
import { report, stacks, sum, weightOf } from "../../tests/e2e/harness.mjs";
import { once } from "../bench/measure.mjs";
import { MEBIBYTES, SECONDS, unit } from "../bench/table.mjs";
import { newPlace, recorded, recordingIn, runJob } from "./jobs.mjs";
import { readPerf, underPerf } from "./perf.mjs";
import { checkService } from "./services.mjs";
import { compareShares } from "./shares.mjs";
import { allocatedByHeaptrack, secondsByStrace, strace } from "./tracers.mjs";

/**
 * @typedef {import("./jobs.mjs").Row} Row
 * @typedef {import("./jobs.mjs").Place} Place
 *
 * @typedef {object} Check
 * @property {string} key Names the same check in another trial.
 * @property {string} title
 * @property {string} ours
 * @property {string} witness
 * @property {string} bound
 * @property {boolean} [holds] Not given where there is no witness.
 * @property {boolean} [isOnlyForRepeat] It counts only where it failed in the trial before.
 *
 * @typedef {ReturnType<typeof newTrial>} Trial
 */

const DEVIATIONS = 3;
const LEAST_SAMPLES = 0.9;
const MOST_UNSAMPLED = 0.05;
const MOST_UNSAMPLED_IN_BUILD = 0.1;
const CPU_TOLERANCE = 0.03;
const WAIT_TOLERANCE = 0.1;
const SECOND_US = 1e6;
const PERCENT = unit(1, "%", 0.01);
const WHOLE_PERCENT = unit(0, "%", 0.01);

/**
 * One row's runs. Each is made when a figure first needs it, and its files are copied to `folder`.
 * @param {Row} row
 * @param {string} folder
 */
export function newTrial(row, folder) {
  fs.mkdirSync(folder, { recursive: true });
  /** @type {(place: Place, name: string, keptName?: string) => void} */
  const keep = ({ cwd }, name, keptName = name) =>
    fs.copyFileSync(path.join(cwd, name), path.join(folder, keptName));

  const work = once(async () => {
    const place = await newPlace();
    await runJob(place, underPerf(recorded(place, row.job(place)), row.hasBriefThreads));
    for (const name of ["run.prof", "perf.data"]) keep(place, name);
    return {
      place,
      file: recordingIn(place),
      perf: once(() => readPerf(place, row.hasBriefThreads)),
    };
  });

  async function waits() {
    const { job, calls } = row.waits;
    const place = await newPlace(calls ? strace(calls) : undefined);
    const clocked = await runJob(place, recorded(place, job(place)));
    keep(place, "run.prof", "waits.prof");
    return { file: recordingIn(place), seconds: calls ? secondsByStrace(place) : Number(clocked) };
  }
  return { row, folder, work, waits };
}

/** @type {(title: string, check: Omit<Check, "key" | "title">) => Check} */
const titled = (title, check) => ({ key: title, title, ...check });

/** @type {(measured: number, truth: number, tolerance: number) => { bound: string, holds: boolean }} */
const within = (measured, truth, tolerance) => ({
  bound: `within ${WHOLE_PERCENT(tolerance)}: ${PERCENT(measured / truth - 1)}`,
  holds: Math.abs(measured / truth - 1) <= tolerance,
});

/** @type {(difference: number, error: number) => { bound: string, holds: boolean }} */
const withinError = (difference, error) => ({
  bound: `within ${DEVIATIONS} σ: ${(difference && difference / error).toFixed(1)}`,
  holds: Math.abs(difference) <= DEVIATIONS * error,
});

/** @type {(trial: Trial) => Promise<Check[]>} */
async function checkSamples({ work }) {
  const { file, perf } = await work();
  const [ours, theirs] = [report(file).cpu_samples, perf().count];
  return [
    titled("CPU samples", {
      ours: String(ours),
      witness: `perf ${theirs}`,
      bound: `at least ${WHOLE_PERCENT(LEAST_SAMPLES)}: ${WHOLE_PERCENT(ours / theirs)}`,
      holds: ours >= LEAST_SAMPLES * theirs,
    }),
  ];
}

/** @type {(file: string) => number} */
function unsampledShare(file) {
  const folded = stacks(file);
  return weightOf(folded, "[unsampled]") / sum(folded.map(({ weight }) => weight));
}

/** @type {(trial: Trial) => Promise<Check[]>} */
async function checkShares({ work }) {
  const { place, file, perf } = await work();
  const unsampled = unsampledShare(file);
  /**
   * The loader runs before the shim does, and prof reports that time as unsampled.
   * @type {(key: string, gap: number) => number}
   */
  const unexplained = (key, gap) =>
    key.startsWith("ld-linux") && gap < 0 ? Math.min(gap + unsampled, 0) : gap;
  /** @type {(estimate: import("./shares.mjs").Estimate) => string} */
  const show = ({ share, variance }) => `${PERCENT(share)} ±${PERCENT(Math.sqrt(variance))}`;
  return compareShares(place, perf().samples).map(({ key, name, ours, perfs, isTop }) => ({
    key,
    title: `Share of \`${name}\``,
    ours: show(ours),
    witness: `perf ${show(perfs)}`,
    ...withinError(
      unexplained(key, ours.share - perfs.share),
      Math.sqrt(ours.variance + perfs.variance),
    ),
    isOnlyForRepeat: !isTop,
  }));
}

/** @type {(trial: Trial) => Promise<Check[]>} */
async function checkUnsampled({ row, work }) {
  const share = unsampledShare((await work()).file);
  const most = row.isBuild ? MOST_UNSAMPLED_IN_BUILD : MOST_UNSAMPLED;
  const bound = `under ${WHOLE_PERCENT(most)}`;
  return [
    titled("`[unsampled]`", { ours: PERCENT(share), witness: "", bound, holds: share < most }),
  ];
}

/**
 * The kernel counts the shim's thread with its process, and prof reports that thread apart.
 * @type {(trial: Trial) => Promise<Check[]>}
 */
async function checkTotal({ work }) {
  const { file, perf } = await work();
  const { total, processes } = report(file, "cpu", ["--limit", "1000000"]);
  const program = total / SECOND_US;
  const helper = sum(processes.map((one) => one.profiler_cpu_us ?? 0)) / SECOND_US;
  return [
    titled("Total CPU", {
      ours: `${SECONDS(program)}, and ${SECONDS(helper)} of its own`,
      witness: `the kernel ${SECONDS(perf().cpuSeconds)}`,
      ...within(program + helper, perf().cpuSeconds, CPU_TOLERANCE),
    }),
  ];
}

/** @type {Map<Row, import("./tracers.mjs").Allocated>} It does not depend on the load. */
const allocatedByRow = new Map();

/** @type {(trial: Trial) => Promise<Check[]>} */
async function checkHeap({ row, work }) {
  const { file } = await work();
  if (!row.noHeapWitness && !allocatedByRow.has(row)) {
    allocatedByRow.set(row, await allocatedByHeaptrack(row));
  }
  const allocated = allocatedByRow.get(row);
  return [
    { title: "Bytes allocated", type: "alloc", truth: allocated?.bytes, show: MEBIBYTES },
    { title: "Blocks allocated", type: "alloc-count", truth: allocated?.count, show: unit(0) },
  ].map(({ title, type, truth, show }) => {
    const { total, error } = report(file, type, row.heapQuery);
    const ours = `${show(total)} ±${show(error)}`;
    if (!truth) return titled(title, { ours, witness: String(row.noHeapWitness), bound: "" });
    const witness = `heaptrack ${show(truth)}`;
    return titled(title, { ours, witness, ...withinError(total - truth, error) });
  });
}

/** @type {(trial: Trial) => Promise<Check[]>} */
async function checkWaits({ row, waits }) {
  const { file, seconds } = await waits();
  const ours = report(file, "wall", row.waits.query).total / SECOND_US;
  const witness = `${row.waits.calls ? "strace" : "its own clock"} ${SECONDS(seconds)}`;
  return [
    titled("Waits", { ours: SECONDS(ours), witness, ...within(ours, seconds, WAIT_TOLERANCE) }),
  ];
}

/** @type {Record<string, (trial: Trial) => Promise<Check[]>>} */
export const FIGURES = {
  samples: checkSamples,
  shares: checkShares,
  unsampled: checkUnsampled,
  total: checkTotal,
  heap: checkHeap,
  waits: checkWaits,
  services: ({ row, folder }) => checkService(/** @type {any} */ (row), folder),
};
