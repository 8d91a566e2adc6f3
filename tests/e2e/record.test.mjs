// `prof record` runs a command as a shell would, and always leaves a report.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { codesOf } from "./harness.mjs";
import * as harness from "./harness.mjs";

const { collector, compile, prof, record, report, run, scratch, stacks, until, weightOf } = harness;

async function startWorker(t, flags = []) {
  const file = path.join(scratch(), "run.prof");
  const program = compile("cli/works_until_a_signal.c");
  const running = harness.start(t, [collector, "record", "-o", file, ...flags, "--", program]);
  await running.printed(/working/);
  return { ...running, file, output: () => running.output };
}

test("the command keeps its input, output and status", () => {
  const result = record(["sh", "-c", "cat; echo oops >&2; exit 7"], { input: "hello" });
  assert.equal(result.status, 7);
  assert.equal(result.stdout, "hello");
  assert.match(result.stderr, /^oops\nsh -c .*: exit 7, /);
});

test("a killed command gives 128 plus its signal", () => {
  const result = record(["sh", "-c", "kill -KILL $$"]);
  assert.equal(result.status, 137);
  assert.equal(report(result.file).ending, "killed by SIGKILL");
});

test("the command inherits what it would without prof", () => {
  const program = compile("cli/reports_what_it_inherited.c");
  const setUp =
    'ulimit -Sn 300; exec env --ignore-signal=INT,CHLD --block-signal=USR1 "$@" 7<&0 <&-';
  const plain = run(["sh", "-c", setUp, "sh", program]);
  const profiled = run(["sh", "-c", setUp, "sh", collector, "record", "--", program]);
  assert.match(
    plain.stdout,
    /^descriptor 1\n.*descriptor 7\n.*ignored 2\nblocked 10\n.*files 300/s,
  );
  assert.equal(profiled.stdout, plain.stdout);
  assert.equal(profiled.status, 0, profiled.stderr);
});

test("the shim goes first in LD_PRELOAD, and flags become variables", () => {
  const script = 'LD_PRELOAD=libm.so.6 exec "$0" record --cpu-hz=7 --quiet sh -c "$1"';
  const env = { ASAN_OPTIONS: "verify_asan_link_order=0" };
  const result = run(["sh", "-c", script, collector, "echo $LD_PRELOAD $PROF_CPU_HZ"], { env });
  assert.match(result.stdout, /^\/\S+libprof\.so:libm\.so\.6 7\n$/);
  assert.equal(result.stderr, "");
});

test("it leaves a private recording and a page, and nothing else", () => {
  const [cwd, temporary] = [scratch(), scratch()];
  const result = prof(["record", "sh", "-c", "echo $$"], { cwd, env: { TMPDIR: temporary } });
  const stem = `sh-${result.stdout.trim()}`;
  assert.deepEqual(fs.readdirSync(cwd).sort(), [`${stem}.html`, `${stem}.prof`]);
  assert.equal(fs.statSync(path.join(cwd, `${stem}.prof`)).mode & 0o777, 0o600);
  assert.ok(result.stderr.includes(`Flame graphs: ${stem}.html`), result.stderr);
  assert.deepEqual(fs.readdirSync(temporary), []);
});

test("a generated name never replaces a file, and a given one does", () => {
  const cwd = scratch();
  fs.writeFileSync(path.join(cwd, "true.prof"), "precious", { mode: 0o644 });
  prof(["record", "-o", "{name}.prof", "true"], { cwd });
  assert.equal(fs.readFileSync(path.join(cwd, "true.prof"), "utf8"), "precious");
  assert.equal(report(path.join(cwd, "true-2.prof")).command, "true");
  prof(["record", "-o", "true.prof", "false"], { cwd });
  assert.equal(report(path.join(cwd, "true.prof")).command, "false");
  assert.equal(fs.statSync(path.join(cwd, "true.prof")).mode & 0o777, 0o600);
});

test("an installed prof finds its shim, under a path with a space and a colon", () => {
  const prefix = path.join(scratch(), "my tools: v1");
  fs.cpSync(collector, path.join(prefix, "bin/prof"));
  const command = [
    path.join(prefix, "bin/prof"),
    "record",
    "--",
    compile("symbols/inlined_call.c"),
  ];
  const options = { env: { TMPDIR: scratch() } };
  const without = run(command, options);
  assert.equal(without.status, 125);
  assert.match(without.stderr, /cannot find libprof\.so/);
  fs.cpSync(harness.shim, path.join(prefix, "lib/prof/libprof.so"));
  assert.match(run(command, options).stderr, /^inlined_call: exit 0.*1000 B .* innermost/s);
});

for (const [signal, status] of [
  ["SIGTERM", 143],
  ["SIGHUP", 129],
  ["SIGINT", 130],
]) {
  test(`${signal} is passed on, and still gives a report`, async (t) => {
    const worker = await startWorker(t);
    await until(() => weightOf(stacks(worker.file), "burn") > 0);
    worker.child.kill(signal);
    assert.equal((await worker.ended).status, status);
    assert.match(worker.output(), new RegExp(`killed by ${signal}.*burn.*Flame graphs`, "s"));
  });
}

test("a killed collector leaves a readable recording", async (t) => {
  const worker = await startWorker(t);
  await until(() => weightOf(stacks(worker.file), "burn") > 0);
  worker.child.kill("SIGKILL");
  await worker.ended;
  assert.ok(weightOf(stacks(worker.file), "main", "burn") > 0);
  assert.ok(codesOf(report(worker.file)).includes("unfinished"));
});

test("a daemon that outlives the command is not waited for", (t) => {
  const result = record(["sh", "-c", "sleep 1000 <&- >&- 2>&- & echo $!"]);
  const daemon = Number(result.stdout);
  assert.ok(daemon > 1, result.stderr);
  t.after(() => process.kill(daemon, "SIGKILL"));
  assert.equal(result.status, 0);
  assert.ok(process.kill(daemon, 0));
});

test("--max-size bounds the file, and the command runs on", () => {
  const script = "for i in $(seq 100); do /bin/true; done; echo finished";
  const result = record(["sh", "-c", script], { flags: ["--max-size", "8k"] });
  assert.equal(result.stdout, "finished\n");
  assert.match(result.stderr, /reached its size limit/);
  assert.ok(fs.statSync(result.file).size <= 8192);
  assert.ok(codesOf(report(result.file)).includes("size-limit"));
});

test("a recording that cannot be written still gives the summary, and fails", () => {
  const result = prof(["record", "-o", "/dev/full", compile("symbols/inlined_call.c")]);
  assert.equal(result.status, 125);
  assert.match(result.stderr, /innermost.*recording is incomplete: No space left/s);
});

test("on a terminal, progress keeps to the last row, and Ctrl-C gives a report", async (t) => {
  const socket = path.join(scratch(), "tmux");
  const tmux = (...args) => run(["tmux", "-u", "-f", "/dev/null", "-S", socket, ...args]).stdout;
  const shown = (pattern) => {
    const screen = () => tmux("capture-pane", "-p", "-S", "-");
    return until(() => pattern.test(screen()) && screen(), screen);
  };
  const command = 'printf "half a "; read -r _; echo line; seq 30; read -r _';
  const script = 'trap : INT; "$0" record -- sh -c "$1"; echo "status $?"; read -r _';
  tmux("new-session", "-d", "-x", "120", "-y", "12", "sh", "-c", script, collector, command);
  t.after(() => tmux("kill-server"));

  assert.match(await shown(/prof: recording for/), /^half a\n{11}prof: recording for .*\n$/);
  tmux("send-keys", "typed", "Enter");
  await shown(/^30$/m);
  tmux("send-keys", "C-c");
  const numbers = Array.from({ length: 30 }, (_, index) => index + 1).join("\n");
  const screen = await shown(/status \d+/);
  assert.ok(screen.startsWith(`half a typed\nline\n${numbers}\n^C\n`), screen);
  assert.match(screen, /killed by SIGINT.*Flame graphs.*status 130/s);
  assert.doesNotMatch(screen, /prof: recording for/);
});
