// Two functions never merge, and one never splits.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { compared } from "./diff_harness.mjs";
import { compile, prof, record, report, root, run, scratch, stacks } from "./harness.mjs";
import { lineOf } from "./source_lines.mjs";

const SOURCE = "symbols/namesakes.cc";
const recordExactly = (command) => record(command, { flags: ["--heap", "exact"] });

// The name of the function that allocated just this many bytes itself.
function finder(file) {
  const { functions } = report(file, "alloc", ["--limit", "1000"]);
  return (bytes) => functions.find(({ self }) => self === bytes)?.name;
}

for (const [compiler, ...flags] of [
  ["gcc", "-O0"],
  ["gcc", "-O2"],
  ["gcc", "-O2", "-flto"],
  ["clang", "-O2"],
]) {
  test(`overloads and lambdas stay apart, from ${compiler} ${flags.join(" ")}`, () => {
    const { file } = recordExactly([compile(SOURCE, { compiler, flags })]);
    const nameOf = finder(file);
    assert.deepEqual([1001, 1004, 2 * 1006].map(nameOf), [
      "shop::Cart::add(int)",
      "shop::Cart::add(double)",
      "shop::weigh(int)",
    ]);
    assert.match(nameOf(1007), /^shop::weigh\((shop::)?Cart const&\)$/);
    const lambdas = [1002, 1003, 1005].map(nameOf);
    assert.equal(new Set(lambdas).size, 3, lambdas.join("\n"));
    for (const name of lambdas) assert.match(name, /^shop::Cart::add::.*::operator\(\)/);
    if (compiler === "gcc")
      assert.deepEqual(lambdas, [
        `shop::Cart::add::{lambda()#1}::operator() at line ${lineOf(SOURCE, "first lambda")}`,
        "shop::Cart::add::{lambda()#2}::operator()",
        `shop::Cart::add::{lambda()#1}::operator() at line ${lineOf(SOURCE, "third lambda")}`,
      ]);
  });
}

test("overloads stay apart with no debug information", () => {
  const nameOf = finder(recordExactly([compile(SOURCE, { flags: ["-O0", "-g0"] })]).file);
  assert.deepEqual([1001, 1004, 1005].map(nameOf), [
    "shop::Cart::add(int)",
    "shop::Cart::add(double)",
    "shop::Cart::add::{lambda()#1}::operator()() const in (double)",
  ]);
});

test("a suppression covers every overload", () => {
  const rules = path.join(scratch(), "rules");
  fs.writeFileSync(rules, "leak:^shop::weigh$\n");
  const leaks = (...flags) => {
    const { stdout, stderr } = prof(["leaks", ...flags, "--", compile(SOURCE)], { cwd: scratch() });
    return stdout + stderr;
  };
  assert.match(leaks(), /shop::weigh\(int\)/);
  assert.doesNotMatch(leaks("--suppressions", rules), /shop::weigh/);
});

for (const level of ["2", "line-tables-only"]) {
  test(`Rust's closures and async functions stay apart, with debuginfo=${level}`, (t) => {
    if (run(["sh", "-c", "rustc --version"]).status !== 0) return t.skip("rustc is not installed");
    const program = path.join(scratch(), "app");
    const source = path.join(root, "tests/programs/symbols/rust_namesakes.rs");
    const build = (debug) =>
      run(["rustc", "--edition=2021", "-O", `-Cdebuginfo=${debug}`, source, "-o", program]);
    // Before Rust 1.71, line tables alone were level 1.
    const built = build(level).status === 0 || build("1").status === 0;
    assert.ok(built);
    const names = [100_001, 100_002, 100_003, 100_004].map(finder(recordExactly([program]).file));
    assert.equal(new Set(names.filter(Boolean)).size, 4, names.join("\n"));
  });
}

test("a function is one row across two builds of its program", () => {
  const folder = scratch();
  for (const level of ["-O0", "-O2"])
    fs.copyFileSync(compile(SOURCE, { flags: [level] }), path.join(folder, `build${level}`));
  const script = "for b in build*; do mkdir in$b; cp $b in$b/app; in$b/app; done";
  const { file } = record(["sh", "-c", script], { cwd: folder, flags: ["--heap", "exact"] });
  const nameOf = finder(file);
  assert.deepEqual([2 * 1001, 2 * 1003, 2 * 1007].map(nameOf), [
    "shop::Cart::add(int)",
    "shop::Cart::add::{lambda()#2}::operator()",
    "shop::weigh(Cart const&)",
  ]);
  assert.ok(stacks(file, "alloc").some(({ weight }) => weight === 2 * 1001));
});

test("rows that differ look different in the terminal", () => {
  const { file } = recordExactly([compile(SOURCE)]);
  for (const flags of [[], ["--type", "alloc"]]) {
    const { stdout } = prof(["report", file, "--format", "text", ...flags]);
    assert.match(stdout, /process<int> {2}namesakes\.cc/);
    assert.match(stdout, /process<std::basic_string> {2}namesakes\.cc/);
  }
});

test("functions of one name and no file are told apart by their binaries", () => {
  const folder = scratch();
  for (const name of ["one", "two"])
    fs.copyFileSync(compile(SOURCE, { flags: ["-O2", "-g0"] }), path.join(folder, name));
  const { file } = record(["sh", "-c", "./one; ./two"], {
    cwd: folder,
    flags: ["--heap", "exact"],
  });
  const { stdout } = prof(["report", file, "--type", "alloc", "--format", "text", "--limit", "99"]);
  for (const name of ["one", "two"]) assert.ok(stdout.includes(`process<int>  ${name}\n`), stdout);
});

test("a comparison keeps overloads apart, and follows one whose arguments changed", () => {
  // The second build has `add(float)`, and other inlining.
  const source = fs.readFileSync(path.join(root, "tests/programs", SOURCE), "utf8");
  const [changed, program] = ["namesakes.cc", "namesakes"].map((name) =>
    path.join(scratch(), name),
  );
  fs.writeFileSync(
    changed,
    source.replaceAll("add(double)", "add(float)").replace("1.0 *", "1.0F *"),
  );
  const built = run(["g++", "-g", "-O0", `-I${root}/tests/programs`, changed, "-o", program]);
  assert.equal(built.status, 0, built.stderr);
  const files = [compile(SOURCE), program].map((side) => recordExactly([side]).file);
  const { named } = compared(["diff", ...files, "--type", "alloc", "--limit", "999"]);
  const rows = ["add(int)", "add(float)", "add::{lambda()#2}::operator()"].map(
    (name) => named[`shop::Cart::${name}`],
  );
  assert.deepEqual(
    rows.map((row) => [row?.before, row?.after]),
    [1001, 1004, 1003].map((bytes) => [bytes, bytes]),
  );
});
