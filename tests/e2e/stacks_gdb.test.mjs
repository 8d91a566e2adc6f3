// gdb is a second opinion on the stacks of real, optimised, stripped programs. It stops each at a
// function where much of the time goes, and the profile must reach that function the same way.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { preload, root, run, scratch, stacks } from "./harness.mjs";

const SQL = `with recursive n(i) as (select 1 union all select i + 1 from n where i < 500000)
  select sum(length(printf('%.15f %x', i / 7.0, i))) from n`;
const PYTHON = "import time; sorted([0.3], key=lambda t: list(map(time.sleep, [t])))";

const CASES = [
  { type: "cpu", stop: "sqlite3_str_vappendf", skips: 2000, command: ["sqlite3", ":memory:", SQL] },
  { type: "cpu", stop: "lzma_code", skips: 10, command: ["xz", "-T1", "-kf", "numbers"] },
  { type: "offcpu", stop: "clock_nanosleep", command: ["/usr/bin/python3", "-c", PYTHON] },
  { type: "alloc", stop: "EVP_MD_fetch", command: ["openssl", "sha256", "numbers"] },
];

// Root first, as { name, module, address }. The address is within the module.
function stackByGdb({ command, stop, skips = 0 }, cwd) {
  const script = path.join(root, "tests/e2e/gdb_stack.py");
  const setUp = ["set breakpoint pending on", `break ${stop}`, `ignore 1 ${skips}`];
  const { stdout, stderr } = run(
    ["gdb", "-nx", "-batch", ...setUp.flatMap((line) => ["-ex", line])].concat([
      "-x",
      script,
      "--args",
      ...command,
    ]),
    { cwd },
  );
  if (/ptrace: Operation not permitted/.test(stderr)) return null;
  const frames = [...stdout.matchAll(/^frame (\{.*\})$/gm)].map(([, text]) => JSON.parse(text));
  assert.ok(frames.length > 0, `gdb did not stop at ${stop}:\n${stdout}${stderr}`);
  return frames.reverse();
}

// The start of the function that holds the address, by the module's unwind table.
function functionStart({ module, address }) {
  const { stdout } = run(["sh", "-c", 'readelf -wN -wf "$0" | grep " FDE "', module]);
  const [, start] = [...stdout.matchAll(/pc=0*(\w+)\.\.(\w+)/g)].find(
    ([, low, high]) => parseInt(low, 16) <= address && address < parseInt(high, 16),
  );
  return start;
}

// What prof should call the frame. libc gives most functions several names, so any will do there.
function patternOf(frame) {
  if (frame.name === "_PyEval_EvalFrameDefault") return /^<(module|lambda)>$/;
  if (/\/libc\.so/.test(frame.module)) return /^[^[]/;
  return new RegExp(frame.name ? `^${frame.name}$` : `\\+0x${functionStart(frame)}$`);
}

for (const subject of CASES) {
  const { type, stop, command } = subject;
  test(`${command[0]}'s ${type} stack at ${stop} is the one that gdb sees`, (context) => {
    const cwd = scratch();
    const numbers = Array.from({ length: 100_000 }, (_, index) => index * index);
    fs.writeFileSync(path.join(cwd, "numbers"), numbers.join("\n"));
    const frames = stackByGdb(subject, cwd);
    if (!frames) return context.skip("this machine does not allow ptrace");
    const patterns = frames.map(patternOf);

    const env = { PROF_CPU_HZ: "250", PROF_HEAP: type === "alloc" ? "exact" : "auto" };
    const { status, stderr, file } = preload(command, { cwd, env });
    assert.equal(status, 0, stderr);
    const reaching = stacks(file, type)
      .map((stack) => stack.frames)
      .filter((names) => names.some((name) => name.endsWith(stop)));
    assert.ok(
      reaching.some((names) =>
        patterns.every((pattern, depth) => pattern.test(names[depth] ?? "")),
      ),
      `gdb: ${patterns.join(" ")}\nprof:\n${reaching.map((names) => names.join(" ")).join("\n")}`,
    );
    context.diagnostic(`${patterns.length} frames agree`);
  });
}
