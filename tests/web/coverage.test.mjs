// The page says what its recording lacks.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { lossy } from "../e2e/coverage_harness.mjs";
import { report } from "../e2e/harness.mjs";
import { launch, open, write } from "./browser.mjs";

const browser = await launch();
after(() => browser.close());

for (const [code, file] of Object.entries(lossy)) {
  test(`${code}: the page names the cause`, async (t) => {
    const page = await open(t, browser, write(file, "html"));
    const [{ cause }] = report(file).coverage.unseen;
    assert.ok((await page.locator(".warnings").textContent()).includes(cause), cause);
  });
}
