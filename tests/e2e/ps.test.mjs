// `prof ps` lists what can be attached to, and disturbs none of it.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { place, service } from "./attach_harness.mjs";
import { scratch, until } from "./harness.mjs";

const list = (here) => JSON.parse(here.run(["ps", "--format", "json"]).stdout);

test("with nothing to list, it says how to start one", (t) => {
  const here = place(t);
  const { status, stdout, stderr } = here.run(["ps"]);
  assert.deepEqual([status, stdout], [0, ""]);
  assert.match(stderr, /Start one with: LD_PRELOAD=\/\S+libprof\.so PROF_MODE=standby COMMAND/);
  const { schema, processes, warnings } = list(here);
  assert.deepEqual([schema, processes, warnings[0].code], [1, [], "no-processes"]);
});

test("it lists each process once, and no shim sees it", async (t) => {
  const here = place(t);
  const target = await here.serve({
    command: [service(), "--token=abc"],
    env: { PROF_DEBUG: "1" },
  });
  await here.serve({ env: { LD_PRELOAD: undefined } });
  const { processes, warnings } = list(here);
  assert.deepEqual([processes.length, warnings], [1, []]);
  const [{ pid, parent_pid: parent, uid, command, ...rest }] = processes;
  assert.deepEqual([pid, parent, uid], [target.pid, process.pid, process.getuid()]);
  assert.equal(command, `${service()} --token=***`);
  assert.ok(rest.uptime_us >= 0 && rest.uptime_us < (process.uptime() + 1) * 1e6);
  assert.ok(rest.resident_bytes > 0 && rest.resident_bytes < 1 << 28);
  assert.match(
    here.run(["ps", "--show-secrets"]).stdout,
    new RegExp(
      `^PID +PARENT +USER +UP +RSS +COMMAND\n${pid} +${parent} +${os.userInfo().username} .*iB .*service --token=abc\n$`,
    ),
  );
  await (await here.attach(pid)).finish();
  await target.printed(/a collector connected/);
  assert.equal(target.output.match(/a collector connected/g).length, 1);
});

test("a process's name and arguments stay text", async (t) => {
  const here = place(t);
  const program = path.join(scratch(), "a) Z 1\n\x1b[2J");
  fs.copyFileSync(service(), program);
  const script = `exec "$0" "$(printf '\\377')"`;
  await here.serve({ command: ["sh", "-c", script, program] });
  const [listed] = await until(() => list(here).processes.length && list(here).processes);
  assert.deepEqual([listed.name, listed.parent_pid], ["a) Z 1\\x0a\\x1b[2J", process.pid]);
  assert.ok(here.run(["ps"]).stdout.endsWith("/a) Z 1\\x0a\\x1b[2J' \\xff\n"));
});

test("stale sockets are swept, and nothing else", async (t) => {
  const here = place(t);
  const [dead, alive] = [await here.serve(), await here.serve()];
  const lookalike = path.join(here.folder, "shim-1-abc.sock");
  fs.writeFileSync(lookalike, "");
  dead.child.kill("SIGKILL");
  await dead.ended;
  assert.ok(fs.existsSync(dead.socket));
  assert.deepEqual(
    list(here).processes.map(({ pid }) => pid),
    [alive.pid],
  );
  assert.deepEqual([dead.socket, alive.socket, lookalike].map(fs.existsSync), [false, true, true]);
});

test("a folder that others can write to is not trusted", async (t) => {
  const here = place(t);
  await here.serve();
  fs.chmodSync(here.folder, 0o777);
  const { processes, warnings } = list(here);
  assert.deepEqual([processes, warnings[0].code], [[], "unfit-folder"]);
  assert.match(here.refusal(["service"]), /other users can write to it\nSet PROF_DIR/);
});

test("an operand, or a format that it lacks, is an error", (t) => {
  const here = place(t);
  for (const [args, pattern] of [
    [["nginx"], /has no use for 'nginx'/],
    [["--format", "svg"], /text.*json/],
  ]) {
    const { status, stderr } = here.run(["ps", ...args]);
    assert.equal(status, 2);
    assert.match(stderr, pattern);
  }
});
