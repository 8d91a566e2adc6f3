// Stacks are whole and in order, in CPU, wall and allocation profiles alike.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { compile, preload, report, run, scratch, shim, stacks, weightOf } from "./harness.mjs";
import { builds, HIGHEST_RATES } from "./known_answers.mjs";

const RATES = { PROF_CPU_HZ: "250", PROF_WALL_HZ: "250" };
const LEAF_OF_TYPE = { cpu: "burn", offcpu: "doze", alloc: "allocate" };

// In a chain, LIBC stands for one or more frames that are not the program's.
const LIBC = "...";
const FROM_MAIN = ["_start", LIBC, "main"];
const PLAIN_CHAIN = [...FROM_MAIN, "large_frame", "recursive", "recursive", "recursive"];
const SIGNAL_CHAIN = [...FROM_MAIN, "interrupted", LIBC, "handler"];

// The kernel does not show a sleeping thread's rbp, and a frame of no fixed size cannot be passed
// without it. Such a stack may be cut, but must say so and hold nothing false.
const CASES = [
  { source: "through_plain_calls.c", chain: PLAIN_CHAIN },
  { source: "through_a_thread_start.c", chain: [LIBC, "run_thread"] },
  { source: "through_a_signal_handler.c", chain: SIGNAL_CHAIN },
  { source: "through_a_signal_handler.c", args: ["on its own stack"], chain: SIGNAL_CHAIN },
  { source: "through_a_qsort_callback.c", chain: [...FROM_MAIN, "sort", LIBC, "compare"] },
  {
    source: "through_a_realigned_stack.c",
    chain: [...FROM_MAIN, "realigned_and_resized", "realigned"],
    mayBeCutAsleep: true,
  },
  {
    source: "through_alloca.c",
    chain: [...FROM_MAIN, "with_alloca", "with_variable_array"],
    mayBeCutAsleep: true,
  },
];

// The functions that a binary defines, as [{ address, name }].
function functionsOf(binary, flags = []) {
  const { status, stdout, stderr } = run(["nm", "--defined-only", ...flags, binary]);
  assert.equal(status, 0, stderr);
  return [...stdout.matchAll(/^0*([0-9a-f]+) [tTW] (\S+)$/gm)].map(([, address, name]) => ({
    address,
    name,
  }));
}

function profile(command, env = RATES) {
  const { status, stderr, file } = preload(command, { env });
  assert.equal(status, 0, stderr);
  return file;
}

function assertChains(file, { chain, mayBeCutAsleep }, nameOf = (frame) => frame) {
  for (const [type, leaf] of Object.entries(LEAF_OF_TYPE)) {
    const expected = [...chain, "leaf", leaf];
    const reaching = stacks(file, type)
      .map(({ frames }) => frames.map(nameOf))
      .filter((frames) => frames.includes(leaf));
    assert.ok(reaching.length > 0, `no ${type} stack reaches ${leaf}`);
    for (const frames of reaching) {
      const found = frames
        .slice(0, frames.indexOf(leaf) + 1)
        .map((name) => (expected.includes(name) || name === "[truncated]" ? name : LIBC))
        .filter((name, index, names) => name !== LIBC || names[index - 1] !== LIBC);
      const isExcused = type === "offcpu" && mayBeCutAsleep && found[0] === "[truncated]";
      const wanted = isExcused ? ["[truncated]", ...expected.slice(1 - found.length)] : expected;
      assert.deepEqual(found, wanted, `${type}: ${frames.join(";")}`);
    }
  }
}

for (const build of builds) {
  for (const { source, args = [], ...expectation } of CASES) {
    const route = [path.parse(source).name.replaceAll("_", " "), ...args].join(" ");
    test(`stacks are whole ${route} (${build.name})`, () => {
      assertChains(profile([compile(`stacks/${source}`, build), ...args]), expectation);
    });
  }

  test(`stacks are whole through a plugin (${build.name})`, () => {
    const flags = [...build.flags, "-shared", "-fPIC"];
    const plugin = compile("stacks/plugin.c", { ...build, flags });
    const file = profile([compile("stacks/through_a_plugin.c", build), plugin]);
    assertChains(file, { chain: [...FROM_MAIN, "call_plugin", "plugin_entry", "plugin_inner"] });
  });

  test(`stacks are whole in a stripped binary (${build.name})`, () => {
    const program = compile("stacks/through_plain_calls.c", build);
    const stripped = path.join(scratch(), "stripped");
    assert.equal(run(["strip", "-o", stripped, program]).status, 0);
    const names = new Map(
      functionsOf(program).map(({ address, name }) => [`stripped+0x${address}`, name]),
    );
    const file = profile([stripped]);
    assert.equal(weightOf(stacks(file), "leaf"), 0, "the binary still has its names");
    assertChains(file, { chain: PLAIN_CHAIN }, (frame) => names.get(frame) ?? frame);
  });
}

for (const compiler of ["gcc", "clang"]) {
  const flags = ["-O2", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables"];

  test(`stacks are whole with only .debug_frame (${compiler})`, () => {
    const program = compile("stacks/through_plain_calls.c", { compiler, flags });
    assertChains(profile([program]), { chain: PLAIN_CHAIN });
  });

  test(`a library's .debug_frame is used once a walk has needed it (${compiler})`, () => {
    const plugin = compile("stacks/plugin.c", { compiler, flags: [...flags, "-shared", "-fPIC"] });
    const file = profile([compile("stacks/through_a_plugin.c"), plugin]);
    const chain = ["_start", "call_plugin", "plugin_entry", "plugin_inner", "leaf"];
    assert.ok(weightOf(stacks(file, "wall"), ...chain) > 0);
  });
}

for (const heap of ["auto", "exact"]) {
  test(`the shim's own frames never appear (PROF_HEAP=${heap})`, () => {
    const program = compile("stacks/shim_frames_never_appear.c");
    const file = profile([program], { ...HIGHEST_RATES, PROF_HEAP: heap });
    const libc = fs.readFileSync("/proc/self/maps", "utf8").match(/\/\S+\/libc\.so\.6/)[0];
    const hidden = new Set(functionsOf(shim).map(({ name }) => name));
    for (const { name } of [...functionsOf(program), ...functionsOf(libc, ["--dynamic"])]) {
      hidden.delete(name.replace(/@.*/, ""));
    }
    assert.ok(hidden.size > 0, "the shim has no symbols to look for");

    for (const type of ["cpu", "wall", "alloc"]) {
      const { functions } = report(file, type);
      assert.ok(functions.some(({ name }) => name === "call_hooks"));
      const shims = functions.filter(
        ({ name, file: source }) =>
          hidden.has(name) || name.startsWith("libprof") || /(^|\/)preload\//.test(source ?? ""),
      );
      assert.deepEqual(shims, [], type);
    }
    assert.equal(weightOf(stacks(file, "alloc"), "[truncated]"), 0);
  });
}

test("time in the shim is the profiler's, and not that of the function that called it", () => {
  const program = compile("cpu/the_shims_time_is_not_the_callers.c");
  const file = profile([program], { ...RATES, PROF_HEAP: "exact" });
  const { functions, sites } = report(file);
  const selfOf = (wanted) => functions.find(({ name }) => name === wanted)?.self ?? 0;
  assert.ok(selfOf("[profiler]") > 2 * selfOf("churn"), JSON.stringify(functions));
  assert.equal(sites[0].name, "[profiler]");
  assert.ok(weightOf(stacks(file), "main", "churn", "[profiler]") > selfOf("[profiler]") / 2);
  assert.equal(weightOf(stacks(file, "alloc"), "[profiler]"), 0);
  assert.ok(!report(file).warnings.some(({ code }) => /perf-map/.test(code)));
});
