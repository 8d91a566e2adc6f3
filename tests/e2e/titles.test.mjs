// Processes go by the titles that they give themselves, with secrets masked.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { compile, preload, record, report, stacks } from "./harness.mjs";

const SECRET = "Zq7~Xw9^Kj";
const command = () => [compile("summary/workers_set_titles.c"), "-".repeat(64)];

for (const [writer, write] of Object.entries({ "prof record": record, "the shim": preload })) {
  test(`${writer} follows titles, and masks them`, () => {
    const { file } = write(command());
    assert.ok(!fs.readFileSync(file).includes(SECRET));
    const { processes } = report(file, "wall", ["--show-secrets"]);
    assert.deepEqual(processes.map(({ title }) => title ?? "").sort(), [
      "",
      "shop: mailer",
      "shop: writer --password=***",
    ]);
    const mailer = stacks(file, "wall", ["--process", "mailer", "--group-by", "process"]);
    assert.ok(mailer.length);
    for (const { frames } of mailer) assert.match(frames[0], /^shop: mailer \(\d+\)$/);
  });
}

test("a title that was kept whole is still masked when it is shown", () => {
  const { file } = record(command(), { flags: ["--show-secrets"] });
  const shows = (...flags) => JSON.stringify(report(file, "wall", flags)).includes(SECRET);
  assert.deepEqual([shows(), shows("--show-secrets")], [false, true]);
});
