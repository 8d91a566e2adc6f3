// Heap profiles that are estimated from samples. Each estimate is given as a multiple of the truth.
import assert from "node:assert/strict";
import test from "node:test";
import { compile, report, stacks, weightOf } from "./harness.mjs";
import { assertUnbiased, observe, testUnbiased } from "./known_answers.mjs";

const PROGRAM = "heap/busy_sites_get_their_bytes.c";
const ROUNDS = "1500";
const MEAN_BYTES = 64 * 1024;

// Each of the blocks is sampled with probability p, and then stands for 1 / p of them.
function relativeVariance(blocks, sizeBytes) {
  const probability = 1 - Math.exp(-sizeBytes / MEAN_BYTES);
  return (1 - probability) / probability / blocks;
}

testUnbiased("sites get their bytes and blocks at a fixed mean", { resolution: 0.15 }, (build) => {
  const { file, truth } = observe([compile(PROGRAM, build), ROUNDS], {
    PROF_HEAP: String(MEAN_BYTES),
  });
  return ["alloc", "alloc-count", "live", "live-count"].flatMap((type) => {
    const folded = stacks(file, type);
    const countType = type.replace(/(-count)?$/, "-count");
    return Object.entries(truth).map(([site, amounts]) => ({
      name: `${type} of ${site}`,
      measured: weightOf(folded, site) / amounts[type],
      expected: 1,
      variance: relativeVariance(amounts[countType], amounts.alloc / amounts["alloc-count"]),
      // Even a block of 16 means goes unsampled now and then.
      slack: 1 / amounts[countType],
    }));
  });
});

// With a mean that moves, only the profile knows how much it sampled. So this holds it to the error
// that it claims, one standard deviation, and a test below holds that claim to theory.
function againstOwnError({ file, truth }, sites) {
  const { functions } = report(file, "alloc");
  return sites.map((site) => {
    const found = functions.find(({ name }) => name === site);
    assert.ok(found, `${site} has no samples`);
    const measured = found.total / truth[site].alloc;
    return {
      name: `alloc of ${site}`,
      measured,
      expected: 1,
      // Variance grows with the bytes sampled, so the claim is scaled to the true number of them.
      variance: (found.error / truth[site].alloc) ** 2 / measured,
      slack: 1 / truth[site]["alloc-count"],
    };
  });
}

testUnbiased("sites get their bytes while the mean adapts", { resolution: 0.15 }, (build) => {
  const observed = observe([compile(PROGRAM, build), ROUNDS]);
  return againstOwnError(observed, Object.keys(observed.truth));
});

test("the error that a report claims is the one that theory gives", () => {
  const observed = observe([compile(PROGRAM), ROUNDS], { PROF_HEAP: String(MEAN_BYTES) });
  const sites = ["tiny_blocks", "page_blocks", "large_blocks"];
  againstOwnError(observed, sites).forEach(({ name, variance }, index) => {
    const { alloc, "alloc-count": blocks } = observed.truth[sites[index]];
    const ratio = Math.sqrt(variance / relativeVariance(blocks, alloc / blocks));
    assert.ok(Math.abs(ratio - 1) < 0.1, `${name} claims ${ratio} times the true error`);
  });
});

test("sampling thins out in a burst, and recovers after it", (context) => {
  const observed = observe([compile("heap/sampling_recovers_after_a_burst.c")]);
  const sampledShare = (site) =>
    report(observed.file, "alloc").functions.find(({ name }) => name === site).samples /
    observed.truth[site]["alloc-count"];
  const [inBurst, afterwards] = ["burst", "late"].map(sampledShare);
  const figures = `sampled ${inBurst} of the burst's blocks, and ${afterwards} of the late ones`;
  context.diagnostic(figures);
  assert.ok(inBurst < 0.01, figures);
  assert.ok(afterwards > 0.5, figures);
  assertUnbiased(context, againstOwnError(observed, ["burst", "late"]));
});

test("blocks of 64 MiB are counted exactly at the largest mean", () => {
  const { file, truth } = observe([compile("heap/huge_blocks_are_never_missed.c")], {
    PROF_HEAP: String(2 ** 30),
  });
  for (const type of ["alloc", "alloc-count", "live", "live-count"])
    assert.equal(weightOf(stacks(file, type), "huge_blocks"), truth.huge_blocks[type], type);
  assert.equal(report(file, "alloc").functions.find(({ name }) => name === "huge_blocks").error, 0);
});

test("counts are unbiased when each block has a stack of its own", (context) => {
  const { file, truth } = observe([compile("heap/each_block_has_its_own_stack.c")], {
    PROF_HEAP: "3072",
  });
  const blocks = truth.once["live-count"];
  const probability = 1 - Math.exp(-4096 / 3072);
  // Each sample stands for 1.36 blocks, and making that whole adds a variance of under 1/4.
  const variance = blocks * ((1 - probability) / probability + probability / 4);
  for (const type of ["alloc-count", "live-count"]) {
    const measured = weightOf(stacks(file, type), "once");
    assertUnbiased(context, [{ name: type, measured, expected: blocks, variance }]);
  }
});

test("large blocks are all recorded, among millions of small ones", (context) => {
  const observed = observe([compile("heap/large_blocks_are_all_recorded.c")]);
  for (const type of ["alloc", "alloc-count", "live", "live-count"]) {
    const folded = stacks(observed.file, type);
    for (const site of ["kept", "hoarded"])
      assert.equal(weightOf(folded, site), observed.truth[site][type], `${type} of ${site}`);
  }
  assertUnbiased(context, againstOwnError(observed, ["looping"]));
});

test("a brief process that starts late in a tree shows the little that it keeps", (context) => {
  const RUNS = 20;
  const program = compile("heap/a_brief_process_keeps_a_little.c");
  const script = `sleep 0.3; for i in $(seq 40); do /bin/true; done
    for i in $(seq ${RUNS}); do "$0"; done`;
  const { file, truth, stderr } = observe(["sh", "-c", script, program], { PROF_DEBUG: "1" });
  assert.ok(stderr.match(/sampled sparingly/g).length >= RUNS, stderr);
  const kept = report(file, "live").functions.find(({ name }) => name === "kept");
  // The burst raises the mean to about 8 KiB, at which 7 of the 10 blocks are sampled.
  assert.ok(kept.samples >= 4 * RUNS, `${kept.samples} samples`);
  assertUnbiased(context, [
    {
      name: "kept",
      measured: kept.total,
      expected: truth.kept.live * RUNS,
      variance: kept.error ** 2,
    },
  ]);
});
