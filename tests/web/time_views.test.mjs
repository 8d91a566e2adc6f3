// The chart over time, the flame chart and the timeline of commands, driven in Chromium.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { formatAmount } from "../../collector/web/base/format.js";
import { ROW_PX } from "../../collector/web/draw/measures.js";
import { LANE_HEAD_PX } from "../../collector/web/time/flame-chart.js";
import { AXIS_PX } from "../../collector/web/time/paint.js";
import { record, report, stacks } from "../e2e/harness.mjs";
import { frameAt, framesOf, hover, launch, navigate, open, painted, write } from "./browser.mjs";
import { Recording, shopRecording } from "./recording.mjs";
import { rangeFlags } from "./time_data.mjs";

const HOSTILE = `</script><img src=x onerror="alert(1)">`;
const SHOP_US = 7_500_000;
const shop = shopRecording();
const shopPage = write(shop, "html");
const browser = await launch();
after(() => browser.close());

const time = (us) => formatAmount(us, "microseconds");

function openTimed(t, file, fragment = "", options = {}) {
  return open(t, browser, file, { fragment, ready: ".time-legend span", ...options });
}

function stateOf(page) {
  return page.evaluate(() => Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
}

async function rangeOf(page) {
  const { from = 0, to = 0 } = await stateOf(page);
  return { from: Number(from), to: Number(to) };
}

async function untilRangeMoves(page, action) {
  const before = await page.evaluate(() => location.hash);
  await action();
  await page.waitForFunction((hash) => location.hash !== hash, before);
}

// The place that lies a share of the way across a canvas, and some pixels down it.
async function placeOn(page, frame, share, down) {
  const { x, y, width } = await page.locator(`${frame} canvas`).boundingBox();
  return [Math.round(x + share * width), Math.round(y + down)];
}

async function drag(page, frame, fromShare, toShare) {
  await page.mouse.move(...(await placeOn(page, frame, fromShare, 10)));
  await page.mouse.down();
  await page.mouse.move(...(await placeOn(page, frame, toShare, 10)), { steps: 2 });
  await page.mouse.up();
  await painted(page);
}

async function cardAt(page, frame, share, down) {
  await page.mouse.move(...(await placeOn(page, frame, share, down)));
  return page.locator(".time-card:visible").evaluate((card) => ({
    title: card.querySelector("h2").textContent,
    note: card.querySelector("p").textContent,
    rows: Object.fromEntries(
      [...card.querySelectorAll("tr")].map(({ cells }) =>
        [...cells].map((cell) => cell.textContent),
      ),
    ),
  }));
}

const inFirstLane = (depth) => AXIS_PX + LANE_HEAD_PX + (depth + 0.5) * ROW_PX;

test("dragging on the chart gives the graph the report's numbers for that range", async (t) => {
  const page = await openTimed(t, shopPage);
  await drag(page, ".time-plot", 0.6, 0.2);
  const range = await rangeOf(page);
  assert.ok(
    Math.abs(range.from / SHOP_US - 0.2) < 0.01 && Math.abs(range.to / SHOP_US - 0.6) < 0.01,
  );
  const frames = framesOf(stacks(shop, "cpu", rangeFlags(range)));
  const main = frameAt(frames, "main");
  assert.equal((await hover(page, main, frames[0])).rows.Total[0], time(main.total));
  await navigate(page, () => page.goBack());
  assert.deepEqual(await rangeOf(page), { from: 0, to: 0 });
});

test("the chart splits by thread, and shows the heap and resident memory", async (t) => {
  const page = await openTimed(t, shopPage);
  await page.getByLabel("Split the chart").selectOption("thread");
  assert.deepEqual((await cardAt(page, ".time-plot", 0.1, 10)).rows, {
    "main (4120)": "1.00 cores",
    "worker (4121)": "1.00 cores",
    Total: "2.00 cores",
  });
  assert.equal((await cardAt(page, ".time-plot", 0.9, 10)).rows.Total, "1.00 cores");
  const live = report(shop, "live", ["--to", "3s"]).total;
  for (const [name, bytes] of [
    ["Heap", live],
    ["RSS", 1 << 20],
  ]) {
    await page.getByRole("button", { name, exact: true }).click();
    assert.equal(
      (await cardAt(page, ".time-plot", 0.4, 10)).rows.Total,
      formatAmount(bytes, "bytes"),
    );
  }
});

test("the flame chart puts frames at their time, and a click zooms to one", async (t) => {
  const page = await openTimed(t, shopPage, "#view=chart", { deviceScaleFactor: 2 });
  const { total } = report(shop).functions.find(({ name }) => name === "lookup");
  assert.deepEqual(await cardAt(page, ".time-pane", 5 / 7.5, inFirstLane(2)), {
    title: "lookup",
    rows: { Total: time(total), Self: time(0), About: "4.1 s to 6.1 s" },
    note: "200 samples on main (4120)",
  });
  assert.ok(await page.locator(".time-pane canvas").evaluate((c) => c.width === 2 * c.clientWidth));
  await page.mouse.down();
  await page.mouse.up();
  assert.deepEqual(await rangeOf(page), { from: 4_100_000, to: 6_100_000 });
  assert.equal((await cardAt(page, ".time-pane", 0.01, inFirstLane(3))).title, "hash_key");
});

test("the flame chart pans and zooms by key, drag and wheel", async (t) => {
  const page = await openTimed(t, shopPage, "#view=chart&from=2000000&to=6000000");
  await page.locator(".time-pane").focus();
  for (const [key, from, to] of [
    ["+", 3e6, 5e6],
    ["ArrowRight", 3.5e6, 5.5e6],
    ["-", 2.5e6, 6.5e6],
  ]) {
    await untilRangeMoves(page, () => page.keyboard.press(key));
    assert.deepEqual(await rangeOf(page), { from, to }, key);
  }
  await drag(page, ".time-pane", 0.25, 0.5);
  assert.ok(Math.abs((await rangeOf(page)).from - 1.5e6) < 1e4);
  await untilRangeMoves(page, () => page.keyboard.press("0"));
  assert.deepEqual(await rangeOf(page), { from: 0, to: 0 });
  await page.keyboard.down("Control");
  await untilRangeMoves(page, () => page.mouse.wheel(0, -200));
  const { from, to } = await rangeOf(page);
  assert.ok(Math.abs(to - from - SHOP_US / 2) <= 1);
});

test("the flame chart obeys filters, and says when a type has no times", async (t) => {
  const page = await openTimed(t, shopPage, "#view=chart&focus=compress&hide=worker");
  await page.locator(".time-pane canvas").waitFor();
  assert.equal((await cardAt(page, ".time-pane", 0.1, inFirstLane(0))).title, "compress");
  await page
    .getByRole("link", { name: /^Allocated/ })
    .first()
    .click();
  await page.getByText("The flame chart shows time.").waitFor();
});

test("hostile names of functions and threads stay text", async (t) => {
  const made = new Recording({ threads: [HOSTILE] });
  made.cpu(made.stack([HOSTILE]), { samples: 10 });
  const page = await openTimed(t, write(made.save(), "html"), "#view=chart&split=thread");
  const { title, note } = await cardAt(page, ".time-pane", 0.5, inFirstLane(0));
  assert.equal(title, HOSTILE);
  assert.ok(note.includes(HOSTILE));
  assert.match(await page.locator(".time-legend").textContent(), /<\/script><img/);
  assert.equal(await page.locator("img").count(), 0);
});

test("choosing a command narrows the page to its process", async (t) => {
  const { file } = record(["sh", "-c", 'sleep 0.1; expr "$0"; sleep 0.2; true', HOSTILE]);
  const page = await openTimed(t, write(file, "html"), "#view=commands&type=wall");
  const row = (index) => cardAt(page, ".time-pane", 0.1, AXIS_PX + (index + 0.5) * ROW_PX);
  assert.ok((await row(2)).title.includes(HOSTILE));
  const { title, note } = await row(3);
  assert.equal(title, "sleep 0.2");
  await page.mouse.down();
  await page.mouse.up();
  await painted(page);
  const [all] = framesOf(stacks(file, "wall", ["--process", note.match(/\((\d+)\), exit 0/)[1]]));
  assert.equal((await hover(page, all, all)).rows.Total[0], time(all.total));

  const { process } = await stateOf(page);
  await navigate(page, () => page.goBack());
  await page.getByLabel("Order of commands").selectOption("longest");
  assert.equal((await stateOf(page)).commandOrder, "longest");
  await page.getByLabel("Order of commands").selectOption("start");
  await page.locator(".time-pane").focus();
  for (const key of [...Array(4).fill("ArrowDown"), "Enter"]) await page.keyboard.press(key);
  assert.equal((await stateOf(page)).process, process);
});
