// With every block known, the lost bytes are valgrind's, and nothing else is called lost.
import assert from "node:assert/strict";
import test from "node:test";
import { compile, preload, stacks, weightOf } from "./harness.mjs";
import { builds, observe, totalOf } from "./known_answers.mjs";
import { allocators, bytesOf, leaks, lostByValgrind } from "./leak_hunting.mjs";

const LIST_CYCLE_AND_TREE = 300 * 40 + 1124 + 63 * 16;

const PROGRAMS = [
  ["lists_and_cycles_are_lost_whole.c", [], LIST_CYCLE_AND_TREE],
  ["odd_pointers_keep_blocks.c", [], 77],
  ["a_lost_mapped_block_keeps_nothing.c", [], (1 << 20) + 48],
  ["an_ended_thread_keeps_nothing.c", [], 524],
  ["late_frees_are_no_leak.cc", [], 100 + 48 + 72 + 51],
  ["frames_that_exit_keep_blocks.c", ["exit"], 200],
  ["frames_that_exit_keep_blocks.c", ["_exit"], 200],
  ["frames_that_exit_keep_blocks.c", ["errx"], 0],
  ...[24, 40, 100, 1000].map((size) => ["every_size_can_be_lost.c", [`${size}`], size]),
];

for (const [source, args, expected] of PROGRAMS) {
  const title = [source, ...args].join(" ");
  test(`${title} loses what valgrind says`, () => {
    const command = [compile(`leaks/${source}`), ...args];
    assert.equal(bytesOf(leaks(["--", ...command]), "lost"), lostByValgrind(command));
  });

  test(`${title} loses ${expected} bytes in every build, with no flags`, () => {
    for (const build of builds) {
      const command = [compile(`leaks/${source}`, build), ...args];
      const { file } = preload(command, { env: { PROF_EXIT_SCAN: "always" } });
      assert.equal(totalOf(stacks(file, "lost")), expected, build.name);
    }
  });
}

for (const source of ["hello_loses_nothing.c", "cxx_hello_loses_nothing.cc"]) {
  test(`${source} reports no site`, () => {
    assert.deepEqual(leaks(["--fail-on", "lost", "--", compile(`leaks/${source}`)]).sites, []);
  });
}

test("the peak is the heap at its highest, however brief", () => {
  const { file } = preload([compile("heap/the_peak_is_a_moment.c")]);
  const peak = stacks(file, "peak");
  const sites = ["before", "during", "throughout", "after"].map((name) => weightOf(peak, name));
  assert.deepEqual(sites, [0, 5000000, 1000, 0]);
});

function assertMappings({ file, truth }) {
  const mapped = stacks(file, "mapped");
  for (const [site, { mapped: bytes }] of Object.entries(truth)) {
    assert.equal(weightOf(mapped, site), bytes, site);
  }
  assert.equal(totalOf(mapped), (8 + 9 + 1000 + 5) * 4096);
}

test("mappings split, move and overlap, and the allocator's are not among them", () => {
  assertMappings(observe([compile("heap/mappings_split_move_and_overlap.c")]));
});

for (const allocator of allocators) {
  test(`lost blocks and mappings are the same with ${allocator.name}`, () => {
    const env = { LD_PRELOAD: allocator.preload, PROF_EXIT_SCAN: "always" };
    for (const [source, args, expected] of PROGRAMS.slice(0, 5)) {
      const { file } = preload([allocator.build(`leaks/${source}`), ...args], { env });
      assert.equal(totalOf(stacks(file, "lost")), expected, source);
    }
    assertMappings(observe([allocator.build("heap/mappings_split_move_and_overlap.c")], env));
  });
}

test("what GLib would keep in a slab is lost, at the program's line", () => {
  const flags = ["-O2", "-Wl,--no-as-needed", "-l:libglib-2.0.so.0"];
  const command = [compile("leaks/glib_loses_a_list.c", { flags })];
  const found = leaks(["--", ...command]);
  assert.deepEqual([bytesOf(found, "lost", "lose"), lostByValgrind(command)], [1016, 1016]);
  assert.ok(!found.sites.some(({ name }) => name.startsWith("g_slice")));
});
