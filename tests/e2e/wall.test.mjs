// Wall profiles of programs that time themselves. A busy machine turns some of their time into
// waiting for a core, so each is compared with its own clocks, never with what it asked for.
import assert from "node:assert/strict";
import test from "node:test";
import { compile, preload, report, stacks, sum, weightOf } from "./harness.mjs";
import { assertUnbiased, builds, observe, share, testUnbiased, totalOf } from "./known_answers.mjs";

const QUEUED = "[wait: cpu]";
const DEFAULT_WALL_HZ = 49;
const FAST_WALL_HZ = 499;
// Totals come from clocks, so they have no sampling noise.
const CLOCK_TOLERANCE = 0.03;

const isWait = ({ frames }) => frames.at(-1).startsWith("[wait: ");
const isQueued = ({ frames }) => frames.at(-1) === QUEUED;
const isBlocked = (stack) => isWait(stack) && !isQueued(stack);
const isRunning = (stack) => !isWait(stack);
const elapsedUs = (site) => (site.cpu_ns + site.queued_ns + site.blocked_ns) / 1000;

// Running, queued and blocked time, each as a share of the time that the program measured.
function statesOf(folded, whole) {
  const wholeUs = elapsedUs(whole);
  // The profile also holds start-up and exit, which on a busy machine can be slow to get a core.
  const outside = Math.max(0, totalOf(folded) / wholeUs - 1);
  const state = (name, isIn, trueNs, slack) => ({
    name,
    measured: totalOf(folded.filter(isIn)) / wholeUs,
    expected: trueNs / 1000 / wholeUs,
    variance: 0,
    slack: CLOCK_TOLERANCE + slack,
  });
  return [
    state("running", isRunning, whole.cpu_ns, 0),
    state("queued", isQueued, whole.queued_ns, outside),
    state("blocked", isBlocked, whole.blocked_ns, 0),
  ];
}

function sharesOf(program, waits, build, wallHz = FAST_WALL_HZ) {
  const env = { PROF_WALL_HZ: String(wallHz) };
  const { file, truth, lifetimeUs } = observe([compile(program, build)], env);
  const folded = stacks(file, "wall");
  assert.ok(totalOf(folded) <= lifetimeUs, "the profile is longer than the run");
  const wholeUs = elapsedUs(truth.main);
  // A look that finds the thread in the same wait as before is not counted as a sample.
  const dueLooks = (wholeUs / 1e6) * wallHz;
  const looks = waits.includes("short_sleep")
    ? Math.min(report(file, "wall").samples, dueLooks)
    : dueLooks / 2;
  // Time that a hypervisor takes is on no clock. It reads as blocked, and belongs to no wait.
  const stolenNs = truth.main.blocked_ns - sum(waits.map((name) => truth[name].blocked_ns));
  const blockedIn = (name) =>
    share(`blocked in ${name}`, {
      measured: weightOf(folded.filter(isBlocked), "main", name) / wholeUs,
      expected: truth[name].blocked_ns / 1000 / wholeUs,
      samples: looks,
      slack: Math.abs(stolenNs) / 1000 / wholeUs,
    });
  return [...statesOf(folded, truth.main), ...waits.map(blockedIn)];
}

const LONG_WAITS = ["wall/long_waits_get_their_share.c", ["long_sleep", "long_poll"]];
const SHORT_WAITS = ["wall/short_waits_get_their_share.c", ["short_sleep"]];
const DISTANT_WAITS = ["wall/short_waits_are_seen_from_another_core.c", ["short_sleep"]];
const MIXED_WAITS = ["wall/mixed_waits_get_their_share.c", ["short_sleep", "long_sleep"]];

for (const [subject, [program, waits]] of Object.entries({
  "long waits": LONG_WAITS,
  "very short waits": SHORT_WAITS,
  "very short waits that are seen from another core": DISTANT_WAITS,
  "long and very short waits in one loop": MIXED_WAITS,
})) {
  testUnbiased(`${subject} get their share of wall time`, { resolution: 0.07 }, (build) =>
    sharesOf(program, waits, build),
  );
  test(`${subject} get their share of wall time at the default rate`, (context) => {
    assertUnbiased(context, sharesOf(program, waits, builds[0], DEFAULT_WALL_HZ));
  });
}

for (const build of builds) {
  test(`waiting for a core is counted, under the stack that waited (${build.name})`, (context) => {
    const program = compile("wall/waiting_for_a_core_is_counted.c", build);
    const { file, truth } = observe([program], { PROF_CPU_HZ: "250" });
    const wholeUs = elapsedUs(truth.contend);
    const expected = truth.contend.queued_ns / 1000 / wholeUs;
    assert.ok(expected > 0.1, "the threads did not contend");
    const queued = stacks(file, "wall").filter(isQueued);
    const measured = weightOf(queued, "_start", "main", "contend", "burn");
    const measuredInRival = weightOf(queued, "run_rival", "contend", "burn");
    assertUnbiased(context, [
      share(QUEUED, {
        measured: (measured + measuredInRival) / wholeUs,
        expected,
        samples: report(file).samples,
      }),
    ]);
  });
}

test("a thread that ends without ever sleeping has no blocked time", () => {
  const { status, stdout, stderr, file } = preload([compile("wall/brief_threads_only_queue.c")]);
  assert.equal(status, 0, stderr);
  const offCore = stacks(file, "offcpu", ["--group-by", "thread"]);
  const neverSlept = stdout.split("\n").filter(Boolean);
  const misjudged = neverSlept.filter((tid) => {
    const own = offCore.filter(({ frames }) => frames[0].endsWith(`(${tid})`));
    return totalOf(own.filter(isBlocked)) > CLOCK_TOLERANCE * totalOf(own);
  });
  assert.ok(offCore.some(isQueued), "the threads did not contend");
  // A thread may still sleep on a page fault after it has counted its sleeps.
  assert.ok(
    misjudged.length < neverSlept.length / 10,
    `${misjudged.length} of ${neverSlept.length}`,
  );
});
