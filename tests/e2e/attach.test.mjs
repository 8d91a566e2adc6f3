// `prof attach` finds a running shim, samples while it stays, and leaves things as they were.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";
import { place, service } from "./attach_harness.mjs";
import { collector, compile, report, scratch, stacks, start, until, weightOf } from "./harness.mjs";
import { nginxIn, nginxWorkers } from "./software_servers.mjs";

const TABLE_BYTES = 8 << 20;
const pids = (json) => json.processes.map(({ pid }) => pid).sort();

for (const signal of ["SIGINT", "SIGTERM"]) {
  test(`by pid, until ${signal}: a recording, a page and a summary`, async (t) => {
    const here = place(t);
    const target = await here.serve();
    const session = await here.attach(target.pid);
    await session.sees("burn");
    await session.sees("rest", "wall");
    const json = await session.finish(signal);
    assert.deepEqual(pids(json), [target.pid]);
    assert.equal(json.ending, "still running");
    assert.match(session.output, /still running.*burn.*Flame graphs/s);
    assert.ok(fs.existsSync(session.file.replace(/prof$/, "html")));
  });
}

test("--duration ends it, and --quiet says nothing", async (t) => {
  const here = place(t);
  const target = await here.serve();
  const result = here.run(["attach", "service", "--duration", "100ms", "--quiet"]);
  assert.deepEqual([result.status, result.stderr], [0, ""]);
  assert.deepEqual(pids(report(path.join(here.home, `service-${target.pid}.prof`))), [target.pid]);
});

test("a name can be a script's, or a program's that is too long for the kernel", async (t) => {
  const here = place(t);
  const long = path.join(scratch(), "a-service-with-a-long-name");
  fs.copyFileSync(service(), long);
  fs.writeFileSync(path.join(here.home, "job.sh"), "echo ready; read -r _");
  for (const command of [[long], ["sh", "-e", "./job.sh"]]) {
    const target = await here.serve({ command });
    const session = await here.attach(path.basename(command.at(-1)));
    assert.deepEqual(pids(await session.finish()), [target.pid]);
  }
});

test("a pid is found in a folder other than prof's", async (t) => {
  const here = place(t);
  const target = await here.serve({ env: { PROF_DIR: undefined, TMPDIR: scratch() } });
  assert.match(here.refusal(["service"]), /no process with the shim is called 'service'/);
  assert.deepEqual(pids(await (await here.attach(target.pid)).finish()), [target.pid]);
});

for (const [mode, ownHz] of Object.entries({ standby: 0, record: 20 })) {
  test(`in ${mode} mode, the highest rate asked for holds, and is then restored`, async (t) => {
    const here = place(t);
    const env = { PROF_MODE: mode, PROF_CPU_HZ: "20", PROF_OUTPUT: "own.prof" };
    const target = await here.serve({ env });
    await target.samplesAt(ownHz);
    const slow = await here.attach(target.pid, ["--cpu-hz", "50"]);
    await target.samplesAt(50);
    const fast = await here.attach(target.pid, ["--cpu-hz", "200"]);
    await target.samplesAt(200);
    for (const [session, hzAfter] of [
      [fast, 50],
      [slow, ownHz],
    ]) {
      await session.sees("burn");
      await session.finish();
      await target.samplesAt(hzAfter);
      assert.equal(weightOf(stacks(session.file, "live"), "load_table"), TABLE_BYTES);
    }
    assert.equal(fs.existsSync(path.join(here.home, "own.prof")), mode === "record");
  });
}

test("a command under `prof record` can be attached to, and is still recorded", async (t) => {
  const here = place(t);
  const file = path.join(here.home, "outer.prof");
  const outer = start(t, [collector, "record", "-o", file, service()], { env: here.env });
  const session = await here.attach((await outer.printed(/ready (\d+)\n/))[1]);
  await session.sees("burn");
  await session.finish();
  outer.child.stdin.write("x");
  assert.equal((await outer.ended).status, 7);
  assert.equal(weightOf(stacks(file, "live"), "load_table"), TABLE_BYTES);
});

test("a late collector gets old blocks, even from a library that was unloaded", async (t) => {
  const here = place(t);
  const PLUGIN = compile("attach/plugin.c", { flags: ["-O2", "-shared", "-fPIC"] });
  const target = await here.serve({ env: { PLUGIN } });
  const session = await here.attach(target.pid);
  await session.finish();
  const live = stacks(session.file, "live");
  assert.equal(weightOf(live, "main", "load_table"), TABLE_BYTES);
  assert.equal(weightOf(live, "main", "plugin_allocate"), TABLE_BYTES);
  assert.equal(weightOf(stacks(session.file, "alloc"), "load_table"), 0);
});

test("a target is followed through exec, to its exit", async (t) => {
  const here = place(t);
  const command = ["sh", "-c", 'echo ready; read -r _; exec "$0"', service()];
  const target = await here.serve({ command });
  const session = await here.attach(target.pid);
  target.tell("\n");
  await session.sees("burn");
  target.tell("x");
  const json = await session.finished();
  assert.deepEqual([json.ending, pids(json)], ["exit 7", [target.pid]]);
});

test("nginx: the name means the master, and takes in old workers and new", async (t) => {
  const here = place(t);
  const bystander = await here.serve();
  const master = start(t, nginxIn(here.home, 'return 200 "hello";'), { env: here.standby });
  const workers = () => nginxWorkers(master);
  await until(() => workers().length === 2 && workers().every((pid) => here.socketOf(pid)));

  const session = await here.attach("nginx");
  assert.match(session.output, new RegExp(`attached to nginx \\(${master.pid}\\)`));
  const holds = (count) => until(() => session.processCount() === count);
  await holds(3);
  master.child.kill("SIGHUP");
  await holds(5);
  const [answer] = await once(
    http.get({ socketPath: `${here.home}/http`, agent: false }),
    "response",
  );
  assert.equal(answer.resume().statusCode, 200);
  const json = await session.finish();
  await until(() => workers().length === 4);
  assert.deepEqual(pids(json), [master.pid, ...workers()].sort());
  assert.ok(!pids(json).includes(bystander.pid));
});

test("--max-size ends the attach with a bounded file", async (t) => {
  const here = place(t);
  const session = await here.attach((await here.serve()).pid, ["--max-size", "8k"]);
  const json = await session.finished();
  assert.ok(json.warnings.some(({ code }) => code === "size-limit"));
  assert.match(session.output, /size limit/);
});
