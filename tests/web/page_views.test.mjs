// The table, the sandwich, the side panel, and the ways to arrange, colour and export the graph.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { formatAmount } from "../../collector/web/base/format.js";
import { ROW_PX } from "../../collector/web/draw/measures.js";
import { compile, prof, report, scratch, stacks } from "../e2e/harness.mjs";
import {
  colourOf,
  crumbs,
  frameAt,
  framesOf,
  hover,
  launch,
  middleOf,
  navigate,
  open,
  painted,
  readTooltip,
  write,
} from "./browser.mjs";
import { Recording, largeRecording, shopRecording } from "./recording.mjs";
import { cellsOf, exported, exportedLines, inMenu, linesOf, timeCells } from "./shown.mjs";

const recording = shopRecording();
const file = write(recording, "html");
const folded = stacks(recording);
const frames = framesOf(folded);
const [all] = frames;
const inRequest = (...names) => frameAt(frames, "main", "handle_request", ...names);
const browser = await launch();
after(() => browser.close());

const ROWS = ".functions:visible tbody tr";
const follow = (page, name) =>
  navigate(page, () => page.getByRole("link", { name, exact: true }).first().click());
const namesInTable = async (page) => (await cellsOf(page, ROWS)).map((cells) => cells[4]);

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await painted(page);
}

test("the table has the report's functions, and sorts and searches them", async (t) => {
  const page = await open(t, browser, file);
  await follow(page, "Table");
  const { functions, total } = report(recording, "cpu", ["--limit", "100"]);
  assert.deepEqual(
    (await cellsOf(page, ROWS)).map((cells) => cells.slice(0, 5)).sort(),
    functions
      .map((row) => [...timeCells(row.self, total), ...timeCells(row.total, total), row.name])
      .sort(),
  );
  assert.deepEqual((await namesInTable(page)).slice(0, 3), ["parse", "compress", "hash_key"]);
  const sortBy = async (name) => {
    await page.getByRole("button", { name, exact: true }).click();
    return namesInTable(page);
  };
  assert.equal((await sortBy("Total"))[2], "parse");
  assert.equal((await sortBy("Total"))[0], "operator[]");
  assert.equal(await page.locator("[aria-sort=ascending]").textContent(), "Total");
  assert.deepEqual(await sortBy("Function"), functions.map(({ name }) => name).sort());
  assert.deepEqual((await sortBy("Where")).slice(0, 2), ["hash_key", "parse"]);
  await page.getByRole("textbox").fill("co");
  assert.deepEqual(await namesInTable(page), ["compress", "copy_text"]);
});

test("a long table is bounded, and grows when asked", async (t) => {
  const page = await open(t, browser, write(largeRecording(100, 100), "html"), {
    fragment: "#view=table",
  });
  assert.equal(await page.locator(ROWS).count(), 200);
  await page.getByRole("button", { name: "Show more" }).click();
  assert.equal(await page.locator(ROWS).count(), 400);
});

test("the sandwich merges a function's callers and callees, and counts recursion once", async (t) => {
  const page = await open(t, browser, file, { fragment: "#view=sandwich" });
  const title = () => page.locator(".halves h2").first().textContent();
  const step = async (...keys) => {
    await press(page, ...keys);
    const { name, rows } = await readTooltip(page);
    return [name, ...rows["On this path"]];
  };
  assert.equal(await title(), "Callers of parse (4.10 s, 41%)");
  assert.deepEqual(await step("ArrowDown"), ["parse", "2.50 s", "25%"]);
  assert.deepEqual(await step("ArrowRight"), ["copy_text", "600 ms", "6%"]);
  await press(page, "Enter");
  assert.equal(await title(), "Callers of copy_text (1.99 s, 20%)");
  await page.getByRole("img", { name: "Callers" }).focus();
  assert.deepEqual(await step("ArrowUp"), ["render", "1.39 s", "14%"]);
  assert.deepEqual(await step("ArrowRight", "ArrowUp"), ["handle_request", "600 ms", "6%"]);
  await follow(page, "lookup");
  assert.equal(await title(), "Callers of lookup (2.00 s, 20%)");
});

test("the sandwich opens at the function, however deep it is", async (t) => {
  const made = new Recording();
  made.cpu(made.stack(Array.from({ length: 200 }, (_, depth) => `level_${depth}`)));
  const page = await open(t, browser, write(made.save(), "html"), { fragment: "#view=sandwich" });
  const { x, y, height } = await page.getByRole("img", { name: "Callers" }).boundingBox();
  await page.mouse.move(x + 10, y + height - ROW_PX / 2);
  assert.equal((await readTooltip(page)).name, "level_199");
});

test("the side panel describes the zoomed frame, or the chosen function", async (t) => {
  const page = await open(t, browser, file);
  await page.mouse.click(...(await middleOf(page, inRequest("parse"), all)));
  await painted(page);
  const costs = async () =>
    (await cellsOf(page, ".panel .costs tr")).map((cells) => cells.slice(0, 3).join(" "));
  const lines = async () =>
    (await cellsOf(page, ".lines tr")).map((cells) => cells.join(" ").trim());
  assert.deepEqual(await costs(), [
    "Total 4.10 s 41%",
    "Self 1.00 s 10%",
    "All 2 frames 4.10 s 41%",
  ]);
  assert.deepEqual(await lines(), ["44 1.00 s 10%", "52 3.10 s 31%"]);
  assert.deepEqual(await page.locator("dd").allTextContents(), [
    "Native",
    "shop",
    "/srv/shop/json.c:40",
    "No",
  ]);
  await follow(page, "Table");
  assert.deepEqual(await costs(), ["Total 4.10 s 41%", "Self 3.50 s 35%"]);
  assert.deepEqual(await lines(), ["44 3.50 s 35%", "52 600 ms 6%"]);
  const { error } = report(recording).functions.find(({ name }) => name === "parse");
  // The page keeps variances as rounded logarithms.
  const shownUs = (await cellsOf(page, ".panel .costs tr"))[0][3].match(/^±(\d+) ms$/)[1] * 1000;
  assert.ok(Math.abs(shownUs - error) < error / 100, `${shownUs}, not ${error}`);
  await follow(page, "hash_key");
  assert.equal(await page.locator("dd").last().textContent(), "Yes");
  await page.getByRole("button", { name: "Hide the side panel" }).click();
  assert.equal(await page.locator(".panel").isVisible(), false);
  await press(page, "d");
  await follow(page, "Hide");
  assert.ok(!(await namesInTable(page)).includes("hash_key"));
  await follow(page, "render");
  await follow(page, "Ignore");
  await follow(page, "copy_text");
  await follow(page, "Focus");
  assert.deepEqual(await exportedLines(page), ["main;handle_request;parse;copy_text 600000"]);
});

test("embedded source is shown beside its cost, as text", async (t) => {
  const source = path.join(scratch(), "hot.c");
  fs.writeFileSync(source, 'void hot(void)\n{\n    puts("</script><img src=x>");\n}\n');
  // A file that changed after the recording is not embedded.
  fs.utimesSync(source, 0, 0);
  const made = new Recording();
  made.cpu(made.stack([{ name: "hot", file: source, declared: 1, line: 3 }]), { samples: 7 });
  const page = await open(t, browser, write(made.save(), "html", ["--embed-source"]));
  await navigate(page, () => page.locator(".findings a").click());
  assert.deepEqual((await cellsOf(page, ".lines tr"))[1], [
    "3",
    "70.0 ms",
    "100%",
    '    puts("</script><img src=x>");',
  ]);
});

test("callees go heaviest first, by name, or as they were first called", async (t) => {
  const made = new Recording();
  const samples = { second: 2, third: 3, first: 1 };
  for (const name of ["third", "first", "second"]) made.stack([name]);
  for (const name of ["second", "first", "third"])
    made.cpu(made.stack([name]), { samples: samples[name] });
  const page = await open(t, browser, write(made.save(), "html"));
  for (const order of ["third second first", "first second third", "second first third"]) {
    let left = 0;
    for (const name of order.split(" ")) {
      const frame = { path: [name], left, total: samples[name] };
      assert.equal((await hover(page, frame, { left: 0, total: 6 })).name, name, order);
      left += samples[name];
    }
    await press(page, "o");
  }
});

test("the graph reverses, turns into a flame, and has a minimap", async (t) => {
  const page = await open(t, browser, file);
  await press(page, "b");
  const reversed = framesOf(
    folded.map((stack) => ({ ...stack, frames: [...stack.frames].reverse() })),
  );
  const { name, rows } = await hover(page, frameAt(reversed, "copy_text", "render"), reversed[0]);
  assert.deepEqual(
    [name, rows["On this path"], rows.Total],
    ["render", ["1.39 s", "14%"], ["1.40 s", "14%"]],
  );
  await press(page, "b", "i", "m", "h");
  assert.equal(await page.locator(".findings").isVisible(), false);
  const { x, y, width, height } = await page.locator(".graph").boundingBox();
  await page.mouse.move(x + width * 0.9, y + height - 2.5 * ROW_PX);
  assert.equal((await readTooltip(page)).name, "compress");
  const map = await page.locator(".minimap").boundingBox();
  await page.mouse.click(map.x + map.width * 0.9, map.y + 2);
  assert.deepEqual(await crumbs(page), ["all", "worker", "compress"]);
  await painted(page);
  const [whole, outline] = await Promise.all(
    [".minimap", ".minimap div"].map((part) => page.locator(part).boundingBox()),
  );
  assert.ok(
    Math.abs(outline.x - whole.x - 0.75 * whole.width) < 1 &&
      Math.abs(outline.width - whole.width / 4) < 1,
  );
});

test("each colouring has its legend, and tells the right frames apart", async (t) => {
  const page = await open(t, browser, file);
  const cases = {
    Binary: ["shop"],
    File: ["shop.c", "json.c", "hash.h"],
    Function: ["A function has the same colour everywhere"],
    "Frame kind": ["Native", "Inlined"],
    Heat: ["Self ≥ 20%", "Self ≥ 5%", "Less"],
    "Application or system": ["Application"],
  };
  const seen = new Set();
  for (const [label, legend] of Object.entries(cases)) {
    await inMenu(page, "View", "Colour by", (list) => list.selectOption({ label }));
    assert.deepEqual(await page.locator("footer > span").allTextContents(), legend);
    const colour = (...names) => colourOf(page, inRequest(...names), all);
    assert.equal(await colour("parse", "copy_text"), await colour("render", "copy_text"));
    seen.add(`${await colour("lookup", "hash_key")} ${await colour("render")}`);
  }
  assert.equal(seen.size, Object.keys(cases).length);
});

test("right-aligned names are drawn at the right, and keep their ends", async (t) => {
  const made = new Recording();
  made.cpu(made.stack([`start_${"x".repeat(400)}_end`]));
  const page = await open(t, browser, write(made.save(), "html"));
  await page.evaluate(() => {
    window.written = [];
    CanvasRenderingContext2D.prototype.fillText = function (text) {
      window.written.push(`${this.textAlign} ${text}`);
    };
  });
  await press(page, "l");
  assert.match((await page.evaluate(() => window.written)).join("\n"), /^right …x+_end$/m);
});

test("an exported SVG holds the view, and zooms and searches by itself in both themes", async (t) => {
  const hostile = "]]></script><img src=x>\ufffe";
  const page = await open(t, browser, file, {
    fragment: `#ignore=worker&order=name&rename=${encodeURIComponent(`lookup=>${hostile}`)}`,
  });
  const saved = await exported(page, "Flame graph as SVG");
  const kept = framesOf(folded.filter((stack) => stack.frames[0] === "main"));
  const titleOf = ({ path: names, total }) =>
    `${names.at(-1) ?? "all"} (${timeCells(total, kept[0].total).join(", ")})`;
  const expected = kept
    .map((frame) => titleOf(frame).replace("lookup", hostile.slice(0, -1)))
    .sort();
  const titles = async (svg, selector = "#frames") =>
    (await svg.locator(`${selector} title`).allTextContents()).map((title) =>
      title.replace(/[\ufffd\ufffe]/, ""),
    );
  const picture = await open(t, browser, saved, { ready: "svg", javaScriptEnabled: false });
  assert.deepEqual((await titles(picture)).sort(), expected);
  const svg = await open(t, browser, saved, { ready: ".controls" });
  assert.deepEqual(await titles(svg), await titles(picture));
  await svg.locator("#frames g", { hasText: "render (" }).click();
  assert.equal((await titles(svg)).length, 6);
  await press(svg, "t");
  assert.equal(
    await svg.locator("#background").evaluate((back) => getComputedStyle(back).fill),
    "rgb(22, 24, 28)",
  );
  await svg.locator("button").first().click();
  await svg.locator("input").fill("^c.*t$");
  await painted(svg);
  assert.deepEqual(await titles(svg, ".match"), ["copy_text (1.39 s, 19%)"]);
});

test("folded stacks are those under the zoomed frame", async (t) => {
  const page = await open(t, browser, file);
  await page.mouse.click(...(await middleOf(page, inRequest("render"), all)));
  assert.deepEqual(
    await exportedLines(page),
    linesOf(folded.filter((stack) => stack.frames.includes("render"))),
  );
});

test("a leak verdict leads the findings, and its link undoes the filters", async (t) => {
  const leaky = path.join(scratch(), "leaks.prof");
  const result = prof([
    "leaks",
    "-o",
    leaky,
    "--",
    compile("web/loses_blocks.c", { flags: ["-O0"] }),
  ]);
  assert.equal(result.status, 0, result.stderr);
  const page = await open(t, browser, write(leaky, "html"), { fragment: "#ignore=." });
  await page.getByRole("button", { name: "More" }).click();
  const finding = page.locator(".findings a").first();
  const lost = formatAmount(
    report(leaky, "lost").functions.find(({ name }) => name === "lose").total,
    "bytes",
  );
  assert.match(await finding.textContent(), new RegExp(`^lose has lost ${lost}`));
  await navigate(page, () => finding.click());
  assert.match(page.url(), /#type=lost&findings=all&zoom=/);
  assert.equal((await crumbs(page)).at(-1), "lose");
});

test("keys switch views, open the filters and export, and every view fits 900 px", async (t) => {
  const page = await open(t, browser, file, { viewport: { width: 900, height: 700 } });
  for (const view of ["Flame chart", "Table", "Sandwich", "Flame graph"]) {
    await press(page, "v");
    assert.equal(await page.locator(".views [aria-current]").textContent(), view);
    assert.deepEqual(
      await page.locator("html").evaluate((html) => [html.scrollWidth, html.scrollHeight]),
      [900, 700],
    );
  }
  await press(page, "c", "g", "a", "f", "w", "Enter", "Escape");
  assert.equal(new URL(page.url()).hash, "#group=process&focus=w&preset=app&colour=binary");
  assert.equal(await page.locator("details[open]").count(), 0);
  for (const [key, name] of [
    ["e", "cpu.svg"],
    ["E", "cpu.folded"],
  ]) {
    const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press(key)]);
    assert.equal(download.suggestedFilename(), name);
  }
});
