// The page of another tool's profile opens on the file's own type, and has no tab that it lacks.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { CALLGRIND, PERF_SCRIPT, cpuprofile, saved, smallPprof } from "../e2e/import_harness.mjs";
import { launch, open, write } from "./browser.mjs";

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
