// Each reason why a process cannot be attached to has its own error, with a next step that works.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { test } from "node:test";
import { place, service, stop } from "./attach_harness.mjs";
import { NOBODY, collector, compile, isRoot, run, start } from "./harness.mjs";

const plain = { LD_PRELOAD: undefined, PROF_MODE: undefined };
const asRoot = { skip: !isRoot && "only root can act as two users" };

// A folder that nobody owns, with copies of the programs: the checkout may be closed to that user.
function nobodysFolder(here) {
  fs.chmodSync(here.home, 0o755);
  const folder = path.join(here.home, "nobody");
  fs.mkdirSync(folder);
  for (const file of [collector, here.standby.LD_PRELOAD, service()]) {
    fs.copyFileSync(file, path.join(folder, path.basename(file)));
  }
  fs.chownSync(folder, NOBODY, NOBODY);
  const options = { cwd: folder, uid: NOBODY, gid: NOBODY, env: { PROF_DIR: `${folder}/run` } };
  const attach = (pid) => run([`${folder}/prof`, "attach", `${pid}`, "--duration=1ms"], options);
  return { folder, options, attach };
}

test("bad arguments are named", (t) => {
  const here = place(t);
  assert.match(here.refusal([]), /no process to attach to\nFor example: prof attach/);
  assert.match(here.refusal(["1", "2"]), /has no use for '2'/);
  assert.match(here.refusal([""]), /the pid or name is empty/);
  assert.match(here.refusal(["x", "--duration", "soon"]), /--duration cannot be 'soon'/);
  for (const pid of ["0", "2147483647", "99999999999999999999999"]) {
    assert.match(here.refusal([pid]), new RegExp(`there is no process ${pid}\n.prof ps. lists`));
  }
});

test("an ambiguous name lists the candidates, as text and without secrets", async (t) => {
  const here = place(t);
  const first = await here.serve({ command: [service(), "--password=hunter2"] });
  const second = await here.serve({ command: [service(), "\x1b[2J"] });
  const message = here.refusal(["service"]);
  assert.match(message, /2 unrelated processes are called 'service'/);
  assert.ok(message.includes(`${first.pid} (service --password=***)`), message);
  assert.ok(message.includes(`${second.pid} (service '\\x1b[2J')`), message);
});

test("a pid with no shim gets a line that starts the same command with one", async (t) => {
  const here = place(t);
  const command = [service(), "it's", "$(touch oops)", "*", "", "a b"];
  fs.writeFileSync(path.join(here.home, "bait"), "");
  const bare = await here.serve({
    command,
    env: { ...plain, LD_PRELOAD: "libm.so.6", PROF_DIR: "" },
  });
  const [cause, line] = here.refusal([bare.pid]).split("\n");
  assert.match(cause, /started without the shim/);
  assert.match(line, /^LD_PRELOAD=\/\S+\/libprof\.so:libm\.so\.6 PROF_MODE=standby \//);

  const again = start(t, ["sh", "-c", line], { env: here.env, cwd: here.home });
  const [, pid] = await again.printed(/ready (\d+)\n/);
  assert.equal(fs.readFileSync(`/proc/${pid}/cmdline`, "utf8"), `${command.join("\0")}\0`);
  await (await here.attach(pid)).sees("burn");
});

test("that line masks secrets, and gives no command that it cannot give exactly", async (t) => {
  const here = place(t);
  const endings = {
    "--password=hunter2": / '--password=\*\*\*'\n$/,
    "two\nlines": /standby COMMAND\.\.\.\n$/,
    ["long ".repeat(500)]: /standby COMMAND\.\.\.\n$/,
  };
  for (const [argument, ending] of Object.entries(endings)) {
    const target = await here.serve({ command: [service(), argument], env: plain });
    assert.match(here.refusal([target.pid]), ending);
  }
});

test("a static program is not told to preload", async (t) => {
  const here = place(t);
  const command = [compile("attach/service.c", { flags: ["-O2", "-static"] })];
  const target = await here.serve({ command, env: plain });
  assert.match(here.refusal([target.pid]), /is linked statically.*\nLink it dynamically/);
});

test("a shim that does not listen is told from none, and an impostor gets nothing", async (t) => {
  const here = place(t);
  const target = await here.serve();
  fs.unlinkSync(target.socket);
  assert.match(here.refusal([target.pid]), /has the shim, but it listens at no socket/);

  let received = "";
  const impostor = net.createServer((link) => link.on("data", (data) => (received += data)));
  t.after(() => impostor.close());
  await once(impostor.listen(target.socket), "listening");
  const session = start(t, [collector, "attach", `${target.pid}`], { env: here.env });
  assert.equal((await session.ended).status, 2);
  assert.match(session.output, /has the shim, but it listens at no socket/);
  assert.equal(received, "");
});

test("a stopped target is an error, and can be attached to once it goes on", async (t) => {
  const here = place(t);
  const target = await here.serve();
  await stop(target.pid);
  assert.match(here.refusal([target.pid]), new RegExp(`is stopped.*\n.*kill -CONT ${target.pid}`));
  target.child.kill("SIGCONT");
  await (await here.attach(target.pid)).sees("burn");
});

test("a ninth collector is refused, and the eight go on", async (t) => {
  const here = place(t);
  const target = await here.serve();
  const sessions = [];
  while (sessions.length < 8) sessions.push(await here.attach(target.pid));
  assert.match(here.refusal([target.pid]), /refused: it has as many collectors as it can serve/);
  for (const session of sessions) {
    await session.sees("burn");
    await session.finish();
  }
});

test("a file that cannot be written is an error, and the target stands by again", async (t) => {
  const here = place(t);
  const target = await here.serve();
  assert.match(here.refusal([target.pid, "-o", `${service()}/x.prof`]), /cannot write/);
  assert.match(here.refusal([target.pid, "-o", service()]), /would overwrite the program/);
  await target.samplesAt(0);
});

test("another user is refused by the shim itself, even with the socket open", asRoot, async (t) => {
  const here = place(t);
  const target = await here.serve();
  const nobody = nobodysFolder(here);
  assert.match(nobody.attach(target.pid).stderr, /service \(\d+\) belongs to another user, root/);
  fs.chmodSync(here.folder, 0o755);
  fs.chmodSync(target.socket, 0o777);
  const { status, stderr } = nobody.attach(target.pid);
  assert.equal(status, 2);
  assert.match(stderr, /the shim in service \(\d+\) refused: it belongs to another user/);
});

test("a user needs no root, until the target makes itself not dumpable", asRoot, async (t) => {
  const here = place(t);
  const { folder, options, attach } = nobodysFolder(here);
  const env = { ...here.standby, ...options.env, LD_PRELOAD: `${folder}/libprof.so` };
  const target = start(t, [`${folder}/service`], { ...options, env });
  await target.printed(/ready/);
  assert.equal(attach(target.pid).status, 0);
  target.child.stdin.write("u");
  await target.printed(/undumpable 0/);
  assert.match(attach(target.pid).stderr, /refused: it has made itself not dumpable/);
  await (await here.attach(target.pid)).sees("burn");
});
