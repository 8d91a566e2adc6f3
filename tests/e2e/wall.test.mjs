// Wall profiles of programs that time themselves. A busy machine turns some of their time into
// waiting for a core, so each is compared with its own clocks, never with what it asked for.
import assert from "node:assert/strict";
import test from "node:test";
import { compile, preload, prof, report, stacks, sum, weightOf } from "./harness.mjs";
import { assertUnbiased, builds, observe, share, testUnbiased, totalOf } from "./known_answers.mjs";

const QUEUED = "[wait: cpu]";
const DEFAULT_WALL_HZ = 49;
const FAST_WALL_HZ = 499;
const FAST_CPU_HZ = 250;
// Totals come from clocks, so they have no sampling noise.
const CLOCK_TOLERANCE = 0.03;

const isWait = ({ frames }) => frames.at(-1).startsWith("[wait: ");
const isQueued = ({ frames }) => frames.at(-1) === QUEUED;
const isBlocked = (stack) => isWait(stack) && !isQueued(stack);
const isRunning = (stack) => !isWait(stack);
const elapsedUs = (site) => (site.cpu_ns + site.queued_ns + site.blocked_ns) / 1000;

// Running, queued and blocked time, each as a share of the time that the program measured.
function statesOf(folded, whole, lifetimeUs) {
  const wholeUs = elapsedUs(whole);
  // The profile also holds start-up and exit, which on a busy machine can be slow to get a core.
  // They only add, and no more than the process lived outside its own measure.
  const outsideUs = lifetimeUs - wholeUs;
  const state = (name, isIn, trueNs, extraUs = 0) => ({
    name,
    measured: totalOf(folded.filter(isIn)) / wholeUs,
    expected: (trueNs / 1000 + extraUs / 2) / wholeUs,
    variance: 0,
    slack: CLOCK_TOLERANCE + extraUs / 2 / wholeUs,
  });
  return [
    state("running", isRunning, whole.cpu_ns),
    state("queued", isQueued, whole.queued_ns, outsideUs),
    state("blocked", isBlocked, whole.blocked_ns),
  ];
}

function sharesOf(program, waits, build, wallHz = FAST_WALL_HZ) {
  const env = { PROF_WALL_HZ: String(wallHz) };
  const { file, truth, lifetimeUs } = observe([compile(program, build)], env);
  const folded = stacks(file, "wall");
  assert.ok(totalOf(folded) <= lifetimeUs, "the profile is longer than the run");
  const wholeUs = elapsedUs(truth.main);
  // The shim's thread queues for a core as the program does, and takes no look meanwhile.
  const dueLooks = ((wholeUs - truth.main.queued_ns / 1000) / 1e6) * wallHz;
  // A look that finds the thread in the same wait as before tells nothing new.
  const looks = waits.includes("short_sleep") ? dueLooks : dueLooks / 2;
  // Time that a hypervisor takes is on no clock. It reads as blocked, and belongs to no wait.
  const stolenNs = truth.main.blocked_ns - sum(waits.map((name) => truth[name].blocked_ns));
  const blockedIn = (name) =>
    share(`blocked in ${name}`, {
      measured: weightOf(folded.filter(isBlocked), "main", name) / wholeUs,
      expected: truth[name].blocked_ns / 1000 / wholeUs,
      samples: looks,
      slack: Math.abs(stolenNs) / 1000 / wholeUs,
    });
  return [...statesOf(folded, truth.main, lifetimeUs), ...waits.map(blockedIn)];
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
    const { file, truth } = observe([program], { PROF_CPU_HZ: String(FAST_CPU_HZ) });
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
        samples: (truth.contend.cpu_ns / 1e9) * FAST_CPU_HZ,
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

test("threads that are over before most looks share their waits", (context) => {
  const { file, truth } = observe([compile("wall/brief_threads_share_their_waits.c")]);
  const folded = stacks(file, "wall", ["--thread", "^request$"]);
  const sites = ["first_wait", "second_wait"];
  const waitedUs = (name) => (truth[name].blocked_ns + truth[name].queued_ns) / 1000;
  const blockedUs = sum(sites.map((name) => truth[name].blocked_ns)) / 1000;
  const inSites = sum(sites.map((name) => weightOf(folded, name)));
  // A thread's queuing is lost with it, and then counts as blocked, so the waits can only gain.
  assert.ok(inSites >= 0.9 * blockedUs, `${inSites} µs of ${blockedUs}`);
  assert.equal(weightOf(folded, "long_wait"), 0);
  assert.ok(weightOf(folded, "[wait: unknown]") <= 0.1 * totalOf(folded));
  assertUnbiased(context, [
    share("first_wait", {
      measured: weightOf(folded, "first_wait") / inSites,
      expected: truth.first_wait.blocked_ns / 1000 / blockedUs,
      samples: (blockedUs / 1e6) * DEFAULT_WALL_HZ,
      slack: Math.abs(
        waitedUs("first_wait") / sum(sites.map(waitedUs)) -
          truth.first_wait.blocked_ns / 1000 / blockedUs,
      ),
    }),
  ]);
});

test("the shim's own waits are no part of a thread's time, or of its spans", () => {
  const program = compile("wall/the_shims_waits_are_not_its_own.c");
  const { file, truth } = observe([program], { PROF_HEAP: "exact", PROF_EXIT_SCAN: "always" });
  const blocked = stacks(file, "wall").filter(isBlocked);
  assert.equal(weightOf(blocked, "[wait: lock]"), 0);

  const { cpu_ns, queued_ns, blocked_ns } = truth.flush_often;
  const flushingNs = report(file, "wall", ["--span", "flushing"]).total * 1000;
  assert.ok(flushingNs <= cpu_ns + queued_ns + blocked_ns / 2, `${flushingNs} ns of flushing`);

  const [{ scan }] = JSON.parse(prof(["leaks", file, "--format", "json"]).stdout).processes;
  const sleptUs = report(file, "wall", ["--thread", "^sleeper$"]).total;
  const gainUs = sleptUs - truth.sleeper.elapsed_ns / 1000;
  assert.ok(gainUs < scan.duration_us / 2, `${gainUs} µs of a scan of ${scan.duration_us}`);
});
