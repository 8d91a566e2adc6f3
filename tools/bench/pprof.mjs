// Writes a recording's CPU profile in pprof's format, with one sample for each distinct stack.
import fs from "node:fs";
import zlib from "node:zlib";
import { stacks } from "../../tests/e2e/harness.mjs";
import { encode } from "../../tests/web/recording.mjs";
import { newFile } from "./profilers.mjs";

// The field numbers of profile.proto. Those of its inner messages are given by position.
const PROFILE = { sampleType: 1, sample: 2, location: 4, function: 5, string: 6 };
const WIRE_TYPE = { number: 0, bytes: 2 };
const FIXED_STRINGS = ["", "cpu", "microseconds"];

/** @typedef {number | string | number[]} Value */

/** @type {(values: Value[]) => number[]} */
function packed(values) {
  /** @type {number[]} */
  const bytes = [];
  for (const value of values) encode(bytes, value);
  return bytes;
}

/** @type {(number: number, value: Value) => number[]} */
const field = (number, value) =>
  packed([(number << 3) | (typeof value === "number" ? WIRE_TYPE.number : WIRE_TYPE.bytes), value]);

/** @type {(...values: Value[]) => number[]} */
const message = (...values) => values.flatMap((value, index) => field(index + 1, value));

/** @type {(recording: string) => string} */
export function asPprof(recording) {
  const parts = [
    field(PROFILE.sampleType, message(1, 2)),
    ...FIXED_STRINGS.map((text) => field(PROFILE.string, text)),
  ];
  /** @type {Map<string, number>} */
  const ids = new Map();
  /** @param {string} name */
  const locationOf = (name) => {
    if (!ids.has(name)) {
      const id = ids.size + 1;
      ids.set(name, id);
      parts.push(
        field(PROFILE.string, name),
        field(PROFILE.function, message(id, FIXED_STRINGS.length + id - 1)),
        field(PROFILE.location, message(id, 0, id, message(id))),
      );
    }
    return Number(ids.get(name));
  };
  for (const { frames, weight } of stacks(recording)) {
    const locations = packed(frames.reverse().map(locationOf));
    parts.push(field(PROFILE.sample, message(locations, weight)));
  }
  const file = newFile("cpu.pb.gz");
  fs.writeFileSync(file, zlib.gzipSync(Buffer.concat(parts.map((part) => Buffer.from(part)))));
  return file;
}
