// Two recordings with known differences, and the JSON of a comparison.
import assert from "node:assert/strict";
import { Recording } from "../web/recording.mjs";
import { prof } from "./harness.mjs";

export const SAMPLE_US = 10_000;
export const MARKUP = "</script><b>&x";

// Takes samples by folded stack.
export function recordingOf(samplesByStack) {
  const made = new Recording();
  for (const [stack, samples] of Object.entries(samplesByStack)) {
    made.cpu(made.stack(stack.split(";")), { samples });
  }
  return made.save();
}

// `parse` is worse, `render` better, `lookup` within noise, `old_cache` gone and `validate` new.
export const shopPair = () => [
  recordingOf({
    "main;serve;parse.isra.0": 500,
    "main;serve;parse.isra.0;copy": 100,
    "main;serve;parse.isra.0;parse.isra.0": 100,
    "main;serve;render": 900,
    "main;serve;render;copy": 100,
    "main;serve;lookup": 400,
    "main;old_cache": 150,
    [`main;${MARKUP}`]: 90,
  }),
  recordingOf({
    "main;serve;parse": 1100,
    "main;serve;parse.cold": 100,
    "main;serve;parse;copy": 100,
    "main;serve;parse;parse": 100,
    "main;serve;render": 700,
    "main;serve;render;copy": 100,
    "main;serve;lookup": 410,
    "main;serve;validate": 200,
    [`main;${MARKUP}`]: 90,
  }),
];

// The result also has `named`, its functions by name.
export function compared(args, { status = 0, ...options } = {}) {
  const result = prof([...args, "--format", "json"], options);
  assert.equal(result.status, status, result.stderr);
  const json = JSON.parse(result.stdout);
  return { ...json, named: Object.fromEntries(json.functions.map((row) => [row.name, row])) };
}
