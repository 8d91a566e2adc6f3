// The viewer of `prof serve`, against `prof report --store`.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { formatAmount } from "../../collector/web/base/format.js";
import { rangesOf, parseChoice } from "../../collector/web/serve/choice.js";
import {
  finishServices,
  serve,
  startService,
  stored,
  totalOf,
  untilStored,
} from "../e2e/http_harness.mjs";
import { launch } from "./browser.mjs";

// Only a hang may reach this, however busy the machine is.
const HANG_MS = 120_000;
const MARKUP = "<img src=x onerror=alert(1)>&#";

const browser = await launch();
after(() => browser.close());
const server = await serve({ after });
const services = [
  startService({ after }, server, "service=api,version=1", 1),
  startService({ after }, server, "service=api,version=2", 40),
  startService({ after }, server, `service=${MARKUP}`, 1),
];
await untilStored(server, "label=version=1", 600_000);
await finishServices(server, services);

const settled = (page) => page.waitForSelector("body[aria-busy=false]");
const inner = (page) => page.frameLocator("iframe:not(.loading)");
const report = (...flags) => JSON.parse(stored(server, "json", ...flags));
const searchOf = (page) => new URL(page.url()).searchParams;

// Fails the test if the page logs, throws, or asks anything of another server.
async function visit(t, { origin, key }, search = "", fragment = "") {
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 } });
  context.setDefaultTimeout(HANG_MS);
  const page = await context.newPage();
  page.faults = [];
  page.on("console", (message) => page.faults.push(message.text()));
  page.on("pageerror", (error) => page.faults.push(error.stack));
  page.on("dialog", (dialog) => dialog.dismiss(page.faults.push(dialog.message())));
  page.on("request", (request) => {
    if (!request.url().replace("blob:", "").startsWith(origin)) page.faults.push(request.url());
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(page.faults, []);
  });
  await page.goto(`${origin}/?key=${key}&${search}${fragment}`);
  await settled(page);
  return page;
}

async function choose(page, name, value) {
  await page.getByRole("combobox", { name, exact: true }).selectOption(value);
  await settled(page);
}

async function drag(page, from, to) {
  const { x, y, width } = await page.locator(".plot").boundingBox();
  await page.mouse.move(x + from * width, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + to * width, y + 20);
  await page.mouse.up();
  await settled(page);
}

function rowOf(page, name) {
  const link = inner(page).getByRole("link", { name, exact: true });
  return inner(page).locator(".functions tr", { has: link });
}

async function assertShows(page, name, expected) {
  assert.ok(totalOf(expected, name) > 0);
  await rowOf(page, name).waitFor();
  const cells = await rowOf(page, name).locator("td").allTextContents();
  const amount = formatAmount(totalOf(expected, name), expected.unit);
  assert.ok(cells.includes(amount), `${amount} is not in ${cells}`);
}

test("the link loses its key, and the choice of service and label gives the store's numbers", async (t) => {
  const page = await visit(t, server, "", "#view=table");
  assert.equal(page.url(), `${server.origin}/#view=table`);
  assert.equal(await page.evaluate(() => document.cookie), "");
  await assertShows(page, "render", report());
  await choose(page, "Service", "api");
  await assertShows(page, "render", report("--service", "api"));
  await choose(page, "Split by", "version");
  await page.getByTitle("Show only 2").click();
  await settled(page);
  await assertShows(page, "parse", report("--tag", "version=2"));
  await page.reload();
  await settled(page);
  await assertShows(page, "parse", report("--tag", "version=2"));
});

test("a drag chooses the range, and Back undoes steps inside and outside the page", async (t) => {
  const page = await visit(t, server, "service=api&last=all");
  await inner(page).getByRole("link", { name: "Table" }).click();
  assert.match(page.url(), /#view=table$/);
  await drag(page, 0.3, 0.75);
  const range = ["since", "until"].flatMap((end) => [`--${end}`, `@${searchOf(page).get(end)}`]);
  await assertShows(page, "parse", report("--service", "api", ...range));
  await page.goBack();
  await settled(page);
  await assertShows(page, "parse", report("--service", "api"));
  await page.goBack();
  await inner(page).locator(".views [aria-current]", { hasText: "Flame graph" }).waitFor();
});

test("the chart follows the page's type and theme, and stacks are grouped by its label", async (t) => {
  const page = await visit(t, server, "service=api&by=version", "#type=alloc");
  assert.match(await page.locator(".bands").innerText(), /^Allocated.*iB\/s/);
  await inner(page).locator(".types a").first().click();
  await page.locator(".bands", { hasText: /^CPU.* cores/ }).waitFor();
  await inner(page).getByRole("button", { name: "Light or dark" }).click();
  await page.waitForSelector("html[data-theme=dark]");
  await page.getByLabel("Group stacks").check();
  await settled(page);
  await inner(page).getByRole("link", { name: "Table" }).click();
  const total = report("--tag", "version=2").total;
  await assertShows(page, "version=2", {
    unit: "microseconds",
    functions: [{ name: "version=2", total }],
  });
});

test("comparing two versions names the function that regressed", async (t) => {
  const page = await visit(t, server, "service=api");
  await choose(page, "Compare", "label");
  assert.equal(await inner(page).locator("h1").innerText(), "version=1 → version=2");
  const worse = inner(page).locator(".findings section", { hasText: "Worse" });
  assert.equal(await worse.locator("b").first().innerText(), "parse");
  await choose(page, "Compare", "time");
  await choose(page, "A drag sets", "before");
  await drag(page, 0.02, 0.4);
  assert.ok(Number(searchOf(page).get("beforeSince")) < Number(searchOf(page).get("since")));
  assert.match(await inner(page).locator("h1").innerText(), /→/);
});

test("names stay text, and a bad address or an empty range is explained", async (t) => {
  const page = await visit(t, server, "last=soon");
  assert.match(await page.getByRole("alert").innerText(), /“last=soon” means nothing/);
  await page.getByTitle(`Show only ${MARKUP}`).click();
  await settled(page);
  assert.equal(searchOf(page).get("service"), MARKUP);
  assert.equal(await page.locator("img").count(), 0);
  await page.goto(`${server.origin}/?since=1000&until=2000`);
  await page.getByRole("button", { name: "Show all that is stored" }).click();
  await inner(page).locator("footer p").first().waitFor();
});

test("an empty store says how to fill it, and a live view keeps the reader's search", async (t) => {
  const own = await serve(t);
  const page = await visit(t, own, "live=1", "#view=table&search=parse");
  assert.match(await page.locator(".message").innerText(), /Nothing is stored yet[^]*LD_PRELOAD/);
  startService(t, own, "service=late", 10);
  const row = rowOf(page, "parse");
  const first = await row.textContent();
  await row.filter({ hasNotText: first }).waitFor();
  assert.equal(await inner(page).locator(".search input").inputValue(), "parse");
  assert.equal(await page.evaluate(() => history.length), 2);
});

test("the chart holds the chosen ranges, however old the link is", () => {
  const extent = { complete: 100_000, first: 1000, last: 100_000 };
  const ranges = (search) => rangesOf(parseChoice(search).choice, extent);
  assert.deepEqual(ranges("").after, { since: 99_100, until: 100_000 });
  assert.deepEqual(ranges("since=5000&until=5100").chart, { since: 4900, until: 5200 });
  assert.deepEqual(ranges("compare=time&since=5000&until=5100").before, {
    since: 4900,
    until: 5000,
  });
});
