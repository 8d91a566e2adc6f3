// `prof compare` on real commands. Verdicts are checked on exact allocations, which no load on the
// machine can move; tests/unit/collector/comparison.c and `make calibrate` cover noisy ones.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { compared } from "./diff_harness.mjs";
import { codesOf, collector, compile, prof, scratch, start, until } from "./harness.mjs";

const program = compile("compare/allocates_as_told.c");
const ALLOCATIONS = [
  "compare",
  "--runs",
  "3",
  "--type",
  "alloc",
  "--heap",
  "exact",
  "--focus",
  "^(grows|steady)$",
];
const allocating = (...blocks) => blocks.map((count) => `${program} ${count}`);

test("the function that changed is named, and the gate weighs the total", () => {
  const gated = (gate, status) =>
    compared([...ALLOCATIONS, "--fail-above", gate, ...allocating(100, 110)], { status });
  const { total, named, gate, runs, noise, sides } = gated("3%", 1);
  assert.deepEqual([total.before, total.after, total.verdict], [200_000, 210_000, "worse"]);
  assert.deepEqual([named.grows.verdict, named.steady.verdict], ["worse", "unclear"]);
  assert.deepEqual([gate, runs, noise, sides.after.name], ["failed", 3, "runs", `${program} 110`]);
  assert.equal(gated("6%", 0).gate, "passed");
});

test("a change within the runs' own variation is unclear, with a next step", () => {
  const cwd = scratch();
  const varying = `echo >>runs; ${program} $(( $(wc -l <runs) * 60 ))`;
  const result = compared([...ALLOCATIONS, "--fail-above", "3%", ...allocating(100), varying], {
    cwd,
  });
  const { change, low, high, verdict } = result.total;
  assert.deepEqual([change, verdict, result.gate], [20_000, "unclear", "passed"]);
  // Student's t with 2 degrees of freedom passes 6.205 in 2.5% of draws.
  assert.ok(Math.abs((high - low) / 2 / ((6.205 * 60_000) / Math.sqrt(3)) - 1) < 0.001);
  assert.ok(codesOf(result).includes("unclear-gate"));
  assert.match(result.warnings.find(({ code }) => code === "unclear-total").next_step, /--runs 12/);
});

test("the order alternates, every run starts alike, and output is hidden", () => {
  const [cwd, TMPDIR] = [scratch(), scratch()];
  const state = `grep -E '^Sig(Blk|Ign)' /proc/self/status | xargs; ulimit -n; echo $LD_PRELOAD; cat`;
  const commands = ["A", "B"].map(
    (name) => `printf ${name} >>order; (${state}) | xargs >>state; seq 99999; seq 9 >&2`,
  );
  const result = prof(["compare", "--runs", "4", "--format", "json", ...commands], {
    cwd,
    input: "typed",
    env: { TMPDIR },
  });
  assert.deepEqual([result.status, result.stderr, JSON.parse(result.stdout).runs], [0, "", 4]);
  const read = (name) => fs.readFileSync(path.join(cwd, name), "utf8").trim();
  assert.equal(read("order"), "ABBAABBA");
  assert.equal(new Set(read("state").split("\n")).size, 1, read("state"));
  assert.deepEqual(fs.readdirSync(TMPDIR), []);
});

test("a failing command stops it, with the end of its errors as text and no secret", () => {
  const failing = String.raw`seq 9999 >&2; printf 'last\033[2J\n' >&2; exit 3 # --password=hunter2`;
  const { status, stdout, stderr } = prof(["compare", "true", failing]);
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(stderr, /> 9999\n> last\\x1b\[2J\nprof: .* failed: exit 3\n/);
  assert.doesNotMatch(stderr, /hunter2|> 1\n/);
  assert.match(prof(["compare", "no-such-program", "true"]).stderr, /not found\n.*exit 127/);
});

test("Ctrl-C reports the finished pairs, even if the command hides it", async (t) => {
  const cwd = scratch();
  const third = `echo >>runs; [ $(wc -l <runs) -lt 3 ] || { trap 'exit 0' INT; : >ready; while :; do sleep 0.05; done; }`;
  const running = start(t, [collector, "compare", "--format", "json", third, "true"], { cwd });
  await until(() => fs.existsSync(path.join(cwd, "ready")));
  process.kill(running.pid, "SIGINT");
  assert.equal((await running.ended).status, 130);
  const result = JSON.parse(running.output);
  assert.equal(result.runs, 2);
  assert.ok(codesOf(result).includes("interrupted"));
});

test("bad flags are refused before anything runs", () => {
  const cwd = scratch();
  for (const flag of [
    "--runs=1",
    "--runs=2.5",
    "--fail-above=3",
    "--fail-above=-1%",
    "--output=no/folder.html",
  ]) {
    const { status, stderr } = prof(["compare", flag, ": >ran", "true"], { cwd });
    assert.deepEqual([status, stderr.trim().split("\n").length], [2, 2], stderr);
  }
  assert.deepEqual(fs.readdirSync(cwd), []);
});
