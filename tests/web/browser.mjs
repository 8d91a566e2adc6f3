// Opens pages and SVGs in Chromium, and fails any test in which one logs, throws or uses the network.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { ROW_PX } from "../../collector/web/draw/measures.js";
import { prof, scratch } from "../e2e/harness.mjs";

// Only a hang may reach this, however busy the machine is.
const HANG_MS = 120_000;

function findChromium() {
  const folders = process.env.PATH.split(path.delimiter);
  const found = ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => folders.map((folder) => path.join(folder, name)))
    .find((file) => fs.existsSync(file));
  assert.ok(
    process.env.CHROMIUM ?? found,
    "Chromium is not on PATH. Install it, or set CHROMIUM to its path.",
  );
  return process.env.CHROMIUM ?? found;
}

export function launch() {
  const args = ["--disable-gpu", "--disable-quic"];
  return chromium.launch({ executablePath: findChromium(), args, timeout: HANG_MS });
}

// `prof report` into a file, whose path it gives.
export function write(recording, format, args = []) {
  const file = path.join(scratch(), `graph.${format}`);
  const result = prof(["report", recording, "-o", file, ...args]);
  assert.equal(result.status, 0, result.stderr);
  return file;
}

// Waits for `ready`, a selector. The other options are those of Playwright's contexts.
export async function open(
  test,
  browser,
  file,
  { fragment = "", ready = "footer p", ...options } = {},
) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, ...options });
  context.setDefaultTimeout(HANG_MS);
  const page = await context.newPage();
  const address = pathToFileURL(file).href;
  const faults = [];
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`thrown: ${error.stack}`));
  page.on("dialog", (dialog) => dialog.dismiss(faults.push(`dialog: ${dialog.message()}`)));
  page.on("request", (request) => {
    const isOwn = request.url().split("#")[0] === address || request.url().startsWith("blob:");
    if (!isOwn) faults.push(`request: ${request.url()}`);
  });
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address + fragment);
  await page.waitForSelector(ready);
  await painted(page, options);
  return page;
}

// Waits for the timeline and for expressions. Scrolling and resizing take effect with the next frame.
export async function painted(page, { javaScriptEnabled = true } = {}) {
  if (!javaScriptEnabled) return;
  await page.waitForFunction(() => !document.querySelector("[aria-busy=true]"));
  await page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}

// Does something that changes the address's fragment, and waits until the page has followed it.
export async function navigate(page, action) {
  await page.evaluate(() => {
    window.followed = new Promise((done) =>
      addEventListener("hashchange", () => done(), { once: true }),
    );
  });
  await action();
  await page.evaluate(() => window.followed);
  await painted(page);
}

// Every frame of folded stacks, as { path, self, total, left }: callees go heaviest first.
// `isTied` marks those whose place depends on how equal weights are ordered.
export function framesOf(folded) {
  const node = (frames) => ({ path: frames, self: 0, total: 0, left: 0, callees: new Map() });
  const root = node([]);
  for (const { frames, weight } of folded) {
    let at = root;
    at.total += weight;
    for (const name of frames) {
      if (!at.callees.has(name)) at.callees.set(name, node([...at.path, name]));
      at = at.callees.get(name);
      at.total += weight;
    }
    at.self += weight;
  }
  const all = [root];
  for (const caller of all) {
    let left = caller.left;
    const callees = [...caller.callees.values()].sort((a, b) => b.total - a.total);
    callees.forEach((callee, index) => {
      const neighbours = [callees[index - 1], callees[index + 1]];
      callee.isTied = caller.isTied || neighbours.some((other) => other?.total === callee.total);
      callee.left = left;
      left += callee.total;
      all.push(callee);
    });
  }
  return all;
}

export function frameAt(frames, ...names) {
  const found = frames.find(({ path }) => path.join(";") === names.join(";"));
  assert.ok(found, `no frame ${names.join(";")}`);
  return found;
}

// Where the middle of a frame must be in the window, when `zoomed` fills the width.
export function middleOf(page, frame, zoomed) {
  const across = (frame.left + frame.total / 2 - zoomed.left) / zoomed.total;
  return page.locator(".graph").evaluate(
    (graph, [share, down]) => {
      const { left, top } = graph.getBoundingClientRect();
      return [left + share * graph.firstChild.clientWidth, top + down - graph.scrollTop];
    },
    [across, (frame.path.length + 0.5) * ROW_PX],
  );
}

// The canvas's colour near the top of a frame, above its label.
export async function colourOf(page, frame, zoomed) {
  const [x, y] = await middleOf(page, frame, zoomed);
  return page.locator(".graph canvas").evaluate(
    (canvas, point) => {
      const { left, top } = canvas.getBoundingClientRect();
      const [column, row] = [point[0] - left, point[1] - top].map((px) => px * devicePixelRatio);
      const pixel = new OffscreenCanvas(1, 1).getContext("2d");
      pixel.drawImage(canvas, -Math.floor(column), -Math.floor(row));
      return pixel.getImageData(0, 0, 1, 1).data.join();
    },
    [x, y - ROW_PX / 2 + 2],
  );
}

// { name, text, rows }, where `rows` maps a label such as "Self" to its amount and share.
export function readTooltip(page) {
  return page.getByRole("tooltip").evaluate((tooltip) => ({
    name: tooltip.querySelector("h2").textContent,
    text: tooltip.innerText,
    rows: Object.fromEntries(
      [...tooltip.querySelectorAll("tr")].map(({ cells: [label, ...values] }) => [
        label.textContent,
        values.map((cell) => cell.textContent),
      ]),
    ),
  }));
}

export async function hover(page, frame, zoomed) {
  await page.mouse.move(...(await middleOf(page, frame, zoomed)));
  return readTooltip(page);
}

export function crumbs(page) {
  return page.locator(".breadcrumbs a").allTextContents();
}
