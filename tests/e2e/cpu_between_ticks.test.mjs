// Where perf events are allowed, the kernel's tick neither caps the rate nor skews the shares.
import assert from "node:assert/strict";
import test from "node:test";
import { compile, preload, report, stacks, weightOf } from "./harness.mjs";
import { assertUnbiased, share } from "./known_answers.mjs";

for (const rate of [99, 100, 1999]) {
  test(`1 ms of work in every 10 reads as a tenth, at ${rate} Hz`, (t) => {
    const program = compile("cpu/work_locked_to_the_clock_gets_its_share.c");
    const { status, stdout, file } = preload([program], { env: { PROF_CPU_HZ: `${rate}` } });
    if (status === 77) return t.skip("this machine does not allow perf events");
    const { total, samples } = report(file);
    const measured = weightOf(stacks(file), "one_part") / total;
    assertUnbiased(t, [share("one_part", { measured, expected: Number(stdout), samples })]);
    assert.ok(samples > (0.8 * rate * total) / 1e6, `${samples} samples in ${total} us`);
  });
}
