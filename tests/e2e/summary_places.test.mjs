// The summary names the user's own code, and groups by where code comes from.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { compile, record, report, scratch, stacks } from "./harness.mjs";
import { SYSTEM_PYTHON } from "./pythons.mjs";

// Writes the files into a new folder, and gives its path.
function folderOf(files) {
  const folder = scratch();
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  return folder;
}

const PACKAGE = `import time
def crunch(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        sum(range(20000))
def apply(seconds):
    crunch(seconds)
`;
const CALLER = "import frames\nframes.apply(0.6)\nframes.apply(0.2)\n";

function recordCaller(name) {
  const folder = folderOf({ "site-packages/frames/__init__.py": PACKAGE, [name]: CALLER });
  const env = { PYTHONPATH: path.join(folder, "site-packages") };
  return record([SYSTEM_PYTHON, path.join(folder, name)], { env });
}

test("each line that calls an installed package has a row", () => {
  const { file, stderr } = recordCaller("report.py");
  assert.match(stderr, /^CPU .*\n.* <module> {2}report\.py:2 \(via apply\)\n.*report\.py:3 /m);
  const names = stacks(file, "cpu", ["--preset", "app"]).flatMap(({ frames }) => frames);
  assert.ok(names.includes("<module>") && !names.includes("crunch"), names.join());
});

test("an installed program is not blamed on its launcher", () => {
  assert.equal(report(recordCaller("bin/frames").file).sites[0].name, "crunch");
});

test("--group-by file and package root each stack at its leaf's origin", () => {
  const { file } = recordCaller("report.py");
  const rootsOf = (...args) => {
    const folded = stacks(file, "cpu", ["--group-by", ...args]);
    const total = folded.reduce((sum, { weight }) => sum + weight, 0);
    assert.equal(total, report(file).total);
    return folded.sort((a, b) => b.weight - a.weight).map(({ frames }) => frames[0]);
  };
  for (const flags of [[], ["--reverse"]]) {
    assert.equal(rootsOf("package", ...flags)[0], "frames");
    assert.match(rootsOf("file", ...flags)[0], /site-packages\/frames\/__init__\.py$/);
  }
});

test("code with no name goes by its nearest named caller", () => {
  const flags = ["-O0", "-s", "-rdynamic"];
  const { stderr, file } = record([compile("summary/exports_only_a_caller.c", { flags })]);
  assert.match(stderr, /^1\.00 MiB +\S+ +handle_request → exports_only_a_caller\+0x\w+ ← main$/m);
  const [{ name, unnamed }] = report(file, "alloc").sites;
  assert.deepEqual([name, unnamed.split("+")[0]], ["handle_request", "exports_only_a_caller"]);
});
