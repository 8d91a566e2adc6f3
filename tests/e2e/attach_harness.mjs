// What the tests of ps, attach and top share: a place of their own, and a service to attach to.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import * as harness from "./harness.mjs";

const { collector, compile, prof, scratch, shim, start, until } = harness;

export const service = () => compile("attach/service.c");

// Reads a recording that is still growing, and may be empty. A report would append symbols to it.
function peek(file, flags) {
  fs.copyFileSync(file, `${file}.copy`);
  return prof(["report", `${file}.copy`, ...flags]).stdout;
}

// A socket folder that no other test uses, and the commands that look in it.
export function place(test) {
  const home = scratch();
  const folder = path.join(home, "run");
  const env = { PROF_DIR: folder };
  const standby = { ...env, LD_PRELOAD: shim, PROF_MODE: "standby" };

  function socketOf(pid, within = folder) {
    const names = fs.existsSync(within) ? fs.readdirSync(within) : [];
    const name = names.find((each) => each.startsWith(`shim-${pid}-`));
    return name && path.join(within, name);
  }

  async function serve({ command = [service()], env: extra = {} } = {}) {
    const settings = { ...standby, ...extra };
    const target = start(test, command, { env: settings, cwd: home });
    await target.printed(/ready/);
    if (settings.LD_PRELOAD && settings.PROF_DIR === folder) {
      target.socket = await until(() => socketOf(target.pid));
    }
    target.tell = (letter) => target.child.stdin.write(letter);
    target.rate = async () => {
      target.output = "";
      target.tell("r");
      return Number((await target.printed(/rate (\d+)\n/))[1]);
    };
    target.samplesAt = (hz) => until(async () => (await target.rate()) === hz);
    return target;
  }

  async function attach(what, flags = [], wrapper = []) {
    const file = path.join(scratch(), "run.prof");
    const running = start(
      test,
      [...wrapper, collector, "attach", `${what}`, "-o", file, ...flags],
      { env },
    );
    await running.printed(/prof: /);
    assert.match(running.output, /^prof: attached to/);
    running.file = file;
    running.sees = (name, type = "cpu") =>
      until(() =>
        peek(file, ["--type", type, "--format", "folded"])
          .split(/[;\n ]/)
          .includes(name),
      );
    running.processCount = () => JSON.parse(peek(file, ["--format", "json"]) || "{}").process_count;
    running.finished = async () => {
      assert.equal((await running.ended).status, 0, running.output);
      return harness.report(file);
    };
    running.finish = (signal = "SIGINT") => {
      running.child.kill(signal);
      return running.finished();
    };
    return running;
  }

  const run = (args, options) => prof(args.map(String), { env, cwd: home, ...options });

  // The lines of an attach that must fail, and leave no file.
  function refusal(args, options) {
    const cwd = scratch();
    const result = run(["attach", ...args, "--duration", "1ms"], { cwd, ...options });
    assert.equal(result.status, 2, result.stderr);
    assert.deepEqual(fs.readdirSync(cwd), []);
    return result.stderr;
  }

  return { home, folder, env, standby, socketOf, serve, attach, run, refusal };
}

export async function stop(pid) {
  process.kill(pid, "SIGSTOP");
  const states = () =>
    fs
      .readdirSync(`/proc/${pid}/task`)
      .map((tid) => fs.readFileSync(`/proc/${pid}/task/${tid}/stat`, "utf8"));
  await until(() => states().every((stat) => /\) T /.test(stat)));
}
