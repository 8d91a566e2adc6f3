// `prof diff`, on recordings and imports whose differences are known.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { SAMPLE_US, compared, recordingOf, shopPair } from "./diff_harness.mjs";
import { codesOf, compile, prof, record, scratch } from "./harness.mjs";

const pair = shopPair();
const diff = (...args) => compared(["diff", ...args]);
const samplesOf = ({ before, after, verdict }) => [before / SAMPLE_US, after / SAMPLE_US, verdict];
const folded = (...args) =>
  prof(["diff", ...args, "--format", "folded"])
    .stdout.trim()
    .split("\n")
    .sort();

function fileOf(text) {
  const file = path.join(scratch(), "stacks.folded");
  fs.writeFileSync(file, text);
  return file;
}

test("each function and stack has its absolute cost, an interval and a verdict", () => {
  const result = diff(...pair);
  const { parse, render, lookup, old_cache: gone, validate } = result.named;
  assert.deepEqual(
    [result.total, parse, parse.total, render, lookup, gone, validate].map(samplesOf),
    [
      [2340, 2900, "worse"],
      [600, 1300, "worse"],
      [700, 1400, "worse"],
      [900, 700, "better"],
      [400, 410, "unclear"],
      [150, 0, "better"],
      [0, 200, "worse"],
    ],
  );
  // It is one of 7 functions, with over a quarter of the cost: 2.5% × (1/7 + 1/4) / 2 is 0.491%,
  // which a normal variable passes at 2.813 deviations.
  const margin = 2.813 * Math.sqrt(600 + 1300) * SAMPLE_US;
  assert.ok(Math.abs((parse.high - parse.low) / 2 / margin - 1) < 0.001);
  assert.deepEqual([result.schema, parse.file, parse.line], [1, "/srv/shop/shop.c", 10]);
  assert.equal(result.functions[0].name, "parse");
  assert.deepEqual(result.stacks[0].stack, ["parse", "serve", "main"]);
  assert.deepEqual(samplesOf(result.stacks[0]), [500, 1200, "worse"]);
  assert.match(
    result.warnings.find(({ code }) => code === "sampling-noise-only").next_step,
    /prof compare/,
  );
});

test("the text names the worst first, and says what it cannot know", () => {
  const { stdout } = prof(["diff", ...pair]);
  assert.match(stdout, /^CPU: worse, 23\.4 s → 29\.0 s, \+23\.9% \(/m);
  assert.match(
    stdout,
    /SELF COST\nworse +6\.00 s +13\.0 s +\+7\.00 s +\+117% .* parse +shop\.c:10\n/,
  );
  assert.match(stdout, /only sampling noise/);
});

test("--normalize and --per undo a longer run", () => {
  const runs = [1, 3].map((times) => recordingOf({ "main;a": 700 * times, "main;b": 300 * times }));
  const verdicts = (...flags) => diff(...runs, ...flags).functions.map(({ verdict }) => verdict);
  assert.deepEqual(verdicts(), ["worse", "worse"]);
  assert.deepEqual(verdicts("--normalize"), ["unclear", "unclear"]);
  assert.deepEqual(samplesOf(diff(...runs, "--per", "100:300").named.a), [7, 7, "unclear"]);
  assert.deepEqual(folded(...runs, "--per", "1e9:6e9"), [
    "main;a 42000000 21000000",
    "main;b 18000000 9000000",
  ]);
  assert.equal(diff(...pair, "--normalize").named.lookup.before, (400 * SAMPLE_US * 2900) / 2340);
});

test("queries and --limit apply to both sides", () => {
  assert.deepEqual(samplesOf(diff(...pair, "--focus", "render").total), [1000, 800, "better"]);
  assert.deepEqual(samplesOf(diff(...pair, "--hide", "copy").named.render), [1000, 800, "better"]);
  const few = diff(...pair, "--limit", "2");
  assert.deepEqual([few.functions.length, few.stacks.length, few.function_count], [2, 2, 7]);
  assert.deepEqual(
    diff(...pair, "--min-percent", "20").functions.map(({ name }) => name),
    ["parse", "render"],
  );
  assert.deepEqual(folded(...pair, "--min-percent", "50"), [
    "main 2400000 900000",
    "main;serve 21000000 28100000",
  ]);
  assert.ok(folded(...pair, "--reverse").includes("old_cache;main 1500000 0"));
});

test("a rebuilt and renamed program matches, in groups and when stripped", () => {
  const recordAs = (name, flags, blocks) => {
    const program = path.join(scratch(), name);
    fs.copyFileSync(compile("compare/allocates_as_told.c", { flags }), program);
    return record([program, blocks], { flags: ["--heap", "exact"] }).file;
  };
  const builds = (...flags) => [
    recordAs("old", ["-O1", ...flags], "10"),
    recordAs("new", ["-O2", ...flags], "11"),
    "--type",
    "alloc",
  ];
  const { named, stacks } = diff(...builds(), "--group-by", "thread");
  assert.deepEqual([named.grows.low, named.grows.high, named.grows.verdict], [1000, 1000, "worse"]);
  assert.deepEqual([named.steady.change, named.steady.verdict], [0, "unclear"]);
  assert.deepEqual(
    [stacks[0].before, stacks[0].after, stacks[0].stack.at(-1)],
    [10_000, 11_000, "new"],
  );
  const stripped = diff(...builds("-s"));
  assert.equal(stripped.named["new+0x…"].change, 1000);
  assert.ok(codesOf(stripped).includes("unnamed-code"));
});

test("imports are compared in their own type, which both must share", () => {
  const files = [fileOf("main;a 100\nmain;b 50\n"), fileOf("main;a 300\nmain;b 50\n")];
  const { named, unit } = diff(...files);
  assert.deepEqual([unit, named.a.before, named.a.after, named.b.change], ["count", 100, 300, 0]);
  assert.deepEqual([named.a.verdict, named.b.verdict], ["worse", "unclear"]);
  assert.ok(codesOf(diff(...files)).includes("weights-as-samples"));
  const periods = (first) =>
    fileOf(
      [first, ...Array(11).keys()].map((count, i) => `f${i} ${(count + 1) * 250_000}\n`).join(""),
    );
  assert.equal(diff(periods(5), periods(9)).named.f0.verdict, "unclear");
  const mixed = prof(["diff", files[0], pair[0]]);
  assert.equal(mixed.status, 2);
  assert.match(mixed.stderr, /measures .*\(count\), and .* measures CPU.*\nChoose a --type/);
});

test("a profile with no count of samples gets no interval and no verdict", () => {
  const files = [10, 20].map((cost) => fileOf(`events: Ir\nfn=work\n1 ${cost}\n`));
  const result = diff(...files);
  const { change, low, high, verdict } = result.named.work;
  assert.deepEqual(
    [result.noise, change, low, high, verdict],
    ["unknown", 10, null, null, "unclear"],
  );
  assert.ok(codesOf(result).includes("noise-unknown"));
});

test("bad arguments get a cause and a next step", () => {
  for (const [args, cause] of [
    [[pair[0]], /two profiles are needed/],
    [[...pair, "third"], /no use for 'third'/],
    [[pair[0], "missing.prof"], /missing\.prof/],
    [["-", "-"], /both sides/],
    ...["0:1", "5", "1:", "1:2x", "nan:1", "-1:1"].map((per) => [
      [...pair, `--per=${per}`],
      /--per cannot be/,
    ]),
    [[...pair, "--per", "1:2", "--normalize"], /cannot go together/],
    [[...pair, "--callers", "parse"], /no list of callers/],
    [[...pair, "--format", "pprof"], /pprof/],
    [[...pair, "-o", "diff.pprof"], /cannot be written as pprof/],
    [[...pair, "-o", pair[0]], /would be overwritten/],
  ]) {
    const { status, stderr } = prof(["diff", ...args]);
    assert.deepEqual([status, stderr.trim().split("\n").length], [2, 2], stderr);
    assert.match(stderr, cause);
  }
});
