// What the shim says of its decisions, and the answers that odd programs must still get.
import assert from "node:assert/strict";
import test from "node:test";
import { compile, preload, report, run, scratch, shim, stacks, weightOf } from "./harness.mjs";
import { assertHarmless, commandOf, CONDITIONS } from "./harmless_harness.mjs";
import { observe } from "./known_answers.mjs";

const conditions = { "default rates": CONDITIONS["default rates"] };
const CLOCK_TOLERANCE = 0.03;

test("pointers in generated code keep their blocks", (context) =>
  assertHarmless(context, commandOf("parts/generated_code_keeps_blocks.c"), {
    conditions: { "exact heap": CONDITIONS["exact heap"] },
  }));

for (const flags of [["-no-pie"], ["-fuse-ld=lld"], ["-no-pie", "-Wl,-Ttext-segment=0x7000000"]]) {
  test(`a program linked with ${flags.join(" ")} has its names`, (context) =>
    assertHarmless(context, commandOf("loader/a_new_plugin_gets_its_own_names.c", flags), {
      conditions,
    }));
}

test("periodic work reads as its share, with looks at its very period", () => {
  const program = compile("harmless/parts/one_part_in_ten_is_periodic.c");
  const { file, truth } = observe([program], { PROF_WALL_HZ: "100", PROF_CPU_HZ: "100" });
  const { cpu_ns: cpu, queued_ns: queued, blocked_ns: blocked } = truth.main;
  const assertNear = (measuredUs, trueNs) =>
    assert.ok(
      Math.abs(measuredUs * 1000 - trueNs) <= CLOCK_TOLERANCE * (cpu + queued + blocked),
      `${measuredUs} us for ${trueNs} ns`,
    );
  assertNear(report(file).total, cpu);
  assertNear(weightOf(stacks(file, "wall"), "[wait: sleep]"), blocked);
});

for (const [name, ...decisions] of [
  ["processes/sudden_ends_lose_nothing.c", /heap is sampled/, /unwinding with/, /starts a process/],
  ["processes/a_daemon_is_followed.c", /sampling CPU at 99 Hz/, /following a fork/, /exit with/],
  ["processes/a_vfork_child_changes_nothing.c", /samples move to signal/, /true joins a process/],
  ["processes/a_failed_exec_gives_its_error.c", /the exec failed: Permission denied/],
  ["processes/a_refused_timer_is_reported.c", /no CPU timer for thread/],
  ["processes/a_cleared_environment_is_reported.c", /its environment lacks the shim/],
  ["signals/a_small_signal_stack_is_enough.c", /a signal stack is small/],
]) {
  test(`PROF_DEBUG=1 explains ${name}`, () => {
    const { status, stderr } = preload(commandOf(name), { env: { PROF_DEBUG: "1" } });
    assert.equal(status, 0, stderr);
    for (const decision of decisions) assert.match(stderr, decision);
  });
}

test("debug lines never land in a file that took descriptor 2", () => {
  const command = commandOf("descriptors/closing_or_replacing_all_is_safe.c");
  assert.equal(preload(command, { env: { PROF_DEBUG: "1" } }).status, 0);
});

for (const [limit, line] of [
  ["--fsize=0", /^prof: cannot create .*File too large; raise `ulimit -f`\n$/],
  ["--as=7000000", /^prof: not profiling echo: there is no memory.*\n$/],
]) {
  test(`under prlimit ${limit} the shim steps aside with one line`, () => {
    const command = ["prlimit", limit, "env", `LD_PRELOAD=${shim}`, "echo", "ran"];
    const { status, stdout, stderr } = run(command, { cwd: scratch() });
    assert.deepEqual([status, stdout], [0, "ran\n"]);
    assert.match(stderr, line);
  });
}
