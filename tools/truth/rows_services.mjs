// The services that `prof leaks --pid` is checked on: each as it comes, and with a planted leak.
import fs from "node:fs";
import path from "node:path";
import { root, scratch, until } from "../../tests/e2e/harness.mjs";
import { openFolder, succeed } from "../../tests/e2e/software_harness.mjs";
import { locate, nginxIn, postgres } from "../../tests/e2e/software_servers.mjs";
import { once } from "../bench/measure.mjs";
import { client, source } from "./jobs.mjs";
import { GUNICORN, PYTHON, pidPrintedAs, postgresServer, redisServer } from "./rows_servers.mjs";

/**
 * @typedef {import("./jobs.mjs").Command} Command
 * @typedef {import("./jobs.mjs").Place} Place
 *
 * @typedef {object} Service
 * @property {Pick<import("./jobs.mjs").Job, "command" | "isUnprivileged">} job
 * @property {import("./rows_servers.mjs").Server["ready"]} ready
 * @property {Command[]} clients They run until they are stopped.
 *
 * @typedef {object} ServiceRow
 * @property {string} title
 * @property {(place: Place, isPlanted: boolean) => Service} service
 * @property {string[]} plants The marks, in plants/, of the lines that must be named.
 * @property {number} [warmUpSeconds] If its caches take longer than usual to fill.
 */

const FOREVER_SECONDS = "3600";
const FOREVER_REQUESTS = "20000000";
const NATIVE = ["block", "cycle", "list"];

/** @type {(...libraries: string[]) => string} */
function buildPlugin(...libraries) {
  const file = path.join(openFolder(), "plugin.so");
  const flags = ["-O2", "-g", "-shared", "-fPIC", "-Wl,--no-as-needed"];
  succeed(["gcc", ...flags, source("plants/plugin.c"), ...libraries, "-o", file]);
  return file;
}

const plugin = once(buildPlugin);
const inLua = () => `local plant = package.loadlib("${plugin()}", "plant")\n`;

/** @type {(port: number, ...flags: string[]) => Command} */
const ab = (port, ...flags) => [
  ...["ab", "-q", "-l", "-r", "-c", "4", "-t", FOREVER_SECONDS, "-n", FOREVER_REQUESTS],
  ...[...flags, `http://127.0.0.1:${port}/index.html`],
];

/**
 * A server that says nothing when it is ready, and serves the README from its folder.
 * @type {(place: Place, command: Command, files: Record<string, string>) => Service}
 */
function webServer({ cwd, port }, command, files) {
  fs.copyFileSync(path.join(root, "README.md"), path.join(cwd, "index.html"));
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(cwd, name), text);
  const answers = () => fetch(`http://127.0.0.1:${port}/index.html`).then(({ ok }) => ok, String);
  return {
    job: { command },
    async ready(running) {
      await until(
        async () => (await answers()) === true,
        () => `an answer from ${command[0]}:\n${running.output}`,
      );
      return Number(running.pid);
    },
    clients: [ab(port, "-H", "Accept-Encoding: gzip")],
  };
}

/** @type {ServiceRow["service"]} */
function nginxService(place, isPlanted) {
  const { cwd, port } = place;
  const load = `DynaLoader::dl_find_symbol(DynaLoader::dl_load_file("${plugin()}"), "plant")`;
  const handler = `sub { require DynaLoader;
    (our $plant ||= DynaLoader::dl_install_xsub("plant", ${load}))->(); "yes" }`;
  const header = isPlanted ? "add_header Planted $planted;" : "";
  const command = nginxIn(cwd, `listen 127.0.0.1:${port}; root ${cwd}; gzip on; ${header}`);
  if (!isPlanted) return webServer(place, command, {});
  const modules = path.dirname(locate("usr/lib/*/perl5/*/nginx.pm"));
  const settings = fs
    .readFileSync(path.join(cwd, "nginx.conf"), "utf8")
    .replace("http {", () => `http { perl_modules ${modules}; perl_set $planted '${handler}';`);
  const perl = locate("usr/lib/nginx/modules/ngx_http_perl_module.so");
  return webServer(place, command, { "nginx.conf": `load_module ${perl}; ${settings}` });
}

/** @type {ServiceRow["service"]} */
function apacheService(place, isPlanted) {
  const { cwd, port } = place;
  const modules = path.dirname(locate("usr/lib/apache2/modules/mod_lua.so"));
  const names = ["mpm_event", "authz_core", "filter", "deflate", ...(isPlanted ? ["lua"] : [])];
  const settings = [
    ...names.map((name) => `LoadModule ${name}_module ${modules}/mod_${name}.so`),
    ...[`Listen 127.0.0.1:${port}`, "ServerName localhost", `DocumentRoot ${cwd}`],
    ...["PidFile pid", "ErrorLog errors", "DefaultRuntimeDir .", "SetOutputFilter DEFLATE"],
    ...["StartServers 1", "ServerLimit 1", "ThreadsPerChild 4", "MaxRequestWorkers 4"],
    ...(isPlanted ? ["LuaScope thread", `LuaHookFixups ${cwd}/plant.lua hook`] : []),
  ];
  const command = [locate("usr/sbin/apache2"), "-d", cwd, "-f", "httpd.conf", "-DFOREGROUND"];
  return webServer(place, command, {
    "httpd.conf": `${settings.join("\n")}\n`,
    "plant.lua": `${inLua()}function hook() plant() return apache2.DECLINED end`,
  });
}

/** @type {ServiceRow["service"]} */
function lighttpdService(place, isPlanted) {
  const { cwd, port } = place;
  const modules = path.dirname(locate("usr/lib/lighttpd/mod_magnet.so"));
  const magnet = `server.modules = ("mod_magnet")\nmagnet.attract-raw-url-to = ("${cwd}/plant.lua")`;
  const command = [locate("usr/sbin/lighttpd"), "-D", "-f", "lighttpd.conf", "-m", modules];
  return webServer(place, command, {
    "lighttpd.conf": `server.bind = "127.0.0.1"\nserver.port = ${port}
      server.document-root = "${cwd}"\n${isPlanted ? magnet : ""}\n`,
    "plant.lua": `${inLua()}plant()`,
  });
}

/** @type {ServiceRow["service"]} */
function haproxyService(place, isPlanted) {
  const [load, call] = isPlanted ? ["lua-load plant.lua", "http-request lua.plant"] : ["", ""];
  return webServer(place, [locate("usr/sbin/haproxy"), "-db", "-f", "haproxy.conf"], {
    "haproxy.conf": `global\n maxconn 100\n nbthread 2\n ${load}
      frontend shop\n mode http\n timeout client 10s\n bind 127.0.0.1:${place.port}\n ${call}
      http-request return status 200 content-type text/html file index.html\n`,
    "plant.lua": `${inLua()}core.register_action("plant", { "http-req" }, plant)`,
  });
}

/** @type {ServiceRow["service"]} */
function postgresService(place, isPlanted) {
  const { tool } = postgres();
  const { job, ready } = postgresServer(place);
  const to = ["-h", place.cwd, "-U", "test"];
  const script = path.join(place.cwd, "plant.sql");
  const scripts = ["-b", "tpcb-like", ...(isPlanted ? ["-f", script] : [])];
  return {
    job,
    async ready(running) {
      const pid = await ready(running);
      if (!isPlanted) return pid;
      // A library must say which version it is for. This one has a library of PostgreSQL's say it.
      const library = buildPlugin(path.join(tool(".."), "lib/utf8_and_iso8859_1.so"));
      fs.writeFileSync(script, `create function plant() returns int as '${library}' language c;`);
      await client(tool("pgbench"), ...to, "-n", "-t", "1", "-f", script, "postgres");
      fs.writeFileSync(script, "select plant();");
      return pid;
    },
    clients: [
      [tool("pgbench"), ...to, "-n", "-c", "2", "-T", FOREVER_SECONDS, ...scripts, "postgres"],
    ],
  };
}

/** @type {ServiceRow["service"]} */
function redisService(place, isPlanted) {
  const { job, ready } = redisServer(place);
  const benchmark = ["redis-benchmark", "-s", path.join(place.cwd, "socket"), "-q", "-l"];
  const usual = [...benchmark, ..."-c 8 -r 2000 -n 2000 -t set,get,incr,sadd,zadd,hset".split(" ")];
  return {
    job: { command: [...job.command, ...(isPlanted ? ["--loadmodule", plugin()] : [])] },
    ready,
    clients: [usual, ...(isPlanted ? [[...benchmark, "-c", "1", "plant"]] : [])],
  };
}

/** @type {(command: (port: string, isPlanted: boolean) => Command) => ServiceRow["service"]} */
const application =
  (command) =>
  ({ port }, isPlanted) => ({
    job: {
      command: [
        ...["env", `PLUGIN=${plugin()}`, `PYTHONPATH=${source("plants")}:${source("programs")}`],
        ...command(String(port), isPlanted),
      ],
    },
    ready: pidPrintedAs(/Listening .*\((\d+)\)/),
    clients: [ab(port).map((word) => word.replace("index.html", ""))],
  });

const javaClasses = once(() => {
  const folder = scratch();
  const files = ["programs/XmlServer.java", "plants/PlantedServer.java"].map(source);
  succeed(["javac", "-d", folder, ...files]);
  return folder;
});

/** @type {ServiceRow[]} */
export const SERVICE_ROWS = [
  { title: "PostgreSQL", service: postgresService, plants: NATIVE },
  { title: "nginx", service: nginxService, plants: NATIVE },
  { title: "Apache", service: apacheService, plants: NATIVE },
  { title: "lighttpd", service: lighttpdService, plants: NATIVE },
  { title: "HAProxy", service: haproxyService, plants: NATIVE },
  // Its allocator is jemalloc, through whose blocks no cycle can be traced.
  { title: "redis", service: redisService, plants: ["block", "list"] },
  {
    title: "gunicorn",
    service: application((port, isPlanted) => [
      ...[...GUNICORN, "--bind", `127.0.0.1:${port}`],
      isPlanted ? "planted:app" : "flask_shop:app",
    ]),
    plants: [...NATIVE, "script"],
  },
  {
    title: "Thread per request",
    service: application((port, isPlanted) => [
      ...PYTHON,
      source(isPlanted ? "plants/planted.py" : "programs/threading_server.py"),
      port,
    ]),
    plants: [...NATIVE, "script"],
  },
  {
    title: "node",
    service: application((port, isPlanted) => [
      process.execPath,
      source(isPlanted ? "plants/planted.mjs" : "programs/json_server.mjs"),
      port,
    ]),
    plants: NATIVE,
  },
  {
    title: "Java",
    // Until its compilers have done, what they keep does grow.
    warmUpSeconds: 40,
    service: application((port, isPlanted) => [
      ...[
        "java",
        "-Xms64m",
        "-Xmx64m",
        "-cp",
        javaClasses(),
        isPlanted ? "PlantedServer" : "XmlServer",
        port,
      ],
    ]),
    plants: NATIVE,
  },
].map((row) => ({ ...row, title: `${row.title} in standby` }));
