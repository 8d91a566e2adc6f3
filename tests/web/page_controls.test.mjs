// Every control of the page, on a recording whose weights are known.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { stacks } from "../e2e/harness.mjs";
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
import { Recording, shopRecording } from "./recording.mjs";

const recording = shopRecording();
const file = write(recording, "html");
const frames = framesOf(stacks(recording));
const [all] = frames;
const inRequest = (...names) => frameAt(frames, "main", "handle_request", ...names);
const browser = await launch();
after(() => browser.close());

const click = async (page, frame, zoomed) =>
  page.mouse.click(...(await middleOf(page, frame, zoomed)));
const matched = (page) => page.locator("#matches").textContent();
const currentType = (page) => page.locator(".types [aria-current]").getAttribute("href");
const theme = (page) => page.locator("html").getAttribute("data-theme");

test("the first screen has the command, the findings and the graph, even 900 px wide", async (t) => {
  const page = await open(t, browser, file, { viewport: { width: 900, height: 700 } });
  assert.equal(await page.locator("h1").textContent(), "./shop --port 8080");
  assert.deepEqual(await page.locator(".findings a").allTextContents(), [
    "parse uses 35% of the CPU (3.50 s) at json.c:44",
    "compress uses 25% of the CPU (2.50 s) at shop.c:11",
    "hash_key uses 20% of the CPU (2.00 s) at hash.h:5",
    "parse allocates 5.00 MiB (62%) at json.c:44",
    "load_cart allocates 3.00 MiB (38%) at shop.c:11",
    "load_cart still holds 3.00 MiB at the end (75%) at shop.c:11",
  ]);
  const graph = await page.locator(".graph").boundingBox();
  assert.ok(graph.height > 350 && graph.y + graph.height <= 700, JSON.stringify(graph));
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 900);
});

test("a finding links to its frame, in its type", async (t) => {
  const page = await open(t, browser, file);
  await navigate(page, () => page.getByText("still holds").click());
  assert.equal(await currentType(page), "#type=live");
  assert.deepEqual(await crumbs(page), ["all", "main", "handle_request", "load_cart"]);
  await navigate(page, () => page.getByText("uses 25%").click());
  assert.equal(await currentType(page), "#type=cpu");
  assert.deepEqual(await crumbs(page), ["all", "worker", "compress"]);
});

test("the tooltip gives cost, place and uncertainty, and counts recursion once", async (t) => {
  const page = await open(t, browser, file);
  const parse = await hover(page, inRequest("parse"), all);
  assert.deepEqual(parse.rows, {
    Total: ["4.10 s", "41%"],
    Self: ["1.00 s", "10%"],
    "Total in all 2 frames": ["4.10 s", "41%"],
    "Self in all 2 frames": ["3.50 s", "35%"],
  });
  assert.match(parse.text, /\/srv\/shop\/json\.c:40 · shop\n/);
  assert.match(parse.text, /410 samples, ±\d+ ms/);
  assert.match(parse.text, /json\.c:52$/);
  assert.match(
    (await hover(page, inRequest("lookup", "hash_key"), all)).text,
    /hash\.h:3 · shop · inlined/,
  );
  await page.mouse.move(0, 0);
  assert.equal(await page.getByRole("tooltip").count(), 0);
});

test("a click zooms; breadcrumbs, Back, Forward and reloading follow it", async (t) => {
  const page = await open(t, browser, file);
  const render = inRequest("render");
  await click(page, render, all);
  assert.deepEqual(await crumbs(page), ["all", "main", "handle_request", "render"]);
  const tiny = await hover(page, inRequest("render", "operator[]"), render);
  assert.deepEqual([tiny.name, tiny.rows.Total], ["operator[]", ["10.0 ms", "0.1%"]]);
  await navigate(page, () => page.locator(".breadcrumbs").getByText("main").click());
  assert.deepEqual(await crumbs(page), ["all", "main"]);
  await navigate(page, () => page.goBack());
  assert.equal((await crumbs(page)).at(-1), "render");
  await navigate(page, () => page.goBack());
  assert.deepEqual(await crumbs(page), []);
  await navigate(page, () => page.goForward());
  await page.reload();
  await page.waitForSelector(".breadcrumbs a");
  assert.equal((await crumbs(page)).at(-1), "render");
  await click(page, all, all);
  assert.deepEqual(await crumbs(page), []);
});

test("functions that share a name are zoomed apart", async (t) => {
  const made = new Recording();
  made.cpu(made.stack([{ name: "init", file: "a.c" }]), { samples: 3 });
  made.cpu(made.stack([{ name: "init", file: "b.c" }]), { samples: 1 });
  const page = await open(t, browser, write(made.save(), "html"));
  const whole = { left: 0, total: 4 };
  await click(page, { path: ["init"], left: 3, total: 1 }, whole);
  assert.match((await hover(page, { path: ["init"], left: 0, total: 1 }, whole)).text, /b\.c:10/);
});

test("search gives the matched share, colours the matches and steps through them", async (t) => {
  const page = await open(t, browser, file);
  const before = await colourOf(page, inRequest("render", "copy_text"), all);
  await page.getByRole("textbox").pressSequentially("copy");
  assert.equal(await matched(page), "Matched 20% (1.99 s), 2 places");
  const match = await colourOf(page, inRequest("render", "copy_text"), all);
  assert.notEqual(match, before);
  assert.equal(await colourOf(page, inRequest("parse", "copy_text"), all), match);
  assert.notEqual(await colourOf(page, inRequest("render"), all), match);

  await page.getByRole("button", { name: "Next match" }).click();
  assert.deepEqual((await crumbs(page)).slice(-2), ["render", "copy_text"]);
  await page.getByRole("textbox").press("Enter");
  assert.deepEqual((await crumbs(page)).slice(-2), ["parse", "copy_text"]);
  assert.match(await matched(page), /place 2 of 2$/);
  await page.getByRole("button", { name: "Previous match" }).click();
  assert.match(await matched(page), /place 1 of 2$/);
  await page.getByRole("textbox").press("Shift+Enter");
  assert.match(await matched(page), /place 2 of 2$/);
});

test("search is plain or a regular expression, and a bad expression gets a message", async (t) => {
  const page = await open(t, browser, file);
  const search = async (text) => {
    await page.getByRole("textbox").fill(text);
    return matched(page);
  };
  assert.equal(await search("parse"), "Matched 41% (4.10 s), 1 place");
  assert.equal(await search("Parse"), "No frame matches");
  assert.equal(await search("operator["), "Matched 0.1% (10.0 ms), 1 place");
  await page.getByRole("button", { name: "Regular expression" }).click();
  assert.match(await matched(page), /^Not a regular expression: unterminated character class\./);
  assert.equal(await search("^(parse|copy_text)$"), "Matched 55% (5.49 s), 2 places");
  const shared = await open(t, browser, file, { fragment: new URL(page.url()).hash });
  assert.equal(await matched(shared), "Matched 55% (5.49 s), 2 places");
});

test("typing a search is one step for Back", async (t) => {
  const page = await open(t, browser, file);
  await page.getByRole("textbox").pressSequentially("render");
  await navigate(page, () => page.goBack());
  assert.equal(await page.getByRole("textbox").inputValue(), "");
});

test("an empty type says why, and the others still draw", async (t) => {
  const page = await open(t, browser, file, { fragment: "#type=wall" });
  assert.match(await page.locator(".nothing").innerText(), /off[^]*--wall-hz/);
  assert.equal(await page.locator(".graph canvas").isVisible(), false);
  await navigate(page, () => page.locator('.types [href="#type=cpu"]').click());
  assert.equal(await page.locator(".nothing").isVisible(), false);
  assert.equal((await hover(page, frameAt(frames, "worker"), all)).name, "worker");
});

test("keys work every control", async (t) => {
  const page = await open(t, browser, file);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("4");
  assert.equal(await currentType(page), "#type=alloc");
  await press("]");
  assert.equal(await currentType(page), "#type=alloc-count");
  await navigate(page, () => page.locator('.types [href="#type=cpu"]').click());
  await press("[", "]");
  assert.equal(await currentType(page), "#type=cpu");
  await press("ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight", "ArrowLeft");
  assert.equal((await readTooltip(page)).name, "lookup");
  await press("ArrowDown", "ArrowUp", "Enter");
  assert.equal((await crumbs(page)).at(-1), "lookup");
  await press("-");
  assert.equal((await crumbs(page)).at(-1), "handle_request");
  await press("r", "/", "t", "$", "Tab", "n", "n", "N");
  assert.equal(await matched(page), "Matched 75% (7.50 s), place 1 of 1");
  await press("Escape");
  assert.equal(await page.getByRole("textbox").inputValue(), "");
  await press("Escape");
  assert.deepEqual(await crumbs(page), []);
  await press("t", "?");
  assert.equal(await theme(page), "dark");
  assert.match(await page.getByRole("dialog").innerText(), /Zoom out one level/);
  await press("Escape");
  assert.equal(await page.getByRole("dialog").count(), 0);
  await page.getByRole("button", { name: "List the keys" }).click();
  await page.getByRole("button", { name: "Close" }).click();
  assert.equal(await page.getByRole("dialog").count(), 0);
});

test("the theme follows the system until the reader chooses", async (t) => {
  const page = await open(t, browser, file, { colorScheme: "dark" });
  assert.equal(await theme(page), "dark");
  const dark = await colourOf(page, inRequest("parse"), all);
  await page.getByRole("button", { name: "Light or dark" }).click();
  assert.equal(await theme(page), "light");
  assert.match(page.url(), /#theme=light$/);
  assert.notEqual(await colourOf(page, inRequest("parse"), all), dark);
});

test("the canvas has the screen's density, and follows the window", async (t) => {
  const page = await open(t, browser, file, { deviceScaleFactor: 2 });
  await page.setViewportSize({ width: 1000, height: 700 });
  await painted(page);
  const widths = await page
    .locator(".graph canvas")
    .evaluate((canvas) => [canvas.clientWidth, canvas.width]);
  const gutter = await page
    .locator(".graph")
    .evaluate((graph) => graph.offsetWidth - graph.clientWidth);
  assert.deepEqual(widths, [960 - gutter, 2 * (960 - gutter)]);
  assert.equal((await hover(page, frameAt(frames, "worker"), all)).name, "worker");
});

test("a deep graph opens where it branches, scrolls, and brings a linked frame into view", async (t) => {
  const made = new Recording();
  const path = Array.from({ length: 1000 }, (_, depth) => `level_${depth}`);
  made.cpu(made.stack(path), { samples: 75 });
  made.cpu(made.stack([...path.slice(0, 100), "branch"]), { samples: 25 });
  const page = await open(t, browser, write(made.save(), "html"));
  const whole = { path: [], left: 0, total: 4 };
  const branch = { path: [...path.slice(0, 100), "branch"], left: 3, total: 1 };
  assert.equal((await hover(page, branch, whole)).name, "branch");
  await page.mouse.wheel(0, -100_000);
  await page.waitForSelector(".graph:not(.scrolled)");
  assert.equal((await hover(page, whole, whole)).name, "all");
  await navigate(page, () => page.getByText("level_999").click());
  assert.deepEqual(await crumbs(page), ["all", "996 more", ...path.slice(-4)]);
  const leaf = { path, left: 0, total: 1 };
  assert.notEqual(await colourOf(page, leaf, leaf), "0,0,0,0");
  assert.equal((await hover(page, leaf, leaf)).name, "level_999");
});
