// Sampling only a part of a run, or only some runs.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import {
  codesOf,
  compile,
  preload,
  record,
  report,
  scratch,
  shim,
  stacks,
  start,
  weightOf,
} from "./harness.mjs";

const STARTS = compile("api/only_the_started_part_counts.c");
const OBEYS = compile("api/takes_orders_from_input.c");
const TYPES = ["cpu", "wall", "alloc", "live"];

const seen = (file, type, names) => names.filter((name) => weightOf(stacks(file, type), name) > 0);
const codes = (file, type) => codesOf(report(file, type));

test("in manual mode only what is between start and stop counts, and its total is the clock's", () => {
  const { file, stdout } = record([STARTS], { flags: ["--mode", "manual"] });
  for (const type of TYPES)
    assert.deepEqual(seen(file, type, ["before", "wanted", "after"]), ["wanted"], type);
  const { total } = report(file);
  assert.ok(total >= Number(stdout) && total < Number(stdout) + 20_000, `${total} of ${stdout}`);
  assert.deepEqual(
    codes(file, "cpu").filter((code) => code !== "few-samples"),
    [],
  );
});

test("by default sampling runs until it is stopped", () => {
  const { file } = preload([STARTS]);
  for (const type of TYPES)
    assert.deepEqual(seen(file, type, ["before", "wanted", "after"]), ["before", "wanted"], type);
});

test("what came before a flush survives a kill", () => {
  const { file, signal } = preload([STARTS, "die"], { env: { PROF_MODE: "manual" } });
  assert.equal(signal, "SIGKILL");
  assert.equal(weightOf(stacks(file, "alloc"), "wanted"), 1 << 20);
});

test("a report says when nothing was ever started", () => {
  for (const flags of [
    ["--mode", "manual"],
    ["--mode", "spans"],
    ["--delay", "1h"],
  ]) {
    const { file, stderr } = record([OBEYS], { flags, input: "first\n" });
    assert.match(stderr, /never started|ever started/);
    for (const type of TYPES)
      assert.equal(codes(file, type)[0], "never-started", `${flags} ${type}`);
  }
});

function obeying(t, env) {
  const file = path.join(scratch(), "part.prof");
  const target = start(t, [OBEYS], {
    env: { LD_PRELOAD: shim, PROF_OUTPUT: file, PROF_DEBUG: "1", ...env },
    stdio: "pipe",
  });
  const order = (phase) => {
    target.child.stdin.write(`${phase}\n`);
    return target.printed(new RegExp(`did ${phase}`));
  };
  const finish = async () => {
    target.child.stdin.end();
    assert.equal((await target.ended).status, 0);
    return TYPES.map((type) => seen(file, type, ["first", "second", "third"]));
  };
  return { target, order, finish };
}

test("a signal starts and stops sampling", async (t) => {
  const { target, order, finish } = obeying(t, { PROF_MODE: "manual", PROF_TOGGLE_SIGNAL: "USR2" });
  for (const phase of ["first", "second", "third"]) {
    await order(phase);
    target.child.kill("SIGUSR2");
  }
  assert.deepEqual(
    await finish(),
    TYPES.map(() => ["second"]),
  );
});

test("a delay starts late", async (t) => {
  const { target, order, finish } = obeying(t, { PROF_DELAY: "200ms" });
  await target.printed(/sampling CPU at 99 Hz/);
  await order("second");
  assert.deepEqual(
    await finish(),
    TYPES.map(() => ["second"]),
  );
});

test("a duration ends the recording, and the program runs on", async (t) => {
  const { target, order, finish } = obeying(t, { PROF_DURATION: "100ms" });
  await target.printed(/PROF_DURATION is over/);
  await order("third");
  assert.deepEqual(
    await finish(),
    TYPES.map(() => []),
  );
});

test("a session rate profiles some trees, each whole or not at all", () => {
  const RUNS = 40;
  const countAt = (rate) => {
    const folder = scratch();
    const env = { PROF_SESSION_RATE: rate, PROF_OUTPUT: `${folder}/{pid}.prof` };
    for (let i = 0; i < RUNS; i++)
      assert.equal(preload(["sh", "-c", "/bin/true; /bin/true; :"], { env }).status, 0);
    const files = fs.readdirSync(folder).map((name) => path.join(folder, name));
    for (const file of files.slice(0, 8)) assert.equal(report(file).process_count, 3);
    return files.length;
  };
  assert.equal(countAt("0"), 0);
  const count = countAt("0.5");
  assert.ok(Math.abs(count - RUNS / 2) < 4.5 * Math.sqrt(RUNS / 4), `${count} of ${RUNS}`);
});
