// Lets a test name a line of a target by the comment on it.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { root } from "./harness.mjs";

// The number of the line of tests/programs/NAME that holds the text.
export function lineOf(name, text) {
  const lines = fs.readFileSync(path.join(root, "tests/programs", name), "utf8").split("\n");
  const index = lines.findIndex((line) => line.includes(text));
  assert.notEqual(index, -1, `no "${text}" in ${name}`);
  return index + 1;
}
