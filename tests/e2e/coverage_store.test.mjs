// A range of the store says for how long each process ran and was not being written, and why.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { KIND } from "../web/recording.mjs";
import { codesOf, compile, prof, root, until } from "./harness.mjs";
import { Site, at } from "./store_harness.mjs";
import { HOUR_US, History, MIB, MINUTE_US, SECOND_US } from "./store_history.mjs";
import { chunksOf, cpu, encoded, time } from "./store_history.mjs";

const [DROPS, MEMORY] = [12, 15];
const LEDGER_FULL = 1;
const WORK_US = 30 * SECOND_US;

const takesOrders = compile("api/takes_orders_from_input.c");

const reportOf = (site, ...args) => JSON.parse(site.report("--format", "json", ...args).stdout);
const lostTimes = ({ coverage }) => coverage.unseen.map((part) => [part.code, part.process_us]);
const range = (fromUs, toUs) => ["--since", at(fromUs), "--until", at(toUs)];

function daysAgo(count) {
  const nowUs = Date.now() * 1000;
  return nowUs - (nowUs % (6 * HOUR_US)) - count * 24 * HOUR_US;
}

// Minutes of even work, with the records that `more` gives for each. The last ends in an exit.
function minutesOf(startUs, count, more = () => []) {
  const history = new History({ startUs });
  const work = history.stack(["main", "work"]);
  return Array.from({ length: count }, (_, number) => {
    const samples = encoded([cpu(work, { endUs: WORK_US, us: WORK_US }), ...more(number)]);
    const exit = encoded([[KIND.end, time(MINUTE_US - 1), 0, 0]]);
    return history.minute(number, number + 1 < count ? samples : [...samples, ...exit]);
  });
}

// Each list of minutes is sent on a connection of its own, and they are summed into one slice.
async function condensed(test, ...connections) {
  const site = new Site(test);
  const server = await site.serve(["--keep", "30d"]);
  for (const minutes of connections) await site.send(...minutes);
  await site.sealed();
  await until(() => site.files("slices").length === 1);
  await server.stop();
  return site;
}

async function order(program, phase) {
  program.child.stdin.write(`${phase}\n`);
  await program.printed(new RegExp(`did ${phase}`));
}

describe("the coverage of a store", { concurrency: true }, () => {
  test("an outage outlives condensing, and bears only on the ranges that it touches", async (t) => {
    const startUs = daysAgo(20);
    const minute = (number) => startUs + number * MINUTE_US;
    const minutes = minutesOf(startUs, 40);
    const site = await condensed(t, minutes.slice(0, 22), minutes.slice(28));
    const all = reportOf(site);
    const outage = all.coverage.unseen.find(({ code }) => code === "not-connected");
    assert.ok(Math.abs(outage.process_us - 6 * MINUTE_US) < SECOND_US, outage.cause);
    assert.ok(Math.abs(all.total + all.coverage.missing - 40 * WORK_US) < SECOND_US);
    assert.ok(codesOf(all).includes("not-connected"));
    assert.match(site.report().stdout, /nothing was recording it/);

    assert.deepEqual(lostTimes(reportOf(site, ...range(minute(0), minute(20)))), []);
    assert.deepEqual(lostTimes(reportOf(site, ...range(minute(30), minute(40)))), []);
    assert.deepEqual(lostTimes(reportOf(site, ...range(minute(25), minute(35)))), [
      ["not-connected", 3 * MINUTE_US],
    ]);
    assert.ok(reportOf(site, "--type", "live").coverage.complete);

    const sides = [0, 20].map((from) => `${at(minute(from))}..${at(minute(from + 20))}`);
    const diff = prof(["diff", "--store", site.store, "--format", "json", ...sides]);
    const { total } = JSON.parse(diff.stdout);
    assert.ok(total.after < 0.8 * total.before);
    assert.equal(total.verdict, "unclear");
  });

  test("a lost chunk, drops and unseen memory outlive condensing", async (t) => {
    const startUs = daysAgo(20);
    const minutes = minutesOf(startUs, 20, (number) => [
      [MEMORY, time(SECOND_US), (number + 1) * 20 * MIB, 0, 0, 0, (number + 1) * 20 * MIB],
      ...(number === 3 ? [[DROPS, LEDGER_FULL, 7]] : []),
    ]);
    const chunks = chunksOf(minutes[5]);
    minutes[5] = Buffer.concat(chunks.filter((chunk) => chunk !== chunks.at(-2)));
    const site = await condensed(t, minutes);
    assert.deepEqual(lostTimes(reportOf(site)), [["gaps", MINUTE_US - 1]]);
    assert.deepEqual(lostTimes(reportOf(site, "--since", at(startUs + 10 * MINUTE_US))), []);
    assert.ok(codesOf(reportOf(site, "--type", "alloc")).includes("dropped-allocations"));
    assert.ok(codesOf(reportOf(site, "--type", "live")).includes("unseen-memory"));
  });

  test("a damaged slice is a hole of its own length", async (t) => {
    const site = new Site(t);
    const nowUs = Date.now() * 1000;
    const server = await site.serve(["--keep", "1h"]);
    await site.send(...minutesOf(nowUs - (nowUs % MINUTE_US) - 9 * MINUTE_US, 5));
    await site.sealed();
    await server.stop();
    const middle = site.files("slices").sort()[2];
    fs.rmSync(middle);
    fs.writeFileSync(middle, "spoilt");
    const { total, coverage } = reportOf(site);
    assert.deepEqual([total, coverage.unseen.map(({ code }) => code)], [4 * WORK_US, ["gaps"]]);
    assert.ok(Math.abs(coverage.missing - WORK_US) < SECOND_US, String(coverage.missing));
  });

  for (const [signal, code] of [
    ["SIGTERM", "server-down"],
    ["SIGKILL", "not-connected"],
  ]) {
    test(`after ${signal} to the server, the clock says what a program did meanwhile`, async (t) => {
      const site = new Site(t);
      const first = await site.serve();
      const program = site.launch([takesOrders]);
      await order(program, "first");
      await site.shows("live", "first");
      first.child.kill(signal);
      await first.ended;
      program.child.stdin.write("second\n");
      await program.printed(/did second/);
      const second = await site.serve();
      await site.shows("live", "second");
      program.child.stdin.end();
      await program.ended;
      await second.stop();
      const { coverage, warnings } = reportOf(site);
      assert.deepEqual(
        coverage.unseen.map((part) => part.code),
        [code],
      );
      assert.ok(!coverage.estimated && coverage.missing >= 100_000, JSON.stringify(coverage));
      assert.ok(codesOf({ warnings }).includes(code));
    });
  }

  test("programs that come, go and stay while the server runs are complete", async (t) => {
    const site = new Site(t);
    const server = await site.serve();
    const stays = site.launch([takesOrders]);
    await site.launch(["sh", "-c", "seq 100000 | sort -r | wc -l; (true); exec true"]).ended;
    await until(() => site.files("slices").length > 3);
    await order(stays, "first");
    await site.shows("alloc", "first");
    assert.deepEqual(lostTimes(reportOf(site, "--since", "1h")), []);
    await server.stop();
    assert.deepEqual(lostTimes(reportOf(site)), []);
  });

  test("a store of version 1, which lists no presences, is complete", (t) => {
    const site = new Site(t);
    fs.cpSync(path.join(root, "tests/stores/1"), site.store, { recursive: true });
    const { coverage } = reportOf(site, "--service", "shop");
    assert.ok(coverage.complete && coverage.process_us > 11 * MINUTE_US);
  });
});
