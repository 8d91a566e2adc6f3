// `prof record --on-port` loads a server, and leaves nothing running however that goes.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { collector, record, report, run, scratch, start } from "./harness.mjs";
import { SYSTEM_PYTHON } from "./pythons.mjs";

function server({ host = "127.0.0.1", first = "", answer = "" } = {}) {
  const script = `${first}; console.log("pid " + process.pid);
    require("http").createServer((_, response) => response.end("ok", () => { ${answer} }))
      .listen(0, "${host}", function () { console.log("listens at " + this.address().port) })`;
  return [process.execPath, "-e", script];
}

const IGNORES_SIGINT = 'process.on("SIGINT", () => console.log("ignored"))';
const LINGERS = 'sleep 1000 & echo "pid $!"; echo "pid $$"';
const ONE_REQUEST = "ab -q -n 1 http://127.0.0.1:$PORT/";

function onPort(load, command, flags = []) {
  const result = record(command, { flags: ["--on-port", load, ...flags] });
  assertAllGone(result.stdout);
  return result;
}

function assertAllGone(output) {
  const pids = [...output.matchAll(/^pid (\d+)$/gm)].map(([, pid]) => pid);
  assert.ok(pids.length, output);
  for (const pid of pids) assert.ok(!fs.existsSync(`/proc/${pid}/fd/1`), `${pid} is running`);
}

test("ab loads a node server behind a shell, and only the server is profiled", () => {
  const wrapped = ["sh", "-c", '"$@"; true', "sh", ...server()];
  const { status, stdout, stderr, file } = onPort("ab -n 300 http://127.0.0.1:$PORT/", wrapped);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /Complete requests: +300\nFailed requests: +0\n/);
  assert.match(stderr, new RegExp(`port ${stdout.match(/listens at (\d+)/)[1]} is open`));
  assert.doesNotMatch(stderr, /it took SIG/);
  const { processes, total, ending } = report(file);
  assert.equal(ending, "stopped after the load");
  assert.equal(processes.length, 2);
  assert.ok(total > 0);
});

test("the summary and the JSON are of the time under load, and the recording is whole", () => {
  const script = `import signal, socket, time
def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: sum(range(20000))
def start_up(): spin(0.8)
def answer():
    end = time.process_time() + 0.3
    while time.process_time() < end: sum(range(20000))
def shut_down(): spin(0.8)
start_up()
listener = socket.create_server(("127.0.0.1", 0))
try:
    caller, _ = listener.accept()
    answer()
    caller.close()
    time.sleep(1000)
except KeyboardInterrupt: shut_down()`;
  const load = `${SYSTEM_PYTHON} -c "import socket; socket.create_connection(('127.0.0.1', $PORT)).recv(1)"`;
  const json = path.join(scratch(), "run.json");
  const flags = ["--on-port", load, "--stop-timeout=1h", "--json", json];
  const { status, stderr, file } = record([SYSTEM_PYTHON, "-c", script], { flags });
  assert.equal(status, 0, stderr);
  assert.match(stderr, /^CPU .*\n.* answer /m);
  const range = stderr.match(/under load.*(--from \S+ --to \d+ms)/)[1].split(" ");
  const { total, sites } = JSON.parse(fs.readFileSync(json));
  assert.deepEqual([total, sites[0].name], [report(file, "cpu", range).total, "answer"]);
  assert.equal(report(file).sites[0].name, "spin");
});

const hasIpv6 = fs.existsSync("/proc/net/if_inet6") && fs.readFileSync("/proc/net/if_inet6").length;

test("an IPv6 port is found, unprobed", { skip: !hasIpv6 && "this machine has no IPv6" }, () => {
  const first =
    'require("diagnostics_channel").subscribe("net.server.socket", () => console.log("caller"))';
  const load = `"${process.execPath}" -e "http.get('http://[::1]:$PORT/', () => process.exit())"`;
  const { status, stdout } = onPort(load, server({ host: "::1", first }));
  assert.equal(status, 0);
  assert.deepEqual(stdout.match(/caller/g), ["caller"]);
});

test("a load that fails gives its status, and a report", () => {
  const { status, stderr } = onPort(`${LINGERS}; exit 7`, server(), ["--stop-timeout=200ms"]);
  assert.equal(status, 7);
  assert.doesNotMatch(stderr, /stopped after the load/);
  assert.match(stderr, /Flame graphs.*load command failed with status 7\n.*single quotes/s);
});

test("a port that never opens times out", () => {
  const command = ["sh", "-c", 'echo "pid $$"; exec sleep 1000'];
  const { status, stderr, stdout } = onPort("echo loaded", command, ["--port-timeout=1s"]);
  assert.equal(status, 124);
  assert.match(stderr, /no TCP port within 1.00 s\nRaise --port-timeout/);
  assert.doesNotMatch(stdout, /loaded/);
});

test("a command that ends first is reported, and its orphans are ended", () => {
  for (const [exit, expected] of [
    [3, 3],
    [0, 125],
  ]) {
    const command = ["sh", "-c", `${LINGERS}; exit ${exit}`];
    const { status, stderr } = onPort("true", command, ["--stop-timeout=100ms"]);
    assert.equal(status, expected);
    assert.match(stderr, new RegExp(`status ${exit} before it listened`));
  }
});

test("a server that fails under load ends the load, and one that is asked to quit does not", () => {
  const load = `echo "pid $$"; ${ONE_REQUEST}; exec sleep 1000`;
  const failed = onPort(load, server({ answer: "process.exit(9)" }));
  assert.equal(failed.status, 9);
  assert.match(failed.stderr, /status 9 before the load did/);
  const quits = server({ answer: "process.exit(0)" });
  assert.equal(onPort(`${ONE_REQUEST}; true`, quits, ["--stop-timeout=1m"]).status, 0);
});

test("a server that ignores signals gets harder ones", () => {
  const first = `${IGNORES_SIGINT}; process.on("SIGTERM", () => {})`;
  const { status, stderr } = onPort("true", server({ first }), ["--stop-timeout=100ms"]);
  assert.equal(status, 0);
  assert.match(stderr, /killed by SIGKILL.*it took SIGKILL/s);
});

test("a child that prof inherited is left alone", () => {
  const page = path.join(scratch(), "page");
  const script = `"$0" record -o "$PAGE.prof" --html - --on-port "echo noise" "$@"`;
  const command = ["bash", "-c", `exec ${script} > >(cat >"$PAGE"; echo copied)`, collector];
  const { status, stdout } = run([...command, ...server()], { env: { PAGE: page } });
  assert.deepEqual([status, stdout], [0, "copied\n"]);
  assert.match(fs.readFileSync(page, "utf8"), /^<!doctype html>/i);
});

for (const [stage, load, command, cue] of [
  ["waiting", "true", ["sh", "-c", 'echo "pid $$"; exec sleep 1000'], /pid \d+\n/],
  ["loading", 'echo "pid $$"; echo begun; exec sleep 1000', server(), /begun/],
  ["stopping", "true", server({ first: IGNORES_SIGINT }), /ignored/],
]) {
  for (const [whom, sign] of [
    ["the group", -1],
    ["prof alone", 1],
  ]) {
    test(`SIGINT to ${whom} while ${stage} ends all and reports`, async (t) => {
      const flags = ["--on-port", load, "--stop-timeout=1h", "--port-timeout=1h"];
      const running = start(t, [collector, "record", ...flags, ...command], { cwd: scratch() });
      await running.printed(cue);
      process.kill(sign * running.pid, "SIGINT");
      assert.equal((await running.ended).status, 130, running.output);
      assert.match(running.output, /elapsed/);
      assert.doesNotMatch(running.output, /failed|before/);
      assertAllGone(running.output);
    });
  }
}
