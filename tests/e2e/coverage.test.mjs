// Whatever a recording lacks, every report says so, and no verdict or gate passes over it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { lossy, staticSteady, steady, whole } from "./coverage_harness.mjs";
import { codesOf, compile, prof, record, report } from "./harness.mjs";

const TYPES = ["cpu", "wall", "alloc"];
const GATE = ["leaks", "--fail-on", "lost,growing"];

const json = (...args) => JSON.parse(prof([...args, "--format", "json"]).stdout);
const unwrapped = (text) => text.replace(/\s+/g, " ");

test("a whole recording is complete, and gets its verdicts", () => {
  for (const type of TYPES) {
    const { complete, missing, unseen, process_us, seen_process_us } = report(whole, type).coverage;
    assert.deepEqual([complete, missing, unseen, seen_process_us], [true, 0, [], process_us]);
  }
  assert.equal(report(whole, "alloc").error, 0);
  const { status, stdout } = prof([...GATE, whole]);
  assert.equal(status, 0);
  assert.match(stdout, /No leaks found/);
});

for (const [code, file] of Object.entries(lossy)) {
  test(`${code}: every report names the cause`, () => {
    for (const type of TYPES) {
      const { coverage, warnings } = report(file, type);
      const [part] = coverage.unseen;
      assert.deepEqual([coverage.complete, part.code], [false, code], type);
      assert.ok(warnings.some(({ cause }) => cause === part.cause));
    }
    const [{ cause }] = report(file).coverage.unseen;
    assert.ok(unwrapped(prof(["report", file]).stdout).includes(cause));
    assert.ok(unwrapped(prof(["report", file, "--format", "folded"]).stderr).includes(cause));
  });

  test(`${code}: there is no clean bill of health, and the leak gate exits 2`, () => {
    const { status, stdout, stderr } = prof([...GATE, file]);
    assert.equal(status, 2);
    assert.doesNotMatch(stdout, /No leaks found/);
    assert.match(stderr, /the gate cannot pass/);
    const { coverage, warnings } = json("leaks", file);
    assert.deepEqual([coverage.complete, warnings[0].code], [false, code]);
  });

  test(`${code}: what was lost is not taken for an improvement`, () => {
    for (const type of TYPES) {
      const result = json("diff", whole, file, "--type", type);
      assert.notEqual(result.total.verdict, "better", type);
      const improved = result.functions.filter(({ verdict }) => verdict === "better");
      assert.deepEqual(improved, [], type);
      assert.deepEqual(
        [result.sides.before.coverage.complete, result.sides.after.coverage.complete],
        [true, false],
      );
      assert.ok(codesOf(result).includes(code));
    }
  });
}

test("the kernel's clock says how much is lost, and the error allows for it", () => {
  const truth = report(whole, "alloc").total;
  for (const code of ["gaps", "missing-end"]) {
    const { total, error, coverage } = report(lossy[code], "alloc");
    assert.ok(total < 0.9 * truth, code);
    // A hole ends at the next reading of the clock, so it may take in a flush that did arrive.
    const share = (total + coverage.missing) / truth;
    assert.ok(share > 0.95 && share < 1.25, `${code}: ${share}`);
    assert.ok(coverage.estimated && error >= coverage.missing - 1, code);
  }
  const { missing, estimated } = report(lossy["unprofiled-exec"]).coverage;
  assert.ok(!estimated && missing >= 1e6 && missing < 1.1e6, String(missing));
  assert.equal(report(lossy["cut-recording"], "alloc").error, null);
});

test("a death and a raw exit each lose a moment, for a reason of their own", () => {
  for (const [how, code] of [
    ["kill", "killed"],
    ["raw", "missing-end"],
  ]) {
    const { file } = record([steady, how]);
    const { complete, unseen } = report(file, "alloc").coverage;
    assert.deepEqual([complete, unseen.map((part) => part.code)], [false, [code]]);
    assert.equal(prof([...GATE, file]).status, 2);
  }
});

test("allocations that move out of sight leave the gate of a comparison undecided", () => {
  const visible = `${steady} exit; true`;
  const hidden = `${staticSteady} exit; ${staticSteady} exit; true`;
  const flags = ["--runs", "2", "--type", "alloc", "--fail-above", "20%", "--format", "json"];
  const { status, stdout } = prof(["compare", ...flags, visible, hidden]);
  const result = JSON.parse(stdout);
  assert.deepEqual([status, result.gate, result.total.verdict], [2, "undecided", "unclear"]);
  assert.ok(codesOf(result).includes("unclear-coverage"));
});

test("ordinary programs are complete", () => {
  for (const command of [
    ["sh", "-c", "seq 100000 | sort -r | wc -l; no-such-command; (true)"],
    ["/usr/bin/python3", "-c", "import subprocess; subprocess.run(['true'])"],
    ["gcc", "-E", "-x", "c", "/dev/null"],
  ]) {
    const { file } = record(command);
    for (const type of [...TYPES, "live"]) assert.deepEqual(report(file, type).coverage.unseen, []);
  }
});

test("what a tracer hears of threads and grandchildren is not taken for unseen children", () => {
  const { file, status } = record([compile("coverage/traces_a_tree.c")]);
  assert.equal(status, 0);
  const { coverage, processes } = report(file);
  assert.equal(processes.length, 3);
  assert.deepEqual([coverage.complete, coverage.unseen], [true, []]);
});
