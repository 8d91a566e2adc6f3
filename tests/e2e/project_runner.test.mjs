// The runner behind `make test` counts honestly: no failure can pass for a success.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { root, run, scratch } from "./harness.mjs";

function runSuites(...suites) {
  const runner = path.join(root, "tools/test-runner/main.mjs");
  const { status, stdout } = run([process.execPath, runner, ...suites]);
  return { status, stdout, lastLine: stdout.trimEnd().split("\n").at(-1) };
}

function nodeSuite(body) {
  const file = path.join(scratch(), "sample.test.mjs");
  fs.writeFileSync(file, `import test from "node:test";\n${body}\n`);
  return file;
}

function cmockaSuite(...bodies) {
  const program = path.join(scratch(), "sample");
  const headers = ["setjmp", "stdarg", "stddef", "stdint", "stdlib", "cmocka"];
  const source = `${headers.map((name) => `#include <${name}.h>\n`).join("")}
    ${bodies.map((body, index) => `static void test${index}(void **state) { ${body} }`).join("\n")}
    int main(void) {
      struct CMUnitTest tests[] = {${bodies.map((_, index) => `cmocka_unit_test(test${index})`)}};
      return cmocka_run_group_tests(tests, NULL, NULL);
    }`;
  const built = run(["gcc", "-x", "c", "-", "-lcmocka", "-o", program], { input: source });
  assert.equal(built.status, 0, built.stderr);
  return program;
}

test("passes and skips of both kinds of suite are summed, and a skip gives its reason", () => {
  const { status, stdout, lastLine } = runSuites(
    nodeSuite('test("a", () => {}); test("b", { skip: "no such device" }, () => {});'),
    cmockaSuite("", "", "skip();"),
  );
  assert.deepEqual([status, lastLine], [0, "3 passed, 0 failed, 2 skipped"]);
  assert.match(stdout, /skipped: b .*no such device/);
});

test("with --strict, only a listed skip is no failure", () => {
  const listed = "PROFILE_SAMPLES names no folder of outside profiles";
  const expected = nodeSuite(`test("a", () => {}); test("b", { skip: "${listed}" }, () => {});`);
  const alone = runSuites("--strict", expected);
  assert.deepEqual([alone.status, alone.lastLine], [0, "1 passed, 0 failed, 1 skipped"]);

  const { status, stdout, lastLine } = runSuites(
    "--strict",
    expected,
    nodeSuite('test("c", (t) => t.skip("no such device")); test("d", { todo: true }, () => {});'),
    cmockaSuite("skip();"),
  );
  assert.deepEqual([status, lastLine], [1, "1 passed, 3 failed, 1 skipped"]);
  assert.match(stdout, /^Failed: .*an unexpected skip: c .*no such device$/m);
});

test("a lone suite starts after every other has ended", () => {
  const mark = JSON.stringify(path.join(scratch(), "ended"));
  const withFs = (body) => nodeSuite(`import fs from "node:fs";\n${body}`);
  const lone = withFs(`test("a", () => { fs.statSync(${mark}); });`);
  const other = withFs(`test("b", () => { setTimeout(fs.writeFileSync, 300, ${mark}, ""); });`);
  assert.equal(runSuites(lone, other, "--alone", lone).lastLine, "2 passed, 0 failed, 0 skipped");
});

test("failures are counted and shown", () => {
  const { status, stdout, lastLine } = runSuites(
    nodeSuite('test("a", () => {}); test("b", () => { throw new Error("the cause"); });'),
    cmockaSuite("assert_int_equal(1, 2);"),
  );
  assert.deepEqual([status, lastLine], [1, "1 passed, 2 failed, 0 skipped"]);
  const summary = stdout.trimEnd().split("\n").slice(-3).join("\n");
  assert.match(summary, /^Failed: .*sample.test.mjs: b: 'the cause'$/m);
  assert.match(summary, /^Failed: .*sample: test0$/m);
});

for (const [fault, suite] of Object.entries({
  "dies after a pass": () => cmockaSuite("", "_Exit(3);"),
  "does not load": () => nodeSuite("this is not JavaScript"),
  "runs no test": () => nodeSuite(""),
  "does not exist": () => path.join(scratch(), "missing"),
})) {
  test(`a suite that ${fault} is a failure`, () => {
    const { status, lastLine } = runSuites(suite());
    assert.equal(status, 1);
    assert.match(lastLine, /^\d+ passed, 1 failed, 0 skipped$/);
  });
}

test("a sanitized suite is given the sanitized collector", () => {
  const suite = nodeSuite('test("a", () => process.env.COLLECTOR.match(/^.checked.prof$/)[0]);');
  const { lastLine } = runSuites("--collector", "/checked/prof", "--sanitized", suite);
  assert.equal(lastLine, "1 passed, 0 failed, 0 skipped");
});
