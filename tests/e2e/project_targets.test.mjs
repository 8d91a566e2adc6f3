// `make demo` and `make install`, on the build that is under test.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { compile, report, root, run, scratch, shim, stacks, weightOf } from "./harness.mjs";
import { totalOf } from "./known_answers.mjs";

const build = path.dirname(shim);

// Other tests are running the product, so it must not be built again under them.
function make(...args) {
  const asBuilt = ["libprof.so", "prof"].map((name) => path.join(build, name));
  const folder = scratch();
  for (const file of asBuilt) fs.copyFileSync(file, path.join(folder, path.basename(file)));
  const keep = asBuilt.map((file) => `--old-file=${path.join(folder, path.basename(file))}`);
  const result = run(["make", `BUILD=${folder}`, `MAKE=make ${keep.join(" ")}`, ...keep, ...args], {
    cwd: root,
    env: { MAKEFLAGS: "" },
  });
  assert.equal(result.status, 0, result.stderr);
  return result;
}

test("make demo finds the hot spot, the slow wait and the leak, and says where the page is", () => {
  const { stderr: summary } = make("demo");
  for (const finding of ["rank_prices", "await_payment", "write_receipt"]) {
    assert.match(summary, new RegExp(`${finding} +shop\\.c:\\d+`));
  }
  const [, page] = summary.match(/Flame graphs: (.*)\.html/);
  assert.match(fs.readFileSync(path.resolve(root, `${page}.html`), "utf8"), /<html/);
  const live = stacks(path.resolve(root, `${page}.prof`), "live");
  assert.ok(weightOf(live, "write_receipt") > 0.99 * totalOf(live));
});

test("make install stages its files, and the installed prof finds its shim", () => {
  const stage = scratch();
  make("install", `DESTDIR=${stage}`, "PREFIX=/opt/tools");
  const installed = run(["find", ".", "-type", "f"], { cwd: stage }).stdout.trim().split("\n");
  assert.deepEqual(
    installed.filter((file) => !file.startsWith("./opt/tools/share/")).sort(),
    [
      "bin/prof",
      "include/prof.h",
      "lib/libprof.so",
      "lib/pkgconfig/prof.pc",
      "lib/systemd/system/prof.service",
    ].map((file) => `./opt/tools/${file}`),
  );

  const file = path.join(scratch(), "run.prof");
  const program = compile("stacks/through_plain_calls.c");
  const result = run([path.join(stage, "opt/tools/bin/prof"), "record", "-o", file, "--", program]);
  assert.equal(result.status, 0, result.stderr);
  assert.ok(report(file).functions.some(({ name }) => name === "burn"));
});
