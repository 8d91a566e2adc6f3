// The store: exact totals through roll-ups, its limits, and what it survives.
import assert from "node:assert/strict";
import crypto from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { KIND } from "../web/recording.mjs";
import { compile, prof, root, run, until, weightOf } from "./harness.mjs";
import { Site, at } from "./store_harness.mjs";
import { HOUR_US, History, MIB, MINUTE_CPU_US, MINUTE_US, SECOND_US } from "./store_history.mjs";
import { cpu, encoded, shopMinutes } from "./store_history.mjs";

const CHECKPOINT_REQUEST = 4;

const isOfDamage = ({ cause }) => /damage/i.test(cause);
const nowUs = () => Date.now() * 1000;
const roundDown = (us, grainUs) => us - (us % grainUs);
const minutesAgo = (count) => roundDown(nowUs(), MINUTE_US) - count * MINUTE_US;
const sizeOf = (files) =>
  files.reduce((sum, file) => sum + (fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0);

function assertWhole(site, minutes, ...args) {
  assert.equal(site.total("cpu", ...args), minutes * MINUTE_CPU_US);
  assert.equal(site.total("alloc", ...args), minutes * 2 * MIB);
  assert.equal(site.total("live", ...args), (8 + minutes) * MIB);
}

describe("the store", { concurrency: true }, () => {
  test("old minutes are summed into one slice, with every total, span and tag", async (t) => {
    const site = new Site(t);
    const startUs = roundDown(nowUs(), 6 * HOUR_US) - 20 * 24 * HOUR_US;
    const server = await site.serve(["--keep", "30d"]);
    await site.send(...shopMinutes({ startUs, tags: "pod=a1" }, 130));
    await site.sealed();
    await until(() => site.files("slices").length === 1);
    await server.stop();
    assertWhole(site, 130, "pod=a1", "--service", "shop");
    assert.equal(site.total("cpu", "--span", "checkout"), 130 * 20 * SECOND_US);
    assert.equal(site.total("cpu", "--tag", "customer=42"), 130 * 10 * SECOND_US);
    assert.equal(site.total("alloc-count"), 260);
    const middle = at(startUs + 4321 * SECOND_US);
    for (const type of ["cpu", "alloc"]) {
      const halves = site.total(type, "--until", middle) + site.total(type, "--since", middle);
      assert.equal(halves, site.total(type));
    }
    assert.equal(site.total("live", "--until", at(startUs + HOUR_US - SECOND_US)), 68 * MIB);
  });

  test("a recent range is exact to the second, and live is the state at its end", async (t) => {
    const site = new Site(t);
    const startUs = roundDown(minutesAgo(45), 10 * MINUTE_US);
    await site.serve();
    await Promise.all([
      site.send(...shopMinutes({ startUs, tags: "version=1" }, 25)),
      site.send(...shopMinutes({ startUs, tags: "version=2", pid: 5000 }, 5)),
    ]);
    const range = (from, to) =>
      `${at(startUs + from * SECOND_US)}..${at(startUs + to * SECOND_US)}`;
    const check = () => {
      assertWhole(site, 25, "version=1");
      assert.equal(site.total("cpu", range(15, 85), "version=1"), 40 * SECOND_US);
      assert.equal(site.total("alloc", range(15, 85), "version=1"), 3 * MIB);
      assert.equal(site.total("live", range(70, 85)), 2 * 11 * MIB);
      assert.equal(site.total("live", range(70, 105)), 2 * 10 * MIB);
      assert.equal(site.total("live", range(70, 12 * 60 + 45)), 21 * MIB);
      assert.equal(site.total("peak", range(0, 120), "version=1"), 11 * MIB);
      assert.equal(site.total("cpu", "--tag", "trace_id=trace-13"), SECOND_US);
    };
    check();
    await site.sealed();
    await until(() => site.files("slices").length >= 28);
    check();
    const query = ["--store", site.store, "--format", "json"];
    const { functions } = JSON.parse(prof(["diff", "version=1", "version=2", ...query]).stdout);
    const { before, after } = functions.find(({ name }) => name === "parse");
    assert.deepEqual([before, after], [500 * SECOND_US, 100 * SECOND_US]);
    const { page } = JSON.parse(prof(["view", ...query], { env: { BROWSER: "" } }).stdout);
    assert.match(fs.readFileSync(page, "utf8"), /^<!doctype html>/);
    fs.rmSync(page);
  });

  test("--keep and --max-size remove the oldest first", async (t) => {
    const site = new Site(t);
    const keeping = await site.serve(["--keep", "1h"]);
    await site.send(...shopMinutes({ startUs: minutesAgo(70), name: "old" }, 5));
    const startUs = minutesAgo(50);
    const history = new History({ startUs });
    const samples = Array.from({ length: 600 }, (_, index) => {
      const stack = history.stack(["main", crypto.randomUUID()]);
      return cpu(stack, { endUs: (index + 1) * 1000, us: 1000 });
    });
    const parts = encoded(samples);
    await site.send(...Array.from({ length: 40 }, (_, number) => history.minute(number, parts)));
    await keeping.stop();
    assert.equal(site.report("--service", "old").status, 2);
    assert.equal(site.total("cpu"), 40 * 600_000);
    assert.ok(sizeOf(site.files("slices")) > MIB);

    await (await site.serve(["--keep", "1h", "--max-size", "512k"])).stop();
    assert.ok(sizeOf([...site.files("slices"), path.join(site.store, "index.sqlite")]) <= MIB / 2);
    const kept = site.files("slices").length;
    assert.ok(kept >= 5, `${kept} slices`);
    assert.equal(
      site.total("cpu", "--since", at(startUs + (40 - kept) * MINUTE_US)),
      kept * 600_000,
    );
  });

  test("a missing or damaged index is rebuilt, and a damaged slice costs only itself", async (t) => {
    const site = new Site(t);
    const index = path.join(site.store, "index.sqlite");
    const first = await site.serve();
    await site.send(...shopMinutes({ startUs: minutesAgo(40) }, 25));
    await until(() => site.files("slices").length > 25);
    fs.rmSync(index);
    await until(() => fs.existsSync(index));
    assertWhole(site, 25);
    await first.stop();

    const sound = fs.readFileSync(index);
    const damages = [
      () => fs.writeFileSync(index, "not a database"),
      () => fs.writeFileSync(index, Buffer.from(sound).fill(0xff, 4096)),
      () => fs.rmSync(index),
    ];
    for (const damage of damages) {
      damage();
      assertWhole(site, 25);
      await (await site.serve()).stop();
      assert.ok(fs.readFileSync(index).includes("service=shop"));
    }

    const server = await site.serve(["--keep", "1h"]);
    await site.send(...shopMinutes({ startUs: minutesAgo(2), name: "spoilt" }, 1));
    await server.stop();
    const newest = site.files("slices").sort().at(-1);
    fs.rmSync(newest);
    fs.writeFileSync(newest, "spoilt");
    assertWhole(site, 25);
    assert.ok(JSON.parse(site.report("--format", "json").stdout).warnings.some(isOfDamage));
  });

  test("kill -9 while summing loses nothing and counts nothing twice", async (t) => {
    const site = new Site(t);
    let server = await site.serve();
    await site.send(...shopMinutes({ startUs: minutesAgo(175) }, 170));
    for (const slices of [0, 1, 40, 120, 171, 180]) {
      await until(() => site.files("slices").length >= slices);
      server.child.kill("SIGKILL");
      await server.ended;
      assertWhole(site, 170);
      server = await site.serve();
    }
    await server.stop();
    assertWhole(site, 170);
  });

  test("all that a sender sent is written before the server hangs up", async (t) => {
    const site = new Site(t);
    const killer = compile("store/dies_at_hang_up.c", { flags: ["-O2", "-shared", "-fPIC"] });
    const server = await site.serve([], { env: { LD_PRELOAD: killer } });
    await site.send(...shopMinutes({ startUs: minutesAgo(9) }, 3));
    assert.equal((await server.ended).signal, "SIGKILL");
    assertWhole(site, 3);
  });

  test("a journal that is only just made is left alone, however old its start", async (t) => {
    const site = new Site(t);
    await (await site.serve()).stop();
    const [fresh, abandoned] = [1, 2].map((id) =>
      path.join(site.store, `journals/${minutesAgo(100)}-000000000000000${id}.prof`),
    );
    for (const [file, writtenUs] of [
      [fresh, nowUs() + HOUR_US],
      [abandoned, minutesAgo(1)],
    ]) {
      fs.writeFileSync(file, "");
      fs.utimesSync(file, writtenUs / SECOND_US, writtenUs / SECOND_US);
    }
    await (await site.serve()).stop();
    assert.deepEqual(site.files("journals"), [fresh]);
  });

  test("garbage, stalls, floods and absurd amounts harm no other stream", async (t) => {
    const site = new Site(t);
    const server = await site.serve();
    const [whole] = shopMinutes({ startUs: minutesAgo(9), name: "stalled", pid: 1 }, 1);
    (await site.connect()).write(whole.subarray(0, 40));
    await site.connect();
    await site.send(Buffer.from("GET / HTTP/1.1\r\n".repeat(9)));
    await server.printed(/sent something other than a stream/);

    const absurd = new History({ startUs: minutesAgo(9), name: "absurd", pid: 2 });
    const huge = cpu(absurd.stack(["main"]), { endUs: 2 ** 50, us: 2 ** 56 });
    await site.send(absurd.minute(0, encoded(Array(64).fill(huge))));
    await server.printed(/amounts too large to be real/);

    const flood = new History({ startUs: minutesAgo(9), name: "flood", pid: 3 });
    const padding = encoded([[KIND.end + 40, "x".repeat(MIB / 2)]]);
    (await site.connect()).write(flood.minute(0, Array(140).fill(padding[0])));
    await server.printed(/sent over 64 MiB in a minute/);

    await site.send(...shopMinutes({ startUs: minutesAgo(5) }, 3));
    assertWhole(site, 3, "--service", "shop");
    await server.stop();
    assertWhole(site, 3);
  });

  test("a full disk is reported, loses nothing stored, and is recovered from", async (t) => {
    const site = new Site(t);
    const disk = path.join(site.home, "disk");
    fs.mkdirSync(disk);
    const mounting = [
      "unshare",
      "-Urm",
      "sh",
      "-c",
      'mount -t tmpfs -o size=2m none "$0" && exec "$@"',
      disk,
    ];
    if (run([...mounting, "true"]).status !== 0) return t.skip("no small disk can be mounted here");
    site.store = path.join(disk, "store");
    const server = await site.serve([], { command: [...mounting, ...site.command()] });
    site.store = `/proc/${server.pid}/root${site.store}`;
    const startUs = minutesAgo(9);
    await site.send(...shopMinutes({ startUs }, 3));
    await site.sealed();

    const filler = path.join(path.dirname(site.store), "filler");
    assert.throws(() => fs.writeFileSync(filler, Buffer.alloc(2 * MIB)), { code: "ENOSPC" });
    const minutes = shopMinutes({ startUs, name: "late", pid: 5000 }, 2);
    const connection = await site.connect();
    let asked = Buffer.alloc(0);
    connection.on("data", (data) => (asked = data));
    connection.write(minutes[0]);
    await server.printed(/cannot store new samples in .*: No space left on device\nMake room/);
    assertWhole(site, 3);

    fs.rmSync(filler);
    await until(() => asked.length > 0);
    assert.equal(asked.readUInt16LE(4), CHECKPOINT_REQUEST);
    connection.end(minutes[1]);
    await connection.closing;
    assert.equal(site.total("cpu"), 4 * MINUTE_CPU_US);
    const { warnings } = JSON.parse(site.report("--format", "json").stdout);
    assert.match(warnings.find(({ code }) => code === "disk-full").cause, /of "late" is missing/);
  });

  test("a store of version 1 still opens", async (t) => {
    const site = new Site(t);
    fs.cpSync(path.join(root, "tests/stores/1"), site.store, { recursive: true });
    const check = () => {
      assertWhole(site, 12, "--service", "shop", "pod=a1");
      assert.equal(weightOf(site.stacks("cpu", "--span", "checkout"), "parse"), 260 * SECOND_US);
      assert.equal(site.total("cpu", "--service", "unsealed"), MINUTE_CPU_US);
    };
    check();
    await (await site.serve(["--keep", "36500d"])).stop();
    assert.deepEqual(site.files("journals"), []);
    check();
  });
});
