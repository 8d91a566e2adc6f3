// What a row is, and running one of its jobs to the end.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { NOBODY, collector, isRoot, root, shim, start } from "../../tests/e2e/harness.mjs";
import { lazily, openFolder } from "../../tests/e2e/software_harness.mjs";
import { untilStopAll } from "../bench/measure.mjs";

/**
 * @typedef {import("../bench/measure.mjs").Command} Command
 * @typedef {ReturnType<typeof start>} Running
 *
 * @typedef {object} Place
 * @property {string} cwd A new folder.
 * @property {number} port A free one, on loopback.
 * @property {Command} tracer Goes before the program that heaptrack or strace is to watch.
 *
 * @typedef {object} Job
 * @property {Command} command
 * @property {boolean} [isUnprivileged] Root runs it as nobody, and prof with it.
 * @property {number} [status] The exit status that is right, if not 0.
 * @property {(running: Running) => Promise<number | void>} [drive] Gives it its work, and then has
 *   it stop. Where the program clocks its waits, the result is their sum in seconds.
 *
 * @typedef {object} Waits
 * @property {(place: Place) => Job} job
 * @property {string[]} query The flags of `prof report` that select the waits.
 * @property {string} [calls] The system calls that strace times, if the program has no clock.
 *
 * @typedef {object} Row
 * @property {string} title
 * @property {(place: Place) => Job} job The same work every time.
 * @property {Waits} waits
 * @property {string} [noHeapWitness] Why heaptrack cannot say what the job allocates.
 * @property {string[]} [heapQuery] Selects what heaptrack watches, if not the whole job.
 * @property {boolean} [isBuild]
 * @property {boolean} [hasBriefThreads]
 */

const HANG_MS = 300_000;
const AS_NOBODY = ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"];

/** @type {(name: string) => string} */
export const source = (name) => path.join(root, "tools/truth", name);

// The build may lie in a folder that other users cannot enter.
export const openCollector = lazily(() => {
  const folder = openFolder();
  for (const file of [collector, shim]) fs.copyFileSync(file, `${folder}/${path.basename(file)}`);
  return path.join(folder, path.basename(collector));
});

/** @type {(tracer?: (cwd: string) => Command) => Promise<Place>} */
export async function newPlace(tracer = () => []) {
  const listener = net.createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = /** @type {net.AddressInfo} */ (listener.address());
  await once(listener.close(), "close");
  const cwd = openFolder();
  return { cwd, port, tracer: tracer(cwd) };
}

/** @type {(place: Place) => string} */
export const recordingIn = ({ cwd }) => path.join(cwd, "run.prof");

/** @type {(job: Pick<Job, "isUnprivileged">) => Command} What goes before its command. */
export const asItsUser = (job) => (job.isUnprivileged && isRoot ? AS_NOBODY : []);

/**
 * The same job under `prof record`, with default settings.
 * @type {(place: Place, job: Job) => Job}
 */
export function recorded(place, job) {
  const record = [openCollector(), "record", "--collect-only", "-o", recordingIn(place)];
  return { ...job, command: [...asItsUser(job), ...record, "--", ...job.command] };
}

/** @type {(place: Place, job: Job) => Promise<number | void>} */
export async function runJob({ cwd }, { command, drive, status = 0 }) {
  const env = { MAKEFLAGS: "", PROF_DIR: path.join(cwd, "run") };
  const running = start(untilStopAll, command, { cwd, env, timeout: HANG_MS });
  const endedWell = running.ended.then((ending) => {
    if (ending.status === status) return;
    const how = ending.signal ?? `status ${ending.status}`;
    throw new Error(`${command.join(" ")} ended with ${how}:\n${running.output.slice(-2000)}`);
  });
  const [seconds] = await Promise.all([drive?.(running), endedWell]);
  return seconds;
}

/**
 * Runs a load generator, and gives what it printed. It does not block, because a server whose
 * output nobody reads would stall.
 * @type {(...command: Command) => Promise<string>}
 */
export async function client(...command) {
  const running = start(untilStopAll, command, { timeout: HANG_MS });
  const { status } = await running.ended;
  if (status !== 0) throw new Error(`${command.join(" ")} failed:\n${running.output}`);
  return running.output;
}
