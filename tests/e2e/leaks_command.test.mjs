// `prof leaks` as a command: its forms, its gate, its outputs and its errors.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { compile, preload, prof, record, scratch } from "./harness.mjs";
import { bytesOf, leaks } from "./leak_hunting.mjs";

const leaky = () => compile("leaks/lists_and_cycles_are_lost_whole.c");
const clean = () => compile("leaks/hello_loses_nothing.c");
const gate = (...args) => prof(["leaks", "--fail-on", "lost", ...args]);

function fileWith(name, contents) {
  const file = path.join(scratch(), name);
  fs.writeFileSync(file, contents);
  return file;
}

test("the gate fails on a leak, in a child too, and only when it is asked for", () => {
  const failed = gate("--", leaky());
  assert.equal(failed.status, 1);
  assert.match(failed.stdout, /^lost +11\.7 KiB .*node_new +node\.h:\d+.* ← make_list/m);
  assert.equal(gate("--", "sh", "-c", `${leaky()}; ${clean()}`).status, 1);
  assert.equal(prof(["leaks", "--", leaky()]).status, 0);
  const passed = gate("--", clean());
  assert.equal(passed.status, 0, passed.stderr);
  assert.match(passed.stdout, /^hello 1$/m);
});

test("a gate that could not look does not pass", () => {
  const unscanned = preload([leaky()], { env: { PROF_EXIT_SCAN: "never" } }).file;
  for (const [args, cause] of [
    [[unscanned], /scan/],
    [["--", compile("summary/has_its_own_malloc.c")], /its own malloc/],
    [["--", compile("symbols/inlined_call.c", { flags: ["-static"] })], /statically linked/],
    [["--heap", "off", "--", leaky()], /turned off/],
    [["--", "false"], /status 1/],
  ]) {
    const { status, stderr } = gate(...args);
    assert.equal(status, 2, stderr);
    assert.match(stderr, cause);
  }
});

test("a recording gives the verdicts of the run", () => {
  const file = path.join(scratch(), "kept.prof");
  const { sites } = leaks(["-o", file, "--", leaky()]);
  assert.deepEqual(leaks([file]).sites, sites);
  const recorded = record([leaky()], { flags: ["--exit-scan", "always"] }).file;
  assert.equal(bytesOf(leaks([recorded]), "lost"), bytesOf({ sites }, "lost"));
});

test("suppressions hide what they match, in the gate and in flame graphs", () => {
  const some = fileWith("some.supp", "\ufeff# Known\r\nleak:^make_l*t$\r\n");
  const rest = fileWith("rest.supp", "leak:make_cycle\nleak:make_tree");
  assert.equal(bytesOf(leaks(["--suppressions", some, "--", leaky()]), "lost"), 1124 + 63 * 16);
  assert.equal(gate("--suppressions", some, "--suppressions", rest, "--", leaky()).status, 0);
  const { stdout } = prof(["leaks", "--suppressions", some, "--format", "folded", "--", leaky()]);
  assert.match(stdout, /make_cycle/);
  assert.doesNotMatch(stdout, /make_list/);
});

test("the global that holds a structure is named", () => {
  const { sites } = leaks(["--", leaky()]);
  const holders = sites.filter(({ verdict }) => verdict !== "lost").map(({ holder }) => holder);
  assert.deepEqual([...new Set(holders)], ["kept"]);
});

test("memory that the allocator holds is not taken for a leak", () => {
  const { stdout } = prof(["leaks", "--", compile("leaks/freed_memory_stays_resident.c")]);
  assert.match(stdout, /fragment/i);
  assert.doesNotMatch(stdout, /^lost/m);
});

test("a mistake is refused before anything runs, with the next step", () => {
  const witness = path.join(scratch(), "ran");
  const command = ["--", "touch", witness];
  for (const [args, message] of [
    [[], /no recording, process or command.*\n.*--pid/],
    [["--pid", "1", ...command], /--pid takes no file/],
    [["--duration", "1s", ...command], /--duration is for --pid/],
    [["--fail-on", "lots", ...command], /Did you mean lost/],
    [["--suppressions", "absent", ...command], /absent/],
    [["--suppressions", fileWith("bad.supp", "\nrace:x\n"), ...command], /bad\.supp.*2/],
    [["-o", "/absent/leaks.json", ...command], /cannot write/],
    [[leaky()], /is a program.*\n.*prof leaks -- /],
  ]) {
    const { status, stderr } = prof(["leaks", ...args]);
    assert.equal(status, 2, stderr);
    assert.match(stderr, message);
    assert.ok(!fs.existsSync(witness));
  }
});
