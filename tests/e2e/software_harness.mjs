// Runs a piece of software plainly and then under the shim, and demands the same of both.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { report, root, run, scratch, shim, stacks } from "./harness.mjs";

const SETTINGS = {
  "by default": {},
  "at the highest rates": { PROF_CPU_HZ: "10000", PROF_WALL_HZ: "10000" },
  "with an exact heap": { PROF_HEAP: "exact" },
};
const DAMAGE = ["gaps", "bad-records", "cut-recording"];

export const source = (name) => path.join(root, "tests/programs/software", name);

// A folder that every user can write to, for software that changes its user.
export function openFolder() {
  const folder = scratch();
  fs.chmodSync(folder, 0o777);
  return folder;
}

// The build may lie in a folder that other users cannot enter.
export const openShim = path.join(openFolder(), "libprof.so");
fs.copyFileSync(shim, openShim);

// Runs a command that must succeed, and gives what it printed.
export function succeed(command, options) {
  const result = run(command, options);
  assert.equal(result.status, 0, `${command.join(" ")}\n${result.stdout}${result.stderr}`);
  return result.stdout;
}

export function lazily(make) {
  let value;
  return () => (value ??= make());
}

// A check of a recording: processes that match have CPU samples, in a function that matches.
export function sampled(processes, frame = /./) {
  return (file) => {
    const damage = report(file).warnings.filter(({ code }) => DAMAGE.includes(code));
    assert.deepEqual(damage, []);
    const frames = stacks(file, "cpu", ["--process", processes]).flatMap((stack) => stack.frames);
    const names = [...new Set(frames)].filter((name) => name !== "[unsampled]");
    assert.match(names.join("\n"), frame, `no such CPU sample of ${processes}`);
  };
}

// `observe(context, { cwd, env })` runs the software in a new folder, and gives all that must not
// change. `expected` must match that as JSON, so that two like failures do not pass.
// `check(file)` judges the recording.
export function testUnchanged({ name, observe, expected, check, skip }) {
  let plain;
  for (const [how, settings] of Object.entries(SETTINGS)) {
    test(`${name}, ${how}`, { skip }, async (context) => {
      plain ??= await observe(context, { cwd: openFolder(), env: {} });
      assert.match(JSON.stringify(plain), expected);

      const elsewhere = openFolder();
      const file = path.join(elsewhere, "run.prof");
      const env = {
        LD_PRELOAD: openShim,
        PROF_OUTPUT: file,
        PROF_DIR: path.join(elsewhere, "run"),
        PROF_QUIET: "1",
        ...settings,
      };
      assert.deepEqual(await observe(context, { cwd: openFolder(), env }), plain);
      check(file);
    });
  }
}

// The same for a command that runs to its end. `tidy` hides what differs between any two runs.
export function testCommand({ command, tidy = (text) => text, ...software }) {
  function observe(context, options) {
    const { status, signal, stdout, stderr } = run(command(), options);
    const files = fs.readdirSync(options.cwd);
    return { status, signal, stdout: tidy(stdout), stderr: tidy(stderr), files };
  }
  testUnchanged({ observe, ...software });
}
