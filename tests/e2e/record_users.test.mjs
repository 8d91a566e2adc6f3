// Descendants that become another user, enter a user namespace, or outlive the command.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import * as harness from "./harness.mjs";
import { openFolder } from "./software_harness.mjs";
import { Site } from "./store_harness.mjs";

const { NOBODY, collector, compile, isRoot, record, run, scratch, shim, stacks, start } = harness;
const { report, until, weightOf } = harness;
const WORK_BYTES = 1000;
const STRANGER = 12345;
const as = (uid) => ["setpriv", `--reuid=${uid}`, `--regid=${uid}`, "--clear-groups"];
const asRoot = { skip: !isRoot && "only root can become another user" };
const withNamespaces = {
  skip: run(["unshare", "-Ur", "true"]).status !== 0 && "user namespaces are not allowed",
};

function copyInto(folder, ...files) {
  return files.map((file) => {
    const copy = path.join(folder, path.basename(file));
    fs.copyFileSync(file, copy);
    return copy;
  });
}

const [program] = copyInto(openFolder(), compile("streams/changes_user.c"));
const [openCollector, openShim] = copyInto(openFolder(), collector, shim);
const worked = (file) => weightOf(stacks(file, "alloc"), "work");

// Root's prof copies a shim that others cannot read, and the test must not leave that behind.
function removeCopy(copy) {
  assert.match(copy, /^\/var\/cache\/prof\/[0-9a-f]{8}\/libprof\.so$/);
  fs.rmSync(path.dirname(copy), { recursive: true });
}

for (const [name, command] of Object.entries({
  setpriv: [...as(NOBODY), program],
  su: ["su", "nobody", "-s", "/bin/sh", "-c", program],
  runuser: ["runuser", "-u", "nobody", "--", program],
  "a fork after setuid": [program, "fork"],
})) {
  test(`prof record follows ${name}`, asRoot, () => {
    const { file, status, stderr } = record(command);
    assert.equal(status, 0, stderr);
    assert.equal(worked(file), WORK_BYTES);
  });
}

for (const flag of ["-U", "-Ur"]) {
  test(`prof record follows unshare ${flag}, without privileges`, withNamespaces, () => {
    const file = path.join(openFolder(), "run.prof");
    const command = [openCollector, "record", "-o", file, "--", "unshare", flag, program];
    const { status, stderr } = run([...(isRoot ? as(STRANGER) : []), ...command]);
    assert.equal(status, 0, stderr);
    assert.equal(worked(file), WORK_BYTES);
  });
}

test("prof serve follows a process into a user namespace", withNamespaces, async (t) => {
  const site = new Site(t);
  const server = await site.serve();
  await site.launch(["unshare", "-U", program]).ended;
  await server.stop();
  assert.equal(weightOf(site.stacks("alloc"), "work"), WORK_BYTES);
});

test(
  "in a user namespace, a socket in the collector's place gets nothing",
  withNamespaces,
  async (t) => {
    const socket = path.join(scratch(), "socket");
    const counter = `
    const count = (from) => from.resume().on("close", () => console.log("got", from.bytesRead));
    require("net").createServer(count).listen(process.argv[1], () => console.log("listening"));`;
    const listen = async () => {
      const server = start(t, [process.execPath, "-e", counter, socket]);
      await server.printed(/listening/);
      return server;
    };
    await listen();
    const script = 'echo ready; read -r line; exec "$0"';
    const env = { LD_PRELOAD: shim, PROF_COLLECTOR: socket };
    const target = start(t, ["unshare", "-U", "sh", "-c", script, program], { env });
    await target.printed(/ready/);
    fs.rmSync(socket);
    const impostor = await listen();
    target.child.stdin.end("\n");
    await target.ended;
    await impostor.printed(/got/);
    assert.doesNotMatch(impostor.output, /got [1-9]/);
  },
);

test("an unrelated user cannot find the socket", asRoot, async (t) => {
  const script = 'echo "at $PROF_COLLECTOR"; read -r line';
  const file = path.join(scratch(), "run.prof");
  const running = start(t, [
    collector,
    "record",
    "-o",
    file,
    "--",
    ...as(NOBODY),
    "sh",
    "-c",
    script,
  ]);
  const [, socket] = await running.printed(/at (.*)\n/);
  const search = 'ls -a "$0"; cat /proc/net/unix /proc/[0-9]*/cmdline';
  const { stdout } = run([...as(STRANGER), "sh", "-c", search, path.dirname(socket)]);
  assert.ok(stdout.includes(path.dirname(socket)));
  assert.match(path.basename(socket), /^[0-9a-f]{32}$/);
  assert.ok(!stdout.includes(path.basename(socket)));
  running.child.stdin.end("\n");
  await running.ended;
});

// The other user plays back a recording that names a binary, as any stream may.
for (const [mode, expected] of [
  [0o755, WORK_BYTES],
  [0o700, 0],
]) {
  test(
    `another user's stream gets names from a binary of mode ${mode.toString(8)}: ${expected > 0}`,
    asRoot,
    () => {
      const [binary] = copyInto(openFolder(), program);
      const played = path.join(openFolder(), "played.prof");
      fs.copyFileSync(harness.preload([binary]).file, played);
      fs.chmodSync(played, 0o644);
      fs.chmodSync(binary, mode);
      const player = `import os, socket, sys
with socket.socket(socket.AF_UNIX) as out:
    out.connect(os.environ["PROF_COLLECTOR"])
    out.sendall(open(sys.argv[1], "rb").read())`;
      const unprofiled = ["env", "-u", "LD_PRELOAD", "/usr/bin/python3", "-c", player, played];
      const { file, status, stderr } = record([...as(NOBODY), ...unprofiled]);
      assert.equal(status, 0, stderr);
      assert.ok(report(file).processes.some(({ name }) => name === "changes_user"));
      assert.equal(worked(file), expected);
    },
  );
}

test("a program in a folder that is closed to its user is named", asRoot, async (t) => {
  const inner = path.join(scratch(), "inner");
  fs.mkdirSync(inner);
  copyInto(inner, program);
  const file = path.join(scratch(), "run.prof");
  const script = `${as(NOBODY).join(" ")} ./changes_user wait >&- 2>&- & read -r line`;
  const running = start(t, [collector, "record", "-o", file, "--", "sh", "-c", script], {
    cwd: inner,
  });
  const soFar = () => harness.prof(["report", file, "--type", "alloc", "--format", "folded"]);
  await until(() => /^changes_user.* 1000$/m.test(soFar().stdout));
  running.child.stdin.end();
  await running.ended;
  assert.equal(worked(file), WORK_BYTES);
});

test("a shim in a private folder reaches the other user through a copy", asRoot, () => {
  const [hidden] = copyInto(scratch(), collector, shim);
  const file = path.join(scratch(), "run.prof");
  const script = 'echo "$LD_PRELOAD"; exec "$0"';
  const command = [...as(NOBODY), "sh", "-c", script, program];
  const { stdout, stderr } = run([hidden, "record", "--quiet", "-o", file, "--", ...command]);
  removeCopy(stdout.trim());
  assert.equal(stderr, "");
  assert.equal(worked(file), WORK_BYTES);
});

for (const [name, command] of Object.entries({
  exec: [...as(NOBODY), "printenv", "LD_PRELOAD"],
  system: [program, "system", "printenv LD_PRELOAD"],
})) {
  test(`the loader does not complain of a shim that is out of reach after ${name}`, asRoot, () => {
    const [hidden] = copyInto(scratch(), openShim);
    const env = { LD_PRELOAD: `${hidden}:libm.so.6` };
    const { stdout, stderr, status } = harness.preload(command, { env });
    assert.deepEqual({ stdout, stderr, status }, { stdout: "libm.so.6\n", stderr: "", status: 0 });
  });
}

for (const [name, prefix] of Object.entries({
  "a daemon": "",
  "an unprofiled daemon": "env -u LD_PRELOAD",
})) {
  test(`${name} that outlives the command is named, with the way to go on`, (t) => {
    const script = `${prefix} sleep 1000 <&- >&- 2>&- & echo $!
      until [ "$(cat /proc/$!/comm)" = sleep ]; do :; done`;
    const { stdout, stderr, file } = record(["sh", "-c", script]);
    const pid = Number(stdout);
    assert.ok(pid > 1, stderr);
    t.after(() => process.kill(pid, "SIGKILL"));
    assert.match(stderr, new RegExp(`"sleep" \\(${pid}\\)[^]*prof\\s+attach\\s+${pid}`));
    assert.ok(harness.codesOf(report(file)).includes("outlived"));
  });
}

test("a gate on leaks gives no verdict while a daemon runs on", (t) => {
  const command = ["sh", "-c", "sleep 1000 <&- >&- 2>&- & echo daemon $!"];
  const { stdout, stderr, status } = harness.prof(["leaks", "--fail-on", "lost", "--", ...command]);
  const pid = Number(/daemon (\d+)/.exec(stdout + stderr)?.[1]);
  assert.ok(pid > 1, stderr);
  t.after(() => process.kill(pid, "SIGKILL"));
  assert.equal(status, 2, stdout + stderr);
  assert.match(stdout + stderr, /outlived the command/);
});

test("a command that leaves nothing running gets no such warning", () => {
  const { file } = record(["sh", "-c", "sleep 0 & wait"]);
  assert.ok(!harness.codesOf(report(file)).includes("outlived"));
});
