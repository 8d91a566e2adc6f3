// The commands that usually speak to a person also speak JSON.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { place } from "./attach_harness.mjs";
import { collector, prof, record, report, run } from "./harness.mjs";

const AS_JSON = ["--format", "json", "--limit", "1"];

function parsed(text) {
  const json = JSON.parse(text);
  assert.equal(json.schema, 1);
  assert.ok(json.warnings.every((warning) => warning.cause && warning.next_step));
  return json;
}

test("record leaves stdout to the command, and view gives the page's path", () => {
  const { file, status, stdout, stderr } = record(["sh", "-c", "echo mine; exit 4"], {
    flags: AS_JSON,
  });
  assert.deepEqual([status, stdout], [4, "mine\n"]);
  assert.deepEqual(parsed(stderr), report(file, "cpu", ["--limit", "1"]));
  const { page } = parsed(prof(["view", file, ...AS_JSON], { env: { BROWSER: "" } }).stdout);
  assert.match(fs.readFileSync(page, "utf8"), /^<!doctype html>/);
  assert.equal(prof(["view", file, "-o", "-", ...AS_JSON]).status, 2);
});

test("attach and top print a report on stdout", async (t) => {
  const here = place(t);
  const { pid } = await here.serve();
  for (const command of ["attach", "top"]) {
    const args = [command, String(pid), "--duration", "200ms", ...AS_JSON];
    const { status, stdout, stderr } = run([collector, ...args], { env: here.env, cwd: here.home });
    assert.equal(status, 0, stderr);
    const { processes, functions, function_count: count } = parsed(stdout);
    assert.deepEqual([processes[0].pid, functions.length], [pid, Math.min(count, 1)]);
  }
});
