// The totals of `prof compare`: elapsed time and CPU time, from the kernel, for all that ran.
// The programs burn set amounts of CPU time, and the changes in waiting dwarf any machine's noise.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { compared } from "./diff_harness.mjs";
import { codesOf, compile, prof, record, scratch } from "./harness.mjs";

const SOURCE = "compare/burns_then_dozes.c";
const dynamic = compile(SOURCE);
const linked = compile(SOURCE, { flags: ["-O2", "-static"] });
const GATED = ["compare", "--runs", "5", "--fail-above", "25%"];
const CPU_SLACK_US = 30_000;

const namesOf = (rows) => rows.map(({ name }) => name);

function assertBurned({ cpu }, beforeMs, afterMs) {
  for (const error of [cpu.before - beforeMs * 1000, cpu.after - afterMs * 1000]) {
    assert.ok(Math.abs(error) < CPU_SLACK_US, JSON.stringify(cpu));
  }
}

test("added sleep fails the gate, and is named by the function that slept", () => {
  const commands = [`${dynamic} 0 200 1`, `${dynamic} 0 900 1`];
  const result = compared([...GATED, ...commands], { status: 1 });
  assert.deepEqual([result.elapsed.verdict, result.total], ["worse", result.cpu]);
  assertBurned(result, 0, 0);
  const [{ name, file, verdict }] = result.waits;
  assert.deepEqual(
    [name, path.basename(file), verdict],
    ["[wait: sleep] in doze", "target.h", "worse"],
  );
  assert.doesNotMatch(namesOf(result.waits).join(), /wait: (child|lock)/);
});

test("`--type cpu` gates CPU time alone, and the text gives both clocks", () => {
  const commands = [`${linked} 100 0 0`, `${linked} 100 300 0`];
  const { status, stdout } = prof([...GATED, "--type", "cpu", ...commands]);
  assert.equal(status, 0, stdout);
  assert.match(stdout, /^Elapsed time, mean of 5 runs each: .*\nCPU time, mean of 5 runs each: /m);
  assert.match(stdout, /^The gate of 25% on CPU time passed\.$/m);
});

test("a static program that does three times the work fails, and one that does less passes", () => {
  const commands = [`${linked} 60 0 0`, `${linked} 180 0 0`];
  const result = compared([...GATED, ...commands], { status: 1 });
  assert.equal(result.total.verdict, "worse");
  assertBurned(result, 60, 180);
  assert.ok(!codesOf(result).includes("unclear-coverage"));
  assert.equal(compared([...GATED, ...[...commands].reverse()]).total.verdict, "better");
});

test("the CPU time of an orphan counts, and so does that of a child whose end is ignored", () => {
  const ignoring = `/usr/bin/python3 -S -c 'import os, signal, sys
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
os.fork() or os.execv(sys.argv[1], sys.argv[1:])
try: os.wait()
except ChildProcessError: pass'`;
  for (const abandon of [
    (ms) => `(${linked} ${ms} 0 0 &) | cat`,
    (ms) => `${ignoring} ${dynamic} ${ms} 0 0`,
  ]) {
    const { cpu } = compared(["compare", "--runs", "2", abandon(0), abandon(200)]);
    assert.ok(Math.abs(cpu.change - 200_000) < 2 * CPU_SLACK_US, JSON.stringify(cpu));
  }
});

test("an orphan that ends is gone at once, as it is without prof", () => {
  const awaiting = "(sleep 0.05 & echo $! >pid); while kill -0 $(cat pid); do sleep 0.02; done";
  assert.equal(compared(["compare", "--runs", "2", awaiting, "true"], { cwd: scratch() }).runs, 2);
});

test("a daemon leaves CPU time undecided, and elapsed time decided", (t) => {
  const cwd = scratch();
  fs.writeFileSync(path.join(cwd, "stay"), "");
  t.after(() => fs.rmSync(path.join(cwd, "stay")));
  const commands = ["sleep 0.3", "(while [ -e stay ]; do sleep 0.2; done) &"];
  const result = compared([...GATED, ...commands], { cwd, status: 2 });
  assert.deepEqual(
    [result.gate, result.cpu.verdict, result.cpu.low],
    ["undecided", "unclear", null],
  );
  assert.ok(codesOf(result).includes("unclear-coverage"));
  assert.equal(compared([...GATED, "--type", "wall", ...commands], { cwd }).gate, "passed");
});

test("with `--type wall`, a wider pool that ends sooner is better", () => {
  const commands = [`${dynamic} 0 900 1`, `${dynamic} 0 200 12`];
  const result = compared([...GATED, "--type", "wall", ...commands]);
  assert.deepEqual([result.total.verdict, result.total], ["better", result.elapsed]);
  assert.ok(result.stack_total.change > 0);
});

test("the shell that runs a command is not measured, and a shell of the command's own is", () => {
  const commands = [`(${dynamic} 0 200 0; true); true`, `sh -c '${dynamic} 0 200 0; true'`];
  const { named } = compared(["compare", "--runs", "2", "--type", "wall", ...commands]);
  const waits = Object.values(named).filter(({ name }) => name.startsWith("[wait: child]"));
  assert.ok(waits.length > 0 && waits.every(({ before }) => before === 0), JSON.stringify(waits));
  assert.ok(named["[wait: sleep] in doze"].before > 0);

  const exact = ["compare", "--runs", "2", "--type", "alloc", "--heap", "exact"];
  const program = `${dynamic} 0 0 1`;
  assert.equal(compared([...exact, program, `x=$(echo 1); ${program}`]).total.change, 0);
});

test("a filter that picks a part puts the gate on that part", () => {
  const commands = [`${dynamic} 50 0 0`, `${dynamic} 50 200 0`];
  const result = compared([...GATED, "--focus", "^no_such_function$", ...commands]);
  assert.deepEqual([result.total, result.total.after], [result.stack_total, 0]);
  assert.ok(result.elapsed.after >= 190_000);
});

test("`prof diff` names a wait by its function too, and has no clocks", () => {
  const files = ["100", "600"].map((ms) => record([dynamic, "0", ms, "0"]).file);
  const { named, elapsed, cpu } = compared(["diff", "--type", "offcpu", ...files]);
  assert.ok(named["[wait: sleep] in doze"].change > 0);
  assert.deepEqual([elapsed, cpu], [null, null]);
});
