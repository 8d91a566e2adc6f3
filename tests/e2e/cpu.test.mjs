// CPU profiles of programs that time themselves.
import assert from "node:assert/strict";
import test from "node:test";
import { compile, report, stacks, sum, weightOf } from "./harness.mjs";
import { assertUnbiased, builds, observe, share, testUnbiased } from "./known_answers.mjs";

// Many kernels tick 250 times a second, and give no more samples than that.
const FAST = { PROF_CPU_HZ: "250" };
const TOTAL_TOLERANCE = 0.03;
const MAX_UNSAMPLED_SHARE = 0.03;

// Each function's share of the CPU time that the program measured.
function sharesOf(program, build, env) {
  const { file, truth } = observe([compile(program, build)], env);
  const folded = stacks(file);
  const { samples } = report(file);
  const names = Object.keys(truth).sort();
  const trueTotalUs = sum(names.map((name) => truth[name].cpu_ns)) / 1000;
  return names.map((name) =>
    share(name, {
      measured: weightOf(folded, name) / trueTotalUs,
      expected: truth[name].cpu_ns / 1000 / trueTotalUs,
      samples,
    }),
  );
}

testUnbiased("functions get their share of the CPU", { resolution: 0.08 }, (build) =>
  sharesOf("cpu/shares_match_the_clock.c", build, FAST),
);

testUnbiased("every thread gets its share of the CPU", { resolution: 0.1 }, (build) =>
  sharesOf("cpu/every_thread_gets_its_share.c", build, FAST),
);

testUnbiased("system time goes to the function that made the call", { resolution: 0.12 }, (build) =>
  sharesOf("cpu/system_time_goes_to_the_caller.c", build, FAST),
);

test("functions get their share of the CPU at the default rate", (context) => {
  assertUnbiased(context, sharesOf("cpu/shares_match_the_clock.c", builds[0], {}));
});

// A function's time over the program's own figure. An unsampled rest counts against it.
function assertTimesMatch(context, command, tolerance) {
  const { file, truth } = observe(command);
  const folded = stacks(file);
  for (const [name, { cpu_ns }] of Object.entries(truth)) {
    const ratio = weightOf(folded, name) / (cpu_ns / 1000);
    context.diagnostic(`${name}: ${ratio.toFixed(3)} of its true time`);
    assert.ok(Math.abs(ratio - 1) <= tolerance, `${name} has ${ratio} of its true time`);
  }
}

// The smallest function has about 130 samples, so 4.5 deviations are about a third of it.
test("a long system call takes nothing from the code before it", (context) => {
  const program = compile("cpu/a_long_call_takes_nothing_from_the_code_before.c");
  assertTimesMatch(context, [program], 0.33);
});

for (const [kind, ...words] of [["threads"], ["processes", "fork"]]) {
  test(`${kind} that are briefer than a tick count in full`, (context) => {
    assertTimesMatch(context, [compile("cpu/brief_threads_count_in_full.c"), ...words], 0.33);
  });
}

for (const build of builds) {
  test(`total CPU agrees with getrusage, and little is unsampled (${build.name})`, (context) => {
    const { file, truth } = observe([compile("cpu/total_matches_getrusage.c", build)]);
    const { total } = report(file);
    const ratio = total / (truth.process.cpu_ns / 1000);
    const unsampled = weightOf(stacks(file), "[unsampled]") / total;
    const figures = `total is ${ratio.toFixed(4)} of getrusage's; ${unsampled.toFixed(4)} unsampled`;
    context.diagnostic(figures);
    assert.ok(Math.abs(ratio - 1) <= TOTAL_TOLERANCE, figures);
    assert.ok(unsampled < MAX_UNSAMPLED_SHARE, figures);
  });
}
