// The witnesses that watch every call: heaptrack for allocations, and strace for waits.
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";
import { sum } from "../../tests/e2e/harness.mjs";
import { locate } from "../../tests/e2e/software_servers.mjs";
import { newPlace, runJob } from "./jobs.mjs";

/** @typedef {{ bytes: number, count: number }} Allocated */

/** @type {(cwd: string, prefix: string) => string[]} */
const filesOf = (cwd, prefix) =>
  fs
    .readdirSync(cwd)
    .filter((name) => name.startsWith(prefix))
    .map((name) => path.join(cwd, name));

// The library alone, which puts the pid for $$. The script would compress and name what we only add.
/** @type {(cwd: string) => string[]} */
const heaptrack = (cwd) => [
  "env",
  // prof counts Python's small objects, which heaptrack sees only if they come from malloc.
  "PYTHONMALLOC=malloc",
  `LD_PRELOAD=${locate("usr/lib/heaptrack/libheaptrack_preload.so")}`,
  `DUMP_HEAPTRACK_OUTPUT=${cwd}/heaptrack.$$`,
];

/**
 * Runs the job again without prof, since each would count what the other allocates.
 * @type {(row: import("./jobs.mjs").Row) => Promise<Allocated>}
 */
export async function allocatedByHeaptrack(row) {
  const place = await newPlace(heaptrack);
  await runJob(place, row.job(place));
  const allocated = { bytes: 0, count: 0 };
  for (const file of filesOf(place.cwd, "heaptrack.")) {
    // The file can be longer than any string.
    for await (const line of readline.createInterface(fs.createReadStream(file, "latin1"))) {
      if (!line.startsWith("+ ")) continue;
      allocated.bytes += parseInt(line.slice("+ ".length), 16);
      allocated.count++;
    }
    fs.rmSync(file);
  }
  if (allocated.count === 0) throw new Error("heaptrack saw no allocation");
  return allocated;
}

/** @type {(calls: string) => (cwd: string) => string[]} */
export const strace = (calls) => (cwd) => ["strace", "-T", "-e", calls, "-o", `${cwd}/strace`];

/** @type {(place: import("./jobs.mjs").Place) => number} */
export const secondsByStrace = ({ cwd }) =>
  sum(
    [...fs.readFileSync(`${cwd}/strace`, "utf8").matchAll(/<([\d.]+)>$/gm)].map(([, seconds]) =>
      Number(seconds),
    ),
  );
