// `prof report` and `prof view`: formats, queries and help.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { compile, prof, record, report, scratch, stacks, until, weightOf } from "./harness.mjs";

const UNITS = {
  cpu: "microseconds",
  wall: "microseconds",
  offcpu: "microseconds",
  alloc: "bytes",
  "alloc-count": "count",
  live: "bytes",
  "live-count": "count",
};
const PARTS = ["early", "late", "in_thread", "in_child"];

const recorded = record([compile("cli/has_two_phases_threads_and_processes.c")]);
const { file } = recorded;

function allocations(...args) {
  const folded = stacks(file, "alloc", args);
  return PARTS.map((name) => weightOf(folded, name));
}

test("JSON and folded stacks agree, for every type", () => {
  for (const [type, unit] of Object.entries(UNITS)) {
    const [json, folded] = [report(file, type), stacks(file, type)];
    assert.deepEqual([json.schema, json.type, json.unit], [1, type, unit]);
    assert.ok(json.total > 0 && json.samples > 0);
    assert.equal(weightOf(folded), json.total);
    assert.equal(
      json.functions.reduce((sum, { self }) => sum + self, 0),
      json.total,
    );
    const main = json.functions.find(({ name }) => name === "main");
    assert.equal(main.total, weightOf(folded, "main"));
    assert.match(main.file, /^\/.*has_two_phases_threads_and_processes\.c$/);
  }
  assert.equal(report(file, "wall").total, report(file).total + report(file, "offcpu").total);
});

test("exact figures have no error, and sampled ones do", () => {
  const early = (type) => report(file, type).functions.find(({ name }) => name === "early");
  assert.deepEqual([early("alloc").total, early("alloc").error], [1000, 0]);
  assert.ok(early("cpu").error > 0);
});

test("a later report repeats the summary of the run", () => {
  const summary = recorded.stderr.replace(/Flame graphs:.*\n$/, "");
  const text = prof(["report", file]).stdout;
  assert.equal(text.slice(0, summary.length), summary);
  assert.match(text, /SELF .* burn .*prof view /s);
});

test("--process and --thread match names and arguments", () => {
  assert.deepEqual(allocations(), [1000, 2000, 4000, 8000]);
  assert.deepEqual(allocations("--process", "as-ch[i]ld$"), [0, 0, 0, 8000]);
  assert.deepEqual(allocations("--thread", "^side"), [0, 0, 4000, 0]);
  const [parent, child] = report(file).processes;
  assert.equal(child.parent_pid, parent.pid);
  assert.deepEqual(allocations("--process", `${parent.pid}`), [1000, 2000, 4000, 0]);
  assert.equal(report(file, "cpu", ["--thread", "nobody"]).warnings[0].code, "no-match");
});

test("--from and --to split a run without losing any of it", () => {
  // Steps to a moment in the second-long pause, however slow the start was.
  const isLateBy = (milliseconds) => allocations("--to", `${milliseconds}ms`)[1] > 0;
  let middle = 500;
  while (!isLateBy(middle + 500)) middle += 250;
  const [before, after] = [
    ["--to", `${middle}ms`],
    ["--from", `${middle}ms`],
  ];
  assert.deepEqual(allocations(...before), [1000, 0, 0, 0]);
  assert.deepEqual(allocations(...after), [0, 2000, 4000, 8000]);
  const halves = report(file, "wall", before).total + report(file, "wall", after).total;
  assert.ok(Math.abs(halves - report(file, "wall").total) <= 10);
});

test("--group-by adds a root frame, and a thread's name stays text", () => {
  const rootOf = (key, name) =>
    stacks(file, "alloc", ["--group-by", key]).find(({ frames }) => frames.includes(name))
      .frames[0];
  assert.match(rootOf("process", "in_child"), / as-child \(\d+\)$/);
  assert.match(rootOf("thread", "in_thread"), /^side\\x1b\[31m \(\d+\)$/);
  const text = prof(["report", file, "--group-by", "thread"]).stdout;
  assert.match(text, /THREAD\n.*side\\x1b/s);
  assert.ok(!text.includes("\x1b"));
});

test("several files add up, and one can come from a pipe", () => {
  assert.deepEqual(allocations(file), [2000, 4000, 8000, 16000]);
  const piped = prof(["report", "-", "--format", "json"], { input: fs.readFileSync(file) });
  assert.equal(JSON.parse(piped.stdout).total, report(file).total);
});

test("--limit bounds the lists but not the total", () => {
  const limited = report(file, "alloc", ["--limit", "1"]);
  assert.deepEqual(
    limited.functions.map(({ name }) => name),
    ["in_child"],
  );
  assert.equal(limited.total, report(file, "alloc").total);
});

test("the output's extension picks the format, unless --format does", () => {
  const folder = scratch();
  const written = (name, ...args) => {
    assert.equal(prof(["report", file, "-o", path.join(folder, name), ...args]).stdout, "");
    return fs.readFileSync(path.join(folder, name), "utf8");
  };
  assert.match(written("a.svg"), /<svg.*burn/s);
  assert.match(written("a.html"), /^<!doctype html>/i);
  assert.equal(JSON.parse(written("a.json")).type, "cpu");
  assert.match(written("a.json", "--format", "folded"), /;main;early;burn \d+$/m);
});

test("view prints the page's path, and hands it to BROWSER", async () => {
  const [browser, opened] = ["browser", "opened"].map((name) => path.join(scratch(), name));
  fs.writeFileSync(browser, `#!/bin/sh\necho "$1" > '${opened}'\n`, { mode: 0o755 });
  const page = file.replace(/\.prof$/, ".html");
  fs.rmSync(page);
  const { stdout } = prof(["view", file], { env: { BROWSER: browser } });
  assert.equal(stdout, `${fs.realpathSync(page)}\n`);
  await until(() => fs.existsSync(opened) && fs.readFileSync(opened, "utf8") === stdout);
});

test("every help fits a screen and has an example", () => {
  for (const args of [[], ["record"], ["report"], ["view"]]) {
    const { status, stdout } = prof([...args, "--help"]);
    const lines = stdout.trimEnd().split("\n");
    assert.equal(status, 0);
    assert.match(stdout, /^Example: prof /m);
    assert.ok(lines.length <= 24 && lines.every((line) => line.length <= 80), stdout);
  }
  assert.match(prof(["--version"]).stdout, /^prof \d+\.\d+\.\d+\n$/);
});
