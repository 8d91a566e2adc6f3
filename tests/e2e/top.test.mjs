// `prof top` in a real terminal, and off one.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { place, service } from "./attach_harness.mjs";
import { collector, run, until } from "./harness.mjs";

const FIRST_ROW = 4;
const firstRow = (name) => new RegExp(`FUNCTION *\n.* ${name}\\b`);

// A service, and a shell with job control in which `prof top` watches it.
async function watch(t, { prefix = "" } = {}) {
  const here = place(t);
  const target = await here.serve({ command: [service(), "sleep", "1000"] });
  const server = ["tmux", "-u", "-f", "/dev/null", "-S", path.join(here.home, "tmux")];
  const env = { ...here.env, PS1: "$ ", LC_ALL: "C.UTF-8", NO_COLOR: undefined, ENV: undefined };
  const tmux = (...args) => run([...server, ...args], { env, cwd: here.home }).stdout;
  t.after(() => tmux("kill-server"));
  tmux("new-session", "-d", "-x", "100", "-y", "24", "sh", "-i");
  const screen = (...flags) => tmux("capture-pane", "-p", ...flags);
  async function shows(pattern) {
    let seen = "";
    return until(
      () => pattern.test((seen = screen())) && seen,
      () => `${pattern} in:\n${seen}`,
    );
  }
  const press = (...keys) => tmux("send-keys", ...keys);
  const type = (line) => press("-l", `${line}\n`);
  const flags = () => tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{keypad_flag}");
  const modes = () => run(["stty", "-g", "-F", tmux("display", "-p", "#{pane_tty}").trim()]).stdout;
  await shows(/^\$/);
  const before = [flags(), modes()];
  const isRestored = () => until(() => `${[flags(), modes()]}` === `${before}`);
  type(`${prefix} sh -c 'echo $$ >pid; exec "$0" top service' '${collector}'`);
  await shows(firstRow("burn"));
  assert.notEqual(modes(), before[1]);
  const pid = Number(fs.readFileSync(path.join(here.home, "pid"), "utf8"));
  return { here, target, pid, tmux, screen, shows, press, type, isRestored };
}

test("keys switch the type, the order, the thread and the filter", async (t) => {
  const { target, shows, press } = await watch(t);
  await shows(new RegExp(`^service \\(${target.pid}\\)\nCPU: .*\nBy self, all threads\n`));
  press("a");
  await shows(/Allocated: [^]*FUNCTION *\n.* churn {2}service\.c:\d+/);
  press("l");
  await shows(/Live: [^]*FUNCTION *\n.* 8(\.0+)? MiB {2}load_table/);
  press("w");
  await shows(/Wall: (?=[^]* rest )[^]* burn [^]* start_thread /);
  press("s");
  await shows(/By total[^]* start_thread [^]* burn /);
  press("s");
  press("/", "R", "e", "x", "BSpace", "s", "t", "Enter");
  const filtered = await shows(/names with "Rest"[^]*q:quit/);
  assert.match(filtered, / rest /);
  assert.doesNotMatch(filtered, / work /);
  press("Escape");
  await shows(/all threads\n/);
  press("c", "t");
  await shows(/CPU: .*\nBy self, thread worker \(\d+\)/);
  press("w");
  assert.doesNotMatch(await shows(/Wall: [^]* work /), / rest /);
  press("c", "T");
  await shows(/CPU: .*\nBy self, all threads/);
  press("?");
  await shows(/reset: count from now[^]*Any key goes back/);
});

test("a paused table stays still while sampling goes on, and a reset starts over", async (t) => {
  const { here, target, screen, shows, press } = await watch(t);
  press("p");
  const paused = await shows(/\[paused\][^]*q:quit/);
  assert.equal(here.run(["top", target.pid, "--duration", "1.5s"]).status, 0);
  assert.equal(screen(), paused);
  press("p");
  assert.doesNotMatch(await shows(/^service \(\d+\)\n/), /paused/);

  // Only a reset can make it forget the work of a target that has become idle.
  target.tell("e");
  await shows(/^sleep \(\d+\)\n[^]* burn /);
  press("r", "w");
  assert.doesNotMatch(await shows(/^sleep .*\nWall: (?![^]* work )[^]*\[wait: sleep/), / burn /);
});

for (const way of ["q", "C-c", "SIGTERM"]) {
  test(`${way} restores the terminal and the target`, async (t) => {
    const { target, pid, shows, press, type, isRestored } = await watch(t);
    if (way === "SIGTERM") process.kill(pid, way);
    else press(way);
    await isRestored();
    type('echo "status $?"');
    await shows(/status 0/);
    await target.samplesAt(0);
  });
}

test("Ctrl-Z gives the terminal back, and fg takes it again", async (t) => {
  const { shows, press, type, isRestored } = await watch(t);
  press("C-z");
  await shows(/Stopped/);
  await isRestored();
  type("fg");
  await shows(firstRow("burn"));
  press("l");
  await shows(firstRow("load_table"));
  press("q");
  await isRestored();
});

test("it fits any size of terminal", async (t) => {
  const { tmux, shows } = await watch(t);
  const resize = (columns, rows) => tmux("resize-window", "-x", `${columns}`, "-y", `${rows}`);
  resize(20, FIRST_ROW + 2);
  await shows(/^service.*\nCPU: .*\nBy self.*\n SELF% TOTAL%.*\n.*%.*\nq:quit.*\n$/);
  resize(2, 1);
  await shows(/^se\n$/);
  resize(120, 30);
  await shows(/FUNCTION *\n.* burn (.*\n){25}q:quit/);
});

for (const [prefix, hasColour] of Object.entries({ "": true, "NO_COLOR=1": false })) {
  test(`colour is ${hasColour ? "used" : "left out under NO_COLOR"}`, async (t) => {
    const { screen } = await watch(t, { prefix });
    assert.equal(/[[;]3[0-8]m/.test(screen("-e")), hasColour);
  });
}

test("when the target ends, the table stays and says how", async (t) => {
  const { target, shows, press, isRestored } = await watch(t);
  target.tell("x");
  assert.match(await shows(/^service \(\d+\): exit 7\n/), / burn /);
  press("r", "l");
  await shows(firstRow("load_table"));
  press("q");
  await isRestored();
});

test("off a terminal it prints one plain table, and writes no file", async (t) => {
  const here = place(t);
  const { pid } = await here.serve();
  const result = here.run(["top", pid, "--duration", "100ms", "--type", "live", "--limit", "1"]);
  assert.equal(result.status, 0, result.stderr);
  assert.match(
    result.stdout,
    /^service \(\d+\): still running\nLive: .*\n.*\n.*\n.* load_table .*\n$/,
  );
  assert.ok(!result.stdout.includes("\x1b"));
  assert.deepEqual(fs.readdirSync(here.home), ["run"]);
  assert.equal(here.run(["top", "absent"]).status, 2);
});
