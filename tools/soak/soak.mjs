// `make soak`: one busy target, visited again and again by collectors that behave well and badly.
// usage: node tools/soak/soak.mjs SECONDS standby|record TARGET PLUGIN
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { place } from "../../tests/e2e/attach_harness.mjs";
import { until } from "../../tests/e2e/harness.mjs";
import { GAUGES, judge, MIN_READINGS } from "./growth.mjs";

const TARGET_EXIT_STATUS = 42;
const MAX_VISIT_MS = 1500;
const FASTEST = ["--cpu-hz", "10000", "--wall-hz", "10000"];

const [seconds, mode, ...files] = process.argv.slice(2);
assert.ok(Number(seconds) > 0, `SOAK_SECONDS must be a positive number, not '${seconds}'`);

/** @typedef {Awaited<ReturnType<ReturnType<typeof place>["attach"]>>} Session */
/** @typedef {(flags?: string[]) => Promise<Session>} Attach */

// Of random length, so that collectors come and go at every point of the shim's work.
const linger = () => delay(Math.random() * MAX_VISIT_MS);

/** @param {Session} session */
async function ended(session) {
  const { child } = session;
  await until(
    () => child.exitCode !== null || child.signalCode,
    () => `a collector to end:\n${session.output}`,
  );
}

/** @param {Session} session */
async function leave(session) {
  await session.sees("live_briefly", "wall");
  await linger();
  session.child.kill("SIGINT");
  await ended(session);
  assert.ok((await session.finished()).total > 0, "an attach saw no CPU time");
}

/** @param {Session} session */
async function kill(session) {
  await linger();
  session.child.kill("SIGKILL");
  await ended(session);
  assert.equal(session.child.signalCode, "SIGKILL", session.output);
}

/** @type {Record<string, (attach: Attach) => Promise<unknown>>} */
const VISITS = {
  attach: async (attach) => leave(await attach()),
  scan: async (attach) => leave(await attach(["--scan"])),
  "killed collector": async (attach) => kill(await attach(FASTEST)),
  "collector killed as it scans": async (attach) => {
    const session = await attach(["--scan"]);
    session.child.kill("SIGINT");
    await delay(Math.random() * 50);
    session.child.kill("SIGKILL");
    await ended(session);
  },
  "stalled collector beside a live one": async (attach) => {
    const stalled = await attach(FASTEST);
    stalled.child.kill("SIGSTOP");
    await leave(await attach());
    await kill(stalled);
  },
};

test(`a target in ${mode} mode neither hangs, crashes nor grows in ${seconds} s`, async (t) => {
  const here = place(t);
  const target = await here.serve({
    command: files.map((file) => path.resolve(file)),
    env: { PROF_MODE: mode, PROF_QUIET: "1" },
  });
  const assertAlive = () =>
    assert.deepEqual([target.child.exitCode, target.child.signalCode], [null, null], target.output);

  /** @param {(attach: Attach) => Promise<unknown>} visit */
  async function receive(visit) {
    /** @type {Session[]} */
    const sessions = [];
    try {
      await visit(async (flags) => {
        sessions.push(await here.attach(target.pid, flags));
        return sessions[sessions.length - 1];
      });
    } finally {
      // The target's death is the cause of whatever else failed.
      assertAlive();
    }
    for (const { file } of sessions) fs.rmSync(path.dirname(file), { recursive: true });
  }

  /** @type {number[][]} */
  const rounds = [];
  const endMs = Date.now() + 1000 * Number(seconds);
  while (Date.now() < endMs || rounds.length < MIN_READINGS) {
    target.output = "";
    target.tell("g");
    for (const visit of Object.values(VISITS)) await receive(visit);
    target.tell("r");
    await target.printed(/^at rest.*\n$/);
    rounds.push(GAUGES.map(({ read }) => read(target.pid)));
    const readings = GAUGES.map(({ name }, index) => `${rounds.at(-1)?.[index]} ${name}`);
    console.log(`round ${rounds.length}: ${readings.join(", ")}`);
  }
  t.diagnostic(`${rounds.length} rounds of: ${Object.keys(VISITS).join(", ")}`);
  t.diagnostic(target.output.trim());

  const verdicts = GAUGES.map((gauge, index) =>
    judge(
      gauge,
      rounds.map((round) => round[index]),
    ),
  );
  for (const { description } of verdicts) t.diagnostic(description);
  target.child.stdin.end();
  await ended(target);
  assert.deepEqual(await target.ended, { status: TARGET_EXIT_STATUS, signal: null });
  assert.deepEqual(
    verdicts.filter(({ grew }) => grew),
    [],
  );
});
