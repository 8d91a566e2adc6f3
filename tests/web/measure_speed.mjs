// Times the page on 100,000 stacks and a million samples. Not a test: times depend on the machine.
// Usage: node tests/web/measure_speed.mjs [RUNS]
import fs from "node:fs";
import { pathToFileURL } from "node:url";
import { launch, write } from "./browser.mjs";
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
    action();
    await shown();
    times[name] = performance.now() - start;
  };
  const canvas = document.querySelector("canvas");
  const input = document.querySelector("input");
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
  return times;
}

const file = write(largeRecording(100_000, 1_000_000), "html");
const browser = await launch();
const runs = [];
for (let run = 0; run < Number(process.argv[2] ?? 7); run++) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(pathToFileURL(file).href, { waitUntil: "commit" });
  runs.push(await page.evaluate(measure));
  await page.close();
}
await browser.close();

console.log(`page: ${(fs.statSync(file).size / 1e6).toFixed(1)} MB`);
for (const name of Object.keys(runs[0])) {
  const times = runs.map((run) => Math.round(run[name])).sort((a, b) => a - b);
  console.log(
    `${name}: median ${times[times.length >> 1]} ms, from ${times[0]} to ${times.at(-1)}`,
  );
}
