// JavaScript functions get their names and their shares, under every command, and Node is unharmed.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { place } from "./attach_harness.mjs";
import * as harness from "./harness.mjs";

const { collector, preload, prof, record, report, root, run, scratch, stacks, start, weightOf } =
  harness;
const node = process.execPath;
const script = (name) => path.join(root, "tests/programs/node", name);
const mapOf = (pid) => `/tmp/perf-${pid}.map`;
const FAST = { flags: ["--cpu-hz", "999"] };
const SHARE_POINTS = 5;

function assertWhole(file) {
  const { cpu_samples: samples, complete_cpu_samples: complete, processes } = report(file);
  assert.ok(samples >= 500, `${samples} samples`);
  assert.ok(complete >= 0.99 * samples, `${complete} of ${samples} stacks are complete`);
  const folded = stacks(file);
  assert.ok(weightOf(folded, "[unknown]") < 0.01 * weightOf(folded));
  assert.deepEqual(processes.map(({ pid }) => mapOf(pid)).filter(fs.existsSync), []);
}

function assertAgree(names, first, second) {
  const [ours, theirs] = [first, second].map((weigh) => {
    const total = names.reduce((sum, name) => sum + weigh(name), 0);
    return names.map((name) => (100 * weigh(name)) / total);
  });
  const message = `${names}: ${ours} against ${theirs}`;
  assert.ok(
    ours.every((share, i) => Math.abs(share - theirs[i]) < SHARE_POINTS),
    message,
  );
  return message;
}

test("shares match the CPU clock and --cpu-prof, and the summary blames the script", (t) => {
  const cwd = scratch();
  const command = [node, "--cpu-prof", "--cpu-prof-name=v8.cpuprofile"];
  const { file, stdout } = record([...command, script("known_shares.mjs"), "4000"], {
    ...FAST,
    cwd,
  });
  const truth = JSON.parse(stdout);
  const names = Object.keys(truth);
  const weigher = (folded) => (name) => weightOf(folded, name);
  t.diagnostic(assertAgree(names, weigher(stacks(file)), (name) => truth[name]));
  // V8 does not charge a function with its garbage, or with all of the builtins that it calls.
  const theirs = stacks(path.join(cwd, "v8.cpuprofile"));
  t.diagnostic(assertAgree(["sumRoots", "mixBits"], weigher(stacks(file)), weigher(theirs)));
  assertWhole(file);
  const site = report(file).sites.find(({ name }) => name === "joinWords");
  assert.deepEqual([site.file, site.line], [script("known_shares.mjs"), 9]);
  assert.deepEqual(fs.readdirSync(cwd), ["v8.cpuprofile"]);
});

test("npm run build shows the functions of npm and of tsc, and leaves nothing", () => {
  const cwd = scratch();
  const build = `${root}/node_modules/.bin/tsc --noEmit --lib es2020 main.ts`;
  fs.writeFileSync(path.join(cwd, "package.json"), JSON.stringify({ scripts: { build } }));
  fs.writeFileSync(path.join(cwd, "main.ts"), "export const answer: number = 42;\n");
  const env = { npm_config_update_notifier: "false", npm_config_cache: scratch() };
  const { file, status, stderr } = record(["npm", "run", "build"], { ...FAST, cwd, env });
  assert.equal(status, 0, stderr);
  const { functions } = report(file, "cpu", ["--limit", "100000"]);
  assert.ok(functions.some(({ file }) => /\/npm\/lib\//.test(file)));
  assert.ok(weightOf(stacks(file), "executeCommandLine", "createProgram", "parseSourceFile") > 0);
  assertWhole(file);
  assert.deepEqual(fs.readdirSync(cwd), ["main.ts", "package.json"]);
});

function assertBlamed(file) {
  const blamed = (type) => report(file, type).sites.map(({ name }) => name);
  assert.ok(blamed("cpu").includes("compute"));
  assert.ok(blamed("offcpu").includes("doze"));
  assert.ok(blamed("live").includes("hoard"));
}

// With no optimiser, no function is inlined into another.
const serving = (...rounds) => [node, "--no-opt", script("serves.mjs"), ...rounds];

test("the shim alone names CPU, waits and allocations, interpreted or not", (t) => {
  const { file, pid } = preload(serving("8"), { env: { PROF_PERF_MAP: "on" } });
  t.after(() => fs.rmSync(mapOf(pid)));
  assertBlamed(file);
  assert.ok(weightOf(stacks(file, "live", ["--unmerged"]), "hoard [interpreted]") > 0);
});

test("prof leaks names the function that keeps memory", () => {
  const { stdout } = prof(["leaks", "--format", "json", "--", ...serving("8")], { cwd: scratch() });
  assert.ok(JSON.parse(stdout).sites.some(({ stack }) => stack.includes("hoard")));
});

test("attach and top name a running Node's functions, and leave its map", async (t) => {
  const here = place(t);
  const target = await here.serve({ command: serving(), env: { PROF_PERF_MAP: "on" } });
  t.after(() => fs.rmSync(mapOf(target.pid), { force: true }));
  const attached = await here.attach(target.pid);
  await attached.sees("compute");
  await attached.sees("doze", "offcpu");
  await attached.finish();
  await harness.until(() =>
    /compute/.test(here.run(["top", target.pid, "--duration", "500ms"]).stdout),
  );
  fs.rmSync(mapOf(target.pid));
  assertBlamed(attached.file);
});

test("a Node with pids and a /tmp of its own is named", (t) => {
  const unshare = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"];
  if (run([...unshare, "true"]).status !== 0) return t.skip("namespaces cannot be made here");
  // The build, the script and the collector's socket may all be in /tmp, and must stay in sight.
  const own = scratch();
  const inside = `for name in "$PROF_COLLECTOR" "$LD_PRELOAD" "$3"; do
      case $name in /tmp/*/*) top=$(echo "$name" | cut -d/ -f3)
        mkdir -p "$0/$top" && mount --bind "/tmp/$top" "$0/$top" || exit;; esac
    done; mount --rbind "$0" /tmp && exec "$@"`;
  const { file, status, stderr } = record([...unshare, "sh", "-c", inside, own, ...serving("8")]);
  assert.equal(status, 0, stderr);
  assertBlamed(file);
  assert.ok(!fs.existsSync(path.join(own, "perf-1.map")));
});

test("Ctrl-C leaves names and no map", async (t) => {
  const file = path.join(scratch(), "run.prof");
  const running = start(t, [collector, "record", "-o", file, "--", ...serving()]);
  await running.printed(/ready/);
  process.kill(-running.pid, "SIGINT");
  await running.ended;
  assert.ok(weightOf(stacks(file, "wall"), "compute") > 0);
  assert.ok(!fs.existsSync(mapOf(report(file).processes[0].pid)));
});

const LOOK = `const fs = require("fs");
  console.log(process.execArgv.length, process.env.NODE_OPTIONS, fs.readdirSync("."));`;

test("Node sees and prints the same, with its own NODE_OPTIONS", () => {
  const options = { cwd: scratch(), env: { NODE_OPTIONS: "--max-old-space-size=300" } };
  for (const flags of [[], ["--jitless"]]) {
    const command = [node, ...flags, "-e", LOOK];
    const plain = run(command, options);
    const recorded = record(command, { ...options, flags: ["--quiet"] });
    assert.deepEqual([recorded.stdout, recorded.stderr], [plain.stdout, plain.stderr]);
  }
});

test("Node runs as usual where its map cannot be made", (t) => {
  const blocked = 'echo $$ >&2; mkdir /tmp/perf-$$.map; exec "$0" -p 6*7';
  const { status, stdout, stderr } = record(["sh", "-c", blocked, node], { flags: ["--quiet"] });
  t.after(() => fs.rmdirSync(mapOf(parseInt(stderr))));
  assert.deepEqual([status, stdout], [0, "42\n"]);
});

test("--perf-map off asks for no map, and a map that the user asked for stays", () => {
  const hasMap = [node, "-p", 'require("fs").existsSync(`/tmp/perf-${process.pid}.map`)'];
  assert.equal(record(hasMap).stdout, "true\n");
  assert.equal(record(hasMap, { flags: ["--perf-map", "off"] }).stdout, "false\n");
  const own = record([node, "--perf-basic-prof", "-p", "process.pid"], { cwd: scratch() });
  fs.rmSync(mapOf(parseInt(own.stdout)));
});
