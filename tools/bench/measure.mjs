// Running commands, and reading what they use.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { root, run, shim, start } from "../../tests/e2e/harness.mjs";

/**
 * @typedef {string[]} Command
 * @typedef {{ cpuSeconds: number, elapsedSeconds: number, peakBytes: number }} Usage
 */

const HANG_MS = 600_000;

export const ROUNDS = Number(process.env.ROUNDS ?? 3);

/** @type {(name: string) => string} */
export const source = (name) => path.join(root, "tools/bench", name);

/** @type {(name: string) => string} */
export const built = (name) => path.join(path.dirname(shim), "bench", name);

/**
 * @template T
 * @param {() => T | Promise<T>} measure
 * @returns {Promise<T[]>}
 */
export async function eachRound(measure) {
  const results = [];
  while (results.length < ROUNDS) results.push(await measure());
  return results;
}

/**
 * @template T
 * @param {() => T} make
 * @returns {() => T} For what several rows share.
 */
export function once(make) {
  /** @type {T} */
  let made;
  return () => (made ??= make());
}

/** @type {(command: Command) => string} */
export function output(command) {
  const { status, stdout, stderr } = run(command, { env: { MAKEFLAGS: "" }, timeout: HANG_MS });
  if (status !== 0) throw new Error(stderr.trim() || `${command.join(" ")} failed`);
  return stdout;
}

export function describeMachine() {
  const memory = `${Math.round(os.totalmem() / 2 ** 30)} GiB`;
  const system = output(["sh", "-c", '. /etc/os-release && echo "$PRETTY_NAME"']).trim();
  const libc = output(["getconf", "GNU_LIBC_VERSION"]).trim();
  const cores = `${os.availableParallelism()} cores of ${os.cpus()[0].model}`;
  return `${cores}, ${memory}, ${system}, Linux ${os.release()}, ${libc}`;
}

/** @type {(command: Command) => string} */
export const quote = (command) =>
  command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");

/**
 * Runs commands at once on one core, or a lone one on all. Threads and children are counted.
 * @type {(...commands: Command[]) => Usage[]}
 */
export function duet(...commands) {
  return JSON.parse(output([source("duet"), "-n", "1", "--json", ...commands.map(quote)]))[0];
}

/** @type {(...baselineThenOthers: Command[]) => number[]} */
export function cpuRatios(...commands) {
  const [baseline, ...others] = duet(...commands);
  return others.map(({ cpuSeconds }) => cpuSeconds / baseline.cpuSeconds);
}

/** @type {(baseline: Command, measured: Command) => number} */
export const cpuRatio = (baseline, measured) => cpuRatios(baseline, measured)[0];

/** @type {(() => void)[]} */
const stoppers = [];

// Stands for a test: what is started for it runs until stopAll().
export const untilStopAll = { after: (/** @type {() => void} */ stop) => stoppers.push(stop) };

/**
 * Starts a command, which runs until stopAll().
 * @param {Command} command
 */
export function launch(command) {
  return start(untilStopAll, command);
}

export function stopAll() {
  for (const stop of stoppers.splice(0)) stop();
}

// The programs that a row starts have process groups of their own, which Ctrl-C does not reach.
process.on("exit", stopAll);
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

/** @type {(pid: number, file: string, read: (text: string) => number) => number} */
function sumOverThreads(pid, file, read) {
  return fs
    .readdirSync(`/proc/${pid}/task`)
    .reduce(
      (sum, tid) => sum + read(fs.readFileSync(`/proc/${pid}/task/${tid}/${file}`, "utf8")),
      0,
    );
}

/** @type {(pid: number) => number} */
export const cpuSecondsOf = (pid) => sumOverThreads(pid, "schedstat", parseInt) / 1e9;

/** @type {(pid: number) => number} */
export const switchesOf = (pid) =>
  sumOverThreads(pid, "status", (text) =>
    [...text.matchAll(/ctxt_switches:\s+(\d+)/g)].reduce((sum, [, n]) => sum + Number(n), 0),
  );
