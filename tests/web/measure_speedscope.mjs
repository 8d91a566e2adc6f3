// Opens a recording in speedscope, as its own command does, for measure_speed.mjs to compare with.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { prof, scratch } from "../e2e/harness.mjs";

const NAME = "measured";
const VIEWER = fileURLToPath(
  new URL("../../node_modules/speedscope/dist/release/index.html", import.meta.url),
);

// Speedscope's own format, with each stack once. That spares it the times that prof's page holds.
function convert(recording) {
  const folded = path.join(scratch(), "stacks.folded");
  const result = prof(["report", recording, "--format", "folded", "-o", folded]);
  if (result.status !== 0) throw new Error(result.stderr);
  const indices = new Map();
  const indexOf = (name) => indices.get(name) ?? indices.set(name, indices.size).get(name);
  const [samples, weights] = [[], []];
  for (const line of fs.readFileSync(folded, "utf8").trimEnd().split("\n")) {
    const split = line.lastIndexOf(" ");
    samples.push(line.slice(0, split).split(";").map(indexOf));
    weights.push(Number(line.slice(split + 1)));
  }
  const endValue = weights.reduce((sum, weight) => sum + weight);
  return JSON.stringify({
    $schema: "https://www.speedscope.app/file-format-schema.json",
    name: NAME,
    shared: { frames: [...indices.keys()].map((name) => ({ name })) },
    profiles: [
      {
        type: "sampled",
        name: NAME,
        unit: "microseconds",
        startValue: 0,
        endValue,
        samples,
        weights,
      },
    ],
  });
}

// The address of speedscope with the recording in it. Every file is local.
export function speedscopeAddress(recording) {
  const script = path.join(scratch(), "profile.js");
  const base64 = Buffer.from(convert(recording)).toString("base64");
  fs.writeFileSync(script, `speedscope.loadFileFromBase64("${NAME}.speedscope.json", "${base64}")`);
  return `${pathToFileURL(VIEWER).href}#localProfilePath=${script}`;
}

// Runs in the page. Speedscope takes its title from the profile once it has read it, and then adds
// the canvases of its graph to the one that it starts with.
export async function measureSpeedscope() {
  const shown = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  while (!document.title.startsWith("measured")) await shown();
  const read = performance.now();
  while (document.querySelectorAll("canvas").length < 2) await shown();
  await shown();
  return { "speedscope, profile read": read, "speedscope, first paint": performance.now() };
}
