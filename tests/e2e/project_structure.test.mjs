// Each structure check of `make lint` passes what is right, and names what is wrong.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { root, run, scratch } from "./harness.mjs";

function treeOf(files) {
  const folder = scratch();
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  return folder;
}

function check(name, args, cwd) {
  return run([path.join(root, "tools/structure", name), ...args], { cwd });
}

function assertVerdict({ status, stderr }, complaint) {
  assert.equal(status, complaint ? 1 : 0, stderr);
  assert.match(stderr, complaint ?? /^$/);
}

const HEADERS = Object.fromEntries(
  ["preload/wire/wire.h", "preload/base/ring.h", "preload/hooks/next.h"]
    .concat(["collector/base/array.h", "collector/cli/flags.h"])
    .map((name) => [name, ""]),
);

for (const [file, included, complaint] of [
  ["preload/stream/a.c", '"base/ring.h"'],
  ["preload/base/a.c", "<stdint.h>"],
  ["collector/cli/a.c", '"base/array.h"'],
  ["collector/base/a.c", '"wire/wire.h"'],
  ["preload/base/a.c", '"hooks/next.h"', /preload\/base\/a.c: includes preload\/hooks\/next.h/],
  ["preload/base/a.h", '"../hooks/next.h"', /includes preload\/hooks\/next.h/],
  ["preload/wire/a.c", "<base/ring.h>", /includes preload\/base\/ring.h/],
  ["preload/hooks/a.c", '"cli/flags.h"', /includes collector\/cli\/flags.h/],
  ["collector/base/a.c", '"cli/flags.h"', /includes collector\/cli\/flags.h/],
  ["collector/cli/a.c", '"base/ring.h"', /includes preload\/base\/ring.h/],
  ["collector/misc/a.c", "<stdint.h>", /collector\/misc has no place in the include order/],
]) {
  test(`${file} ${complaint ? "may not" : "may"} include ${included}`, () => {
    const tree = treeOf({ ...HEADERS, [file]: `#include ${included}\n` });
    assertVerdict(check("check-includes", [tree]), complaint);
  });
}

for (const [claim, list, complaint] of [
  ["a list of just the exported names passes", "# Hooks\nsecond\n\nfirst\n"],
  ["an export that is not listed fails", "first\n", /exports second/],
  ["a listed name that is not exported fails", "first\nsecond\nthird\n", /does not export third/],
]) {
  test(claim, () => {
    const cwd = treeOf({ "a.c": "void first(void) {} void second(void) {}", list });
    assert.equal(run(["gcc", "-shared", "-fPIC", "a.c", "-o", "a.so"], { cwd }).status, 0);
    assertVerdict(check("check-exports", ["a.so", "list"], cwd), complaint);
  });
}

const calling = (name) => `void ${name}(void); void calls_${name}(void) { ${name}(); }`;

for (const [claim, sources, complaint] of [
  ["a listed import passes", { "base/a.c": calling("allowed") }],
  [
    "a call within the shim passes",
    { "stream/a.c": calling("own"), "wire/b.c": "void own(void) {}" },
  ],
  ["the hooks may call anything", { "base/a.c": calling("allowed"), "hooks/b.c": calling("puts") }],
  [
    "an import that is not listed fails",
    { "sample/a.c": calling("puts") },
    /sample\/a.o: uses puts/,
  ],
  [
    "a call to malloc fails although a hook defines it",
    { "unwind/a.c": calling("malloc"), "hooks/b.c": "void malloc(void) {}" },
    /unwind\/a.o: uses malloc/,
  ],
]) {
  test(claim, () => {
    const cwd = treeOf({ ...sources, list: "# Safe anywhere\nallowed\n_GLOBAL_OFFSET_TABLE_\n" });
    const objects = Object.keys(sources).map((source) => {
      const object = source.replace(/c$/, "o");
      assert.equal(run(["gcc", "-fno-builtin", "-c", source, "-o", object], { cwd }).status, 0);
      return object;
    });
    assertVerdict(check("check-imports", ["list", ...objects], cwd), complaint);
  });
}
