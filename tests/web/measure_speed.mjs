// Times the page, and speedscope, on 100,000 stacks and a million samples.
// Not a test: times depend on the machine.
// Usage: node tests/web/measure_speed.mjs [--no-speedscope] [RUNS]
import fs from "node:fs";
import os from "node:os";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { launch, write } from "./browser.mjs";
import { measureSpeedscope, speedscopeAddress } from "./measure_speedscope.mjs";
import { largeRecording } from "./recording.mjs";

// Runs in the page. Each time ends after the frame that shows the result.
async function measure() {
  const shown = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  while (!document.querySelector("footer p")) await shown();
  await shown();
  const times = { "first paint": performance.now() };
  const time = async (name, action) => {
    await shown();
    const start = performance.now();
    await action();
    await shown();
    times[name] = performance.now() - start;
  };
  while (!document.querySelector(".time-legend span")) await shown();
  times["chart over time"] = performance.now();
  const canvas = document.querySelector(".graph canvas");
  const input = document.querySelector(".search input");
  const { left, top } = canvas.getBoundingClientRect();
  const point = (type, clientY) =>
    canvas.dispatchEvent(new MouseEvent(type, { clientX: left + 5, clientY }));
  const search = (value) => Object.assign(input, { value }).dispatchEvent(new Event("input"));
  await time("first tooltip", () => point("mousemove", top + 90));
  await time("zoom in", () => point("click", top + 90));
  await time("zoom out", () => point("click", top + 10));
  await time("search, many matches", () => search("module_1"));
  await time("next match", () =>
    input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" })),
  );
  await time("search, few matches", () => search("function_1234"));
  const press = (selector, key) =>
    document.querySelector(selector).dispatchEvent(new KeyboardEvent("keydown", { key }));
  await time("clear the search", () => search(""));
  await time("choose a range", () => press(".time-plot", "+"));
  await time(
    "open the flame chart",
    () =>
      new Promise((done) => {
        addEventListener("hashchange", done);
        location.hash = "view=chart";
      }),
  );
  await time("zoom the flame chart", () => press(".time-pane", "+"));
  return times;
}

const { values: options, positionals } = parseArgs({
  options: { "no-speedscope": { type: "boolean" } },
  allowPositionals: true,
});
const recording = largeRecording(100_000, 1_000_000);
const file = write(recording, "html");
const speedscope = options["no-speedscope"] ? null : speedscopeAddress(recording);
const browser = await launch();

async function visit(address, measurer) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, offline: true });
  await page.goto(address, { waitUntil: "commit" });
  const times = await page.evaluate(measurer);
  await page.close();
  return times;
}

const runs = [];
for (let run = 0; run < Number(positionals[0] ?? 7); run++) {
  const ours = await visit(pathToFileURL(file).href, measure);
  runs.push({ ...ours, ...(speedscope && (await visit(speedscope, measureSpeedscope))) });
}
console.log(
  `Chromium ${browser.version()}, ${os.cpus().length} cores, load ${os.loadavg()[0].toFixed(1)}`,
);
await browser.close();

console.log(`page: ${(fs.statSync(file).size / 1e6).toFixed(1)} MB`);
const medians = {};
for (const name of Object.keys(runs[0])) {
  const times = runs.map((run) => Math.round(run[name])).sort((a, b) => a - b);
  medians[name] = times[times.length >> 1];
  console.log(`${name}: median ${medians[name]} ms, from ${times[0]} to ${times.at(-1)}`);
}
if (speedscope) {
  const ratio = medians["speedscope, first paint"] / medians["first paint"];
  console.log(`speedscope takes ${ratio.toFixed(2)} times as long to first paint`);
}
