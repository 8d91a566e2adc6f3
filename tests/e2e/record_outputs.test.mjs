// Where `prof record` and `prof attach` put their results, and what those are called.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { place } from "./attach_harness.mjs";
import { compile, prof, record, report, scratch, until } from "./harness.mjs";

const program = compile("symbols/inlined_call.c");
const PAGE = /^<!doctype html>.*<\/html>\s*$/is;

function recordIn(args, env = {}) {
  const cwd = scratch();
  const result = prof(["record", ...args], { cwd, env });
  return { ...result, cwd, files: fs.readdirSync(cwd, { recursive: true }).sort() };
}

test("a title stays text in the summary, the JSON and the page", () => {
  const { file, stderr } = record([program], { flags: ["--title", "v2 </title> \x1b[2J é"] });
  const shown = "v2 </title> \\x1b[2J é";
  assert.equal(stderr.split("\n")[0], shown);
  assert.equal(prof(["report", file]).stdout.split("\n")[0], shown);
  assert.equal(report(file).title, shown);
  const page = fs.readFileSync(file.replace(/prof$/, "html"), "utf8");
  assert.match(page, /<title>[^<]*v2 &[^<]*é[^<]*<\/title>/);
  assert.equal(report(record([program]).file).title, null);
});

test("--cwd moves the command, and not the results", () => {
  const folder = fs.realpathSync(scratch());
  fs.copyFileSync(program, path.join(folder, "app"));
  const moved = recordIn(["--cwd", folder, "-o", "a.prof", "./app"]);
  assert.deepEqual([moved.status, ...moved.files], [0, "a.html", "a.prof"]);
  assert.equal(report(path.join(moved.cwd, "a.prof"), "alloc").total, 1500);
  assert.equal(recordIn(["--cwd", folder, "printenv", "PWD"]).stdout, `${folder}\n`);
  assert.match(recordIn(["--cwd", folder, "./absent"]).stderr, /not found\nGive its path from/);
  const { stderr } = recordIn(["--cwd", folder, "-o", `${folder}/app`, "./app"]);
  assert.match(stderr, /would overwrite the program/);
});

test("both paths take the same fields, and their folders are made", () => {
  const fields = "{name}/{pid}-{timestamp}";
  const flags = ["-o", `r/${fields}.prof`, "--html", `p/${fields}.html`];
  const { files, stdout, stderr, cwd } = recordIn([...flags, "sh", "-c", "printf $$"]);
  const stem = files[2].match(new RegExp(`^p/(sh/${stdout}-\\d{8}-\\d{6})\\.html$`))[1];
  assert.deepEqual(files, ["p", "p/sh", `p/${stem}.html`, "r", "r/sh", `r/${stem}.prof`]);
  assert.match(fs.readFileSync(path.join(cwd, files[2]), "utf8"), PAGE);
  assert.ok(stderr.includes(`Flame graphs: ${files[2]}`));
});

test("--html - leaves only the page on stdout", () => {
  const { stdout, stderr, files } = recordIn(["-o", "a.prof", "--html", "-", "echo", "noise"]);
  assert.match(stdout, PAGE);
  assert.match(stderr, /^noise\n/);
  assert.deepEqual(files, ["a.prof"]);
});

test("--json keeps the report apart from what the command prints", () => {
  const noisy = ["-o", "a.prof", "sh", "-c", "echo out; echo err >&2"];
  const toFile = recordIn(["--format", "json", "--json", "new/{name}.json", ...noisy]);
  assert.deepEqual([toFile.status, toFile.stdout, toFile.stderr], [0, "out\n", "err\n"]);
  const written = JSON.parse(fs.readFileSync(path.join(toFile.cwd, "new/sh.json"), "utf8"));
  assert.equal(written.command, "sh -c 'echo out; echo err >&2'");

  const toStdout = recordIn(["--json", "-", ...noisy]);
  assert.equal(JSON.parse(toStdout.stdout).command, written.command);
  assert.match(toStdout.stderr, /^out\nerr\nsh -c .*: exit 0/);
});

test("--collect-only leaves only a recording, with its symbols", () => {
  const copy = path.join(scratch(), "app");
  fs.copyFileSync(program, copy);
  const { stderr, files, cwd } = recordIn(["-o", "a.prof", "--collect-only", copy]);
  fs.rmSync(copy);
  assert.deepEqual(files, ["a.prof"]);
  assert.equal(stderr, "prof: recorded; read it with `prof report a.prof`\n");
  assert.ok(report(path.join(cwd, "a.prof"), "alloc").functions.some((f) => f.name === "main"));
});

test("--open gives the page to a browser that is not profiled", async () => {
  const browser = path.join(scratch(), "browser");
  const script = 'echo "$1 [$LD_PRELOAD$PROF_COLLECTOR]" >"$0.draft"; mv "$0.draft" "$0.saw"';
  fs.writeFileSync(browser, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const { cwd } = recordIn(["--open", "--html", "p.html", "true"], { BROWSER: browser });
  await until(() => fs.existsSync(`${browser}.saw`));
  assert.equal(fs.readFileSync(`${browser}.saw`, "utf8"), `${fs.realpathSync(cwd)}/p.html []\n`);
});

test("a bad flag starts nothing, and leaves no file or folder", () => {
  for (const [flags, pattern] of [
    [["--cwd", "absent"], /cannot enter absent: No such file/],
    [["--title", " "], /--title needs a value/],
    [["--title", "é".repeat(201)], /has 201 characters/],
    [["--html", "a/b/"], /cannot write a\/b\/: Is a directory\n.*--html/],
    [["--html", "/dev/null/a.html"], /Not a directory\n.*--html/],
    [["-o", "a/x", "--html", "a/./x"], /would overwrite the recording/],
    [["--collect-only", "--open"], /cannot go with --open/],
    [["--collect-only", "--format=json"], /cannot go with --format json/],
    [["--collect-only", "--json", "a"], /cannot go with --json/],
    [["--json", "-", "--html", "-"], /both go to standard output/],
    [["-o", "a/x", "--json", "a/./x"], /JSON would overwrite the recording.*\n.*--json/],
    [["-o", "a.prof", "--json", "a.html"], /JSON would overwrite the page/],
    [["--html", "-", "--open"], /a browser needs a file/],
    [["-o", "/dev/null", "--open"], /no page to open/],
    [["--on-port", ""], /--on-port needs a value/],
    [["--on-port", "true", "--port-timeout", "soon"], /cannot be 'soon'/],
    [["--port-timeout", "1s"], /no use without --on-port/],
  ]) {
    const { status, stderr, files } = recordIn([...flags, "touch", "started"]);
    assert.deepEqual([status, ...files], [125], stderr);
    assert.match(stderr, /^prof: .+\n.+\n$/);
    assert.match(stderr, pattern);
  }
});

test("attach takes a title, and sends its page to stdout", async (t) => {
  const here = place(t);
  const { pid } = await here.serve();
  const file = path.join(scratch(), "new/a.prof");
  const args = ["attach", `${pid}`, "--dir", here.folder, "--duration=1ms", "-o", file, "--html=-"];
  assert.match(prof([...args, "--title", "live"]).stdout, PAGE);
  assert.equal(report(file).title, "live");
  assert.match(prof([...args, "--format=json"]).stderr, /both go to standard output/);
});
