// Sampling never wakes a sleeping thread.
import assert from "node:assert/strict";
import test from "node:test";
import { compile, stacks, weightOf } from "./harness.mjs";
import { HIGHEST_RATES, observe } from "./known_answers.mjs";

for (const [rates, env] of Object.entries({ default: {}, highest: HIGHEST_RATES })) {
  test(`no sleep or poll is cut short at the ${rates} rates`, () => {
    const { file, truth } = observe([compile("wall/no_wait_is_cut_short.c")], env);
    const cutShort = Object.entries(truth).filter(([, counts]) => counts.cut_short !== 0);
    assert.deepEqual(cutShort, []);
    assert.ok(weightOf(stacks(file), "try_wait") > 0, "the waiting thread took no CPU sample");
    assert.ok(weightOf(stacks(file, "offcpu"), "try_wait") > 0, "no wait was seen");
  });
}
