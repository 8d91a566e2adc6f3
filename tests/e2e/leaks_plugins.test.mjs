// Allocations that would pass no hook: those of plugins, and of allocators that are not exported.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import {
  codesOf,
  collector,
  compile,
  preload,
  run,
  scratch,
  stacks,
  weightOf,
} from "./harness.mjs";

function leaksOf(command) {
  const { stdout, status } = run(
    [collector, "leaks", "--format", "json", "--fail-on", "lost", "--", ...command],
    { cwd: scratch() },
  );
  return { ...JSON.parse(stdout), status };
}

function host() {
  const plugin = compile("leaks/plugin.c", { flags: ["-O1", "-shared", "-fPIC", "-fno-builtin"] });
  return compile("leaks/a_plugin_keeps_its_own_libc.c", {
    flags: ["-O1", `-Wl,--enable-new-dtags,-rpath,${path.dirname(plugin)}`],
  });
}

// With RTLD_DEEPBIND, the third round finds the plugin loaded already.
for (const [way, loads] of [
  ["deepbind", 2],
  ["deepbind, lazy", 2],
  ["dlmopen", 3],
  ["dlmopen, lazy", 3],
]) {
  test(`${way}: each block of a plugin is counted once, and its leaks are found`, () => {
    const { file, stdout } = preload([host(), way], { env: { PROF_HEAP: "exact" } });
    assert.equal(stdout, "11\n11\n11\n");
    assert.equal(weightOf(stacks(file, "alloc"), "lose_at_load"), loads * 1000);
    assert.equal(weightOf(stacks(file, "live"), "lose_five"), 3 * 5000);
    assert.ok(weightOf(stacks(file, "live"), "plugin_work") < 100_000);
    const { status, sites } = leaksOf([host(), way]);
    assert.equal(status, 1);
    assert.ok(sites.some(({ verdict, name }) => verdict === "lost" && name === "lose_five"));
  });
}

test("a block that a plugin frees is not lost", () => {
  const { file } = preload([host(), "deepbind", "give"], { env: { PROF_HEAP: "exact" } });
  assert.ok(weightOf(stacks(file, "alloc"), "main") >= 3 << 20);
  assert.ok(weightOf(stacks(file, "live"), "main") < 1 << 20);
});

test("beside jemalloc, a plugin still gets libc's allocator", () => {
  for (const way of ["deepbind", "dlmopen"]) {
    const command = ["sh", "-c", 'LD_PRELOAD="$LD_PRELOAD libjemalloc.so.2" exec "$@"', "sh"];
    const { file, stdout } = preload([...command, host(), way], { env: { PROF_HEAP: "exact" } });
    // jemalloc's own key is one that another namespace's libc gives out again.
    assert.match(stdout, /^(1?1\n){3}$/);
    assert.equal(weightOf(stacks(file, "live"), "lose_five"), 3 * 5000);
  }
});

const linkedWith = (...flags) =>
  compile("leaks/an_allocator_can_be_hidden.c", {
    flags: ["-O1", "-s", ...flags, "-Wl,--exclude-libs,ALL", "-lm", "-lstdc++"],
  });

for (const [name, command] of Object.entries({
  jemalloc: () => [linkedWith("-l:libjemalloc_pic.a")],
  tcmalloc: () => [linkedWith("-l:libtcmalloc_minimal.a")],
  mimalloc: () => [linkedWith(), "libmimalloc.so.2"],
})) {
  test(`a hidden ${name} in a stripped program gets no all-clear`, () => {
    const { warnings, status } = leaksOf(command());
    assert.match(warnings.find(({ code }) => code === "allocator-hidden").cause, new RegExp(name));
    assert.equal(status, 2);
  });
}

test("a program that only maps memory has no hidden allocator", () => {
  assert.ok(!codesOf(leaksOf([linkedWith()])).includes("allocator-hidden"));
});
