// Recordings of one steady program, each of which lacks data for a different reason.
import fs from "node:fs";
import path from "node:path";
import { compile, record, scratch } from "./harness.mjs";
import { chunksOf } from "./store_history.mjs";

const STREAM_ID_AT = 8;

export const steady = compile("coverage/works_steadily.c");
export const staticSteady = compile("coverage/works_steadily.c", { flags: ["-O2", "-static"] });

const recorded = (...command) =>
  record(command, { flags: ["--heap", "exact", "--exit-scan", "always"] }).file;

export const whole = recorded(steady, "exit");

const chunks = chunksOf(fs.readFileSync(whole));
const streams = new Map();
for (const chunk of chunks) {
  const id = chunk.readBigUInt64LE(STREAM_ID_AT);
  streams.set(id, [...(streams.get(id) ?? []), chunk]);
}
const [flushes] = [...streams.values()].sort((one, other) => other.length - one.length);
const third = Math.floor(flushes.length / 3);

function fileOf(parts) {
  const file = path.join(scratch(), "lossy.prof");
  fs.writeFileSync(file, Buffer.concat(parts));
  return file;
}

const without = (lost) => fileOf(chunks.filter((chunk) => !lost.includes(chunk)));

/** By the code of the warning that each must give. */
export const lossy = {
  gaps: without(flushes.slice(third, 2 * third)),
  "missing-end": without(flushes.slice(2 * third)),
  unfinished: fileOf(chunks.slice(0, chunks.indexOf(flushes[2 * third]))),
  "cut-recording": fileOf([
    ...chunks.slice(0, chunks.indexOf(flushes[2 * third])),
    flushes[2 * third].subarray(0, -1),
  ]),
  "unprofiled-exec": recorded("sh", "-c", `${staticSteady} exit; true`),
};
