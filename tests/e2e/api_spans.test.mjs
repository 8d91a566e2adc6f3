// The wall time of spans and tags comes from clocks, so it lies between what the program itself
// measures from inside them and from outside, however busy the machine is.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { place } from "./attach_harness.mjs";
import { codesOf, compile, prof, record, report, stacks, weightOf } from "./harness.mjs";
import { observe, totalOf, truthOf } from "./known_answers.mjs";
import { Site } from "./store_harness.mjs";

const TIMED = "api/spans_are_timed.c";
const SPANS = ["once", "request", "query", "brief_thread"];
// Each stay is rounded to microseconds, and a wall record's three clocks are read one by one.
const ROUNDING_US = 20;
const ROUNDING_SHARE = 0.002;

function assertTimed(name, measuredUs, { inner_ns, outer_ns }) {
  const slackUs = ROUNDING_US + (ROUNDING_SHARE * inner_ns) / 1000;
  assert.ok(
    measuredUs >= inner_ns / 1000 - slackUs && measuredUs <= outer_ns / 1000 + slackUs,
    `${name}: ${measuredUs} µs is not between ${inner_ns / 1000} and ${outer_ns / 1000}`,
  );
}

function assertSpans({ spans }, truth) {
  for (const name of SPANS) {
    const span = spans.find((each) => each.name === name);
    assertTimed(name, span?.total, truth[name]);
    assert.equal(span.runs, truth[name].runs, name);
  }
}

const { file, truth } = observe([compile(TIMED)]);

test("each span has the program's own time and count", () => {
  assertSpans(report(file, "wall"), truth);
  assert.match(prof(["report", file]).stdout, /RUNS +SPAN.*\n.* 200 +request\n/);
});

test("so do a span, a tag and a trace that are asked for, with no error", () => {
  for (const [name, ...flags] of [
    ["once", "--span", "once"],
    ["request", "--span", "request"],
    ["customer", "--tag", "customer=0"],
    ["trace", "--tag", "trace_id=4bf92f35"],
  ]) {
    const { total, error } = report(file, "wall", flags);
    assertTimed(name, total, truth[name]);
    assert.equal(error, 0, name);
  }
});

test("a span's CPU time is sampled, and has an error even if no sample met it", () => {
  for (const name of ["request", "once"])
    assert.ok(report(file, "cpu", ["--span", name]).error > 0);
});

test("a span that is open at the exit lasts until then", () => {
  const { total } = report(file, "wall", ["--span", "unended"]);
  assert.ok(total >= truth.unended.inner_ns / 1000 - ROUNDING_US, `${total} µs`);
});

test("a span's time goes to its own stacks, though most values of its tag met no sample", () => {
  const inQuery = stacks(file, "wall", ["--span", "query"]);
  assert.equal(weightOf(inQuery, "render"), 0);
  assert.ok(weightOf(inQuery, "ask_database") > 0.8 * totalOf(inQuery));
});

for (const env of [{ PROF_MODE: "spans" }, { PROF_CPU_HZ: "0" }, { PROF_WALL_HZ: "1" }]) {
  test(`spans are timed with ${Object.entries(env)[0].join("=")}`, () => {
    const run = observe([compile(TIMED)], env);
    assertSpans(report(run.file, "wall"), run.truth);
  });
}

test("spans are timed in a store", async (context) => {
  const site = new Site(context);
  const server = await site.serve();
  const target = site.launch([compile(TIMED)]);
  await target.ended;
  await server.stop();
  assertSpans(report(`--store=${site.store}`, "wall"), truthOf(target.output));
});

test("a range of time holds the part of a span that lies in it", () => {
  const run = observe([compile("api/one_span_between_sleeps.c")]);
  const whole = report(run.file, "wall", ["--span", "middle"]).total;
  assertTimed("middle", whole, run.truth.middle);
  const before = (us) =>
    report(run.file, "wall", ["--span", "middle", "--to", `${us / 1000}ms`]).total;
  // The first range that holds some of the span places its start.
  let cutUs = 0;
  while (!before((cutUs += 25_000))) assert.ok(cutUs < run.lifetimeUs);
  const flags = [
    "--span",
    "middle",
    "--from",
    `${cutUs / 1000}ms`,
    "--to",
    `${cutUs / 1000 + 7}ms`,
  ];
  assert.ok(Math.abs(report(run.file, "wall", flags).total - 7000) <= ROUNDING_US);
  const startUs = cutUs - before(cutUs);
  assert.equal(before(startUs - ROUNDING_US), 0);
  assert.ok(Math.abs(before(startUs + 1000) - 1000) <= ROUNDING_US);
});

test("a span that is open throughout an attachment has all of it", async (context) => {
  const here = place(context);
  const target = await here.serve({ command: [compile("api/waits_inside_a_span.c")] });
  const attached = await here.attach(target.pid);
  target.tell("\n");
  await target.printed(/did/);
  attached.child.kill("SIGINT");
  await attached.ended;
  const { total, spans } = report(attached.file, "wall");
  const [outer, inner] = ["outer", "inner"].map((name) => spans.find((span) => span.name === name));
  assert.ok(
    Math.abs(outer.total - total) <= ROUNDING_US + ROUNDING_SHARE * total,
    `${outer.total} of ${total}`,
  );
  assert.deepEqual([outer.runs, inner.runs], [null, 1]);
  assert.ok(inner.total >= 20_000);
});

test("millions of spans are all counted, in a stream that grows only with time", () => {
  const run = record([compile("api/spans_come_by_the_million.c")]);
  const { spans, elapsed_us } = report(run.file, "wall");
  assert.deepEqual(
    spans.map(({ runs }) => runs),
    [1_000_000, 1_000_000],
  );
  assert.ok(fs.statSync(run.file).size < 20_000 + elapsed_us / 10);
});

test("past the budget for tags, spans stay exact and tags are sampled", () => {
  const run = observe([compile("api/a_tag_has_too_many_values_to_time.c")]);
  const requests = report(run.file, "wall", ["--span", "request"]);
  assert.equal(requests.error, 0);
  assert.equal(requests.spans.find(({ name }) => name === "request").runs, run.truth.request.runs);
  assert.ok(!codesOf(requests).includes("capped-labels"));
  const large = report(run.file, "wall", ["--tag", "customer=large"]);
  const ratio = (large.total * 1000) / run.truth.large.elapsed_ns;
  assert.ok(large.error > 0 && ratio > 0.6 && ratio < 1.4, `${ratio} of its time`);
});
