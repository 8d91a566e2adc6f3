// A recording of a stripped binary gains names afterwards, but only from the build that ran.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";
import * as harness from "./harness.mjs";
import { locate } from "./software_servers.mjs";

const { collector, compile, preload, prof, record, run, scratch, start, until } = harness;
const SOURCE = "symbols/inlined_call.c";
const whole = (optimisation = "-O2") => compile(SOURCE, { flags: [optimisation] });

function stripped() {
  const program = path.join(scratch(), "app");
  assert.equal(run(["strip", "-o", program, whole()]).status, 0);
  return program;
}

function folderWith(name, contents, folder = scratch()) {
  fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
  fs.writeFileSync(path.join(folder, name), contents);
  return folder;
}

const REPORT = ["report", "--type", "alloc", "--format", "json"];

function summarise(json) {
  const { functions, warnings, total } = JSON.parse(json);
  const isNamed = functions.some(({ name, line }) => name === "innermost" && line);
  return { isNamed, total, codes: warnings.map(({ code }) => code), warnings };
}

function read(file, flags = [], env = {}) {
  const result = prof([...REPORT, file, ...flags], { env });
  assert.equal(result.status, 0, result.stderr);
  return summarise(result.stdout);
}

test("--symbols finds the build under any name, and passes over others", () => {
  const { file } = record([stripped()]);
  const wrong = folderWith("app", fs.readFileSync(whole("-O0")));
  assert.deepEqual(read(file, ["--symbols", wrong]).codes, ["no-symbols"]);
  const right = path.join(scratch(), "a:b");
  folderWith("first", fs.readFileSync(stripped()), right);
  folderWith("x/y/renamed", fs.readFileSync(whole()), right);
  fs.symlinkSync("..", path.join(right, "x/loop"));
  assert.ok(read(file, ["--symbols", right, "--symbols", wrong]).isNamed);
  assert.ok(read(file).isNamed, "the names were not stored");
  assert.ok(read(record([stripped()], { flags: ["--symbols", right] }).file).isNamed);
});

test("every command that reads symbols takes --symbols, and refuses what is no folder", () => {
  const commands = "record attach top leaks report view diff compare serve doctor".split(" ");
  for (const command of commands) {
    const { status, stderr } = prof([command, "--symbols", whole()]);
    assert.equal(status, command === "record" ? 125 : 2);
    assert.match(stderr, /--symbols cannot be .*: Not a directory\n.*Give a folder/);
  }
});

test("a search that meets its limit says so", () => {
  const { file } = record([stripped()]);
  const binary = fs.readFileSync(whole());
  const tooDeep = read(file, ["--symbols", folderWith(`${"d/".repeat(9)}f`, binary)]);
  assert.deepEqual(tooDeep.codes, ["symbol-search-cut", "no-symbols"]);
  assert.ok(read(file, ["--symbols", folderWith(`${"d/".repeat(8)}f`, binary)]).isNamed);
});

test("a damaged file costs its frames, with a warning, and nothing else", () => {
  const binary = fs.readFileSync(whole());
  const program = stripped();
  const [recorded, preloaded] = [record([program]).file, preload([program]).file];
  const { total } = read(recorded);
  const damaged = [
    binary.subarray(0, binary.length / 2),
    Buffer.from(binary).fill(0xff, binary.length - 256),
  ];
  for (const bytes of damaged) {
    const result = read(recorded, ["--symbols", folderWith("cut", bytes)]);
    assert.deepEqual([result.codes, result.total], [["damaged-binary", "no-symbols"], total]);
    assert.match(result.warnings[0].cause, /\/cut\.$/);
  }
  for (const bytes of damaged) {
    fs.writeFileSync(program, bytes);
    assert.deepEqual(read(preloaded).codes, ["damaged-binary", "binary-missing"]);
    assert.ok(harness.weightOf(harness.stacks(preloaded, "alloc"), "__libc_start_main") > 0);
  }
});

test("the file that dwz split off is found by build id too, and a pipe is not it", () => {
  const folder = scratch();
  const [program, twin, shared] = ["app", "twin", "shared"].map((name) => path.join(folder, name));
  for (const copy of [program, twin]) fs.copyFileSync(whole(), copy);
  assert.equal(run(["dwz", "-m", shared, "-M", "shared", program, twin]).status, 0);
  assert.ok(read(preload([program]).file).isNamed);
  const moved = folderWith("moved", fs.readFileSync(shared));
  fs.rmSync(shared);
  assert.equal(run(["mkfifo", shared]).status, 0);
  const { file } = preload([program]);
  assert.deepEqual(read(file).codes, ["no-lines"]);
  assert.ok(read(file, ["--symbols", moved]).isNamed);
});

const using = (port) => ({
  DEBUGINFOD_URLS: `http://127.0.0.1:${port}`,
  DEBUGINFOD_CACHE_PATH: scratch(),
  no_proxy: "*",
});

const SERVER_PORT = 8002;

// An ioctl, SIOCSIFFLAGS, since not every system has the `ip` command.
const RAISE_LOOPBACK = `import fcntl, socket, struct
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))`;

// This version of the server listens on every address, so it gets a network that has only loopback.
// It gives the words that run a command in that network.
async function serveFolder(t, folder) {
  const server = start(t, [
    ...["unshare", "--map-root-user", "--net", "sh", "-c"],
    'python3 -c "$0" && exec "$@"',
    RAISE_LOOPBACK,
    ...[locate("usr/bin/debuginfod"), "-d", path.join(scratch(), "index"), "-p", `${SERVER_PORT}`],
    ...["-F", folder],
  ]);
  await server.printed(/started.*http server/);
  return ["nsenter", "--target", `${server.pid}`, "--user", "--net", "--preserve-credentials"];
}

const skip = run(["unshare", "-rn", "true"]).status !== 0 && "this user may not make namespaces";

test("debuginfod names a stripped binary, and one that is gone", { skip }, async (t) => {
  const enter = await serveFolder(t, folderWith("any", fs.readFileSync(whole())));
  const ask = (command, env = using(SERVER_PORT)) => run([...enter, ...command], { env });
  const program = stripped();
  const [recorded, preloaded] = [record([program]).file, preload([program]).file];
  assert.ok(!summarise(ask([collector, ...REPORT, recorded], {}).stdout).isNamed);
  await until(() => summarise(ask([collector, ...REPORT, recorded]).stdout).isNamed);

  const file = path.join(scratch(), "run.prof");
  const command = `${collector} record -o ${file} -- ${program}`;
  const onTerminal = ask(["script", "-qec", command, "/dev/null"], {
    ...using(SERVER_PORT),
    TERM: "xterm",
  });
  assert.match(onTerminal.stdout, /asking debuginfod for app/);
  assert.ok(read(file).isNamed);

  fs.rmSync(program);
  const gone = ask([collector, ...REPORT, preloaded]);
  assert.deepEqual([summarise(gone.stdout).isNamed, summarise(gone.stdout).codes], [true, []]);
  assert.equal(gone.stderr, "");
});

async function readFromMock(t, answer) {
  let requests = 0;
  const server = http.createServer((request, response) => {
    requests++;
    answer(response);
  });
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const env = { ...using(server.address().port), DEBUGINFOD_TIMEOUT: "1" };
  const program = stripped();
  const { file } = preload([program]);
  fs.rmSync(program);
  const session = start(t, [collector, ...REPORT, file], { env });
  assert.equal((await session.ended).status, 0, session.output);
  return { ...summarise(session.output), requests };
}

test("a server's file of another build is not used", async (t) => {
  const other = fs.readFileSync(whole("-O0"));
  const { isNamed, codes, requests } = await readFromMock(t, (response) => response.end(other));
  assert.deepEqual([isNamed, codes.at(-1)], [false, "binary-missing"]);
  assert.ok(requests > 0);
});

test("a server that never answers is asked once, and named in a warning", async (t) => {
  const { warnings, requests } = await readFromMock(t, () => {});
  assert.deepEqual([warnings[0].code, requests], ["debuginfod-failed", 1]);
  assert.match(warnings[0].cause, /timed out/);
});
