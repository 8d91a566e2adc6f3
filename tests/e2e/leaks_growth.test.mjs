// What is growth, and what is only start-up or turnover.
import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import { compile, root } from "./harness.mjs";
import { bytesOf, leaks } from "./leak_hunting.mjs";

const python = (...args) => leaks(["--", "/usr/bin/python3", "-B", ...args]);
const IMPORTS = path.join(root, "tests/programs/python/imports_slowly.py");

test("imports are steady", () => {
  const found = python(IMPORTS);
  assert.equal(bytesOf(found, "growing"), 0, JSON.stringify(found.sites.slice(0, 3)));
});

test("a main loop inside an import can grow, although its tables are freed at exit", () => {
  assert.ok(bytesOf(python(IMPORTS, "serve"), "growing") > 5000000);
});

test("the locks that Python abandons in a forked child are not lost", () => {
  const found = python("-c", "import os\nif os.fork(): os.wait()");
  assert.equal(found.processes.length, 2);
  assert.equal(bytesOf(found, "lost"), 0, JSON.stringify(found.sites.slice(0, 3)));
});

test("a forked child grows only if it does more than refresh what it inherited", () => {
  const program = compile("leaks/a_child_refreshes_its_cache.c");
  assert.equal(bytesOf(leaks(["--", program]), "growing"), 0);
  assert.ok(bytesOf(leaks(["--", program, "keep"]), "growing", "put") > 30000000);
});
