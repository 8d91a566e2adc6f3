// What a release wrote or exported must work in every later one. The files in tests/released and
// tests/stores are only ever added to.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { prof, report, root, run, scratch, shim } from "./harness.mjs";

const KNOWN = /^(request|query|in_\w+|unlabelled|on_other_thread|burn|doze|nap|listen|\[.*)$/;
const released = (name) => path.join(root, "tests/released", name);

test("a recording in format 1 opens whole, with the names that it holds", () => {
  // A report may add symbols to the file that it reads.
  const file = path.join(scratch(), "copy.prof");
  fs.copyFileSync(released("recording-1.prof"), file);
  fs.chmodSync(file, 0o444);
  const weightsOf = (folded) => {
    const sums = {};
    for (const [, stack, weight] of folded.matchAll(/^(.*) (\d+)$/gm)) {
      // This machine may have symbols for the shell that the recording lacks.
      const known = stack
        .split(";")
        .filter((name) => KNOWN.test(name))
        .join(";");
      sums[known] = (sums[known] ?? 0) + Number(weight);
    }
    return sums;
  };
  for (const type of ["cpu", "wall", "alloc", "lost"]) {
    const { stdout } = prof([
      "report",
      file,
      "--type",
      type,
      "--group-by",
      "span",
      "--format",
      "folded",
    ]);
    assert.deepEqual(
      weightsOf(stdout),
      weightsOf(fs.readFileSync(released(`recording-1.${type}.folded`), "utf8")),
      type,
    );
  }
  assert.deepEqual(report(file).coverage.unseen, []);
  const { title, ending, command_count, warnings } = report(file, "cpu", ["--tag", "service=shop"]);
  assert.deepEqual([title, ending, command_count], ["Format 1", "exit 0", 3]);
  assert.deepEqual(
    warnings.filter(({ code }) => /gaps|bad-records|cut-recording/.test(code)),
    [],
  );
});

test("the shim still exports every symbol that it has", () => {
  const exported = run([
    "nm",
    "--dynamic",
    "--defined-only",
    "--format=just-symbols",
    shim,
  ]).stdout.split("\n");
  const pinned = fs.readFileSync(released("exports.txt"), "utf8").trim().split("\n");
  assert.ok(pinned.includes("prof_shim_api"));
  assert.deepEqual(
    pinned.filter((name) => !exported.includes(name)),
    [],
  );
});
