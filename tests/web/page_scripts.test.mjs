// A script's frames are told from native ones, in the page and in the JSON.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { record, report, root, stacks } from "../e2e/harness.mjs";
import { launch, open, write } from "./browser.mjs";
import { shopRecording } from "./recording.mjs";
import { exportedLines, goTo, inMenu, linesOf } from "./shown.mjs";

const PYTHON = "/usr/bin/python3";
const skip = !fs.existsSync(PYTHON) && `${PYTHON} is not installed`;
const script = path.join(root, "tests/programs/python/known_shares.py");
const recording = skip ? undefined : record([PYTHON, script, "1"]).file;
const browser = await launch();
after(() => browser.close());

const legendOf = (page) => page.locator("footer > span").allTextContents();

test("the JSON gives each function's kind", { skip }, () => {
  const { functions } = report(recording, "wall", ["--group-by", "thread"]);
  const kindOf = (pattern) => functions.find(({ name }) => pattern.test(name)).kind;
  assert.deepEqual(
    [/^in_a_loop$/, /^deflate$/, /^__libc_start_main/, /^\[wait/, /^python3 \(/].map(kindOf),
    ["python", "native", "system", "label", "group"],
  );
});

test("a page with script frames opens coloured by kind", { skip }, async (t) => {
  const page = await open(t, browser, write(recording, "html", ["--embed-source"]));
  const legend = await legendOf(page);
  assert.ok(
    ["Python", "Native", "System"].every((kind) => legend.includes(kind)),
    String(legend),
  );
  await inMenu(page, "View", "Colour by", (list) => list.selectOption("Application or system"));
  assert.equal((await legendOf(page))[0], "Application");
  await goTo(page, "#search=in_a_loop");
  await page.keyboard.press("n");
  await page.waitForSelector(".panel dl");
  const panel = await page.innerText(".panel");
  assert.match(panel, /Kind\s+Python/);
  assert.match(panel, /total \+= number \* number/);
});

test("the preset for script frames is the flag's", { skip }, async (t) => {
  const page = await open(t, browser, write(recording, "html"), { fragment: "#type=wall" });
  await inMenu(page, "Filter", "Script frames only", (box) => box.click());
  const expected = linesOf(stacks(recording, "wall", ["--preset", "script"]));
  assert.deepEqual((await exportedLines(page)).sort(), expected);
  assert.ok(!(await legendOf(page)).includes("System"));
});

test("a native program's page does not offer that preset", async (t) => {
  const page = await open(t, browser, write(shopRecording(), "html"));
  assert.equal(await page.getByLabel("Script frames only").count(), 0);
  assert.equal(await page.getByLabel("Application code only").count(), 1);
});
