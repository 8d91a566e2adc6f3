// Each export, read by the tool that it is for, gives the numbers of `prof report --format json`.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Recording, shopRecording } from "../web/recording.mjs";
import {
  awkwardRecording,
  costs,
  costsOfStacks,
  cpuprofileStacks,
  exported,
  exportedJson,
  read,
  speedscopeStacks,
  treeStacks,
} from "./export_harness.mjs";
import { collector, compile, prof, record, report, run, scratch, stacks } from "./harness.mjs";

const FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl";
const PPROF_UNITS = { microseconds: "us", bytes: "B", count: "count" };
const number = (text) => Number(text.replaceAll(",", "").replace(/^\.$/, "0"));

const pprof = (file, ...flags) => read(["go", "tool", "pprof", "-symbolize=none", ...flags, file]);

function annotate(file, inclusive) {
  const flags = ["--auto=no", "--threshold=100", "--show-percs=no", `--inclusive=${inclusive}`];
  const text = read(["callgrind_annotate", ...flags, file]);
  const rows = text.matchAll(/^ *([\d,]+|\.) +[^:\n]*:(.*) \[[^[\n]*\]$/gm);
  return {
    total: number(text.match(/^ *([\d,]+|\.) +PROGRAM TOTALS/m)[1]),
    rows: [...rows].map(([, cost, name]) => ({ name, cost: number(cost) })),
  };
}

const readers = {
  pprof(recording, args, unit) {
    const file = exported(recording, "a.pb.gz", args);
    const text = pprof(file, "-top", "-nodefraction=0", `-unit=${PPROF_UNITS[unit]}`);
    const rows = text.matchAll(/^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% {2}(.*)$/gm);
    return costs({
      total: Number(text.match(/ of (\d+)\w* total/)[1]),
      functions: [...rows].map(([, self, total, name]) => ({ name, self: +self, total: +total })),
    });
  },
  callgrind(recording, args) {
    const file = exported(recording, "callgrind.out.1", args);
    const [own, whole] = [annotate(file, "no"), annotate(file, "yes")];
    const functions = [
      ...own.rows.map(({ name, cost }) => ({ name, self: cost, total: 0 })),
      ...whole.rows.map(({ name, cost }) => ({ name, self: 0, total: cost })),
    ];
    return costs({ total: own.total, functions });
  },
  speedscope(recording, args) {
    const file = exportedJson(recording, "a.speedscope.json", args);
    return costsOfStacks(file.profiles.flatMap((profile) => speedscopeStacks(file, profile)));
  },
  cpuprofile: (recording, args) =>
    costsOfStacks(cpuprofileStacks(exportedJson(recording, "a.cpuprofile", args))),
  tree: (recording, args) =>
    costsOfStacks(treeStacks(exportedJson(recording, "a.tree.json", args))),
};

// With `selfOnly`, totals by function are not compared: a real stack may hold a cycle of calls, or
// two functions with one name.
function assertAllAgree(recording, type, args = [], { selfOnly = false } = {}) {
  const expected = report(recording, type, [...args, "--limit", "100000"]);
  const view = ({ total, functions }) => ({
    total,
    functions: Object.fromEntries(
      Object.entries(functions).map(([name, both]) => [name, selfOnly ? both[0] : both]),
    ),
  });
  for (const [format, reader] of Object.entries(readers)) {
    if (format === "cpuprofile" && expected.unit !== "microseconds") continue;
    const actual = reader(recording, ["--type", type, ...args], expected.unit);
    assert.deepEqual({ format, ...view(actual) }, { format, ...view(costs(expected)) });
  }
  return expected.total;
}

const shop = shopRecording();

for (const [type, args, total] of [
  ["cpu", [], 10_000_000],
  ["cpu", ["--from", "1005ms", "--to", "3333ms"], 2_328_000 + 1_495_000],
  ["cpu", ["--thread", "worker"], 2_500_000],
  ["cpu", ["--group-by", "thread"], 10_000_000],
  ["cpu", ["--process", "nothing"], 0],
  ["cpu", ["--focus", "parse|render", "--hide", "copy_text"], 5_500_000],
  ["alloc", ["--group-by", "process"], 8 << 20],
  ["alloc-count", [], 37],
  ["live", [], 4 << 20],
  ["live-count", [], 32],
]) {
  test(`every format agrees on ${[type, ...args].join(" ")}`, () => {
    assert.equal(assertAllAgree(shop, type, args), total);
  });
}

test("every format agrees on a real process tree", () => {
  const program = compile("cli/has_two_phases_threads_and_processes.c");
  const { file, status } = record([program], { flags: ["--heap", "exact"] });
  assert.equal(status, 0);
  for (const [type, ...args] of [["cpu"], ["wall"], ["offcpu", "--from", "500ms"], ["peak"]]) {
    assert.ok(assertAllAgree(file, type, args, { selfOnly: true }) > 0, type);
  }
  for (const type of ["lost", "growing", "mapped", "short-lived"]) {
    const { profiles } = exportedJson(file, "a.speedscope.json", ["--type", type]);
    const total = profiles.reduce((sum, { endValue }) => sum + endValue, 0);
    assert.equal(total, report(file, type).total);
  }
});

// The JSON report is no reference here: it neither reverses nor puts lines in names.
test("every format has the folded stacks of --reverse and --lines", () => {
  const args = ["--reverse", "--lines"];
  const expected = costsOfStacks(stacks(shop, "cpu", args));
  assert.deepEqual(expected.functions["main (shop.c:11)"], [7_500_000, 7_500_000]);
  for (const reader of Object.values(readers)) {
    assert.deepEqual(reader(shop, args, "microseconds"), expected);
  }
});

test("an imported count is exported as it is, with no times", () => {
  const file = path.join(scratch(), "stacks.folded");
  fs.writeFileSync(file, "main;parse 3\nmain;render 4\n");
  const expected = { total: 7, functions: { main: [0, 7], parse: [3, 3], render: [4, 4] } };
  for (const format of ["callgrind", "speedscope", "tree"]) {
    assert.deepEqual(readers[format](file, []), expected, format);
  }
  const raw = pprof(exported(file, "a.pprof"), "-raw");
  assert.match(raw, /^Period: 1\nSamples:\nsamples\/count\[dflt\]\n +3: 1 2 $/m);
});

test("names stay text", () => {
  assert.equal(assertAllAgree(awkwardRecording(), "cpu"), 280_000);
});

test("flamegraph.pl reads folded stacks whole", () => {
  const picture = read(["perl", FLAMEGRAPH, exported(awkwardRecording(), "a.folded")]);
  assert.match(picture, /<title>all \(280,000 samples/);
  assert.match(picture, /<title>größe:日本_12 \(70,000 samples/);
});

test("speedscope and cpuprofile keep the order of time, thread by thread", () => {
  const made = new Recording({ threads: ["main", "worker"] });
  made.cpu(made.stack(["b"]), { us: 100 });
  made.cpu(made.stack(["c"]), { us: 900, thread: 2 });
  made.cpu(made.stack(["a"]), { us: 200 });
  made.cpu(made.stack(["b"]), { us: 300 });
  const recording = made.save();
  const brief = (list) => list.map(({ frames, weight }) => `${frames} ${weight}`).join(", ");

  const file = exportedJson(recording, "a.speedscope.json");
  assert.deepEqual(
    file.profiles.map((profile) => [profile.name, brief(speedscopeStacks(file, profile))]),
    [
      ["main (4120)", "b 100, a 200, b 300"],
      ["worker (4121)", "c 900"],
    ],
  );
  assert.equal(file.activeProfileIndex, 1);

  const chrome = exportedJson(recording, "a.cpuprofile");
  assert.equal(brief(cpuprofileStacks(chrome)), "b 100, a 200, b 300, c 900");
  assert.equal(chrome.endTime - chrome.startTime, 1500);
  assert.equal(chrome.nodes.at(-1).callFrame.lineNumber, 9);
});

test("pprof has lines, labels, mappings and times", () => {
  const raw = pprof(exported(shop, "a.pprof", ["--from", "1s"]), "-raw");
  assert.match(raw, /^PeriodType: cpu nanoseconds\nPeriod: 10101010$/m);
  assert.match(raw, /^Duration: 6\.5s\nSamples:\nsamples\/count cpu\/nanoseconds\[dflt\]$/m);
  assert.match(raw, / 150 1500000000: .*\n.*\[shop\] thread:\[worker\]\n.*\[4120\] tid:\[4121\]/);
  assert.match(raw, /M=1 hash_key \/srv\/shop\/hash.h:5 s=3.*\n.*M=1 lookup /);
  assert.match(raw, /^1: \S+ \/srv\/shop\/bin\/shop 0123456789abcdef \[FN\]\[FL\]\[LN\]\[IN\]$/m);
  const time = raw.match(/^Time: (\S+) (\S+) (\S+)/m);
  assert.equal(Date.parse(`${time[1]}T${time[2]}${time[3]}`), 1_700_000_001_000);

  const heap = pprof(exported(shop, "a.pprof", ["--type", "alloc"]), "-raw");
  assert.match(heap, /^alloc_objects\S+ alloc_space\S+\[dflt\] inuse_objects\S+ inuse_space\S+$/m);
  assert.match(heap, /^ +7 +5242880 +2 +1048576: /m);
  assert.doesNotMatch(heap, /Duration/);
});

test("callgrind counts an edge once in a cycle, and keeps a name of spaces", () => {
  const made = new Recording();
  made.cpu(made.stack(["main", "even", "odd", "even", "odd", "even", " "]));
  const text = fs.readFileSync(exported(made.save(), "a.callgrind"), "utf8");
  const calls = [...text.matchAll(/^calls=(\d+) \d+\n\d+ (\d+)$/gm)];
  assert.deepEqual(
    calls.map(([, count, cost]) => `${count} ${cost}`),
    Array(4).fill("1 10000"),
  );
  assert.match(text, /^fn=\(\d+\) \\x20$/m);
});

test("the deepest stack is written whole, on a small C stack", () => {
  const made = new Recording();
  let frame = "leaf";
  for (let i = 0; i < 99; i++) frame = { name: `inlined_${i}`, inlines: frame };
  made.cpu(made.stack(Array(1000).fill(frame)));
  const recording = made.save();
  assert.equal(stacks(recording)[0].frames.length, 100_000);
  const output = (format) => {
    const command = [collector, "report", recording, "--format", format];
    const result = run(["sh", "-c", 'ulimit -s 512 && exec "$@"', "sh", ...command]);
    assert.equal(result.status, 0, result.stderr);
    return result.stdout;
  };
  assert.equal(output("tree").match(/"name"/g).length, 100_001);
  assert.equal(JSON.parse(output("speedscope")).profiles[0].samples[0].length, 100_000);
  assert.equal(JSON.parse(output("cpuprofile")).nodes.length, 100_002);
  assert.equal(output("callgrind").match(/^calls=/gm).length, 100);
  assert.ok(output("pprof").length > 0);
});

test("the file's name picks the format, unless --format does", () => {
  const starts = (name, args) => fs.readFileSync(exported(shop, name, args), "latin1").slice(0, 9);
  for (const [format, ...names] of [
    ["pprof", "a.pb.gz", "a.pprof", "A.PPROF.GZ"],
    ["speedscope", "a.speedscope.json", "speedscope.json"],
    ["tree", "a.tree.json"],
    ["json", "subtree.json", "callgrind.out.json"],
    ["cpuprofile", "a.cpuprofile"],
    ["callgrind", "a.callgrind", "callgrind.out", "callgrind.out.4120"],
    ["text", "a.gz", "pprof"],
  ]) {
    const expected = starts("a.svg", ["--format", format]);
    for (const name of names) assert.equal(starts(name), expected, name);
  }
});

test("cpuprofile refuses bytes, and leaves an earlier file alone", () => {
  const file = exported(shop, "a.cpuprofile");
  const before = fs.readFileSync(file);
  const { status, stderr } = prof(["report", shop, "--type", "live", "-o", file]);
  assert.equal(status, 2);
  assert.match(
    stderr,
    /holds only time, and the type live measures bytes\nUse --format speedscope/,
  );
  assert.deepEqual(fs.readFileSync(file), before);
});

test("pprof is refused on a terminal", () => {
  const command = '"$COLLECTOR" report "$RECORDING" --format pprof';
  const env = { COLLECTOR: collector, RECORDING: shop, SHELL: "/bin/sh" };
  const { status, stdout } = run(["script", "-qec", command, "/dev/null"], { env });
  assert.equal(status, 2);
  assert.match(
    stdout,
    /^prof: the format pprof is binary.*\r\nName a file.*profile\.pb\.gz.*\r\n$/,
  );
});
