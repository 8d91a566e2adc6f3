// The main job on real programs: each way of starting it, for each kind of user, gives three flame
// graphs and whole stacks.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import {
  NOBODY,
  collector,
  isRoot,
  prof,
  report,
  run,
  scratch,
  shim,
  stacks,
  start,
  until,
} from "./harness.mjs";
import { totalOf } from "./known_answers.mjs";
import { linkRedisServer } from "./software_servers.mjs";

const MIN_COMPLETE_SHARE = 0.99;
// Enough that one cut stack is under 1%.
const MIN_SAMPLES = 101;
const CPU_HZ = "250";
// What libc calls first in a process and in a thread, and the loader's own entry.
const ENTRY = /^(__libc_start_main|start_thread|_dl_start|_dl_init)/;

const SQL = `create table t(a integer primary key, b text);
  with recursive n(i) as (select 1 union all select i + 1 from n where i < 100000)
  insert into t select i, printf('%x-%d', i * 2654435761, i % 977) from n;
  create index tb on t(b);
  select count(distinct substr(b, 1, 5)) from t;
  drop table t;`;

const PYTHON = `import collections, json, re, time
rows = [{"id": i, "tags": [str(j) for j in range(i % 9)]} for i in range(5000)]
while time.process_time() < 1:
    text = json.dumps(rows)
    assert json.loads(text) == rows
    sorted(collections.Counter(re.findall(r"\\w+", text)).items())`;

async function loadRedis(server, folder) {
  const socket = path.join(folder, "redis.sock");
  await server.printed(/ready to accept connections/i);
  const client = (program, ...args) => run([program, "-s", socket, ...args]);
  const cpuSeconds = () => {
    const times = client("redis-cli", "info", "cpu").stdout.matchAll(
      /^used_cpu_(?:sys|user):(.*)/gm,
    );
    return [...times].reduce((total, [, seconds]) => total + Number(seconds), 0);
  };
  await until(() => {
    const load = client("redis-benchmark", ..."-q -n 20000 -r 20000 -t set,get,zadd".split(" "));
    assert.equal(load.status, 0, load.stderr);
    return cpuSeconds() >= 1;
  });
  client("redis-cli", "shutdown", "nosave");
}

// Each takes about a second of CPU. `prepare` fills its folder, and `drive` runs beside it.
const WORKLOADS = [
  { name: "sqlite3", command: ["sqlite3", ":memory:", SQL.repeat(8)] },
  { name: "python3", command: ["/usr/bin/python3", "-c", PYTHON] },
  {
    name: "xz -T2",
    command: ["xz", "-T2", "--block-size=500KiB", "input"],
    prepare: (folder) =>
      fs.writeFileSync(path.join(folder, "input"), randomBytes(2 << 20).toString("hex")),
  },
  {
    name: "openssl speed",
    command: ["openssl", "speed", "-seconds", "1", "-bytes", "1024", "sha256", "rsa2048"],
    // It runs for a set time, of which a busy machine may give it little.
    minSamples: 1,
  },
  {
    name: "redis-server",
    command: ["./redis-server", "--port", "0", "--unixsocket", "redis.sock", "--save", ""],
    prepare: linkRedisServer,
    drive: loadRedis,
  },
].map((workload) => ({ minSamples: MIN_SAMPLES, ...workload }));

// The build may lie in a folder that other users cannot enter.
const product = scratch();
fs.chmodSync(product, 0o755);
fs.copyFileSync(collector, path.join(product, "prof"));
fs.copyFileSync(shim, path.join(product, "libprof.so"));

const LAUNCHERS = {
  preloaded: (command) => ({
    command,
    env: { LD_PRELOAD: path.join(product, "libprof.so"), PROF_OUTPUT: "run.prof" },
  }),
  "under prof record": (command) => ({
    command: [path.join(product, "prof"), "record", "-o", "run.prof", "--", ...command],
    env: {},
  }),
};

const USERS = [
  { name: "this user" },
  {
    name: "an unprivileged user",
    ids: { uid: NOBODY, gid: NOBODY },
    skip: !isRoot && "only root can change user, and this user is unprivileged",
  },
];

function assertThreeGraphs(file) {
  for (const type of ["cpu", "wall", "alloc"]) {
    const { status, stdout, stderr } = prof(["report", file, "--type", type, "--format", "svg"]);
    assert.equal(status, 0, stderr);
    assert.match(stdout, /__libc_start_main|start_thread/, `the ${type} graph holds no stack`);
  }
}

function assertWholeStacks(context, file, minSamples) {
  const { samples } = report(file);
  const sampled = stacks(file).filter(({ frames }) => !frames.includes("[unsampled]"));
  const cut = sampled.filter(
    ({ frames }) => frames[0] === "[truncated]" || !frames.some((name) => ENTRY.test(name)),
  );
  const complete = 1 - totalOf(cut) / totalOf(sampled);
  const figures = `${(100 * complete).toFixed(2)}% of ${samples} CPU samples reach an entry`;
  context.diagnostic(figures);
  assert.ok(samples >= minSamples, figures);
  const examples = cut.map(({ frames, weight }) => `${frames.join(";")} ${weight}`);
  assert.ok(complete >= MIN_COMPLETE_SHARE, [figures, ...examples].join("\n"));
}

for (const workload of WORKLOADS) {
  for (const [way, launch] of Object.entries(LAUNCHERS)) {
    for (const { name, ids, skip } of USERS) {
      test(`${workload.name}, ${way}, as ${name}`, { skip }, async (context) => {
        const folder = scratch();
        workload.prepare?.(folder);
        if (ids) assert.equal(run(["chown", "-hR", `${ids.uid}:${ids.gid}`, folder]).status, 0);
        const { command, env } = launch(workload.command);
        const running = start(context, command, {
          ...ids,
          cwd: folder,
          env: { ...env, HOME: folder, PROF_DIR: path.join(folder, "run"), PROF_CPU_HZ: CPU_HZ },
          stdio: ["ignore", "pipe", "pipe"],
        });
        await workload.drive?.(running, folder);
        assert.deepEqual(await running.ended, { status: 0, signal: null }, running.output);

        const file = path.join(folder, "run.prof");
        assertThreeGraphs(file);
        assertWholeStacks(context, file, workload.minSamples);
      });
    }
  }
}
