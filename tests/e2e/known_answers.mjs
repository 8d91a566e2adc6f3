// Setting a profile beside what its target says of itself, with bounds from sampling theory.
import assert from "node:assert/strict";
import test from "node:test";
import { preload, sum } from "./harness.mjs";

// An honest profiler strays this far once in 150,000 comparisons.
export const DEVIATIONS = 4.5;

export const HIGHEST_RATES = { PROF_CPU_HZ: "10000", PROF_WALL_HZ: "10000" };

// Options for compile(): each compiler, at each way of laying out a frame.
export const builds = ["gcc", "clang"].flatMap((compiler) =>
  [["-O0"], ["-O2"], ["-O2", "-fno-omit-frame-pointer"]].map((flags) => ({
    compiler,
    flags,
    name: [compiler, ...flags].join(" "),
  })),
);

export function truthOf(stdout) {
  const truth = {};
  for (const line of stdout.split("\n").filter(Boolean)) {
    const [site, quantity, value] = line.split(" ");
    (truth[site] ??= {})[quantity] = Number(value);
  }
  assert.notDeepEqual(truth, {}, "the target printed no truth");
  return truth;
}

// Runs a target that includes truth.h under the shim. Gives the recording's `file`, what the target
// printed as `truth[site][quantity]`, and `lifetimeUs`, which it cannot have outlived.
export function observe(command, env = {}) {
  const startMs = performance.now();
  const { status, stdout, stderr, file } = preload(command, { env });
  const lifetimeUs = (performance.now() - startMs) * 1000;
  assert.equal(status, 0, stderr);
  return { file, truth: truthOf(stdout), lifetimeUs, stderr };
}

export function totalOf(folded) {
  return sum(folded.map(({ weight }) => weight));
}

// An estimate is { name, measured, expected, variance, slack }. Slack is optional, and is how far
// the truth itself may be off.

// The estimate of a share, had it been drawn from this many independent samples.
export function share(name, { measured, expected, samples, slack = 0 }) {
  assert.ok(samples > 0, `${name}: there are no samples`);
  // Near 0 and 1 the normal curve is a poor guide, and a single stray sample must not fail a test.
  const edge = Math.min(0.5, DEVIATIONS / samples);
  const likely = Math.min(Math.max(expected, edge), 1 - edge);
  return { name, measured, expected, slack, variance: (likely * (1 - likely)) / samples };
}

function boundOf({ variance, slack = 0 }) {
  return DEVIATIONS * Math.sqrt(variance) + slack;
}

function describe(estimate) {
  const [measured, expected, bound] = [estimate.measured, estimate.expected, boundOf(estimate)].map(
    (value) => value.toPrecision(4),
  );
  return `${estimate.name}: measured ${measured}, true ${expected} ± ${bound}`;
}

export function assertUnbiased(context, estimates) {
  assert.ok(estimates.length > 0, "there is nothing to compare");
  for (const estimate of estimates) context.diagnostic(describe(estimate));
  const strays = estimates.filter(
    (estimate) => !(Math.abs(estimate.measured - estimate.expected) <= boundOf(estimate)),
  );
  assert.ok(strays.length === 0, strays.map(describe).join("\n"));
}

// The mean of each estimate over several runs.
function pool(runs) {
  return runs[0].map(({ name }, index) => {
    const mean = (key) => sum(runs.map((run) => run[index][key] ?? 0)) / runs.length;
    return {
      name,
      measured: mean("measured"),
      expected: mean("expected"),
      slack: mean("slack"),
      variance: mean("variance") / runs.length,
    };
  });
}

// One test for each build, whose estimates come from measure(build), and one of their mean. That
// one must be sharp enough to see a bias of `resolution`, so too few samples cannot pass.
export function testUnbiased(claim, { resolution }, measure) {
  const runs = new Map();
  const runOf = (build) => runs.get(build) ?? runs.set(build, measure(build)).get(build);
  for (const build of builds) {
    test(`${claim} (${build.name})`, (context) => assertUnbiased(context, runOf(build)));
  }
  test(`${claim} (all builds together)`, (context) => {
    const pooled = pool(builds.map(runOf));
    assertUnbiased(context, pooled);
    for (const estimate of pooled) {
      const noise = boundOf({ variance: estimate.variance });
      assert.ok(noise <= resolution, `too few samples to judge ${describe(estimate)}`);
    }
  });
}
