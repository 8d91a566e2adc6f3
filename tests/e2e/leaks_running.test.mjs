// Verdicts on programs that keep running, from a shim that has been in standby.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { compile, run, scratch, shim, stacks, start, until, weightOf } from "./harness.mjs";
import { allocators, bytesOf, inStandby, leaks } from "./leak_hunting.mjs";

const SERVICE = "leaks/service_leaks_three_ways.cc";

function lastSizes(service) {
  const words = service.output.split("\n").at(-2)?.split(" ") ?? [];
  return Object.fromEntries(words.flatMap((word, i) => (i % 2 ? [] : [[word, +words[i + 1]]])));
}

async function judgeService(t, program, preload, duration) {
  const service = inStandby(t, [program], { LD_PRELOAD: preload });
  await until(() => lastSizes(service).parse_header >= 5000 * 512);
  const file = path.join(scratch(), "service.prof");
  const found = leaks(["--pid", `${service.pid}`, "--duration", duration, "-o", file]);
  const before = service.output.length;
  await until(() => service.output.length > before);
  return { found, file, sizes: lastSizes(service) };
}

const VERDICTS = {
  parse_header: "lost",
  audit_append: "growing",
  cache_put: "steady",
  load_table: "steady",
};

function assertVerdicts({ found, sizes }) {
  for (const [name, verdict] of Object.entries(VERDICTS)) {
    const error = Math.abs(bytesOf(found, verdict, name) / sizes[name] - 1);
    assert.ok(error < 0.2, `${name} is ${sizes[name]} bytes: ${JSON.stringify(found.sites)}`);
  }
  assert.equal(bytesOf(found, "lost"), bytesOf(found, "lost", "parse_header"));
}

test("a leak, a growing list and a full cache are told apart", async (t) => {
  const judged = await judgeService(t, compile(SERVICE), shim, "10s");
  assertVerdicts(judged);
  const { found, file } = judged;
  assert.equal(found.sites.find(({ verdict }) => verdict === "growing").holder, "audit_log");
  assert.deepEqual(leaks([file]).sites, found.sites);
  assert.equal(weightOf(stacks(file, "lost"), "parse_header"), bytesOf(found, "lost"));
  assert.equal(weightOf(stacks(file, "growing"), "audit_append"), bytesOf(found, "growing"));
});

for (const allocator of allocators.filter((_, index) => index % 4 === 0)) {
  test(`they are told apart with ${allocator.name}`, async (t) => {
    assertVerdicts(await judgeService(t, allocator.build(SERVICE), allocator.preload, "6s"));
  });
}

function assertNothingLost(found) {
  assert.deepEqual(
    found.sites.filter(({ verdict }) => verdict === "lost"),
    [],
  );
  assert.ok(found.processes.length > 0 && found.processes.every(({ scan }) => scan), "no scan");
}

for (const heap of ["auto", "exact"]) {
  test(`pointers that are swapped flat out are not lost (${heap})`, async (t) => {
    const program = compile("leaks/moving_pointers_are_not_lost.c");
    const target = inStandby(t, [program], { PROF_HEAP: heap });
    await target.printed(/ready/);
    for (let round = 0; round < 5; round++) {
      assertNothingLost(leaks(["--pid", `${target.pid}`, "--duration", "100ms"]));
    }
  });

  test(`sqlite3 loses nothing (${heap})`, () => {
    const input =
      "create table t(a); insert into t select hex(randomblob(40)) from generate_series(1, 50000); create index i on t(a);";
    assertNothingLost(leaks(["--heap", heap, "--", "sqlite3", ":memory:"], { input }));
  });

  test(`redis-server under load loses nothing (${heap})`, async (t) => {
    const folder = scratch();
    const [server, socket] = ["redis-server", "socket"].map((name) => path.join(folder, name));
    fs.symlinkSync(run(["sh", "-c", "command -v redis-check-rdb"]).stdout.trim(), server);
    const command = [server, "--port", "0", "--unixsocket", socket, "--save", "", "--dir", folder];
    const redis = inStandby(t, command, { PROF_HEAP: heap });
    await redis.printed(/ready to accept/i);
    const load = ["-s", socket, "-l", "-q", "-n", "5000", "-r", "20000", "-P", "8"];
    await start(t, ["redis-benchmark", ...load, "-t", "set,lpush,lpop,sadd,hset,zadd"]).printed(
      /ZADD/,
    );
    const found = leaks(["--pid", `${redis.pid}`, "--duration", "2s"]);
    assertNothingLost(found);
    assert.ok(found.sites.length > 3);
  });
}
