// Memory that no hook sees is named in every report, and no gate passes over it.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { codesOf, compile, prof, record, report, root, scratch } from "./harness.mjs";
import { bytesOf, leaks } from "./leak_hunting.mjs";
import { succeed } from "./software_harness.mjs";

const gate = (args, env) => prof(["leaks", "--fail-on", "lost", ...args], { env });
const headline = ({ stdout }) => stdout.split("\n")[0];

const folder = scratch();
const addOn = path.join(folder, "add_on.so");
fs.copyFileSync(
  compile("leaks/an_add_on_loses_a_block.c", { flags: ["-O2", "-shared", "-fPIC"] }),
  addOn,
);

function javaLoader() {
  const source = path.join(folder, "Load.java");
  fs.writeFileSync(
    source,
    "class Load { public static void main(String[] a) { System.load(a[0]); } }",
  );
  succeed(["javac", source]);
  return ["java", "-cp", folder, "Load", addOn];
}

const RUNTIMES = {
  JavaScript: () => ["node", "-e", "process.dlopen({ exports: {} }, process.argv[1])", addOn],
  Java: javaLoader,
  Ruby: () => ["ruby", "--disable-gems", "-e", "require ARGV[0]", addOn],
  PHP: () => [
    ...["php", "-n", "-d", "extension=ffi", "-r"],
    'FFI::cdef("int Init_add_on(void);", $argv[1])->Init_add_on();',
    addOn,
  ],
};

for (const [heap, makeCommand] of Object.entries(RUNTIMES)) {
  test(`the ${heap} heap is said to be unseen, and --native-only judges an add-on`, () => {
    const command = makeCommand();
    const file = path.join(scratch(), "clean.prof");
    const whole = gate(["-o", file, "--", ...command]);
    assert.notEqual(whole.status, 0);
    assert.ok(headline(whole).includes(`The ${heap} heap was not seen.`), whole.stdout);
    assert.doesNotMatch(whole.stdout, /No leaks found/);
    assert.match(
      prof(["report", file]).stdout,
      new RegExp(`^ALLOCATED .* seen; the ${heap} heap was not seen\\)$`, "m"),
    );
    const { coverage } = report(file, "alloc");
    assert.deepEqual(
      [coverage.complete, coverage.missing, coverage.unseen[0].code],
      [false, null, "unseen-heap"],
    );
    assert.ok(!codesOf(report(file, "alloc", ["--native-only"])).includes("unseen-heap"));

    const narrowed = gate(["--native-only", file]);
    assert.equal(narrowed.status, 0, narrowed.stdout + narrowed.stderr);
    const leaky = gate(["--native-only", "--format", "json", "--", ...command], { LOSE: "1" });
    assert.equal(leaky.status, 1, leaky.stderr);
    const verdicts = JSON.parse(leaky.stdout);
    assert.deepEqual([bytesOf(verdicts, "lost", "lose"), verdicts.totals.lost.bytes], [1000, 1000]);
  });
}

test("a runtime is known under any name, and its gate exits 2", () => {
  const renamed = path.join(folder, "app");
  fs.copyFileSync(process.execPath, renamed, fs.constants.COPYFILE_FICLONE);
  const { status, stderr } = prof([
    "leaks",
    "--fail-on",
    "growing",
    "--heap",
    "auto",
    "--",
    renamed,
    "-v",
  ]);
  assert.equal(status, 2);
  assert.match(stderr, /cannot pass\. The JavaScript heap of "app" cannot be seen/);
});

test("the Erlang heap is said to be unseen, and --native-only leaves it out", () => {
  const file = path.join(scratch(), "erlang.prof");
  const result = gate(["-o", file, "--", "erl", "-version"]);
  assert.equal(result.status, 2);
  assert.match(headline(result), /The Erlang heap was not seen\./);
  assert.ok(!codesOf(leaks(["--native-only", file])).includes("unseen-heap"));
});

test("the Go heap is said to be unseen", () => {
  const program = path.join(scratch(), "app");
  const source = path.join(root, "tests/programs/runtimes/computes_calls_c_and_blocks.go");
  succeed(["go", "build", "-o", program, source], {
    env: { GOCACHE: scratch(), CGO_ENABLED: "1" },
  });
  const file = path.join(scratch(), "go.prof");
  const result = gate(["-o", file, "--", program]);
  assert.equal(result.status, 2);
  assert.match(headline(result), /The Go heap was not seen\./);
  const hasMappings = (...flags) => leaks([...flags, file]).sites.some(({ mapped }) => mapped);
  assert.deepEqual([hasMappings(), hasMappings("--native-only")], [true, false]);
});

test("memory that is mapped past the hooks stops a gate, and malloc's large blocks do not", () => {
  const program = compile("leaks/memory_comes_past_the_hooks.c");
  assert.match(headline(gate(["--", program])), /No leaks found\./);
  const file = path.join(scratch(), "raw.prof");
  const raw = gate(["-o", file, "--", program, "raw"]);
  assert.equal(raw.status, 2);
  assert.match(headline(raw), /Memory that grew outside the heap was not seen\./);
  const { missing, unseen } = JSON.parse(prof(["leaks", "--format", "json", file]).stdout).coverage;
  assert.equal(unseen[0].code, "unseen-memory");
  assert.ok(Math.abs(missing / 2 ** 20 - 64) < 3, String(missing));
  assert.equal(gate(["--native-only", file]).status, 0);
});

test("Python's arenas are the allocator's, and not unseen", () => {
  const keeps = "import os; kept = [(i, str(i)) for i in range(600000)]; os._exit(0)";
  const args = [
    "leaks",
    "--heap",
    "auto",
    "--format",
    "json",
    "--",
    "/usr/bin/python3",
    "-c",
    keeps,
  ];
  const verdicts = JSON.parse(prof(args).stdout);
  assert.ok(verdicts.processes[0].memory.at(-1).resident_bytes > 64 << 20);
  assert.ok(!codesOf(verdicts).includes("unseen-memory"));
});

test("the summary says when the exit scan was skipped, and only then", () => {
  const program = compile("leaks/loses_what_it_is_told_to.c");
  const env = { LOSE: "50000" };
  assert.match(record([program], { env }).stderr, /^Lost blocks were not looked for in "loses/m);
  const { stderr } = record([program], { env, flags: ["--exit-scan", "always"] });
  assert.match(stderr, /is lost, at main/);
  assert.doesNotMatch(stderr, /not looked for/);
});
