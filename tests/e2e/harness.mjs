// What every end-to-end test needs: the built product, scratch folders, and tiny targets.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const root = path.resolve(path.dirname(fileURLToPath(import.meta.url)), "../..");
const build = path.resolve(root, process.env.BUILD ?? "build");
export const shim = path.join(build, "libprof.so");
export const collector = path.resolve(root, process.env.COLLECTOR ?? path.join(build, "prof"));

export const NOBODY = 65534;
export const isRoot = process.getuid() === 0;

// Only a hang may reach this, however busy the machine is.
const HANG_MS = 120_000;

const scratchRoot = fs.mkdtempSync(path.join(os.tmpdir(), "prof-test-"));
fs.chmodSync(scratchRoot, 0o755);
process.on("exit", () => fs.rmSync(scratchRoot, { recursive: true, force: true }));

// A new empty folder, removed when the test file ends.
export function scratch() {
  return fs.mkdtempSync(path.join(scratchRoot, "t"));
}

// A build that is profiled must run the compiler, and not a cache of it.
const PATH = process.env.PATH.split(":")
  .filter((folder) => !/\/ccache(\/bin)?\/?$/.test(folder))
  .join(":");

// Tests keep their sockets apart from the user's, and take none of the user's settings.
function environment(extra) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(PROF_|DEBUGINFOD_|NODE_TEST_)/.test(name),
  );
  return {
    ...Object.fromEntries(inherited),
    PATH,
    PROF_DIR: path.join(scratchRoot, "run"),
    ...extra,
  };
}

// Runs a command to its end. Gives { status, signal, stdout, stderr, pid }.
export function run(command, { env, ...options } = {}) {
  const result = spawnSync(command[0], command.slice(1), {
    cwd: scratchRoot,
    encoding: "utf8",
    timeout: HANG_MS,
    killSignal: "SIGKILL",
    maxBuffer: 1 << 28,
    env: environment(env),
    ...options,
  });
  assert.ifError(result.error);
  return result;
}

function killGroup(pid) {
  try {
    process.kill(-pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

// Starts a command, and kills its process group when the test ends. `output` gathers stdout and
// stderr, `printed(pattern)` waits for a match in them, and `ended` gives { status, signal }.
export function start(test, command, { env, ...options } = {}) {
  const child = spawn(command[0], command.slice(1), {
    cwd: scratchRoot,
    env: environment(env),
    detached: true,
    ...options,
  });
  const running = { child, pid: child.pid, output: "" };
  for (const stream of [child.stdout, child.stderr]) {
    stream?.on("data", (data) => (running.output += data));
  }
  running.ended = new Promise((resolve) => {
    child.on("close", (status, signal) => resolve({ status, signal }));
  });
  running.printed = (pattern) =>
    until(
      () => running.output.match(pattern),
      () => `${pattern} in:\n${running.output}`,
    );
  test.after(() => killGroup(child.pid));
  return running;
}

// Waits until the condition gives something true, and returns that.
export async function until(condition, describe = () => String(condition)) {
  const deadline = Date.now() + HANG_MS;
  for (;;) {
    const value = await condition();
    if (value) return value;
    assert.ok(Date.now() < deadline, `gave up waiting for ${describe()}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

const compiled = new Map();

// Builds tests/programs/NAME, such as "heap/small_is_exact.c", and gives the program's path.
export function compile(name, { compiler = "gcc", flags = ["-O2"] } = {}) {
  const key = JSON.stringify([name, compiler, flags]);
  if (!compiled.has(key)) {
    const programs = path.join(root, "tests/programs");
    const driver = name.endsWith(".cc") ? { gcc: "g++", clang: "clang++" }[compiler] : compiler;
    const output = path.join(scratch(), path.parse(name).name);
    const common = [
      "-g",
      "-pthread",
      "-D_GNU_SOURCE",
      `-I${programs}`,
      `-I${root}/preload/include`,
    ];
    const result = run([driver, ...common, path.join(programs, name), ...flags, "-o", output]);
    assert.equal(result.status, 0, result.stderr);
    compiled.set(key, output);
  }
  return compiled.get(key);
}

export function prof(args, options) {
  const result = run([collector, ...args], options);
  // A test that expects prof to fail must not take a crash or a sanitizer's abort for that.
  assert.doesNotMatch(result.signal ?? "", /^SIG(ABRT|SEGV|BUS|ILL|FPE)$/, String(result.stderr));
  return result;
}

// Runs a command with only the shim. The result also has `file`, the recording.
export function preload(command, { env, ...options } = {}) {
  const file = path.join(scratch(), "run.prof");
  const settings = { LD_PRELOAD: shim, PROF_OUTPUT: file, PROF_QUIET: "1", ...env };
  return { ...run(command, { env: settings, ...options }), file };
}

// Runs a command under `prof record`. The result also has `file`, the recording.
export function record(command, { flags = [], ...options } = {}) {
  const file = path.join(scratch(), "run.prof");
  return { ...prof(["record", "-o", file, ...flags, "--", ...command], options), file };
}

function reportAs(format, file, args) {
  const result = prof(["report", file, "--format", format, ...args]);
  assert.equal(result.status, 0, result.stderr);
  return result.stdout;
}

// `prof report --format json`, parsed.
export function report(file, type = "cpu", args = []) {
  return JSON.parse(reportAs("json", file, ["--type", type, ...args]));
}

// `prof report --format folded`, as [{ frames, weight }] with the root first.
export function stacks(file, type = "cpu", args = []) {
  return reportAs("folded", file, ["--type", type, ...args])
    .split("\n")
    .filter(Boolean)
    .map((line) => {
      const split = line.lastIndexOf(" ");
      return { frames: line.slice(0, split).split(";"), weight: Number(line.slice(split + 1)) };
    });
}

// The weight of the stacks that hold every one of the named frames.
export function weightOf(folded, ...names) {
  const holders = folded.filter(({ frames }) => names.every((name) => frames.includes(name)));
  return sum(holders.map(({ weight }) => weight));
}

export const sum = (values) => values.reduce((total, value) => total + value, 0);

// The codes of a report's warnings.
export const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
