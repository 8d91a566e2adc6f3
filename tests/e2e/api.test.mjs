// prof.h: spans, tags, traces and pools.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import {
  codesOf,
  collector,
  compile,
  preload,
  prof,
  report,
  run,
  scratch,
  stacks,
  weightOf,
} from "./harness.mjs";

const LABELLED = "api/spans_and_tags_label_cost.c";
const PHASES = ["in_query", "in_request", "on_other_thread", "unlabelled"];
const TYPES = ["cpu", "offcpu", "alloc", "live"];
const MIB = 1 << 20;

const phasesIn = (folded) => PHASES.filter((name) => weightOf(folded, name) > 0);
const codes = (file, type) => codesOf(report(file, type));
const { file } = preload([compile(LABELLED)], { env: { PROF_TAGS: "service=api, pod=a1" } });

test("spans and tags reach every type, on their own thread", () => {
  const cases = [
    [[], PHASES],
    [
      ["--span", "^request$"],
      ["in_query", "in_request"],
    ],
    [["--span", "query"], ["in_query"]],
    [
      ["--tag", "user=a<b>"],
      ["in_query", "in_request"],
    ],
    [
      ["--tag", "service=api", "--tag", "pod=a1"],
      ["in_request", "on_other_thread", "unlabelled"],
    ],
    [
      ["--tag", "user="],
      ["on_other_thread", "unlabelled"],
    ],
  ];
  for (const type of TYPES) {
    for (const [flags, expected] of cases)
      assert.deepEqual(phasesIn(stacks(file, type, flags)), expected, `${type} ${flags}`);
  }
  const traced = stacks(file, "wall", ["--tag", "trace_id=4bf92f3577b34da6a3ce929d0e0e4736"]);
  assert.deepEqual(phasesIn(traced), ["in_query"]);
  assert.equal(report(file).thread_count, 2);
});

test("grouping by span or tag adds roots, and changes no total", () => {
  const rootsOf = (key, name) =>
    stacks(file, "alloc", ["--group-by", key])
      .filter(({ frames, weight }) => frames.includes(name) && weight >= MIB)
      .map(({ frames }) => frames.slice(0, frames.indexOf("_start")));
  assert.deepEqual(rootsOf("span", "in_query"), [["request", "query"]]);
  assert.deepEqual(rootsOf("span", "unlabelled"), [["[no span]"]]);
  assert.deepEqual(rootsOf("pod", "in_query"), [["pod=inner"]]);
  assert.deepEqual(rootsOf("pod", "unlabelled"), [["pod=a1"]]);
  assert.equal(weightOf(stacks(file, "wall", ["--group-by", "span"])), report(file, "wall").total);
  const threads = new Set(
    stacks(file, "alloc", ["--group-by", "thread", "--focus", "main"]).map(
      ({ frames }) => frames[0],
    ),
  );
  assert.equal(threads.size, 1);
  assert.match(run([collector, "report", file, "--group-by", "servce"]).stderr, /service/);
});

test("they become pprof's labels", () => {
  const exported = path.join(scratch(), "labels.pb.gz");
  prof(["report", file, "-o", exported]);
  const { stdout } = run([
    "go",
    "tool",
    "pprof",
    "-symbolize=none",
    "-traces",
    "-focus=in_query",
    exported,
  ]);
  for (const label of [
    "span: +query",
    "span_path: +request;query",
    "pod: +inner",
    "service: +api",
    "span_id: +00f067aa0ba902b7",
  ])
    assert.match(stdout, new RegExp(`${label}\n`));
  assert.doesNotMatch(stdout, /pod: +a1/);
});

test("in spans mode, a span is profiled and nothing else is", () => {
  const { file } = preload([compile(LABELLED)], { env: { PROF_MODE: "spans" } });
  for (const type of [...TYPES, "wall"]) {
    assert.deepEqual(phasesIn(stacks(file, type)), ["in_query", "in_request"], type);
    assert.equal(report(file, type, ["--span", "request"]).total, report(file, type).total);
  }
  assert.deepEqual(
    codes(file, "cpu").filter((code) => code !== "few-samples"),
    [],
  );
});

for (const [compiler, ...flags] of [
  ["gcc", "-O0", "-no-pie", "-fno-pie", "-std=c99", "-pedantic"],
  ["clang", "-O2", "-no-pie", "-fno-pie"],
  ["g++", "-O2", "-std=c++11", "-pedantic"],
]) {
  test(`the header works with and without the shim: ${compiler} ${flags.join(" ")}`, () => {
    const program = compile(LABELLED, {
      compiler,
      flags: [...flags, "-Wall", "-Wextra", "-Wno-format", "-Werror"],
    });
    assert.equal(run([program]).stdout, "done\n");
    const { file } = preload([program]);
    assert.deepEqual(phasesIn(stacks(file, "alloc", ["--span", "query"])), ["in_query"]);
  });
}

test("a pool's blocks are counted beside the block that holds them, and are not lost", () => {
  const program = compile("api/pool_blocks_are_counted.c");
  const { file } = preload([program], { env: { PROF_HEAP: "exact", PROF_EXIT_SCAN: "always" } });
  const selfOf = (type, name) => report(file, type).functions.find((row) => row.name === name).self;
  assert.equal(selfOf("alloc-count", "take_from_pool"), 100);
  assert.equal(selfOf("live", "take_from_pool"), 70 * 64);
  assert.equal(selfOf("live", "make_pool"), 100 * 64);
  assert.deepEqual(codes(file, "lost"), ["none-lost"]);
});

test("bad labels are capped and counted, and later ones still work", () => {
  const { file, status } = preload([compile("api/bad_labels_are_capped.c")]);
  assert.equal(status, 0);
  const warnings = Object.fromEntries(
    report(file).warnings.map(({ code, cause }) => [code, cause]),
  );
  assert.match(warnings["unbalanced-spans"], /^3 calls/);
  assert.match(warnings["capped-labels"], /^\d{3},\d{3} spans/);
  const rootsOf = (key) =>
    stacks(file, "alloc", ["--group-by", key]).map(({ frames }) =>
      frames.slice(0, frames.indexOf("_start")),
    );
  assert.deepEqual(rootsOf("span"), [["[unnamed]", "h".repeat(127)], ["sound"]]);
  assert.deepEqual(rootsOf("request"), [["request=[other]"], ["request=[other]"]]);
});
