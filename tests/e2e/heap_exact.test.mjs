// Heap profiles that must be right to the byte: small programs, and any program in exact mode.
import assert from "node:assert/strict";
import test from "node:test";
import { compile, preload, stacks, sum, weightOf } from "./harness.mjs";
import { builds, observe, totalOf } from "./known_answers.mjs";

const TYPES = ["alloc", "alloc-count", "live", "live-count"];
const CXX_FLAGS = ["-std=c++17", "-fsized-deallocation"];

// With `isWhole`, the program's sites must also be all that the profile holds.
function assertExact({ file, truth }, { isWhole }) {
  for (const type of TYPES) {
    const folded = stacks(file, type);
    const bySite = (valueOf) =>
      Object.fromEntries(Object.keys(truth).map((site) => [`${type} of ${site}`, valueOf(site)]));
    const expected = bySite((site) => truth[site][type]);
    assert.deepEqual(
      bySite((site) => weightOf(folded, site)),
      expected,
    );
    if (isWhole) assert.equal(totalOf(folded), sum(Object.values(expected)), `all ${type}`);
  }
}

// libstdc++ and pthread_create allocate for themselves.
const SMALL_PROGRAMS = [
  ["the malloc family is exact", "heap/malloc_family_is_exact.c", true],
  ["the new and delete family is exact", "heap/new_family_is_exact.cc", false],
  ["realloc replaces the block", "heap/realloc_replaces_the_block.c", true],
  ["a failed allocation changes nothing", "heap/failed_allocation_changes_nothing.c", true],
  ["another thread may free a block", "heap/another_thread_may_free.c", false],
];

for (const build of builds) {
  for (const [claim, source, isWhole] of SMALL_PROGRAMS) {
    test(`under 1,000 allocations, ${claim} (${build.name})`, () => {
      const flags = [...build.flags, ...(source.endsWith(".cc") ? CXX_FLAGS : [])];
      assertExact(observe([compile(source, { ...build, flags })]), { isWhole });
    });
  }

  test(`PROF_HEAP=exact tells alike stacks apart (${build.name})`, () => {
    const program = compile("heap/alike_stacks_are_told_apart.c", build);
    const folded = stacks(preload([program], { env: { PROF_HEAP: "exact" } }).file, "alloc");
    const sites = ["left", "right", "shallow", "deep"].map((name) => weightOf(folded, name));
    assert.deepEqual(sites, [100, 1000, 10000, 100000]);
  });

  test(`PROF_HEAP=exact is exact for 400,000 allocations (${build.name})`, () => {
    const program = compile("heap/busy_sites_get_their_bytes.c", build);
    assertExact(observe([program, "100"], { PROF_HEAP: "exact" }), { isWhole: true });
  });
}
