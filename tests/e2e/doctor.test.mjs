// `prof doctor` on the machine and the settings.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { assertFound, doctor } from "./doctor_harness.mjs";
import { collector, compile, prof, run, scratch } from "./harness.mjs";

const after = (script) => ["sh", "-c", `${script} && exec "$0" "$@"`, collector];
const OWN_MOUNTS = ["unshare", "-Urm"];
const needsMounts = {
  skip: run([...OWN_MOUNTS, "true"]).status !== 0 && "user namespaces are not allowed here",
};

test("a sound machine gets one calm screen, and no file is left or changed", () => {
  const cwd = scratch();
  fs.writeFileSync(path.join(cwd, "old.prof"), "old");
  for (const flags of [[], ["-o", "old.prof"]]) {
    const { status, stdout } = prof(["doctor", ...flags], { cwd });
    assert.equal(status, 0, stdout);
    assert.match(stdout, /^ok +The shim starts/m);
    assert.ok(stdout.split("\n").length <= 24);
  }
  assert.deepEqual(fs.readdirSync(cwd), ["old.prof"]);
  assert.equal(fs.readFileSync(path.join(cwd, "old.prof"), "utf8"), "old");
});

test("bad, mistyped and self-defeating variables are named, as text", () => {
  const found = doctor([], { env: { PROF_HEAP: "lots\x1b[2J", PROF_CPUHZ: "9" } });
  assertFound(found, "warning", "bad-setting", /PROF_HEAP=lots\\x1b\[2J .*\nGive .*exact/);
  assertFound(found, "warning", "unknown-setting", /Did you mean PROF_CPU_HZ/);
  assertFound(doctor([], { env: { PROF_CPU_HZ: "0" } }), "warning", "turned-off", /CPU time/);
  const env = { PROF_CPU_HZ: "0", PROF_WALL_HZ: "0", PROF_HEAP: "off", PROF_MODE: "standby" };
  assertFound(doctor([], { env }), "problem", "turned-off", /Unset/);
  assertFound(doctor([], { env }), "note", "standby", /prof attach/);
  const command = [compile("doctor/forbids_memory_reads.c"), collector];
  assertFound(
    doctor(["--cpu-hz", 5000], { command }),
    "warning",
    "low-rate",
    /allows \d+ .* not 5000/,
  );
});

test("an output that cannot be written, and unfit socket folders", () => {
  assertFound(
    doctor(["-o", "/dev/null/a.prof"]),
    "problem",
    "unwritable-output",
    /null\/a.prof.*\n.*-o/,
  );
  const open = scratch();
  fs.chmodSync(open, 0o777);
  for (const [folder, words] of [
    [open, /other users can write/],
    [path.join(open, "x".repeat(100)), /too long/],
    [path.join(open, "a/b"), /cannot make a socket/],
  ]) {
    assertFound(doctor(["--dir", folder]), "warning", "unfit-folder", words);
  }
});

test("a shim that is missing or does not load, and a libunwind that does not", () => {
  const folder = scratch();
  const command = [path.join(folder, "prof")];
  fs.copyFileSync(collector, command[0]);
  assertFound(doctor([], { command }), "problem", "no-shim", /make install/);
  fs.writeFileSync(path.join(folder, "libprof.so"), "damaged");
  assertFound(doctor([], { command }), "problem", "broken-shim", /cannot be preloaded/);
  fs.writeFileSync(path.join(folder, "libunwind-x86_64.so.8"), "damaged");
  const env = { LD_LIBRARY_PATH: folder };
  assertFound(doctor([], { env }), "warning", "no-libunwind", /Install libunwind8/);
});

test("an old kernel, low limits and a sandbox", () => {
  const command = ["setarch", "--uname-2.6", collector];
  assertFound(doctor([], { command }), "problem", "old-system", /Linux 2\.6.*\nUse Linux 5\.10/);
  assertFound(doctor([], { command: after("ulimit -n 50") }), "warning", "low-limit", /ulimit -n/);
  assertFound(doctor([], { command: after("ulimit -f 0") }), "problem", "low-limit", /ulimit -f/);
  const sandbox = [compile("doctor/forbids_memory_reads.c"), collector];
  assertFound(doctor([], { command: sandbox }), "warning", "no-memory-reads", /seccomp/);
});

test("a full disk, no /proc and no symbols for libc", needsMounts, () => {
  const within = (script) => ({ command: [...OWN_MOUNTS, ...after(script)] });
  const small = 'mount -t tmpfs -o size=4k none . && cd "$PWD"';
  assertFound(doctor([], within(small)), "warning", "disk-full", /only 4/);
  assertFound(doctor([], within(`${small} && echo >a`)), "problem", "disk-full", /Make room/);
  const blind = doctor([], within("mount -t tmpfs none /proc"));
  assertFound(blind, "warning", "hidden-waits", /Mount \/proc/);
  assertFound(blind, "warning", "no-schedstat", /CONFIG_SCHED_INFO/);
  assert.ok(doctor().find("libc-symbols"));
  const bare = doctor([], within("mount -t tmpfs none /usr/lib/debug"));
  assertFound(bare, "note", "no-libc-symbols", /libc6-dbg/);
});

test("a pid that is not there, and a bad flag, are errors", () => {
  for (const args of [["99999999"], [""], ["--format", "svg"]]) {
    const { status, stdout, stderr } = prof(["doctor", ...args]);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, /^prof: .+\n.+\n$/);
  }
});
