// The page says what its recording lacks.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { lossy } from "../e2e/coverage_harness.mjs";
import { compile, record, report } from "../e2e/harness.mjs";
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

test("the page says that the exit scan was skipped", async (t) => {
  const program = compile("leaks/loses_what_it_is_told_to.c");
  const { file } = record([program], { env: { LOSE: "50000" } });
  const page = await open(t, browser, write(file, "html"));
  assert.match(await page.locator(".overview").innerText(), /Lost blocks were not looked for/);
});

test("the page says that a runtime's heap is unseen", async (t) => {
  const page = await open(t, browser, write(record(["node", "-v"]).file, "html"));
  assert.match(await page.locator(".warnings").innerText(), /JavaScript heap of "node" cannot be/);
});
