// Sudden deaths and failing outputs. Each test waits for events, and none measures time.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { stop } from "./attach_harness.mjs";
import * as harness from "./harness.mjs";
import { assertClaimsHold, commandOf } from "./harmless_harness.mjs";

const { collector, prof, run, scratch, shim, start, until } = harness;
const MAX_GROWTH_PAGES = 64;

// Starts the program alone, or under `prof record`.
function serve(context, { recorded = false, prefix = [], env = {} } = {}) {
  const file = env.PROF_OUTPUT ?? path.join(scratch(), "run.prof");
  const [program] = commandOf("parts/works_until_told.c");
  const command = recorded
    ? [collector, "record", "-o", file, "--", ...prefix, program]
    : [...prefix, "env", `LD_PRELOAD=${shim}`, `PROF_OUTPUT=${file}`, program];
  const running = start(context, command, {
    env: { PROF_DEBUG: "1", PROF_CPU_HZ: "1000", ...env },
  });
  running.file = file;
  running.send = (letter) => running.child.stdin.write(letter);

  // Gives the resident pages once the letter has been obeyed.
  let sent = 0;
  running.obeys = async (letter) => {
    const index = sent++;
    running.send(letter);
    return Number((await until(() => [...running.output.matchAll(/done (\d+)\n/g)][index]))[1]);
  };
  running.worksUntil = (pattern) =>
    until(async () => (await running.obeys("b")) && pattern.test(running.output));
  running.finish = async () => {
    running.child.stdin.end();
    assert.deepEqual(await running.ended, { status: 0, signal: null }, running.output);
  };
  return running;
}

// Reads a copy, since a report would append symbols to the file.
function holds(file, name) {
  fs.copyFileSync(file, `${file}.copy`);
  return prof(["report", `${file}.copy`, "--format", "folded"]).stdout.includes(name);
}

for (const [letter, signal] of Object.entries({ a: "SIGABRT", c: "SIGSEGV", k: "SIGKILL" })) {
  test(`an idle program's work reaches the file unasked, and outlasts ${signal}`, async (t) => {
    const target = serve(t);
    await target.obeys("f");
    await until(() => holds(target.file, "at_first"));
    target.send(letter);
    assert.equal((await target.ended).signal, signal);
    assertClaimsHold("samples at_first\nwarns unfinished", target.file);
  });
}

test("a killed collector leaves its recording, and the program gets no SIGPIPE", async (t) => {
  const target = serve(t, { recorded: true });
  await target.obeys("f");
  await until(() => holds(target.file, "at_first"));
  // Node would close the program's input as soon as its own child died.
  const input = target.child.stdin;
  target.child.stdin = null;
  target.send = (letter) => input.write(letter);
  target.child.kill("SIGKILL");
  await target.worksUntil(/standing by/);
  await target.obeys("l");
  assertClaimsHold("samples at_first", target.file);
});

// The limit holds for a backlog too, which so fills much sooner.
const smallBacklog = { recorded: true, prefix: ["prlimit", "--fsize=600000"] };

test("a stalled collector costs counted samples, and no memory", async (t) => {
  const target = serve(t, smallBacklog);
  await target.obeys("f");
  await stop(target.pid);
  await target.worksUntil(/has stalled/);
  const pages = await target.obeys("b");
  for (let round = 0; round < 15; round++) await target.obeys("b");
  const growth = (await target.obeys("b")) - pages;
  assert.ok(growth < MAX_GROWTH_PAGES, `it grew by ${growth} pages`);
  target.child.kill("SIGCONT");
  await target.printed(/has caught up/);
  await target.obeys("l");
  await target.finish();
  assertClaimsHold("samples at_first\nsamples at_last\nwarns output-stalled", target.file);
});

test("a program ends although its collector never reads again", async (t) => {
  const target = serve(t, smallBacklog);
  const [, pid] = await target.printed(/prof\[(\d+)\]/);
  await stop(target.pid);
  await target.worksUntil(/has stalled/);
  target.child.stdin.end();
  await until(() => /\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8")));
});

test("a full disk ends the recording with a note, and leaves the program room", async (t) => {
  const disk = scratch();
  const mount = [
    "unshare",
    "-Urm",
    "sh",
    "-c",
    'mount -t tmpfs -o size=256k none "$0" && "$@"',
    disk,
  ];
  if (run([...mount, "true"]).status !== 0) return t.skip("private mounts are not allowed");
  const env = { PROF_OUTPUT: path.join(disk, "run.prof") };
  const target = serve(t, { prefix: mount, env });
  await target.obeys("f");
  await target.worksUntil(/the disk is full/);
  const inside = `/proc/${target.pid}/root${disk}`;
  const copy = path.join(scratch(), "run.prof");
  await target.printed(/standing by/);
  fs.copyFileSync(`${inside}/run.prof`, copy);
  fs.writeFileSync(`${inside}/own`, "the program's own file");
  await target.finish();
  assertClaimsHold("warns disk-full", copy);
});

test("a recording that reaches RLIMIT_FSIZE ends with a note, and no signal", async (t) => {
  const target = serve(t, { prefix: ["prlimit", "--fsize=100000"] });
  await target.worksUntil(/the size limit/);
  await target.finish();
  assertClaimsHold("warns size-limit", target.file);
});
