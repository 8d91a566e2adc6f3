// `prof serve` with real programs: finding it, labels, restarts, and who may use it.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import {
  NOBODY,
  collector,
  compile,
  prof,
  run,
  shim,
  stacks,
  until,
  weightOf,
} from "./harness.mjs";
import { Site } from "./store_harness.mjs";
import { MIB } from "./store_history.mjs";

const takesOrders = compile("api/takes_orders_from_input.c");
const labelsCost = compile("api/spans_and_tags_label_cost.c");
const service = compile("attach/service.c");
const PHASE_US = 100_000;

async function order(program, phase) {
  program.child.stdin.write(`${phase}\n`);
  await program.printed(new RegExp(`did ${phase}`));
}

const modeOf = (file) => fs.statSync(file).mode & 0o777;

describe("prof serve", { concurrency: true }, () => {
  test("needs no set-up, and keeps labels, spans and names after the binary is gone", async (t) => {
    const site = new Site(t);
    site.store = path.join(site.home, "state/prof/store");
    const command = site.command().filter((word) => word !== "--store" && word !== site.store);
    const env = { XDG_STATE_HOME: path.join(site.home, "state") };
    const server = await site.serve([], { command, env });
    assert.deepEqual([server.facts.store, server.facts.socket], [site.store, site.socket]);

    const copy = path.join(site.home, "app");
    fs.copyFileSync(labelsCost, copy);
    const programs = [
      site.launch([copy], { PROF_TAGS: "service=api,pod=a1" }),
      site.launch([copy]),
    ];
    await Promise.all(programs.map(({ ended }) => ended));
    assert.match(programs[0].output, /streaming to `prof serve`/);
    await server.stop("SIGINT");
    fs.rmSync(copy);

    assert.deepEqual(fs.readdirSync(site.home).sort(), ["run", "state"]);
    assert.ok(!fs.existsSync(site.socket));
    const groups = site.stacks("live", "--group-by", "service", "--service", "app");
    assert.equal(weightOf(groups, "service=app", "unlabelled"), MIB);
    const allocated = (...args) => weightOf(site.stacks("alloc", ...args), "phase");
    assert.equal(allocated(), 8 * MIB);
    assert.equal(allocated("--tag", "service=app"), 4 * MIB);
    assert.equal(allocated("pod=a1"), 4 * MIB);
    assert.equal(allocated("pod=a1", "--span", "request"), 2 * MIB);
    assert.equal(allocated("--service", "api", "--tag", "pod=inner"), MIB);
    const traced = site.stacks("cpu", "--tag", "trace_id=4bf92f3577b34da6a3ce929d0e0e4736");
    assert.ok(weightOf(traced, "in_query") > 0);
    assert.equal(prof(["report", "--service", "api"], { env }).status, 0);
    const slices = site.files("slices");
    assert.equal(weightOf(stacks(slices[0], "alloc", slices.slice(1)), "phase"), 8 * MIB);
  });

  test("a report on running services does not call them unfinished", async (t) => {
    const site = new Site(t);
    await site.serve();
    await order(site.launch([takesOrders]), "first");
    await site.shows("alloc", "first");
    const { ending, warnings } = JSON.parse(site.report("--format", "json").stdout);
    assert.equal(ending, "from the store");
    assert.ok(!warnings.some(({ code }) => code === "unfinished"));
  });

  test("keeps the frames of Python and of generated code", async (t) => {
    const site = new Site(t);
    const server = await site.serve();
    const python = "import time\ndef spin():\n  while time.process_time() < 0.3: pass\nspin()";
    const node = "(function whirl() { while (process.cpuUsage().user < 4e5); })()";
    const programs = [
      site.launch(["/usr/bin/python3", "-c", python]),
      site.launch([process.execPath, "-e", node], { PROF_PERF_MAP: "on" }),
    ];
    await Promise.all(programs.map(({ ended }) => ended));
    await server.stop();
    const { functions } = JSON.parse(site.report("--format", "json", "--limit", "9999").stdout);
    const spin = functions.find(({ name }) => name === "spin");
    assert.deepEqual([spin.file, spin.line], ["<string>", 2]);
    assert.ok(weightOf(site.stacks("cpu"), "whirl") > 0);
    assert.ok(!fs.existsSync(`/tmp/perf-${programs[1].pid}.map`));
  });

  test("a change of journal and an exec neither lose nor repeat cost", async (t) => {
    const site = new Site(t);
    const server = await site.serve();
    const program = site.launch([service, "sh", "-c", "times"], { PROF_TAGS: "service=api" });
    await until(() => site.files("slices").length > 0);
    program.child.stdin.write("e");
    await program.ended;
    await server.stop();

    const [, ...seconds] = program.output.match(/0m([\d.]+)s 0m([\d.]+)s/);
    const clockUs = (Number(seconds[0]) + Number(seconds[1])) * 1e6;
    const { total, processes } = JSON.parse(site.report("--format", "json").stdout);
    // The clock includes the shim's own thread, and is in hundredths of a second.
    const helperUs = processes.reduce((sum, each) => sum + each.profiler_cpu_us, 0);
    assert.ok(Math.abs(total + helperUs - clockUs) < 40_000, `${total} + ${helperUs}, ${clockUs}`);
    assert.ok(site.files("slices").length > 1);
    assert.equal(weightOf(site.stacks("alloc"), "load_table"), 8 * MIB);
    assert.equal(weightOf(site.stacks("live"), "load_table"), 0);
  });

  test("after kill -9 the store opens, and programs come back by themselves", async (t) => {
    const site = new Site(t);
    const killed = await site.serve();
    const program = site.launch([takesOrders]);
    await order(program, "first");
    await site.shows("live", "first");
    killed.child.kill("SIGKILL");
    await killed.ended;
    assert.equal(weightOf(site.stacks("live"), "first"), MIB);

    await order(program, "second");
    assert.ok(fs.existsSync(site.socket));
    const server = await site.serve();
    await site.shows("live", "second");
    await order(program, "third");
    await site.shows("live", "third");
    await server.stop();
    assert.equal(weightOf(site.stacks("live"), "phase"), 3 * MIB);
    assert.equal(weightOf(site.stacks("alloc"), "first"), MIB);
    const cpu = site.stacks("cpu");
    assert.ok(weightOf(cpu, "first") > PHASE_US / 2 && weightOf(cpu, "third") > PHASE_US / 2);
    assert.equal(JSON.parse(site.report("--format", "json").stdout).processes.length, 1);
  });

  test("refuses a store or a socket that is taken or unfit, and harms neither", async (t) => {
    const site = new Site(t);
    const server = await site.serve();
    const refusal = (...flags) => {
      const { status, stderr } = run(site.command(flags), { env: site.env });
      assert.equal(status, 2, stderr);
      return stderr;
    };
    const other = (name) => path.join(site.home, name);
    assert.match(refusal("--socket", other("socket")), /another `prof serve` is using the store/);
    assert.match(refusal("--store", other("second")), /another server is listening/);
    assert.match(refusal("--store", site.home), /is not a store/);
    fs.writeFileSync(other("notes"), "mine");
    assert.match(refusal("--store", other("second"), "--socket", other("notes")), /not a socket/);
    assert.equal(fs.readFileSync(other("notes"), "utf8"), "mine");
    fs.writeFileSync(other("second/version"), "prof store 2\n");
    assert.match(refusal("--store", other("second")), /newer version of prof/);
    assert.match(refusal("--group", "no such group"), /there is no group/);
    assert.match(refusal("--max-size", "1k"), /--max-size cannot be/);
    assert.match(site.report().stderr, /is empty/);
    await site.launch([labelsCost]).ended;
    await server.stop();
    assert.equal(weightOf(site.stacks("alloc"), "phase"), 4 * MIB);
    assert.match(site.report("pod=z").stderr, /It holds spans_and_tags/);
    assert.match(site.report("--since", "soon").stderr, /'soon' is not a time/);
    assert.match(site.report("--since", "1h", "--until", "2h").stderr, /ends before it starts/);
    assert.match(site.report("app.prof").stderr, /selects nothing/);
    for (const name of fs.readdirSync(site.store, { recursive: true })) {
      assert.equal(modeOf(path.join(site.store, name)) & 0o077, 0, name);
    }
    assert.equal(modeOf(site.store), 0o700);
  });

  test("a group may send and read, and others may not", async (t) => {
    const asNobody = (group) => [
      "setpriv",
      `--reuid=${NOBODY}`,
      `--regid=${group}`,
      "--clear-groups",
    ];
    const group = 4242;
    if (run([...asNobody(group), "true"]).status !== 0) {
      return t.skip("another user cannot be taken on here");
    }
    const site = new Site(t);
    fs.chmodSync(site.home, 0o755);
    const copy = path.join(site.home, "app");
    fs.copyFileSync(labelsCost, copy);
    const server = await site.serve(["--group", String(group)]);
    // The checkout may be in a folder that the other user cannot enter.
    fs.copyFileSync(shim, path.join(site.home, "libprof.so"));
    fs.copyFileSync(collector, path.join(site.home, "prof"));
    assert.equal(modeOf(site.socket), 0o660);
    const programs = [group, NOBODY].map((each) => {
      const settings = [`PROF_COLLECTOR=${site.socket}`, `PROF_TAGS=service=of-${each}`];
      const preload = `LD_PRELOAD=${site.home}/libprof.so`;
      return site.launch([...asNobody(each), "env", preload, ...settings, copy], {
        LD_PRELOAD: "",
      });
    });
    await Promise.all(programs.map(({ ended }) => ended));
    await server.stop();
    const query = ["--type", "alloc", "--group-by", "service", "--format", "folded"];
    const read = (each) =>
      run([...asNobody(each), `${site.home}/prof`, "report", "--store", site.store, ...query]);
    assert.deepEqual(
      [...new Set(read(group).stdout.match(/^service=[\w-]+/gm))],
      ["service=of-4242"],
    );
    assert.match(read(NOBODY).stderr, /Permission denied/);
  });
});
