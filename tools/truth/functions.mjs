// Tells which function an address lies in, from the binary itself. Both profilers' samples pass
// through here, so neither's way of naming, demangling or showing inlined calls comes into it.
import fs from "node:fs";
import path from "node:path";
import { run } from "../../tests/e2e/harness.mjs";
import { output } from "../bench/measure.mjs";

/** @typedef {{ type: string, offset: number, address: number, size: number }} Segment */

const PERF_MAP = /^\/tmp\/perf-\d+\.map$/;
// .eh_frame_hdr, as every linker writes it: a count, then pairs of 32-bit offsets from its start.
const FRAME_TABLE = { countAt: 8, entriesAt: 12, entryBytes: 8 };

/** @type {<T>(read: (file: string) => T) => (file: string) => T} */
function cached(read) {
  const values = new Map();
  return (file) => values.get(file) ?? values.set(file, read(file)).get(file);
}

const isBinary = cached((file) => !PERF_MAP.test(file) && file[0] === "/" && fs.existsSync(file));
const realPath = cached((file) => fs.realpathSync(file));

/** @type {(binary: string) => Segment[]} */
const segmentsOf = cached((binary) =>
  [...output(["readelf", "-lW", binary]).matchAll(/^ +(\w+) +(0x\w+) (0x\w+) 0x\w+ (0x\w+)/gm)].map(
    ([, type, ...numbers]) => {
      const [offset, address, size] = numbers.map(Number);
      return { type, offset, address, size };
    },
  ),
);

/**
 * perf gives offsets in a file, and prof the addresses that the file was linked at.
 * @type {(module: string, offset: number) => number}
 */
export function addressOfOffset(module, offset) {
  const segment = (isBinary(module) ? segmentsOf(module) : []).find(
    (one) => one.type === "LOAD" && offset >= one.offset && offset < one.offset + one.size,
  );
  return segment ? offset - segment.offset + segment.address : offset;
}

/** @type {(binary: string) => number[]} A stripped binary still lists its functions for unwinders. */
function unwindStarts(binary) {
  const header = segmentsOf(binary).find(({ type }) => type === "GNU_EH_FRAME");
  if (!header) return [];
  const table = fs.readFileSync(binary).subarray(header.offset);
  return Array.from(
    { length: table.readUInt32LE(FRAME_TABLE.countAt) },
    (_, i) =>
      header.address + table.readInt32LE(FRAME_TABLE.entriesAt + i * FRAME_TABLE.entryBytes),
  );
}

/** @type {(binary: string) => number[]} Go's functions and V8's builtins have only symbols. */
const symbolStarts = (binary) =>
  [...run(["nm", "--no-sort", binary]).stdout.matchAll(/^(\w+) [tT] /gm)].map(([, address]) =>
    parseInt(address, 16),
  );

const startsOf = cached((binary) =>
  Float64Array.from([0, ...unwindStarts(binary), ...symbolStarts(binary)]).sort(),
);

/** @type {(binary: string, address: number) => number} */
function startAtOrBefore(binary, address) {
  const starts = startsOf(binary);
  let [low, high] = [0, starts.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (starts[middle] <= address) low = middle;
    else high = middle;
  }
  return starts[low];
}

const entriesOfMap = cached((file) =>
  [...fs.readFileSync(file, "utf8").matchAll(/^(\w+) (\w+) (.*)/gm)].map(
    ([, start, size, name]) => ({ start: parseInt(start, 16), size: parseInt(size, 16), name }),
  ),
);

const threadCreationIn = cached((libc) =>
  parseInt(output(["nm", "--dynamic", libc]).match(/^(\w+) T pthread_create@@/m)[1], 16),
);

/**
 * glibc blocks every signal around `clone`, so a sample from inside it arrives in its caller.
 * @type {(sample: import("./perf.mjs").PerfSample) => { module?: string, address: number }}
 */
export const outsideClone = (sample) =>
  /^_*clone3?$/.test(sample.name)
    ? { ...sample, address: threadCreationIn(sample.module) }
    : sample;

/**
 * A key that is the same for every address of a function, and in every run.
 * @param {{ module?: string, address: number }} frame
 * @param {string} cwd The job's folder, where it keeps its perf map.
 */
export function functionAt({ module = "", address }, cwd) {
  if (PERF_MAP.test(module)) {
    const entry = entriesOfMap(path.join(cwd, path.basename(module))).findLast(
      ({ start, size }) => address >= start && address < start + size,
    );
    return entry?.name ?? "[generated code with no name]";
  }
  if (!isBinary(module)) return module.replace("linux-vdso.so.1", "[vdso]");
  const binary = realPath(module);
  return `${path.basename(binary)}+0x${startAtOrBefore(binary, address).toString(16)}`;
}
