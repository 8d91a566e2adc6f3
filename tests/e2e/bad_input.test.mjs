// A mistake gets its cause and the next step, starts nothing, and destroys nothing.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { compile, prof, record, report, scratch } from "./harness.mjs";

const program = compile("symbols/inlined_call.c");
const { file } = record([program]);

function assertRefused(result, status, pattern) {
  assert.equal(result.status, status, result.stderr);
  assert.equal(result.stdout, "");
  assert.match(result.stderr, /^prof: .+\n.+\n$/);
  assert.match(result.stderr, pattern);
}

function fileOf(contents, mode = 0o644) {
  const name = path.join(scratch(), "input.prof");
  fs.writeFileSync(name, contents, { mode });
  return name;
}

test("record refuses before it starts anything, and keeps the old recording", () => {
  const cwd = scratch();
  fs.writeFileSync(path.join(cwd, "old.prof"), "precious");
  const touch = ["--", "touch", "started"];
  for (const [args, status, pattern] of [
    [[], 125, /no command to run/],
    [["--cpu-hz", "fast", ...touch], 125, /--cpu-hz cannot be 'fast'\nGive a whole number/],
    [["--cpuhz=5", ...touch], 125, /no flag --cpuhz\nDid you mean --cpu-hz\?/],
    [["--heap", ...touch], 125, /--heap needs a value/],
    [["--quiet=no", ...touch], 125, /takes no value/],
    [["--collector", "elsewhere", ...touch], 125, /is the collector/],
    [["-o", "old.prof/run.prof", ...touch], 125, /cannot write old\.prof\/run\.prof: Not a dir/],
    [["-o", "new/folders/run.prof", "no-such-program"], 127, /command not found/],
    [["-o", ".", ...touch], 125, /cannot write \.: Is a directory/],
    [["-o", program, program], 125, /would overwrite the program/],
    [["no-such-program"], 127, /no-such-program: command not found/],
    [["-o", "new.prof", "touch started"], 127, /Leave the quotes off/],
    [[fileOf("#!/no/such/shell\n", 0o755)], 127, /interpreter was not found/],
    [[fileOf("echo\n")], 126, /Permission denied/],
  ]) {
    assertRefused(prof(["record", "-o", "old.prof", ...args], { cwd }), status, pattern);
    assert.deepEqual(fs.readdirSync(cwd), ["old.prof"]);
    assert.equal(fs.readFileSync(path.join(cwd, "old.prof"), "utf8"), "precious");
  }
});

test("a bad variable gets one line and the default", () => {
  const result = record([program], { env: { PROF_HEAP: "lots" } });
  assert.equal(result.status, 0);
  assert.equal(result.stderr.match(/PROF_HEAP=lots/g).length, 1);
  assert.equal(report(result.file, "alloc").total, 1500);
});

test("mistyped commands, flags and values are refused with a suggestion", () => {
  for (const [args, pattern] of [
    [["reprot", file], /Did you mean `prof report`/],
    [[file], /Did you mean `prof report \//],
    [["./server"], /prof record -- \.\/server/],
    [["report"], /no recording to read/],
    [["report", file, "--type", "allocs"], /Did you mean alloc\? Choose from cpu, wall/],
    [["report", file, "--format", "pdf"], /Choose from text, json/],
    [["report", file, "--thread", "("], /not a regular expression/],
    [["report", file, "--from", "soon"], /--from: 'soon' is not a time/],
    [["report", file, "--from", "2s", "--to", "1s"], /--from is not before --to/],
    [["report", file, "--limit", "-1"], /--limit cannot be/],
    [["report", file, "--\x1b[2J"], /no flag --\\x1b\[2J/],
  ]) {
    assertRefused(prof(args), 2, pattern);
  }
});

test("a file that is not a recording, or is a newer one, says so", () => {
  const newer = fs.readFileSync(file);
  newer[4] = 2;
  for (const [name, pattern] of [
    ["missing.prof", /cannot read missing\.prof: No such file/],
    [scratch(), /Is a directory/],
    [fileOf(""), /is empty/],
    [fileOf("Dear reader,\n"), /is not a recording/],
    [program, /is not a recording/],
    ["/dev/zero", /is not a recording/],
    [fileOf(newer), /newer version of prof \(format 2;.*\nUpgrade/],
  ]) {
    assertRefused(prof(["report", name]), 2, pattern);
    assertRefused(prof(["view", name]), 2, pattern);
  }
});

test("a report never replaces a recording, nor a file when it fails", () => {
  const before = fs.readFileSync(file);
  assertRefused(prof(["report", file, "-o", file]), 2, /is a recording/);
  assert.deepEqual(fs.readFileSync(file), before);
  const output = fileOf("precious");
  assertRefused(prof(["report", "missing.prof", "-o", output]), 2, /cannot read/);
  assert.equal(fs.readFileSync(output, "utf8"), "precious");
  assertRefused(prof(["report", file, "-o", "/dev/full"]), 2, /No space left/);
  assertRefused(prof(["report", file, "-o", "missing/a.svg"]), 2, /cannot write missing\/a\.svg/);
});

test("a cut recording is read as far as it is whole, and is left as it is", () => {
  const whole = fs.readFileSync(file);
  for (const [length, total] of [
    [whole.length - 1, 1500],
    [10, 0],
  ]) {
    const cut = fileOf(whole.subarray(0, length));
    const json = report(cut, "alloc");
    assert.equal(json.total, total);
    assert.ok(json.warnings.some(({ code }) => code === "cut-recording"));
    assert.match(prof(["report", cut]).stdout, /cut short/);
    assert.equal(fs.statSync(cut).size, length);
  }
});
