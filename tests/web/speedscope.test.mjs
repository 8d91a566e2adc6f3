// Speedscope's own page reads each export, and saves what it understood.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import Ajv from "ajv";
import {
  awkwardRecording,
  costs,
  costsOfStacks,
  exported,
  exportedJson,
} from "../e2e/export_harness.mjs";
import { report, root, scratch } from "../e2e/harness.mjs";
import { launch } from "./browser.mjs";
import { shopRecording } from "./recording.mjs";

const RELEASE = path.join(root, "node_modules/speedscope/dist/release");
// Only a hang may reach this, however busy the machine is.
const HANG_MS = 120_000;

const browser = await launch();
after(() => browser.close());
const shop = shopRecording();

async function savedBySpeedscope(t, file) {
  const script = path.join(scratch(), "profile.js");
  const base64 = fs.readFileSync(file, "base64");
  fs.writeFileSync(script, `speedscope.loadFileFromBase64("${path.basename(file)}", "${base64}")`);
  const page = await browser.newPage();
  t.after(() => page.close());
  page.setDefaultTimeout(HANG_MS);
  await page.goto(`${pathToFileURL(RELEASE).href}/index.html#localProfilePath=${script}`);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByText("Export").dispatchEvent("click"),
  ]);
  return JSON.parse(fs.readFileSync(await download.path(), "utf8"));
}

function stacksOfEvents({ shared, profiles }, scale) {
  const stacks = [];
  for (const { events } of profiles) {
    const frames = [];
    events.forEach(({ type, frame, at }, index) => {
      const weight = frames.length ? Math.round((at - events[index - 1].at) / scale) : 0;
      if (weight) stacks.push({ frames: [...frames], weight });
      if (type === "O") frames.push(shared.frames[frame].name);
      else frames.pop();
    });
  }
  return stacks;
}

for (const [name, type, recording, scale = 1] of [
  ["shop.speedscope.json", "cpu", shop],
  ["shop.speedscope.json", "alloc-count", shop],
  ["awkward.speedscope.json", "cpu", awkwardRecording()],
  ["shop.cpuprofile", "cpu", shop],
  ["shop.pb.gz", "cpu", shop, 1000],
  ["callgrind.out.1", "cpu", shop],
]) {
  test(`speedscope reads ${type} from ${name}`, async (t) => {
    const saved = await savedBySpeedscope(t, exported(recording, name, ["--type", type]));
    assert.deepEqual(costsOfStacks(stacksOfEvents(saved, scale)), costs(report(recording, type)));
  });
}

test("each unit, and an empty profile, fits speedscope's schema", () => {
  const schema = JSON.parse(fs.readFileSync(path.join(RELEASE, "file-format-schema.json"), "utf8"));
  const fits = new Ajv().compile(schema);
  const units = { cpu: "microseconds", live: "bytes", "live-count": "none", mapped: "bytes" };
  for (const [type, unit] of Object.entries(units)) {
    const file = exportedJson(shop, "a.speedscope.json", ["--type", type]);
    assert.ok(fits(file), JSON.stringify(fits.errors));
    assert.equal(file.profiles[0].unit, unit);
  }
});
