// Whatever becomes of a collector, the target goes on; whatever becomes of a target, it is told.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import { test } from "node:test";
import { place, service, stop } from "./attach_harness.mjs";
import { collector, run, scratch, stacks, start, until, weightOf } from "./harness.mjs";

async function assertUnharmed(here, target) {
  const session = await here.attach(target.pid);
  await session.sees("burn");
  target.tell("x");
  assert.equal((await target.ended).status, 7);
  assert.equal((await session.finished()).ending, "exit 7");
}

test("a killed collector leaves a recording, and the target on standby", async (t) => {
  const here = place(t);
  const target = await here.serve();
  const session = await here.attach(target.pid);
  await session.sees("burn");
  session.child.kill("SIGKILL");
  await target.samplesAt(0);
  assert.ok(weightOf(stacks(session.file), "work", "burn") > 0);
  await assertUnharmed(here, target);
});

test("a stopped collector holds up neither the target nor another collector", async (t) => {
  const here = place(t);
  const target = await here.serve();
  const stopped = await here.attach(target.pid, ["--wall-hz", "5000"]);
  await stop(stopped.pid);
  await assertUnharmed(here, target);
  stopped.child.kill("SIGCONT");
  assert.equal((await stopped.finished()).ending, "exit 7");
});

test("a collector that sends garbage is hung up on", async (t) => {
  const here = place(t);
  const target = await here.serve();
  await (await here.attach(target.pid)).finish();
  const link = net.connect(target.socket).resume();
  link.write("GET / HTTP/1.1\r\nHost: localhost\r\nAccept: */*\r\n\r\n");
  await once(link, "close");
  await assertUnharmed(here, target);
});

// Its parent never reaps it, so every kernel can say how it ended.
async function serveUnreaped(t, here) {
  const parent = start(t, ["sh", "-c", '"$0" & exec sleep 1000', service()], { env: here.standby });
  const pid = Number((await parent.printed(/ready (\d+)\n/))[1]);
  await until(() => fs.readFileSync(`/proc/${parent.pid}/comm`, "utf8") === "sleep\n");
  return pid;
}

test("a killed target leaves a recording that says so", async (t) => {
  const here = place(t);
  const pid = await serveUnreaped(t, here);
  const session = await here.attach(pid);
  await session.sees("burn");
  process.kill(pid, "SIGKILL");
  assert.equal((await session.finished()).ending, "killed by SIGKILL");
  assert.match(session.output, /killed by SIGKILL.*burn.*Flame graphs/s);
  assert.match(here.refusal([pid]), /service \(\d+\) has ended/);
});

// No memory runs out: prof alone is shown copies of the kernel's counters, in mounts of its own.
test("a kill is put down to memory when the target's group counts one", async (t) => {
  if (run(["unshare", "--mount", "mount", "--bind", "/dev/null", "/proc/vmstat"]).status !== 0) {
    t.skip("this user cannot make private mounts");
    return;
  }
  const here = place(t);
  const groups = scratch();
  const group = fs.readFileSync("/proc/self/cgroup", "utf8").match(/^0::(.*)/m)?.[1];
  const counters = [`${groups}/vmstat`, `${groups}${group}/memory.events`];
  fs.mkdirSync(`${groups}${group}`, { recursive: true });
  const count = (...kills) =>
    counters.forEach((file, index) => fs.writeFileSync(file, `oom_kill ${kills[index]}\n`));
  const script = `mount --bind "$0/vmstat" /proc/vmstat && mount --bind "$0" /sys/fs/cgroup && exec "$@"`;
  const cases = [
    { signal: "SIGKILL", kills: [6, 3], isOutOfMemory: true },
    { signal: "SIGTERM", kills: [6, 3], isOutOfMemory: false },
    { signal: "SIGKILL", kills: [5, 2], isOutOfMemory: false },
    { signal: "SIGKILL", kills: [6, 2], isOutOfMemory: group === undefined },
  ];
  for (const { signal, kills, isOutOfMemory } of cases) {
    count(5, 2);
    const pid = await serveUnreaped(t, here);
    const session = await here.attach(pid, [], ["unshare", "--mount", "sh", "-c", script, groups]);
    await session.sees("burn");
    count(...kills);
    process.kill(pid, signal);
    const { ending } = await session.finished();
    assert.match(ending, isOutOfMemory ? /memory/ : new RegExp(`^killed by ${signal}$`));
  }
});

test("a target that was reaped before prof looked is never said to have exited", async (t) => {
  const here = place(t);
  const target = await here.serve();
  const session = await here.attach(target.pid);
  await session.sees("burn");
  await stop(session.pid);
  target.child.kill("SIGKILL");
  await target.ended;
  session.child.kill("SIGCONT");
  const [major, minor] = os.release().split(".").map(Number);
  const kernelRemembers = major > 6 || (major === 6 && minor >= 15);
  assert.match((await session.finished()).ending, kernelRemembers ? /SIGKILL/ : /SIGKILL|unknown/);
});

test("a target that stops during an attach is not waited for, even to scan", async (t) => {
  const here = place(t);
  const target = await here.serve();
  const session = await here.attach(target.pid, ["--scan"]);
  await session.sees("burn");
  await stop(target.pid);
  assert.equal((await session.finish()).ending, "still running");
  assert.match(session.output, /the scan of 1 process did not finish/);
});

test("a recording holds a scan only with --scan", async (t) => {
  const here = place(t);
  const target = await here.serve();
  target.tell("l");
  await target.printed(/leaked/);
  for (const flags of [[], ["--scan"]]) {
    const session = await here.attach(target.pid, flags);
    await session.finish();
    assert.doesNotMatch(session.output, /did not finish/);
    const { sites } = JSON.parse(here.run(["leaks", session.file, "--format", "json"]).stdout);
    const { verdict } = sites.find(({ stack }) => stack.includes("leak"));
    assert.equal(verdict === "lost", flags.length > 0);
  }
});

function footprint(pid) {
  const tasks = fs.readdirSync(`/proc/${pid}/task`);
  const status = fs.readFileSync(`/proc/${pid}/status`, "utf8");
  return {
    descriptors: tasks.map((tid) => fs.readdirSync(`/proc/${pid}/task/${tid}/fd`).length),
    mappedKiB: Number(status.match(/VmSize:\s*(\d+)/)[1]),
    residentKiB: Number(status.match(/RssAnon:\s*(\d+)/)[1]),
  };
}

test("200 collectors, each killed, leave the target's memory and descriptors level", async (t) => {
  const here = place(t);
  const target = await here.serve();
  async function cycle(count) {
    for (let round = 0; round < count; round++) {
      const command = [collector, "attach", `${target.pid}`, "-o", "/dev/null"];
      const session = start(t, command, { env: here.env });
      await session.printed(/attached to/);
      session.child.kill("SIGKILL");
      await session.ended;
    }
    await target.samplesAt(0);
  }
  await cycle(20);
  const before = footprint(target.pid);
  await cycle(200);
  // The helper opens a file now and then, for a moment.
  const isLevel = ({ descriptors }) =>
    descriptors.length === before.descriptors.length &&
    descriptors.every((count, thread) => count <= before.descriptors[thread]);
  await until(
    () => isLevel(footprint(target.pid)),
    () => JSON.stringify([before, footprint(target.pid)]),
  );
  const after = footprint(target.pid);
  t.diagnostic(JSON.stringify({ before, after }));
  // One page lost in each cycle would be 800 KiB.
  assert.ok(after.residentKiB - before.residentKiB < 400, JSON.stringify({ before, after }));
  assert.ok(after.mappedKiB - before.mappedKiB < 400, JSON.stringify({ before, after }));
  await assertUnharmed(here, target);
});
