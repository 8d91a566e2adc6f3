// Where perf events are allowed, the kernel's tick neither caps the rate nor skews the shares.
import assert from "node:assert/strict";
import test from "node:test";
import { compile, preload, report, stacks, weightOf } from "./harness.mjs";
import { assertUnbiased, share } from "./known_answers.mjs";

// Evenly spaced samples of periodic work are not independent: on a shared core they were seen to
// vary as much as half as many independent ones would.
const SAMPLES_PER_DRAW = 2;

for (const [rate, seconds] of [
  [99, 14],
  [1999, 2],
]) {
  test(`1 ms of work in every 10 reads as a tenth, at ${rate} Hz`, (t) => {
    const program = compile("cpu/work_locked_to_the_clock_gets_its_share.c");
    const { status, stdout, file } = preload([program, `${seconds}`], {
      env: { PROF_CPU_HZ: `${rate}` },
    });
    if (status === 77) return t.skip("this machine does not allow perf events");
    const { total, samples } = report(file);
    const measured = weightOf(stacks(file), "one_part") / total;
    assertUnbiased(t, [
      share("one_part", {
        measured,
        expected: Number(stdout),
        samples: samples / SAMPLES_PER_DRAW,
      }),
    ]);
    assert.ok(samples > (0.8 * rate * total) / 1e6, `${samples} samples in ${total} us`);
  });
}

// Ticks alone give them nothing. The first second or so passes before the thread has its event.
test("runs that no tick meets get most of their share", (t) => {
  const { status, stdout, file } = preload([compile("cpu/runs_between_ticks_get_their_share.c")]);
  if (status === 77) return t.skip("this machine does not allow perf events");
  const ratio = weightOf(stacks(file), "short_run") / report(file).total / Number(stdout);
  t.diagnostic(`${ratio.toFixed(3)} of their true share`);
  assert.ok(ratio > 0.6 && ratio < 1.3, `${ratio} of their true share`);
});

test("a program with little room for pending signals is not killed", () => {
  const program = compile("cpu/a_full_signal_queue_is_survived.c");
  const { status, signal } = preload([program], { env: { PROF_CPU_HZ: "4999" } });
  assert.deepEqual({ status, signal }, { status: 0, signal: null });
});
