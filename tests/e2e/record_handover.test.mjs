// A process's data reaches a collector that reads nothing until the process has gone.
import assert from "node:assert/strict";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import test from "node:test";
import { place, stop } from "./attach_harness.mjs";
import * as harness from "./harness.mjs";
import { bytesOf, leaks } from "./leak_hunting.mjs";
import { Site } from "./store_harness.mjs";

const { collector, compile, report, scratch, shim, stacks, start, until, weightOf } = harness;
const LEAKED_BYTES = 6000 * 100;
const EXACT = { PROF_HEAP: "exact", PROF_DEBUG: "1" };
const program = () => compile("streams/many_stacks.c");
const leakedIn = (file) => weightOf(stacks(file, "alloc"), "leak");

function hasEnded(pid) {
  try {
    return /\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return true;
  }
}

// Has the target run to its end while the collector is stopped.
async function runUnheard(target, collectorPid, letter = "x") {
  const [, pid] = await target.printed(/ready (\d+)\n/);
  await stop(collectorPid);
  target.child.stdin.write(letter);
  await until(() => hasEnded(pid));
}

async function recordUnheard(t, words, { letter, prefix = [] } = {}) {
  const file = path.join(scratch(), "run.prof");
  const command = [collector, ...words, "-o", file, "--", ...prefix, program()];
  const running = start(t, command, { env: EXACT });
  await runUnheard(running, running.pid, letter);
  running.child.kill("SIGCONT");
  assert.equal((await running.ended).status, 0, running.output);
  return { file, output: running.output };
}

test("prof record gets all of a process that exits", async (t) => {
  const { file, output } = await recordUnheard(t, ["record", "--collect-only"]);
  assert.equal(leakedIn(file), LEAKED_BYTES);
  assert.match(output, /handed \d{7,} bytes over/);
});

test("a stream goes on after a failed exec, and ends before the next program's", async (t) => {
  const { file } = await recordUnheard(t, ["record", "--collect-only"], { letter: "e" });
  assert.equal(leakedIn(file), 2 * LEAKED_BYTES);
  const ends = report(file).processes.map(({ name, ending }) => [name, ending]);
  assert.deepEqual(ends, [["true", "exited"]]);
});

test("prof leaks gets the whole scan", async (t) => {
  const { file } = await recordUnheard(t, ["leaks"]);
  const lost = bytesOf(leaks([file, "--limit", "10000"]), "lost", "leak");
  // A register may still hold the last block.
  assert.ok(lost >= LEAKED_BYTES - 100 && lost <= LEAKED_BYTES, `${lost} bytes are lost`);
});

test("prof attach gets all of a process that exits", async (t) => {
  const here = place(t);
  const target = await here.serve({ command: [program()], env: EXACT });
  const attached = await here.attach(target.pid);
  await runUnheard(target, attached.pid);
  attached.child.kill("SIGCONT");
  await attached.finished();
  assert.equal(leakedIn(attached.file), LEAKED_BYTES);
});

test("prof serve stores it all, even if it is told to end at once", async (t) => {
  const site = new Site(t);
  const server = await site.serve();
  await runUnheard(site.launch([program()], EXACT), server.pid, "e");
  server.child.kill("SIGTERM");
  await server.stop("SIGCONT");
  assert.equal(weightOf(site.stacks("alloc"), "leak"), 2 * LEAKED_BYTES);
});

test("where no file may be written, the exit goes ahead and the report tells of the loss", async (t) => {
  const prefix = ["prlimit", "--fsize=0"];
  const { file } = await recordUnheard(t, ["record", "--collect-only"], { prefix });
  assert.ok(leakedIn(file) < LEAKED_BYTES);
  assert.ok(harness.codesOf(report(file, "alloc")).includes("output-stalled"));
});

test("a process that finds the collector's queue full is recorded from its start", async (t) => {
  const socket = path.join(scratch(), "socket");
  const file = path.join(scratch(), "run.prof");
  const copier = `
    const net = require("net"), fs = require("fs");
    const copy = (from) => from.on("data", (data) => fs.appendFileSync(process.argv[2], data));
    net.createServer(copy)
      .listen({ path: process.argv[1], backlog: 1 }, () => console.log("listening"));`;
  const server = start(t, [process.execPath, "-e", copier, socket, file]);
  await server.printed(/listening/);
  await stop(server.pid);
  const connects = () =>
    new Promise((resolve) => {
      const filler = net.connect(socket, () => resolve(true)).on("error", () => resolve(false));
      t.after(() => filler.destroy());
    });
  while (await connects());
  const env = { LD_PRELOAD: shim, PROF_COLLECTOR: socket, PROF_HEAP: "exact" };
  const target = start(t, [program()], { env });
  target.child.stdin.write("w");
  await target.printed(/done/);
  server.child.kill("SIGCONT");
  await until(() => fs.existsSync(file) && fs.statSync(file).size > 1 << 16);
  await until(() => {
    fs.copyFileSync(file, `${file}.copy`);
    return leakedIn(`${file}.copy`) === LEAKED_BYTES;
  });
});

test("more processes than the collector has descriptors are all recorded", async (t) => {
  const file = path.join(scratch(), "run.prof");
  const script = "echo ready $$; read -r line; for i in $(seq 150); do /bin/true; done";
  const record = [collector, "record", "--collect-only", "-o", file, "--", "sh", "-c", script];
  const running = start(t, ["prlimit", "--nofile=64", ...record]);
  await runUnheard(running, running.pid, "\n");
  running.child.kill("SIGCONT");
  assert.equal((await running.ended).status, 0, running.output);
  const json = report(file);
  assert.equal(json.process_count, 152);
  assert.ok(!harness.codesOf(json).includes("unprofiled-exec"));
});
