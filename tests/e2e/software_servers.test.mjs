// Servers that fork give their clients the same answers under the shim, and still yield samples.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { start, until } from "./harness.mjs";
import { sampled, succeed, testUnchanged } from "./software_harness.mjs";
import {
  databaseUser,
  linkRedisServer,
  nginxIn,
  nginxWorkers,
  postgres,
} from "./software_servers.mjs";

const PAGE = Array.from({ length: 50_000 }, (_, index) => index * index).join("\n");
const REQUESTS = 8;

async function countWholePages(folder) {
  async function fetchPage() {
    const headers = { "accept-encoding": "gzip" };
    const request = http.get({ socketPath: `${folder}/http`, agent: false, headers });
    const [response] = await once(request, "response");
    return gunzipSync(await buffer(response)).toString();
  }
  const pages = await Promise.all(Array.from({ length: REQUESTS }, fetchPage));
  return pages.filter((page) => page === PAGE).length;
}

testUnchanged({
  name: "nginx with workers and a reload",
  async observe(context, options) {
    const { cwd } = options;
    fs.writeFileSync(path.join(cwd, "index.html"), PAGE);
    const master = start(
      context,
      nginxIn(cwd, `root ${cwd}; gzip on; gzip_comp_level 5;`),
      options,
    );
    const endings = () => master.output.match(/(?<=worker process \d+ )exited .*\n/g) ?? [];
    await until(() => nginxWorkers(master).length === 2);
    const before = await countWholePages(cwd);
    master.child.kill("SIGHUP");
    await until(() => endings().length === 2);
    const after = await countWholePages(cwd);
    master.child.kill("SIGQUIT");
    const ended = await master.ended;
    const complaints = master.output.match(/\[(warn|error|crit|alert|emerg)\].*/g);
    return { before, after, ended, workers: endings(), complaints };
  },
  expected: /"before":8,"after":8,"ended":{"status":0.*("exited with code 0\\n",?){4}/,
  check: sampled("nginx", /^deflate$/m),
});

testUnchanged({
  name: "redis-server with BGSAVE",
  async observe(context, options) {
    const { cwd } = options;
    linkRedisServer(cwd);
    const flags = "--port 0 --unixsocket socket --enable-debug-command yes".split(" ");
    const server = start(context, ["./redis-server", ...flags, "--save", ""], options);
    const ask = (words) => succeed(["redis-cli", "-s", "socket", ...words.split(" ")], { cwd });
    await server.printed(/ready to accept connections/i);
    const answers = ["debug populate 100000", "debug digest", "bgsave"].map(ask);
    const [saving] = await server.printed(/Background saving (terminated|error).*\n/);
    answers.push(...["debug reload nosave", "dbsize", "debug digest", "shutdown nosave"].map(ask));
    return { saving, answers, ended: await server.ended };
  },
  expected: /with success.*"([0-9a-f]{40}).*"100000.*"\1.*"status":0/,
  check: sampled("redis-server", /^debugCommand$/m),
});

// Division by zero, unless every transaction reached both tables.
const BALANCE_CHECK = `select 1 / (count(*) = 400
  and sum(delta) = (select sum(abalance) from pgbench_accounts))::int from pgbench_history;`;

testUnchanged({
  name: "PostgreSQL under pgbench",
  async observe(context, options) {
    const { cwd } = options;
    const { tool, emptyCluster } = postgres();
    succeed(["cp", "-a", emptyCluster, "data"], { cwd });
    const flags = ["-D", "data", "-k", cwd, "-F", "-c", "listen_addresses="];
    const server = start(context, [tool("postgres"), ...flags], { ...options, ...databaseUser });
    const bench = (...args) =>
      succeed([tool("pgbench"), "-h", cwd, "-U", "test", ...args, "postgres"], { cwd });
    await server.printed(/ready to accept connections/);
    bench("--initialize");
    const counts = bench("--client=4", "--transactions=100").match(/^number of .*/gm);
    fs.writeFileSync(path.join(cwd, "check.sql"), BALANCE_CHECK);
    bench("--no-vacuum", "--transactions=1", "--file=check.sql");
    server.child.kill("SIGTERM");
    const ended = await server.ended;
    return { counts, ended, complaints: server.output.match(/(WARNING|ERROR|FATAL|PANIC):.*/g) };
  },
  expected: /processed: 400\/400.*"status":0.*"complaints":null/,
  check: sampled("postgres", /^PostgresMain$/m),
});
