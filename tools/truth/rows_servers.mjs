// The rows that are servers. Their clients run outside both profilers.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { root, scratch, sum } from "../../tests/e2e/harness.mjs";
import { succeed } from "../../tests/e2e/software_harness.mjs";
import { linkRedisServer, nginxIn, postgres } from "../../tests/e2e/software_servers.mjs";
import { once } from "../bench/measure.mjs";
import { client, source } from "./jobs.mjs";

/**
 * @typedef {import("./jobs.mjs").Command} Command
 * @typedef {import("./jobs.mjs").Job} Job
 * @typedef {import("./jobs.mjs").Place} Place
 * @typedef {import("./jobs.mjs").Row} Row
 *
 * @typedef {object} Server
 * @property {Job} job
 * @property {(running: import("./jobs.mjs").Running) => Promise<number>} ready Gives its pid.
 * @property {(requests: number) => Promise<unknown>} load
 * @property {() => Promise<number>} pause Has it wait, and gives the seconds that it clocked.
 * @property {string} [stopSignal]
 */

const PAUSE_SECONDS = 0.1;
const PAUSES = 20;
// Between two pauses comes this part of the row's load, so that a thread has more than one state.
const BURST = 1 / 200;
const FORKS = "heaptrack follows no fork";
const COMPILES = "what its compiler allocates differs from run to run";

/** @type {(place: Place, server: Server, use: () => Promise<number | void>) => Job} */
const serving = ({ cwd }, { job, ready, stopSignal = "SIGTERM" }, use) => ({
  ...job,
  async drive(running) {
    const pid = await ready(running);
    const seconds = await use();
    // prof removes Node's perf map when Node ends, and Java writes its own only then.
    const [map, kept] = ["/tmp", cwd].map((folder) => path.join(folder, `perf-${pid}.map`));
    if (fs.existsSync(map)) fs.copyFileSync(map, kept);
    process.kill(pid, stopSignal);
    await running.ended;
    if (fs.existsSync(map)) succeed(["mv", map, kept]);
    return seconds;
  },
});

/**
 * @param {(place: Place) => Server} setUp
 * @param {number} requests About five seconds of the server's CPU time.
 * @param {Omit<import("./jobs.mjs").Waits, "job">} waits
 * @returns {Pick<Row, "job" | "waits">}
 */
function serverJobs(setUp, requests, waits) {
  /** @param {Server} server */
  async function pauseBetweenBursts({ load, pause }) {
    const seconds = [];
    while (seconds.length < PAUSES) {
      await load(Math.ceil(requests * BURST));
      seconds.push(await pause());
    }
    return sum(seconds);
  }
  /** @type {(use: (server: Server) => Promise<any>) => (place: Place) => Job} */
  const jobThat = (use) => (place) => {
    const server = setUp(place);
    return serving(place, server, () => use(server));
  };
  return {
    job: jobThat(({ load }) => load(requests)),
    waits: { ...waits, job: jobThat(pauseBetweenBursts) },
  };
}

/** @type {(name: string) => { query: string[] }} */
const waitsIn = (name) => ({ query: ["--focus", `^${name}$`] });

/** @type {(pattern: RegExp) => Server["ready"]} */
export const pidPrintedAs = (pattern) => async (running) =>
  Number((await running.printed(pattern))[1]);

/** @type {(url: string, requests: number, ...flags: string[]) => Promise<void>} */
async function ab(url, requests, ...flags) {
  const text = await client("ab", "-q", "-l", "-c", "4", "-n", String(requests), ...flags, url);
  if (!/^Failed requests: +0$/m.test(text) || text.includes("Non-2xx")) throw new Error(text);
}

/** @type {(place: Place) => Server} */
export function postgresServer({ cwd }) {
  const { tool, emptyCluster } = postgres();
  succeed(["cp", "-a", emptyCluster, "data"], { cwd });
  /** @type {(name: string, ...args: string[]) => Promise<string>} */
  const connect = (name, ...args) =>
    client(tool(name), "-h", cwd, "-U", "test", ...args, "postgres");
  const flags = ["-D", "data", "-k", cwd, "-F", "-c", "listen_addresses="];
  return {
    job: { command: [tool("postgres"), ...flags], isUnprivileged: true },
    async ready(running) {
      const pid = await pidPrintedAs(/\[(\d+)\] LOG: +database system is ready to accept/)(running);
      await connect("pgbench", "--initialize");
      return pid;
    },
    load: (requests) =>
      connect("pgbench", "--client=4", `--transactions=${Math.ceil(requests / 4)}`),
    async pause() {
      const script = path.join(cwd, "pause.sql");
      fs.writeFileSync(script, `select pg_sleep(${PAUSE_SECONDS});`);
      const text = await connect("pgbench", "-n", "-t", "1", "--report-per-command", "-f", script);
      return Number(text.match(/([\d.]+) +(?:\d+ +)?select pg_sleep/)?.[1]) / 1000;
    },
  };
}

/** @type {(place: Place) => Server} */
function nginxServer({ cwd, port, tracer }) {
  fs.copyFileSync(path.join(root, "README.md"), path.join(cwd, "index.html"));
  const command = nginxIn(cwd, `listen 127.0.0.1:${port}; root ${cwd}; gzip on;`);
  // The tracers watch one process, which then does the workers' work.
  const alone = tracer.length > 0 ? ["-g", "master_process off;"] : [];
  const url = `http://127.0.0.1:${port}/index.html`;
  return {
    job: { command: [...tracer, ...command, ...alone] },
    ready: pidPrintedAs(/(\d+)#\d+: getrlimit/),
    async load(requests) {
      await ab(url, requests, "-k");
      await ab(url, Math.ceil(requests / 20), "-H", "Accept-Encoding: gzip");
    },
    pause: () => sleep(PAUSE_SECONDS * 1000, 0),
    stopSignal: "SIGQUIT",
  };
}

/** @type {(place: Place) => Server} */
export function redisServer({ cwd, tracer }) {
  linkRedisServer(cwd);
  const flags = "--port 0 --unixsocket socket --enable-debug-command yes".split(" ");
  const socket = ["-s", path.join(cwd, "socket")];
  const tests = "set,get,incr,lpush,sadd,zadd,lrange_100";
  return {
    job: { command: [...tracer, "./redis-server", ...flags, "--save", ""] },
    ready: pidPrintedAs(/^(\d+):M .*ready to accept connections/im),
    load: (requests) =>
      client(
        "redis-benchmark",
        ...socket,
        ...`-q -c 8 -r 20000 -n ${requests} -t ${tests}`.split(" "),
      ),
    async pause() {
      await client("redis-cli", ...socket, "config", "resetstat");
      await client("redis-cli", ...socket, "debug", "sleep", String(PAUSE_SECONDS));
      const statistics = await client("redis-cli", ...socket, "info", "commandstats");
      return Number(statistics.match(/cmdstat_debug:calls=1,usec=(\d+)/)?.[1]) / 1e6;
    },
  };
}

/**
 * The applications in programs/ print their pid once they listen. They do their work at /, and
 * answer /pause with the seconds that they slept.
 * @type {(command: (port: string) => Command, status?: number) => (place: Place) => Server}
 */
const application =
  (command, status) =>
  ({ port, tracer }) => ({
    job: { command: [...tracer, ...command(String(port))], status },
    ready: pidPrintedAs(/Listening .*\((\d+)\)/),
    load: (requests) => ab(`http://127.0.0.1:${port}/`, requests),
    pause: async () => Number(await (await fetch(`http://127.0.0.1:${port}/pause`)).text()),
  });

const goServer = once(() => {
  const cwd = scratch();
  succeed(["go", "build", "-o", "cgo-server", source("programs/cgo_server.go")], {
    cwd,
    env: { GOCACHE: path.join(cwd, "cache"), CGO_ENABLED: "1" },
  });
  return path.join(cwd, "cgo-server");
});

const javaClasses = once(() => {
  const folder = scratch();
  succeed(["javac", "-d", folder, source("programs/XmlServer.java")]);
  return folder;
});

export const PYTHON = ["/usr/bin/python3", "-B"];
export const GUNICORN = [
  ...PYTHON,
  "-m",
  "gunicorn",
  "--workers",
  "2",
  "--pythonpath",
  source("programs"),
];
// As docs/runtimes.md gives them.
const JAVA = "java -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit";
const JAVA_STATUS = 128 + os.constants.signals.SIGTERM;

/** @type {Row[]} */
export const SERVER_ROWS = [
  {
    title: "PostgreSQL",
    ...serverJobs(postgresServer, 12_000, waitsIn("pg_sleep")),
    noHeapWitness: FORKS,
  },
  {
    title: "nginx",
    ...serverJobs(nginxServer, 100_000, {
      calls: "epoll_wait",
      query: ["--process", "^nginx", "--focus", "^epoll_wait$"],
    }),
  },
  { title: "redis", ...serverJobs(redisServer, 60_000, waitsIn("debugCommand")) },
  {
    title: "gunicorn",
    ...serverJobs(
      application((port) => [...GUNICORN, "--bind", `127.0.0.1:${port}`, "flask_shop:app"]),
      3000,
      waitsIn("clocked_sleep"),
    ),
    noHeapWitness: FORKS,
  },
  {
    title: "Thread per request",
    ...serverJobs(
      application((port) => [...PYTHON, source("programs/threading_server.py"), port]),
      2000,
      waitsIn("clocked_sleep"),
    ),
    hasBriefThreads: true,
  },
  {
    title: "node",
    ...serverJobs(
      application((port) => [process.execPath, source("programs/json_server.mjs"), port]),
      5000,
      waitsIn("clockedSleep"),
    ),
    noHeapWitness: COMPILES,
  },
  {
    title: "Go with cgo",
    ...serverJobs(
      application((port) => [goServer(), port]),
      4000,
      waitsIn("clocked_sleep"),
    ),
  },
  {
    title: "Java",
    ...serverJobs(
      application(
        (port) => [...JAVA.split(" "), "-cp", javaClasses(), "XmlServer", port],
        JAVA_STATUS,
      ),
      2000,
      waitsIn("JVM_Sleep\\w*"),
    ),
    noHeapWitness: COMPILES,
  },
];
