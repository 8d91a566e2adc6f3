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

// Gives the path of the saved file.
export async function exported(page, title) {
  await page.locator("summary", { hasText: "Export" }).click();
  const saving = page.waitForEvent("download");
  await page.getByRole("button", { name: title }).click();
  const download = await saving;
  const file = path.join(scratch(), download.suggestedFilename());
  await download.saveAs(file);
  return file;
}

export async function exportedLines(page) {
  return fs
    .readFileSync(await exported(page, "Folded stacks"), "utf8")
    .split("\n")
    .filter(Boolean);
}

// Folded stacks as sorted lines. `change` gives a stack's new frames, or nothing to drop it.
export function linesOf(folded, change = (frames) => frames) {
  const sums = new Map();
  for (const { frames, weight } of folded) {
    const line = change(frames)?.join(";");
    if (line !== undefined) sums.set(line, (sums.get(line) ?? 0) + weight);
  }
  return [...sums].map((pair) => pair.join(" ")).sort();
}
