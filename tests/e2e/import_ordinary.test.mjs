// The forms that other tools' files take in ordinary use are read true, or refused with a way on.
import assert from "node:assert/strict";
import { test } from "node:test";
import { codesOf, compile, record } from "./harness.mjs";
import {
  assertRefused,
  cpuprofile,
  foldedOf,
  functionOf,
  jsonOf,
  message,
  node,
  printed,
  saved,
  smallPprof,
} from "./import_harness.mjs";

const frame = (address, rest) => `\t${address.padStart(16)} ${rest}\n`;

test("perf's call chains keep their leaves under blank headers", () => {
  const text = `\n${frame("1360", "read")}${frame("10e5", "main")}\n`.repeat(3);
  for (const form of [
    text,
    text.trimStart().replace(/^/, "\t    "),
    text.replaceAll("\t", "    "),
  ]) {
    assert.deepEqual(foldedOf(saved(form)), { "main;read": 3 });
  }
  assertRefused(`Some warning\n${text}`, /its sample has a header, and the next has none/);
});

test("perf's mode and date columns split no thread", () => {
  const sample = (mode, second) =>
    `my app  88 ${mode}     2020-01-02 03:04:0${second}.500000  1${second}.000000:    1000000 cpu-clock: \n` +
    `${frame("10e5", "main (/a)")}\n`;
  const file = saved(sample("U", 1) + sample("K", 2));
  assert.deepEqual(foldedOf(file, "--group-by", "thread"), { "my app (88);main": 2000 });
});

test("with no time, perf's period is told from a thread's id by its width", () => {
  const sample = (number) => `my app ${number} cpu-clock: \n${frame("10e5", "main")}\n`;
  assert.deepEqual(foldedOf(saved(sample("   5000000"))), { main: 5000 });
  assert.deepEqual(foldedOf(saved(sample("5000000"))), { main: 1 });
});

test("folded weights in a wide column are not perf's addresses", () => {
  assert.deepEqual(foldedOf(saved(`main${" ".repeat(20)}12\n\tmain;add 3\n`)), {
    main: 12,
    "main;add": 3,
  });
});

test("an unnamed frame keeps its module", () => {
  const sample = (address, module) => `app 7\n${frame(address, `[unknown] (/lib/${module})`)}\n`;
  const perf = saved(sample("10", "libz.so") + sample("20", "libz.so") + sample("10", "libssl.so"));
  assert.deepEqual(foldedOf(perf), { "[libz.so]": 2, "[libssl.so]": 1 });
  assert.equal(functionOf(jsonOf(perf), "[libz.so]").module, "/lib/libz.so");
  const cost = (module, amount) =>
    `ob=/lib/${module}\nfl=???\nfn=0x0000000000001a70\n0 ${amount}\n`;
  const callgrind = `creator: callgrind-3.19\nevents: Ir\n${cost("libz.so", 5)}${cost("libssl.so", 3)}`;
  assert.deepEqual(foldedOf(saved(callgrind)), { "libz.so+0x1a70": 5, "libssl.so+0x1a70": 3 });
});

test("a mark of how a function was compiled does not split it", () => {
  const java = ["_[j]", "_[i]", "_[0]", "_[1]", "", "_[k]"].map((mark) => `main;read${mark} 1\n`);
  assert.deepEqual(foldedOf(saved(java.join(""))), { "main;read": 5, "main;read_[k]": 1 });
  const marks = ["~", "^", "+", "*", "*'", "o+", "o*"];
  const named = (mark) => `JS:${mark}order /my app/a.js:3:9`;
  const perf = marks.map((mark) => `node 7\n${frame("10", `${named(mark)} (/tmp/perf-7.map)`)}\n`);
  for (const lines of [perf, marks.map((mark) => `${named(mark)} 1\n`)]) {
    const rows = jsonOf(saved(lines.join(""))).functions;
    assert.deepEqual(
      rows.map(({ name, file, line, self }) => [name, file, line, self]),
      [["order", "/my app/a.js", 3, marks.length]],
    );
  }
  assert.deepEqual(foldedOf(saved("JS::Call;Script::Run 1\n")), { "JS::Call;Script::Run": 1 });
});

test("a cpuprofile's functions of one name stay apart, even on one line", () => {
  const places = [
    ["run", 0, 5],
    ["run", 1, 5],
    ["", 2, 0],
    ["", 3, 0],
    ["", 4, 0],
    ["", 4, 70],
    ["t", 5, 0],
    ["t", 5, 9],
  ];
  const nodes = places.map(([functionName, lineNumber, columnNumber], index) => ({
    id: index + 1,
    callFrame: { functionName, url: "file:///a.js", lineNumber, columnNumber },
    hitCount: places.length - index,
  }));
  const rows = jsonOf(saved({ nodes, startTime: 0, endTime: 36000 })).functions;
  assert.deepEqual(
    rows.map(({ name, line, self }) => `${name}, line ${line}: ${self}`),
    [
      "run, line 1: 8000",
      "run, line 2: 7000",
      "(anonymous a.js:3), line 3: 6000",
      "(anonymous a.js:4), line 4: 5000",
      "(anonymous a.js:5:1), line 5: 4000",
      "(anonymous a.js:5:71), line 5: 3000",
      "t (a.js:6:1), line 6: 2000",
      "t (a.js:6:10), line 6: 1000",
    ],
  );
});

test("pprof's fields may come in any order", () => {
  const scalars = message([
    [9, 100],
    [10, 100],
    [14, 0],
    [6, ""],
  ]);
  const rest = smallPprof();
  const emptyString = rest.indexOf(
    message([
      [6, ""],
      [6, "samples"],
    ]),
  );
  const file = Buffer.concat([
    scalars,
    rest.subarray(0, emptyString),
    rest.subarray(emptyString + 2),
  ]);
  assert.deepEqual(foldedOf(saved(file)), { "main;outer;inner": 30000 });
});

test("pprof's labels become tags and spans, and are written again", () => {
  const strings = ["route", "/cart", "span", "query", "span_path", "request;query", "shard"];
  const id = (string) => 9 + strings.indexOf(string);
  const label = (key, value) => [
    3,
    [[1, id(key)], typeof value === "number" ? [3, value] : [2, id(value)]],
  ];
  const sample = (ns, ...labels) => [2, [[1, 2], [2, 1], [2, ns], ...labels]];
  const extra = [
    ...strings.map((string) => [6, string]),
    sample(5e6, label("route", "/cart"), label("shard", 4)),
    sample(
      7e6,
      label("span", "query"),
      label("route", "/cart"),
      label("span_path", "request;query"),
    ),
  ];
  const first = saved(smallPprof({ extra }));
  const second = saved("");
  printed([first, "--format", "pprof", "-o", second]);
  for (const file of [first, second]) {
    assert.equal(jsonOf(file).total, 42000);
    assert.equal(jsonOf(file, "--tag", "route=/cart").total, 12000);
    assert.equal(jsonOf(file, "--tag", "shard=4").total, 5000);
    assert.equal(jsonOf(file, "--span", "request").total, 7000);
    assert.equal(jsonOf(file, "--span", "query").total, 7000);
  }
});

test("a recording's spans come back from pprof", () => {
  const { file } = record([compile("api/spans_and_tags_label_cost.c")]);
  const exported = saved("");
  printed([file, "--format", "pprof", "-o", exported]);
  const spans = jsonOf(file).spans.map(({ name }) => ["--span", name]);
  assert.ok(spans.length > 1);
  for (const span of spans) {
    assert.equal(jsonOf(exported, ...span).total, jsonOf(file, ...span).total, `${span}`);
  }
});

test("Xdebug's appended runs add up, and its time is time", () => {
  const run = (event, name, cost) =>
    `\n==== NEW PROFILING FILE ====\nversion: 1\ncreator: xdebug 3.2.0\npositions: line\n\n` +
    `events: ${event} Memory_(bytes)\n\nfl=(1) a.php\nfn=(1) ${name}\n2 ${cost} 64\n\nsummary: ${cost} 9\n`;
  const ticks = (name, cost) => run("Time_(10ns)", name, cost);
  const file = saved(ticks("nap", 2000000) + ticks("sum", 300) + ticks("nap", 500));
  assert.deepEqual(foldedOf(file), { nap: 20005, sum: 3 });
  assert.deepEqual([jsonOf(file).type, jsonOf(file, "--type", "events").total], ["wall", 192]);
  assert.deepEqual(foldedOf(saved(run("Time", "nap", 70)), "--type", "wall"), { nap: 70 });
  assertRefused(ticks("nap", 1) + run("Time", "nap", 1), /time in different units/);
});

test("a trace's chunks join in order of time, for each thread", () => {
  const event = (name, pid, ts, data, id = "0x1") => ({
    name,
    ph: "P",
    pid,
    tid: name === "Profile" ? 5 : 6,
    id,
    ts,
    args: { data },
  });
  const nodes = [node(1, "(root)"), { ...node(2, "main"), parent: 1 }];
  const events = [
    event("ProfileChunk", 1, 900, {
      cpuProfile: { nodes: [{ ...node(3, "draw"), parent: 2 }], samples: [3] },
      timeDeltas: [200],
      lines: [33],
      endTime: 600,
    }),
    event("ProfileChunk", 1, 800, { cpuProfile: { nodes, samples: [2] }, timeDeltas: [0] }),
    event("Profile", 1, 100, { startTime: 100 }),
    {
      name: "CpuProfile",
      ph: "I",
      pid: 2,
      tid: 7,
      ts: 2000,
      args: { data: { cpuProfile: cpuprofile() } },
    },
    { name: "thread_name", ph: "M", pid: 1, tid: 5, args: { name: "page" } },
  ];
  const openList = JSON.stringify(events).replace(/]$/, ",\n");
  for (const file of [saved({ traceEvents: events }), saved(events), saved(openList)]) {
    assert.deepEqual(foldedOf(file, "--thread", "page"), { main: 200, "main;draw": 300 });
    const report = jsonOf(file);
    assert.deepEqual([report.total, codesOf(report)], [1200, ["few-samples"]]);
    assert.equal(report.sites.find(({ name }) => name === "draw").line, 33);
  }
  const twice = jsonOf(
    saved([
      ...events,
      event("Profile", 1, 150, { startTime: 150 }, "0x2"),
      event(
        "ProfileChunk",
        1,
        800,
        { cpuProfile: { nodes, samples: [2] }, timeDeltas: [0], endTime: 700 },
        "0x2",
      ),
    ]),
  );
  assert.equal(twice.total, 1200);
  assert.ok(codesOf(twice).includes("profiles-left-out"));
  assertRefused({ traceEvents: events.slice(-1) }, /no JavaScript samples\n.*Performance panel/);
});

test("a tool's raw file is refused with the command that gives a profile", () => {
  assertRefused(Buffer.from("PERFILE2h\0\0\0"), /binary data\n.*perf script .*\| prof report -/);
  assertRefused(Buffer.from("FLR\0\0\x02"), /Flight Recorder file\n.*jfrconv/);
  assertRefused({ snapshot: {}, nodes: [] }, /heap snapshot.*\n.*--heap-prof/);
  assert.deepEqual(foldedOf(saved("FLR;read 1\n")), { "FLR;read": 1 });
});
