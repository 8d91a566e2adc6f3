// What a scan at exit takes for a root: every pointer that the program could use, and no stale one.
import assert from "node:assert/strict";
import test from "node:test";
import { compile, preload, prof, stacks } from "./harness.mjs";
import { builds, totalOf } from "./known_answers.mjs";
import { allocators, bytesOf, leaks } from "./leak_hunting.mjs";

const THREADS = "leaks/threads_live_at_exit.c";

const PROGRAMS = [
  ...["malloc 5", "malloc 9000", "realloc 40", "posix_memalign 5", "shrink 5"].map((args) => [
    "fresh_blocks_keep_nothing.c",
    args.split(" "),
    20 * 5000,
  ]),
  ["cached_stacks_keep_nothing.c", [], 78 * 500],
  ["a_threads_argument_can_be_lost.c", [], 4 * 900],
  ["a_worker_can_exit.c", [], 600],
  ["a_fiber_keeps_its_blocks.c", [], 77],
  ["packed_pointers_keep_blocks.c", [], 77],
  ["slack_keeps_blocks.c", [], 77],
  ["protected_memory_keeps_blocks.c", [], 77],
  ["the_kernel_can_hold_a_pointer.c", [], 77],
];

for (const [source, args, expected] of PROGRAMS) {
  const title = [source, ...args].join(" ");
  test(`${title} loses ${expected} bytes in every build`, () => {
    for (const build of builds) {
      const found = leaks(["--", compile(`leaks/${source}`, build), ...args]);
      assert.equal(bytesOf(found, "lost"), expected, build.name);
    }
  });
}

for (const allocator of allocators) {
  test(`the roots are the same with ${allocator.name}`, () => {
    const env = { LD_PRELOAD: allocator.preload, PROF_HEAP: "exact", PROF_EXIT_SCAN: "always" };
    for (const [source, args, expected] of PROGRAMS) {
      const { file } = preload([allocator.build(`leaks/${source}`), ...args], { env });
      assert.equal(totalOf(stacks(file, "lost")), expected, [source, ...args].join(" "));
    }
  });
}

for (const task of ["sleep", "poll", "nap", "spin", "swap", "resize", "masked", "handler"]) {
  test(`threads that are at "${task}" at exit lose what they lost, and no more`, () => {
    for (const build of builds) {
      const found = leaks(["--", compile(THREADS, build), task]);
      const [{ scan, ending }] = found.processes;
      assert.deepEqual(
        [bytesOf(found, "lost"), bytesOf(found, "unsure"), scan.running_threads],
        [3 * 1000, 0, 0],
        `${build.name} ${JSON.stringify(ending)}`,
      );
    }
  });
}

test("a gate does not pass while a thread that cannot be stopped may hide a leak", () => {
  const program = compile(THREADS, { flags: ["-O2", "-DTHREADS=1"] });
  const { status, stdout, stderr } = prof(["leaks", "--fail-on", "lost", "--", program, "deaf"]);
  assert.equal(status, 2, stdout + stderr);
  assert.match(stdout + stderr, /ran on during the scan/);
  assert.doesNotMatch(stdout, /watch .* longer/);
});

for (const policy of ["active", "passive"]) {
  test(`OpenMP's ${policy} workers hide no leak`, () => {
    const program = compile("leaks/openmp_workers_keep_nothing.c", { flags: ["-O2", "-fopenmp"] });
    const found = leaks(["--", program], { env: { OMP_WAIT_POLICY: policy } });
    assert.equal(bytesOf(found, "lost"), 3 * 40000);
  });
}

for (const task of ["sleep", "poll"]) {
  test(`a thread's ${task} is not cut short by the scan, however long the exit then takes`, () => {
    const env = { PROF_HEAP: "exact", PROF_EXIT_SCAN: "always" };
    const { status, stderr } = preload([compile(THREADS), task, "slow exit"], { env });
    assert.equal(status, 0, stderr);
  });
}
