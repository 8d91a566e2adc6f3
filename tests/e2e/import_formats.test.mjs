// Each format is read to the values that it holds, and a report says no more than the file does.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { codesOf, compile, prof, record } from "./harness.mjs";
import {
  CALLGRIND,
  PERF_SCRIPT,
  cpuprofile,
  foldedOf,
  functionOf,
  jsonOf,
  parseFolded,
  printed,
  saved,
  smallPprof,
  speedscope,
} from "./import_harness.mjs";

const FOLDED = "main;draw all 5\nmain;café 7\nmain 1\n";
const FOLDED_WEIGHTS = { "main;draw all": 5, "main;café": 7, main: 1 };
const recording = record([compile("symbols/inlined_call.c")]).file;

test("a text format gives the same result however it was saved or sent", () => {
  const utf16 = (text) => Buffer.from(text, "utf16le");
  const forms = {
    crlf: (text) => text.replaceAll("\n", "\r\n"),
    mark: (text) => `\ufeff${text}`,
    utf16: (text) => utf16(`\ufeff${text}`),
    bigEndian: (text) => utf16(text).swap16(),
    blankLines: (text) => `\n${text.replaceAll("\n", "\n\n")}`,
    trailingBlanks: (text) => text.replaceAll("\n", " \t\n"),
    unended: (text) => text.trimEnd(),
    twoGzipMembers: (text) => Buffer.concat([gzipSync(text.slice(0, 9)), gzipSync(text.slice(9))]),
  };
  for (const text of [FOLDED, CALLGRIND, PERF_SCRIPT, JSON.stringify(cpuprofile(), null, 1)]) {
    const clean = foldedOf(saved(text));
    for (const [name, form] of Object.entries(forms)) {
      const output = printed(["-", "--format", "folded"], { input: form(text) });
      assert.deepEqual(parseFolded(output), clean, `${name}: ${text.slice(0, 20)}`);
    }
  }
});

test("folded files may have comments, tabs, repeats and fractions", () => {
  const messy = "# run 3\nmain;draw all\t2.5\nmain;café   7\nmain; draw all 25e-1\nmain; 1\n";
  assert.deepEqual(foldedOf(saved(messy)), FOLDED_WEIGHTS);
  assert.deepEqual(foldedOf(saved("a 1\n 4\n")), { a: 1, "[no stack]": 4 });
  assert.deepEqual(foldedOf(saved("a\x1b[2J;b 1\n")), { "a\\x1b[2J;b": 1 });
});

test("a doubtful reading of a folded file gets a warning", () => {
  assert.deepEqual(codesOf(jsonOf(saved("a 0.4\nb 0.4\nc 1\n"))), ["rounded"]);
  assert.deepEqual(codesOf(jsonOf(saved("a 1 2\nb 3 4\n"))), ["two-weights"]);
  assert.deepEqual(codesOf(jsonOf(saved("a 1\n#b;c 4\n"))), ["comment-lines"]);
});

test("a report of counts invents no time, ending, sample count or error", () => {
  const file = saved(FOLDED, "run.folded");
  const report = jsonOf(file);
  assert.deepEqual([report.type, report.unit, report.total], ["samples", "count", 13]);
  for (const key of "elapsed_us cpu_us ending samples error complete_cpu_samples".split(" ")) {
    assert.equal(report[key], null, key);
  }
  assert.equal(report.functions[0].error, null);
  assert.equal(report.processes[0].ending, null);
  assert.deepEqual(report.warnings, []);
  const text = printed([file]);
  assert.match(text, /^run\.folded: folded profile, Samples 13 in all\n/);
  assert.doesNotMatch(text, /elapsed|exit|complete|±|from 0/);
});

test("counts stand in for CPU time, and any other absent type says what there is", () => {
  const file = saved(FOLDED);
  const report = jsonOf(file, "--type", "cpu");
  assert.deepEqual([report.type, report.total, codesOf(report)], ["samples", 13, ["other-type"]]);
  const [warning] = jsonOf(file, "--type", "alloc").warnings;
  assert.deepEqual(
    [warning.code, warning.next_step],
    ["not-measured", "Give --type one of: samples."],
  );
});

test("pprof gives its default type, or its last, with inlining and lines", () => {
  const file = saved(smallPprof());
  assert.deepEqual(foldedOf(file), { "main;outer;inner": 30000 });
  const report = jsonOf(file);
  assert.deepEqual([report.type, report.samples], ["cpu", 3]);
  assert.deepEqual([report.sites[0].file, report.sites[0].line], ["a.go", 31]);
  assert.equal(functionOf(report, "outer").line, 20);
  assert.deepEqual(foldedOf(saved(smallPprof({ extra: [[14, 1]] }))), { "main;outer;inner": 3 });
});

test("speedscope's sampled and evented profiles become threads, in order of time", () => {
  const events = [
    ["O", 0, 0],
    ["O", 1, 2],
    ["C", 1, 5],
    ["C", 0, 6],
  ].map(([type, frame, at]) => ({ type, frame, at }));
  const file = saved(
    speedscope(
      {
        type: "sampled",
        name: "one",
        unit: "seconds",
        samples: [[0], [0, 1]],
        weights: [0.001, 0.002],
      },
      { type: "evented", name: "two", unit: "milliseconds", events },
    ),
  );
  assert.deepEqual(foldedOf(file, "--thread", "one"), { main: 1000, "main;work": 2000 });
  assert.deepEqual(foldedOf(file, "--thread", "two"), { main: 3000, "main;work": 3000 });
  assert.deepEqual(foldedOf(file, "--from", "4ms"), { main: 1000, "main;work": 1000 });
  assert.deepEqual(Object.keys(foldedOf(file, "--group-by", "thread", "--to", "1ms")).sort(), [
    "one (1);main",
    "two (2);main",
  ]);
  const { file: source, line } = functionOf(jsonOf(file), "main");
  assert.deepEqual([source, line], ["a.py", 3]);
});

test("a cpuprofile's sample lasts until the next, and idle time is not CPU time", () => {
  const file = saved(cpuprofile());
  const busy = { main: 100, "main;(anonymous my app.js:31)": 600 };
  assert.deepEqual(foldedOf(file), busy);
  assert.deepEqual(foldedOf(file, "--type", "wall"), { ...busy, "(idle)": 300 });
  const { file: source, line } = functionOf(jsonOf(file), "main");
  assert.deepEqual([source, line], ["/my app.js", 21]);
  const backwards = saved(cpuprofile({ timeDeltas: [0, 100, -50, 550] }));
  assert.deepEqual(foldedOf(backwards, "--type", "wall"), {
    main: 100,
    "(idle)": 500,
    "main;(anonymous my app.js:31)": 400,
  });
});

test("callgrind's costs are shared among callers, and called approximate", () => {
  const file = saved(CALLGRIND);
  assert.deepEqual(foldedOf(file), { main: 10, "main;left;leaf": 30, "main;leaf": 60 });
  const report = jsonOf(file, "--type", "events-2");
  assert.deepEqual([report.event, report.total, codesOf(report)], ["Dr", 7, ["approximate"]]);
});

test("perf script gives kernel, inlined and unknown frames, threads, times and events", () => {
  const file = saved(PERF_SCRIPT);
  const first = { "ns::main;ns::sum(int, char (*) [2]);add;do_read": 2000 };
  const rest = { "[unknown]": 1000, "[no stack]": 1000 };
  assert.deepEqual(foldedOf(file), { ...first, ...rest });
  assert.deepEqual(foldedOf(file, "--thread", "^my app 2$"), first);
  assert.deepEqual(foldedOf(file, "--process", "9"), rest);
  assert.deepEqual(foldedOf(file, "--from", "3ms"), rest);
  assert.deepEqual(foldedOf(file, "--type", "events"), { touch: 77 });
  const report = jsonOf(file);
  assert.equal(functionOf(report, "do_read").module, "[kernel.kallsyms]");
  assert.equal(functionOf(report, "add").module, "/opt/my (old) app");
  const bare = "app 7\n\t10 work (/a)\n\t20 main (/a)\n\napp 7\n\t20 main (/a)\n";
  assert.deepEqual(foldedOf(saved(bare)), { "main;work": 1, main: 1 });
});

test("files of one type add up, and unlike units stay apart", () => {
  const [counts, time] = [saved(FOLDED), saved(smallPprof())];
  assert.equal(jsonOf(counts, counts).total, 26);
  assert.equal(jsonOf(time, saved(cpuprofile())).total, 30700);
  const own = jsonOf(recording).total;
  assert.equal(jsonOf(time, recording).total, own + 30000);
  const mixed = jsonOf(recording, counts);
  assert.equal(mixed.total, own);
  assert.ok(codesOf(mixed).includes("mixed-types"));
  assert.equal(jsonOf(recording, counts, "--type", "samples").total, 13);
  const events = jsonOf(saved(CALLGRIND), saved(PERF_SCRIPT));
  assert.deepEqual([events.event, events.total], ["Ir", 100]);
});

test("a gzipped recording reads as the plain one does", () => {
  const expected = foldedOf(recording, "--type", "wall");
  assert.notDeepEqual(expected, {});
  assert.deepEqual(
    foldedOf(saved(gzipSync(fs.readFileSync(recording))), "--type", "wall"),
    expected,
  );
});

test("leaks refuses another tool's profile", () => {
  const result = prof(["leaks", saved(smallPprof())]);
  assert.equal(result.status, 2);
  assert.match(result.stderr, /pprof profile .* gives no verdicts\n.*prof report/);
});
