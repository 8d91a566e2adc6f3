// The page of another tool's profile opens on the file's own type, and has no tab that it lacks.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import {
  CALLGRIND,
  PERF_SCRIPT,
  cpuprofile,
  functionOf,
  jsonOf,
  saved,
  smallPprof,
} from "../e2e/import_harness.mjs";
import { stacks, sum } from "../e2e/harness.mjs";
import { launch, open, write } from "./browser.mjs";
import { exportedLines, goTo, linesOf } from "./shown.mjs";

const browser = await launch();
after(() => browser.close());

for (const [format, contents, headline] of [
  ["folded", "main;work 12\nmain 3\n", "Samples 15 in all"],
  ["pprof", smallPprof(), "CPU 30.0 ms in all"],
  ["cpuprofile", cpuprofile(), "CPU 700 µs in all"],
  ["callgrind", CALLGRIND, "Ir 100 in all"],
  ["perf script", PERF_SCRIPT, "CPU 4.00 ms in all"],
]) {
  test(format, async (context) => {
    const page = await open(context, browser, write(saved(contents), "html"));
    const text = await page.innerText("body");
    assert.ok(text.includes(`${format} profile`) && text.includes(headline), text);
    assert.doesNotMatch(text, /Off-CPU|Allocated|exit \d|complete stacks|NaN|undefined/);
  });
}

test("a file with no times has no view of time, and no count of samples", async (t) => {
  const fragment = "#view=chart&from=5";
  const page = await open(t, browser, write(saved(CALLGRIND), "html"), { fragment });
  assert.deepEqual(await page.locator(".views a").allTextContents(), [
    "Flame graph",
    "Table",
    "Sandwich",
  ]);
  assert.equal(await page.locator(".over-time, .flame-chart, option[value=call]").count(), 0);
  assert.match(await page.getByRole("alert").innerText(), /has no times, so all of it is shown/);
  await goTo(page, "#search=main");
  await page.keyboard.press("n");
  await page.waitForSelector(".panel .costs");
  assert.doesNotMatch(await page.innerText(".panel"), /sample|±/);
});

test("a file with no ids has none in the names of its groups", async (t) => {
  const file = saved("main 3\n");
  const page = await open(t, browser, write(file, "html"));
  for (const group of ["process", "thread"]) {
    const lines = linesOf(stacks(file, "samples", ["--group-by", group]));
    assert.match(lines.join(), /^[^()]+;main 3$/);
    await goTo(page, `#group=${group}`);
    assert.deepEqual(await exportedLines(page), lines);
  }
});

test("imported wall time is charted as threads, and not as cores", async (t) => {
  const samples = { samples: [[0], [0]], weights: [100, 200], startValue: 0, endValue: 300 };
  const speedscope = {
    $schema: "https://www.speedscope.app/file-format-schema.json",
    shared: { frames: [{ name: "main" }] },
    profiles: [{ type: "sampled", name: "one", unit: "milliseconds", ...samples }],
  };
  const page = await open(t, browser, write(saved(JSON.stringify(speedscope)), "html"));
  await page.locator(".time-plot").hover();
  const text = await page.innerText(".over-time");
  assert.match(text, /Total\s+1\.00 threads/);
  assert.doesNotMatch(text, /cores|CPU|Heap|RSS/i);
});

test("a trace from Chromium names the page's work, and opens as a page", async (t) => {
  const file = saved("");
  const traced = await browser.newPage();
  await browser.startTracing(traced, {
    path: file,
    categories: ["disabled-by-default-v8.cpu_profiler"],
  });
  // The tracer's own sampler starts at no set time, and the console's starts at once.
  await traced.evaluate(`(function spin() {
    console.profile();
    let total = 0;
    for (let i = 0; i < 2e8; i++) total += Math.sqrt(i);
    console.profileEnd();
    return total;
  })()`);
  await browser.stopTracing();
  await traced.close();
  const events = JSON.parse(fs.readFileSync(file)).traceEvents;
  const report = jsonOf(file, "--type", "wall");
  assert.ok(functionOf(report, "spin").self > 0);
  const chunks = events.filter(({ name }) => name === "ProfileChunk");
  const counts = chunks.map(({ args }) => args.data.timeDeltas?.length ?? 0);
  assert.ok(report.samples <= sum(counts));
  const page = await open(t, browser, write(file, "html"));
  assert.match(await page.innerText("body"), /Chrome trace profile/);
});
