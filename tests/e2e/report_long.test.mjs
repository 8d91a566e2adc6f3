// --from and --to on a recording so long that its timeline is merged.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { Recording } from "../web/recording.mjs";
import { prof, report, stacks, weightOf } from "./harness.mjs";

const SAMPLE_US = 1000;
const ROUNDS = 100_000;
const NAMES = ["first", "second", "third"];

const made = new Recording();
const turns = NAMES.map((name) => made.stack(["main", name]));
for (let round = 0; round < ROUNDS; round++) {
  for (const stack of turns) made.cpu(stack, { us: SAMPLE_US });
}
const file = made.save();

// Half of a sample of "first", one of "second" and a quarter of one of "third".
const NARROW = ["--from", "3000.5ms", "--to", "3002.25ms"];

const isCoarse = ({ warnings }) => warnings.some(({ code }) => code === "coarse-range");

function weights(range) {
  const folded = stacks(file, "cpu", range);
  return NAMES.map((name) => weightOf(folded, name));
}

function piped(range) {
  const input = fs.readFileSync(file);
  return JSON.parse(prof(["report", "-", "--format", "json", ...range], { input }).stdout);
}

test("a range of a file is exact, and has no warning", () => {
  assert.deepEqual(weights(NARROW), [500, 1000, 250]);
  assert.deepEqual(weights(["--to", "3001ms"]), [1_001_000, 1_000_000, 1_000_000]);
  assert.deepEqual(weights(["--from", "3001ms"]), [98_999_000, 99_000_000, 99_000_000]);
  assert.ok(!isCoarse(report(file, "cpu", NARROW)));
});

test("a range of a pipe is called an estimate, if it is short beside the grain", () => {
  assert.ok(isCoarse(piped(NARROW)));
  assert.ok(!isCoarse(piped(["--from", "100s"])));
  assert.ok(!isCoarse(piped([])));
});
