// The interpreters that the tests run, and the scripts that they are given.
import fs from "node:fs";
import path from "node:path";
import { root } from "./harness.mjs";

export const SYSTEM_PYTHON = "/usr/bin/python3";
export const PYTHONS = {
  "the system's Python": SYSTEM_PYTHON,
  ...Object.fromEntries(
    ["3.12", "3.13", "3.14"].map((version) => [
      `Python ${version}`,
      path.join(root, `unpacked/python${version}/bin/python`),
    ]),
  ),
};

export const script = (name) => path.join(root, "tests/programs/python", `${name}.py`);
export const lineOf = (name, text) =>
  fs
    .readFileSync(script(name), "utf8")
    .split("\n")
    .findIndex((line) => line.includes(text)) + 1;
export const unless = (program) => ({
  skip:
    !fs.existsSync(program) &&
    `${path.relative(root, program)} is not there: tools/install-pythons needs micromamba`,
});
