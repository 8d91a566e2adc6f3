// Profiles that real tools make during the test read to the figures that those tools give.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { codesOf, compile, root, run, scratch, sum } from "./harness.mjs";
import { assertRefused, foldedOf, functionOf, jsonOf, saved } from "./import_harness.mjs";

const program = compile("imports/works_in_two_functions.c", { flags: ["-O0"] });

function output(command) {
  const result = run(command);
  assert.equal(result.status, 0, result.stderr);
  return result.stdout;
}

const lacks = (tool) =>
  run(["sh", "-c", `command -v ${tool}`]).status !== 0 && `${tool} is not installed`;

test("node --cpu-prof", () => {
  const script = saved(
    `// Spins for 0.2 s of CPU time.
function spin() { while (process.cpuUsage().user < 2e5) for (let i = 0; i < 1e6; i++); }
spin();`,
    "my script.js",
  );
  const folder = scratch();
  output([process.execPath, "--cpu-prof", `--cpu-prof-dir=${folder}`, script]);
  const file = path.join(folder, fs.readdirSync(folder)[0]);
  const { nodes, samples, startTime, endTime, timeDeltas } = JSON.parse(fs.readFileSync(file));
  const wall = jsonOf(file, "--type", "wall");
  assert.equal(wall.total, Math.max(endTime - startTime, sum(timeDeltas)) - timeDeltas[0]);
  const ids = nodes
    .filter(({ callFrame }) => callFrame.functionName === "spin")
    .map(({ id }) => id);
  const spin = functionOf(jsonOf(file), "spin");
  assert.deepEqual([spin.file, spin.line], [script, 2]);
  assert.ok(spin.self > 0 && samples.some((id) => ids.includes(id)));
});

test("node --heap-prof", () => {
  const script = saved(
    `function hoard() { return Array.from({ length: 2e4 }, () => new Array(50).fill(0)); }
globalThis.kept = hoard();`,
    "hoard.js",
  );
  const folder = scratch();
  output([process.execPath, "--heap-prof", `--heap-prof-dir=${folder}`, script]);
  const file = path.join(folder, fs.readdirSync(folder)[0]);
  const bytesIn = (node) => node.selfSize + sum(node.children.map(bytesIn));
  const report = jsonOf(file);
  assert.deepEqual(
    [report.imported_from, report.type, report.total],
    ["heapprofile", "live", bytesIn(JSON.parse(fs.readFileSync(file)).head)],
  );
  assert.ok(functionOf(report, "hoard").total > report.total / 2);
});

test("perf script, with several choices of fields", { skip: lacks("perf") }, (context) => {
  const data = path.join(scratch(), "perf.data");
  const source = saved(
    fs.readFileSync(path.join(root, "tests/programs/imports/works_in_two_functions.c")),
    "a b.c",
  );
  const spaced = path.join(scratch(), "my app");
  output(["cc", "-g", "-O0", source, "-o", spaced]);
  const flags = ["-N", "-g", "--user-regs=sp", "-e", "cpu-clock", "-c", "1000000", "-o", data];
  const recorded = run(["perf", "record", ...flags, spaced, "20000000"]);
  if (recorded.status !== 0) return context.skip(`perf cannot record here: ${recorded.stderr}`);
  assertRefused(fs.readFileSync(data), /perf script .*\| prof report -/);
  const script = (...args) => output(["perf", "script", "-i", data, ...args]);
  const leaves = script("-G", "-F", "ip,sym").trim().split("\n");
  const inHeavy = leaves.filter((line) => line.endsWith(" heavy")).length;
  assert.ok(inHeavy > 0);
  for (const [unit, ...args] of [
    [1000, "--header"],
    [1000, "-G"],
    [1000, "-F", "+pid,+srcline"],
    [1000, "-F", "+misc,+srccode,+uregs"],
    [1000, "-G", "-F", "+misc,+srccode,+uregs"],
    [1000, "-F", "comm,tid,period,event,ip,sym"],
    [1e6, "-G", "-F", "time,period,ip,sym"],
    [1e6, "-F", "period,ip,sym"],
    [1, "-F", "comm,tid,time,event,ip,sym,dso"],
    [1, "-F", "comm,pid,tid,ip,sym"],
    [1, "-F", "ip,sym"],
    [1, "-F", "ip,sym,srcline,uregs"],
    [1, "-G", "-F", "ip,sym"],
    [1, "-G", "-F", "comm,tid,misc,ip,sym,srcline"],
  ]) {
    const file = saved(script(...args));
    const report = jsonOf(file);
    assert.deepEqual(
      [report.samples, report.total],
      [leaves.length, leaves.length * unit],
      `${args}`,
    );
    const heavy = report.functions.filter(({ name }) => name === "heavy");
    assert.equal(sum(heavy.map(({ self }) => self)), inHeavy * unit, `${args}`);
    if (/srcline/.test(args)) assert.equal(heavy[0].file, "a b.c");
    const stacks = Object.keys(foldedOf(file, "--group-by", "thread"));
    assert.equal(new Set(stacks.map((stack) => stack.split(";")[0])).size, 1, `${args}`);
    assert.equal(
      stacks.some((stack) => stack.endsWith("main;heavy")),
      !args.includes("-G"),
      `${args}`,
    );
  }
});

test("valgrind's callgrind", { skip: lacks("valgrind") }, () => {
  for (const flags of [[], ["--dump-instr=yes", "--collect-jumps=yes"]]) {
    const file = path.join(scratch(), "callgrind.out");
    output([
      "valgrind",
      "--tool=callgrind",
      ...flags,
      `--callgrind-out-file=${file}`,
      program,
      "50000",
    ]);
    const report = jsonOf(file);
    assert.equal(report.total, Number(fs.readFileSync(file, "utf8").match(/^totals: (\d+)/m)[1]));
    assert.deepEqual([report.event, codesOf(report)], ["Ir", ["approximate"]]);
    const [, theirs] = output(["callgrind_annotate", file]).match(/^ *([\d,]+) .*:heavy /m);
    const heavy = Object.entries(foldedOf(file)).filter(([stack]) => stack.endsWith(";main;heavy"));
    assert.equal(sum(heavy.map(([, weight]) => weight)), Number(theirs.replaceAll(",", "")));
    assert.match(functionOf(report, "heavy").file, /works_in_two_functions\.c$/);
  }
});

function assertAgreesWithGo(file, index, type, unit) {
  const flags = ["-top", "-symbolize=none", `-sample_index=${index}`, `-unit=${unit}`];
  const top = output(["go", "tool", "pprof", ...flags, file]);
  const report = jsonOf(file, "--type", type);
  assert.equal(report.total, Number(top.match(/of (\d+)\w* total/)[1]));
  const [, self, total, name] = top.match(/^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(\S+)/m);
  const row = functionOf(report, name);
  assert.deepEqual([row.self, row.total], [Number(self), Number(total)]);
}

test("Go's CPU and heap profiles", { skip: lacks("go") }, () => {
  const [cpu, heap] = ["cpu", "heap"].map((name) => path.join(scratch(), name));
  output(["go", "run", path.join(root, "tests/programs/imports/profiles_itself.go"), cpu, heap]);
  assertAgreesWithGo(cpu, "cpu", "cpu", "us");
  assertAgreesWithGo(heap, "inuse_space", "live", "B");
  assertAgreesWithGo(heap, "alloc_objects", "alloc-count", "minimum");
  assert.match(functionOf(jsonOf(cpu), "main.spin").file, /profiles_itself\.go$/);
  const live = jsonOf(heap);
  assert.deepEqual([live.type, live.functions[0].name], ["live", "main.hoard"]);
});

const samples = path.resolve(root, process.env.PROFILE_SAMPLES ?? "../shared/samples");
const noSamples = !fs.existsSync(samples) && "PROFILE_SAMPLES names no folder of outside profiles";

test("profiles from other projects", { skip: noSamples }, () => {
  for (const [name, type, total, top] of [
    ["callgrind/callgrind.multiple-event-types.log", "wall", 8, "func2"],
    ["callgrind/callgrind.subposition-compression.log", "events", 820, "func2"],
    ["callgrind/pprof.cpu.callgrind", "events", 1120, "line1000"],
    ["cpuprofile/example.cpuprofile", "cpu", 163140645206 - 163140599286, "d"],
    ["cpuprofile/simple.cpuprofile", "cpu", 163140647178 - 163140599286 - 11575, "d"],
    ["folded/recursion.txt", "samples", 10, "b"],
    ["folded/simple-crlf.txt", "samples", 14, "b"],
    ["perf-script/simple-with-header.linux-perf.txt", "cpu", 136136, "beta"],
    ["speedscope/simple.speedscope.json", "samples", 14, "b"],
    ["speedscope/two-sampled.speedscope.json", "wall", 28e6, "b"],
  ]) {
    const report = jsonOf(path.join(samples, name));
    assert.deepEqual(
      [report.type, report.total, report.functions[0].name],
      [type, total, top],
      name,
    );
  }
  const rust = jsonOf(path.join(samples, "perf-script/rust-mangled.linux-perf.txt"));
  assert.equal(rust.samples, 96);
  assert.ok(rust.functions.every(({ name }) => !name.startsWith("_R")));
});

test("pprof files from other projects", { skip: noSamples || lacks("go") }, () => {
  const file = (name) => path.join(samples, "pprof", name);
  assertAgreesWithGo(file("sample.cpu"), "cpu", "cpu", "us");
  assertAgreesWithGo(file("alloc_objects.pb.gz"), "alloc_space", "alloc", "B");
  assertAgreesWithGo(file("fgprof.pb.gz"), "samples", "samples", "minimum");
  assertAgreesWithGo(file("profile-with-labels.pb.gz"), "samples", "samples", "minimum");
});
