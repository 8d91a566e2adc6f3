// perf as a witness of a job that prof records at the same time.
import fs from "node:fs";
import path from "node:path";
import { output } from "../bench/measure.mjs";
import { addressOfOffset } from "./functions.mjs";
import { source } from "./jobs.mjs";

/**
 * @typedef {import("./jobs.mjs").Job} Job
 * @typedef {import("./jobs.mjs").Place} Place
 * @typedef {object} PerfSample
 * @property {string} [module] Of the innermost user-mode frame. A thread that is exiting has none.
 * @property {number} address
 * @property {string} name
 */

const PROF_HZ = 99;
// The shares come from a faster event, whose own error is then small beside prof's.
const SHARES_HZ = 997;
// A thread's first period goes unsampled, so it must be a small part of the thread's life.
const BRIEF_THREAD_SHARES_HZ = 4999;
const HELPER_THREAD = "prof-shim";
const SAMPLE = /^(.*?) +(\d+) +(counted|shares): *(?:\n\s+([0-9a-f]+) (.*) \((.*)\))?$/gm;

/** @type {(clock: string, name: string, hz: number) => string[]} */
const event = (clock, name, hz) => ["-e", `${clock}/name=${name},period=${Math.round(1e9 / hz)}/`];

/**
 * The events belong to the job's processes, and are inherited.
 * @type {(job: Job, hasBriefThreads?: boolean) => Job}
 */
export function underPerf(job, hasBriefThreads) {
  const command = [
    ..."perf record --quiet --no-buildid --no-buildid-cache --no-bpf-event".split(" "),
    ..."--call-graph fp,2 --user-callchains --output perf.data".split(" "),
    ...event("task-clock", "counted", PROF_HZ),
    ...event("cpu-clock", "shares", hasBriefThreads ? BRIEF_THREAD_SHARES_HZ : SHARES_HZ),
    ...["--", source("children-cpu"), "kernel.json", ...job.command],
  ];
  return { ...job, command };
}

/**
 * What perf and the kernel saw of the target. `count` is of the samples at prof's rate.
 * @type {(place: Place, hasBriefThreads?: boolean) => { count: number, samples: PerfSample[], cpuSeconds: number }}
 */
export function readPerf({ cwd }, hasBriefThreads) {
  const kernel = JSON.parse(fs.readFileSync(path.join(cwd, "kernel.json"), "utf8"));
  const text = output([
    ..."perf script --no-inline --max-stack 1 --fields comm,pid,event,ip,sym,dso".split(" "),
    ...["--show-lost-events", "--input", path.join(cwd, "perf.data")],
  ]);
  if (text.includes("PERF_RECORD_LOST")) throw new Error("perf lost samples. Run this row again.");
  const ofTarget = [...text.matchAll(SAMPLE)].filter(
    ([, thread, pid]) => thread.trim() !== HELPER_THREAD && !kernel.pids.includes(Number(pid)),
  );
  const samples = ofTarget
    .filter(([, , , eventName]) => eventName === "shares")
    .map(([, , , , offset, name, module]) => ({
      module,
      address: module ? addressOfOffset(module, parseInt(offset, 16)) : 0,
      name,
    }));
  // At prof's rate perf misses brief threads altogether, and any count would pass beside its own.
  const count = hasBriefThreads
    ? Math.round((samples.length * PROF_HZ) / BRIEF_THREAD_SHARES_HZ)
    : ofTarget.length - samples.length;
  if (count === 0 || samples.length === 0) throw new Error("perf took no samples of the target");
  return { count, samples, cpuSeconds: kernel.seconds };
}
