// Seeded random profiles come back the same from each format that prof both writes and reads.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { scratch } from "./harness.mjs";
import { foldedOf, printed, saved } from "./import_harness.mjs";

const SEEDS = 12;
const NAMES = [
  "main",
  "a",
  "operator new",
  "std::map<int, char>::at",
  "naïve 日本語",
  'say "hi"',
  "back\\slash",
  "(3) not an id",
  "<b>&</b>",
  "fn=x",
  "f'2",
  "{main}",
  "[wait: sleep]",
  "12",
];

function randomStacks(seed) {
  let state = seed * 7919;
  const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
  return Array.from({ length: 1 + below(60) }, () => ({
    frames: Array.from({ length: 1 + below(12) }, () => below(NAMES.length)),
    weight: 1 + below(10 ** (1 + below(9))),
  }));
}

function summed(stacks, keyOf) {
  const sums = {};
  for (const { frames, weight } of stacks)
    sums[keyOf(frames)] = (sums[keyOf(frames)] ?? 0) + weight;
  return sums;
}

const joined = (frames) => frames.map((frame) => NAMES[frame]).join(";");

// In microseconds, which every format can hold.
function written(stacks, format) {
  const profile = {
    type: "sampled",
    unit: "microseconds",
    samples: stacks.map(({ frames }) => frames),
    weights: stacks.map(({ weight }) => weight),
  };
  const source = saved({
    shared: { frames: NAMES.map((name) => ({ name })) },
    profiles: [profile],
  });
  const output = path.join(scratch(), "output");
  printed([source, "--format", format, "-o", output]);
  return output;
}

for (const format of ["folded", "pprof", "speedscope", "cpuprofile"]) {
  test(`${format} keeps every stack`, () => {
    for (let seed = 1; seed <= SEEDS; seed++) {
      const stacks = randomStacks(seed);
      assert.deepEqual(foldedOf(written(stacks, format)), summed(stacks, joined), `seed ${seed}`);
    }
  });
}

test("callgrind keeps every self cost, through any recursion", () => {
  for (let seed = 1; seed <= SEEDS; seed++) {
    const stacks = randomStacks(seed);
    const read = Object.entries(foldedOf(written(stacks, "callgrind")));
    const found = read.map(([stack, weight]) => ({ frames: stack.split(";"), weight }));
    const expected = summed(stacks, (frames) => NAMES[frames.at(-1)]);
    assert.deepEqual(
      summed(found, (frames) => frames.at(-1)),
      expected,
      `seed ${seed}`,
    );
  }
});

test("callgrind keeps every stack when each function has one caller", () => {
  const ancestry = (name) => (name ? [...ancestry((name - 1) >> 1), name] : [0]);
  for (let seed = 1; seed <= SEEDS; seed++) {
    const stacks = randomStacks(seed).map(({ frames, weight }) => ({
      frames: ancestry(frames[0]),
      weight,
    }));
    assert.deepEqual(
      foldedOf(written(stacks, "callgrind")),
      summed(stacks, joined),
      `seed ${seed}`,
    );
  }
});
