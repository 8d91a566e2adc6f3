// Each function gives the command that runs another under one profiler.
import path from "node:path";
import { collector, scratch, shim } from "../../tests/e2e/harness.mjs";
import { built } from "./measure.mjs";

/**
 * @typedef {import("./measure.mjs").Command} Command
 * @typedef {(command: Command) => Command} Profiler
 */

export const newFile = (name = "run.prof") => path.join(scratch(), name);

/** @type {(library: string, command: Command, ...variables: string[]) => Command} */
export const preloading = (library, command, ...variables) => [
  "env",
  `LD_PRELOAD=${library}`,
  ...variables,
  ...command,
];

/**
 * A baseline passes through env too, so that it starts as many programs.
 * @type {Profiler}
 */
export const plain = (command) => ["env", ...command];

/**
 * The shim writes the recording itself, and names nothing, as gperftools and perf do.
 * @type {(command: Command, ...variables: string[]) => Command}
 */
export const shimmed = (command, ...variables) =>
  preloading(shim, command, `PROF_OUTPUT=${newFile()}`, "PROF_QUIET=1", ...variables);

/** @type {Profiler} */
export const exact = (command) => shimmed(command, "PROF_HEAP=exact");

/**
 * With the collector, its symbols, its summary and its page.
 * @type {(command: Command, ...flags: string[]) => Command}
 */
export const recorded = (command, ...flags) => [
  ...[collector, "record", "-o", newFile(), ...flags],
  ...["--", ...command],
];

/** @type {Profiler} */
export const gperftools = (command) =>
  preloading("libprofiler.so.0", command, `CPUPROFILE=${newFile("cpu")}`);

/** @type {(command: Command, file?: string) => Command} */
export const perf = (command, file = newFile("perf.data")) => [
  ..."perf record --no-buildid-cache -F 99 --call-graph dwarf".split(" "),
  ...["-o", file, "--", ...command],
];

/** @type {Profiler} */
export const heaptrack = (command) => ["heaptrack", "-o", newFile("heap"), ...command];

/** @type {Profiler} */
export const pthreadHelper = (command) => preloading(built("idle_helper.so"), command);

/** @type {(command: Command, options?: string) => Command} */
export const jemalloc = (command, options = "") =>
  preloading("libjemalloc.so.2", command, `MALLOC_CONF=${options}`);
