// Programs that count their threads, use another libc, exit inline or run in a container.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import * as harness from "./harness.mjs";
import { assertClaimsHold } from "./harmless_harness.mjs";

const { compile, preload, prof, record, report, root, run, scratch } = harness;

const STATUS = 7;
const MODES = { recording: {}, standby: { PROF_MODE: "standby" } };

const part = (name, options) => compile(`harmless/parts/${name}.c`, options);
const staticRunner = () => part("runs_its_arguments", { flags: ["-O2", "-static"] });
const outcome = ({ status, stdout, stderr }) => ({ status, stdout, stderr });

function kernelIsBefore(major, minor) {
  const [ownMajor, ownMinor] = fs.readFileSync("/proc/sys/kernel/osrelease", "utf8").split(".");
  return (ownMajor - major || ownMinor - minor) < 0;
}

const unprofiledIn = (file) =>
  report(file)
    .processes.filter(({ unprofiled }) => unprofiled)
    .map(({ name, unprofiled }) => `${name}: ${unprofiled}`);

test("Python does not warn of a thread when it forks", (context) => {
  const python = path.join(root, "unpacked/python3.12/bin/python");
  if (!fs.existsSync(python)) return context.skip("tools/install-pythons has not installed 3.12");
  const command = [python, "-W", "always", "-c", "import os; os.fork() or os._exit(0); os.wait()"];
  for (const env of Object.values(MODES)) {
    assert.deepEqual(outcome(preload(command, { env })), { status: 0, stdout: "", stderr: "" });
  }
});

test("a musl program runs as it does alone, and is named, however it starts", async (context) => {
  const musl = part("runs_with_musl", { compiler: "musl-gcc" });
  const script = path.join(scratch(), "script");
  fs.writeFileSync(script, `#!${musl}\n`, { mode: 0o755 });
  const env = { RUN: part("runs_its_arguments") };
  const plain = outcome(run([musl], { env }));
  assert.equal(plain.status, STATUS);
  const ways = {
    "as the command": [[musl], "runs_with_musl"],
    "by a shell": [["sh", "-c", `${musl}; exit $?`], "runs_with_musl"],
    "by a static program": [[staticRunner(), musl], "runs_with_musl"],
    "as an interpreter": [["sh", "-c", `${script}; exit $?`], "script"],
  };
  for (const [way, [command, name]] of Object.entries(ways)) {
    await context.test(way, () => {
      const recorded = record(command, { env, flags: ["--quiet"] });
      assert.deepEqual([recorded.status, recorded.stdout], [STATUS, plain.stdout]);
      const preloaded = preload(command, { env });
      assert.deepEqual(outcome(preloaded), plain);
      for (const { file, stdout } of [recorded, preloaded]) {
        assert.ok(unprofiledIn(file).includes(`${name}: foreign`), String(unprofiledIn(file)));
        assertClaimsHold(stdout, file);
      }
    });
  }
  assert.deepEqual(outcome(preload([musl], { env: { ...env, ...MODES.standby } })), plain);
});

test("a musl program's empty heap is not blamed on a setting", () => {
  const musl = part("runs_with_musl", { compiler: "musl-gcc" });
  const { file } = preload([musl], { env: { RUN: "/nonexistent" } });
  const { stdout } = prof(["report", file]);
  assert.match(stdout, /not built for x86-64 and glibc/);
  assert.doesNotMatch(stdout, /turned off/);
});

test("the CPU time of an unprofiled child counts as missing when waitid reaps it", () => {
  const { file, stdout } = preload([part("reaps_by_waitid")]);
  const [{ code, cpu_us: missing }] = report(file).coverage.unseen;
  assert.equal(code, "unprofiled-child");
  assert.ok(Math.abs(missing - Number(stdout)) < 1000, `${missing} for ${stdout}`);
});

for (const thread of ["main", "worker"]) {
  const skip =
    thread === "worker" && kernelIsBefore(6, 15) && "the kernel keeps no thread's exit status";
  test(`an inline exit by the last thread, ${thread}, gives its status`, { skip }, () => {
    const command = [part("exits_inline"), thread];
    const plain = outcome(run(command));
    assert.equal(plain.status, STATUS);
    assert.deepEqual(outcome(preload(command, { env: MODES.standby })), plain);
    const recorded = preload(command);
    assert.deepEqual(outcome(recorded), plain);
    assertClaimsHold(recorded.stdout, recorded.file);
    const [{ ending, status }] = report(recorded.file).processes;
    assert.deepEqual([ending, status], ["exited", STATUS]);
  });
}

test("pidfd_spawn exists only where it does without the shim", () => {
  const command = [part("spawns_by_descriptor"), "true"];
  assert.deepEqual(outcome(preload(command)), outcome(run(command)));
});

test("a program that pidfd_spawnp starts is named", () => {
  const library = part("pidfd_spawn", { flags: ["-shared", "-fPIC"] });
  const spawner = part("spawns_by_descriptor", { flags: ["-Wl,--no-as-needed", library] });
  const command = [spawner, staticRunner()];
  const shimmed = preload(command);
  assert.deepEqual(outcome(shimmed), outcome(run(command)));
  assert.deepEqual(unprofiledIn(shimmed.file), ["runs_its_arguments: static"]);
});

// The filter is there before the shim, as a container's is.
function runInContainer(command, options) {
  const file = path.join(scratch(), "run.prof");
  const settings = [`LD_PRELOAD=${harness.shim}`, `PROF_OUTPUT=${file}`];
  const result = run([part("lends_no_descriptors"), "env", ...settings, ...command], options);
  assert.equal(result.status, 0, result.stderr);
  return { ...result, file };
}

test("a socket's wait has its peer where pidfd_getfd is denied", () => {
  for (const kind of ["tcp", "udp", "local", "listening"]) {
    const { file, stdout } = runInContainer([part("waits_on_socket"), kind], { cwd: scratch() });
    const summary = prof(["report", file, "--type", "wall"]).stdout;
    assert.ok(summary.includes(`socket ${stdout.trim()} `), `${kind}: ${stdout}${summary}`);
  }
});

test("the helper thread's messages appear where pidfd_getfd is denied", () => {
  const log = path.join(scratch(), "log");
  const program = `env PROF_DEBUG=1 ${part("runs_its_arguments")}`;
  const shells = {
    socket: `${program} 2>&1`,
    pipe: `${program} 2>&1 | cat`,
    file: `${program} >${log} 2>&1; cat ${log}`,
  };
  for (const [kind, shell] of Object.entries(shells)) {
    const { stdout } = runInContainer(["sh", "-c", shell]);
    assert.match(stdout, /^prof\[\d+\]: sampling CPU at \d+ Hz/m, kind);
    assert.match(stdout, /^samples in_child$/m, kind);
  }
});
