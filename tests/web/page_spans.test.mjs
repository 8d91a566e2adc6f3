// Spans and tags in the page and the summary. A thread's roles are never shown as threads.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { formatAmount } from "../../collector/web/base/format.js";
import { ROW_PX } from "../../collector/web/draw/measures.js";
import { AXIS_PX } from "../../collector/web/time/paint.js";
import { LANE_HEAD_PX } from "../../collector/web/time/flame-chart.js";
import { compile, prof, record, report, stacks } from "../e2e/harness.mjs";
import { launch, navigate, open, painted, write } from "./browser.mjs";
import { Recording, shopRecording, spansRecording } from "./recording.mjs";
import { exportedLines, goTo, inMenu, linesOf, setFilter } from "./shown.mjs";

const recording = spansRecording();
const file = write(recording, "html");
const browser = await launch();
after(() => browser.close());

const optionsOf = (page, label) =>
  page.locator(`select[aria-label="${label}"] option`).allTextContents();
const chipsOf = (page) => page.locator(".chips a").allTextContents();
const legendOf = (page) => page.locator(".time-legend span:has(i)").allTextContents();

async function assertShows(page, flags, source = recording, type = "cpu") {
  assert.deepEqual((await exportedLines(page)).sort(), linesOf(stacks(source, type, flags)));
}

async function suggestionsOf(page, label) {
  let values;
  await inMenu(page, "Filter", label, async (field) => {
    await field.focus();
    values = await field.evaluate(({ list }) => [...list.options].map(({ value }) => value));
  });
  return values;
}

test("a thread is one thread, whatever spans and tags it had", async (t) => {
  const page = await open(t, browser, file, { fragment: "#split=thread" });
  assert.deepEqual(await optionsOf(page, "Thread"), [
    "All threads",
    "main (4120) · 62%",
    "worker (4121) · 38%",
  ]);
  assert.deepEqual(await legendOf(page), ["main (4120)", "worker (4121)"]);
  await page.getByLabel("Thread", { exact: true }).selectOption({ index: 2 });
  await assertShows(page, ["--thread", "worker"]);
});

test("a page of one span lists that span's threads, and holds no other span", async (t) => {
  const page = await open(t, browser, write(recording, "html", ["--span", "pay"]), {
    fragment: "#group=thread",
  });
  assert.deepEqual(await exportedLines(page), ["main (4120);main;serve;parse 1000000"]);
  assert.deepEqual(await optionsOf(page, "Thread"), ["All threads", "main (4120) · 100%"]);
  assert.deepEqual(await suggestionsOf(page, "Span"), [String.raw`^<b>pay \(v2\)$`]);
});

test("the controls appear only with spans or tags", async (t) => {
  const plain = await open(t, browser, write(shopRecording(), "html"), {
    fragment: "#group=tag:pod",
  });
  assert.deepEqual(await optionsOf(plain, "Group by"), ["Nothing", "Process", "Thread"]);
  assert.equal(await plain.locator("[aria-label=Span], [aria-label=Tag]").count(), 0);
  assert.match(await plain.getByRole("alert").innerText(), /no .tag:pod. to group by/);
  const page = await open(t, browser, file);
  assert.deepEqual((await optionsOf(page, "Group by")).slice(3), [
    "Span",
    "Tag customer",
    "Tag pod",
    "Tag span",
  ]);
});

test("span and tag filters have chips, live in the address, and narrow the chart", async (t) => {
  const page = await open(t, browser, file, { fragment: "#split=span" });
  assert.deepEqual(await legendOf(page), ["query", "[no span]", "GET /cart", "<b>pay (v2)"]);
  await setFilter(page, "Span", "cart|pay");
  await setFilter(page, "Tag", "customer=acme");
  await setFilter(page, "Tag", "pod=a1");
  await setFilter(page, "Tag", "customer=a=b&c");
  await page.reload();
  await page.waitForSelector(".chips a");
  await painted(page);
  assert.deepEqual(await chipsOf(page), ["span: cart|pay", "tag: pod=a1", "tag: customer=a=b&c"]);
  assert.deepEqual(await legendOf(page), ["<b>pay (v2)"]);
  await navigate(page, () => page.getByRole("link", { name: "Remove tag: customer" }).click());
  await assertShows(page, ["--span", "cart|pay", "--tag", "pod=a1"]);
  await page.getByLabel("Split the chart").selectOption({ label: "By tag customer" });
  assert.deepEqual(await legendOf(page), ["customer=acme", "customer=a=b&c"]);
  await page.locator("h1").click();
  await page.keyboard.press("x");
  assert.deepEqual(await chipsOf(page), []);
});

test("the panel's Focus keeps the span or the tag of a root frame", async (t) => {
  const page = await open(t, browser, file);
  for (const [fragment, chip] of [
    ["#group=span&search=cart", "span: ^GET /cart$"],
    ["#group=tag:pod&search=a1", "tag: pod=a1"],
  ]) {
    await goTo(page, fragment);
    await page.keyboard.press("n");
    await navigate(page, () => page.getByRole("link", { name: "Focus" }).click());
    assert.deepEqual(await chipsOf(page), [chip]);
  }
});

test("the flame chart has spans above the stacks of each thread's one lane", async (t) => {
  const page = await open(t, browser, file, { fragment: "#view=chart" });
  const box = await page.locator(".flame-chart canvas").boundingBox();
  const card = page.locator(".flame-chart [role=tooltip]");
  async function barAt(seconds, row) {
    const y = box.y + AXIS_PX + LANE_HEAD_PX + (row + 0.5) * ROW_PX;
    await page.mouse.move(box.x + (box.width * seconds) / 5, y);
    await painted(page);
    return (await card.isVisible()) ? (await card.innerText()).replace(/\s+/g, " ") : "";
  }
  assert.match(await barAt(0.5, 0), /^GET \/cart Total 3\.50 s .*350 samples on main \(4120\)/);
  assert.match(await barAt(2, 1), /^query Total 2\.50 s /);
  assert.match(await barAt(3.25, 2), /^query Total 500 ms /);
  assert.equal(await barAt(3.75, 0), "");
  assert.match(await barAt(4.5, 0), /^<b>pay \(v2\) Total 1\.00 s /);
  assert.match(await barAt(4.5, 3), /^main Total 5\.00 s /);
});

test("the summary and the findings count a span once, with those inside it", async (t) => {
  const { stdout } = prof(["report", recording]);
  assert.match(stdout, /SPAN\n.* 4\.70 s .* query\n.* 3\.50 s .* GET \/cart\n.* 1\.00 s .* <b>pay/);
  assert.doesNotMatch(prof(["report", shopRecording()]).stdout, /SPAN/);
  const page = await open(t, browser, file);
  await navigate(page, () => page.getByRole("link", { name: /^query .*4\.70 s/ }).click());
  assert.deepEqual(await chipsOf(page), ["span: ^query$"]);
  assert.match(await page.innerText("footer p"), /: 4\.70 s /);
});

test("a real program's waits and allocations have their spans and tags", async (t) => {
  const real = record([compile("api/spans_and_tags_label_cost.c")], {
    flags: ["--tags", "pod=a1"],
  }).file;
  const page = await open(t, browser, write(real, "html"));
  const threads = (await optionsOf(page, "Thread")).filter((name) => name.startsWith("spans_"));
  assert.equal(threads.length, 2);
  const wall = formatAmount(report(real, "wall", ["--span", "^request$"]).total, "microseconds");
  assert.ok((await page.textContent(".findings")).includes(`request takes ${wall} in all`));
  await goTo(page, "#type=wall&group=span");
  await assertShows(page, ["--group-by", "span"], real, "wall");
  await goTo(page, "#type=alloc&group=tag:pod&span=request");
  await assertShows(page, ["--group-by", "pod", "--span", "request"], real, "alloc");
});

test("with 16,384 traces the lists stay short, and any trace can be chosen", async (t) => {
  const traceCount = 16_384;
  const made = new Recording();
  const stack = made.labelled(made.stack(["main", "serve"]), ["request"]);
  const idOf = (number) => number.toString(16).padStart(32, "0");
  for (let number = 1; number <= traceCount; number++) made.cpu(stack, { trace: idOf(number) });
  const page = await open(t, browser, write(made.save(), "html"), {
    fragment: "#group=tag:trace_id&split=tag:trace_id",
  });
  assert.equal((await exportedLines(page)).length, traceCount);
  assert.equal((await legendOf(page)).at(-1), `${traceCount - 5} others`);
  assert.equal((await suggestionsOf(page, "Tag")).length, 100);
  assert.ok((await page.locator("option").count()) < 150);
  await setFilter(page, "Tag", `trace_id=${idOf(9999)}`);
  assert.deepEqual(await exportedLines(page), [`trace_id=${idOf(9999)};main;serve 10000`]);
});
