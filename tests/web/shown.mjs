// Reads what the page shows, in forms that compare with what `prof report` says.
import fs from "node:fs";
import path from "node:path";
import { formatAmount, formatShare } from "../../collector/web/base/format.js";
import { scratch } from "../e2e/harness.mjs";
import { navigate, painted } from "./browser.mjs";

export const goTo = (page, fragment) =>
  navigate(page, () => page.evaluate((hash) => (location.hash = hash), fragment));

// An amount of time and its share, as a table spells them.
export const timeCells = (us, whole) => [formatAmount(us, "microseconds"), formatShare(us, whole)];

export function cellsOf(page, rows) {
  return page
    .locator(rows)
    .evaluateAll((found) => found.map(({ cells }) => [...cells].map((cell) => cell.textContent)));
}

// Opens a menu, does something with the control of that label, and closes the menu.
export async function inMenu(page, title, label, action) {
  const summary = page.locator("summary", { hasText: title });
  await summary.click();
  await action(
    page.getByRole("group", { name: title, exact: true }).getByLabel(label, { exact: true }),
  );
  await summary.click();
  await painted(page);
}

export const setFilter = (page, label, text) =>
  inMenu(page, "Filter", label, async (field) => {
    await field.fill(text);
    await field.press("Enter");
  });

// Does something that saves a file, and gives the file's path.
async function savedBy(page, action) {
  const [download] = await Promise.all([page.waitForEvent("download"), action()]);
  const file = path.join(scratch(), download.suggestedFilename());
  await download.saveAs(file);
  return file;
}

export async function exported(page, title) {
  await page.locator("summary", { hasText: "Export" }).click();
  return savedBy(page, () => page.getByRole("button", { name: title }).click());
}

const readLines = (file) => fs.readFileSync(file, "utf8").split("\n").filter(Boolean);

export const exportedLines = async (page) => readLines(await exported(page, "Folded stacks"));

// Quicker than the menu, for a page in which no field has the keyboard.
export const linesByKey = async (page) =>
  readLines(await savedBy(page, () => page.keyboard.press("E")));

// Folded stacks as sorted lines. `change` gives a stack's new frames, or nothing to drop it.
export function linesOf(folded, change = (frames) => frames) {
  const sums = new Map();
  for (const { frames, weight } of folded) {
    const line = change(frames)?.join(";");
    if (line !== undefined) sums.set(line, (sums.get(line) ?? 0) + weight);
  }
  return [...sums].map((pair) => pair.join(" ")).sort();
}
