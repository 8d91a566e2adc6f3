// `prof leaks` judges the user's programs, and lists the system's tools that ran on the way.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { compile, prof, root, scratch } from "./harness.mjs";

const programs = path.join(root, "tests/programs");
const source = path.join(programs, "leaks/loses_what_it_is_told_to.c");
const app = compile("leaks/loses_what_it_is_told_to.c");

// The status, the names of the judged and of the passed over, and the lost bytes.
function gate(args, { makefile = "", ...options } = {}) {
  const cwd = options.cwd ?? scratch();
  fs.writeFileSync(path.join(cwd, "Makefile"), makefile);
  const { status, stdout, stderr } = prof(
    ["leaks", "--fail-on", "lost", "--format", "json", "--limit", "99", ...args],
    { ...options, cwd },
  );
  const { processes, passed_over, totals } = JSON.parse(stdout);
  const names = (list) => [...new Set(list.map(({ name }) => name))].sort();
  return {
    status,
    stderr,
    judged: names(processes),
    passed: names(passed_over),
    lost: totals.lost.bytes,
  };
}

const BUILDS_AND_TESTS = `test: app
	./app && yes | head -1
	sh -c 'exec ./app'
	bash -c '(./app); kill -KILL $$$$' || true
app:
	gcc -g -I${programs} ${source} -o app
`;

test("make test is judged by its tests, however its tools end", () => {
  const clean = gate(["--", "make", "test"], { makefile: BUILDS_AND_TESTS });
  assert.deepEqual([clean.status, clean.judged], [0, ["app"]], clean.stderr);
  for (const tool of ["make", "gcc", "cc1", "ld", "sh", "bash", "yes"]) {
    assert.ok(clean.passed.includes(tool), tool);
  }
  const leaky = gate(["--", "make", "test"], { makefile: BUILDS_AND_TESTS, env: { LOSE: "1" } });
  assert.deepEqual([leaky.status, leaky.lost], [1, 3 * 1024]);
});

test("the report lists the tools, and --all-programs or --process judges them", () => {
  const file = path.join(scratch(), "r.prof");
  prof(["leaks", "-o", file, "--", "sh", "-c", `gcc --version; ${app}`]);
  assert.match(prof(["leaks", file]).stdout, /^Passed over as the system's tools: sh.*gcc\.$/m);
  assert.equal(gate([file]).status, 0);
  for (const flags of [["--all-programs"], ["--process", "^gcc"]]) {
    const { status, passed } = gate([...flags, file]);
    assert.deepEqual([status, passed], [1, []]);
  }
});

test("ctest is judged by its tests", () => {
  const cwd = scratch();
  fs.writeFileSync(path.join(cwd, "CTestTestfile.cmake"), `add_test(one "${app}")\n`);
  const clean = gate(["--", "ctest"], { cwd });
  assert.deepEqual([clean.status, clean.passed], [0, ["ctest"]], clean.stderr);
  assert.equal(gate(["--", "ctest"], { cwd, env: { LOSE: "2" } }).lost, 2048);
});

test("a system program that is the command is judged", () => {
  assert.deepEqual(gate(["--", "gcc", "--version"]).judged, ["gcc"]);
  assert.ok(gate(["--", "timeout", "60", "gcc", "--version"]).judged.includes("gcc"));
  const { judged, passed } = gate(["--", "sqlite3", ":memory:", `.shell ${app}`]);
  assert.deepEqual([judged, passed], [[path.basename(app), "sqlite3"], ["sh"]]);
});

test("a system program that runs the user's script or library is judged", () => {
  const addOn = compile("leaks/an_add_on_loses_a_block.c", { flags: ["-O2", "-shared", "-fPIC"] });
  const makefile = `test:
	/usr/bin/python3 -Sc pass
	perl -e 1
	sqlite3 :memory: '.load ${addOn} Init_add_on'
	sort /dev/null
`;
  const { judged, passed } = gate(["--", "make"], { makefile, env: { LOSE: "1" } });
  assert.deepEqual(judged, ["perl", "python3", "sqlite3"]);
  assert.ok(passed.includes("sort"));
});

test("a gate does not pass if only tools ran, or if a test was not profiled", () => {
  const onlyTools = gate(["--", "make"], { makefile: "all:\n\tgcc --version\n" });
  assert.equal(onlyTools.status, 2);
  assert.match(onlyTools.stderr, /No program was seen to run but the system's tools/);
  const unseen = gate(["--", "make"], { makefile: `all:\n\t${app}\n\tenv -i sh -c ${app}\n` });
  assert.equal(unseen.status, 2);
  assert.match(unseen.stderr, /cannot pass\. Not profiled/);
});
