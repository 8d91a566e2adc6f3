// Runs a program of tests/programs/harmless with and without the shim, and compares.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import * as harness from "./harness.mjs";
import { HIGHEST_RATES } from "./known_answers.mjs";

const { compile, preload, report, root, run, scratch, stacks, start, weightOf } = harness;

export const CONDITIONS = {
  "default rates": {},
  "highest rates": { env: HIGHEST_RATES },
  "exact heap": { env: { PROF_HEAP: "exact", PROF_EXIT_SCAN: "always" } },
  contention: { contended: true },
};

function plugin(name, frameBytes) {
  const defines = [`-DINNER=${name}`, `-DFRAME_BYTES=${frameBytes}`];
  return compile("harmless/parts/plugin.c", { flags: ["-O2", "-shared", "-fPIC", ...defines] });
}

// Binding at start-up keeps the loader, which needs a lot of stack, off the small stacks.
export function commandOf(name, linkFlags = []) {
  const plugins = [plugin("first_inner", 256), plugin("second_inner", 512)];
  const flags = ["-O2", `-Wl,-z,now,-rpath,${path.dirname(plugins[0])}`, ...linkFlags];
  return [compile(`harmless/${name}`, { flags }), ...plugins];
}

// Gives a prefix that puts a command on one core with a busy loop, until the test ends.
function contend(context) {
  const [, core] = fs.readFileSync("/proc/self/status", "utf8").match(/Cpus_allowed_list:\s(\d+)/);
  const prefix = ["taskset", "-c", core];
  start(context, [...prefix, "sh", "-c", "while :; do :; done"]);
  return prefix;
}

// What each line of a program's output claims of its recording.
const CLAIMS = {
  samples(view, ...frames) {
    for (const type of ["cpu", "alloc"]) {
      assert.ok(weightOf(view(stacks, type), ...frames) > 0, `no ${type} sample in ${frames}`);
    }
  },
  avoids(view, frame) {
    assert.equal(weightOf(view(stacks, "cpu"), frame), 0);
  },
  freed(view, frame) {
    assert.ok(weightOf(view(stacks, "alloc"), frame) > 0, `${frame} allocated nothing`);
    assert.equal(weightOf(view(stacks, "live"), frame), 0);
  },
  loses(view, bytes) {
    assert.equal(weightOf(view(stacks, "lost")), Number(bytes));
  },
  warns(view, prefix) {
    const codes = view(report, "cpu").warnings.map(({ code }) => code);
    assert.ok(
      codes.some((code) => code.startsWith(prefix)),
      `no ${prefix} in ${codes}`,
    );
  },
  threads(view, count) {
    assert.equal(view(report, "cpu").thread_count, Number(count));
  },
};

export function assertClaimsHold(output, file) {
  const views = {};
  const view = (read, type) => (views[read.name + type] ??= read(file, type));
  const lines = output.split("\n").map((line) => line.split(" "));
  const claims = lines.filter(([kind]) => Object.hasOwn(CLAIMS, kind));
  assert.ok(claims.length > 0, "the program claims nothing of its recording");
  for (const [kind, ...words] of claims) CLAIMS[kind](view, ...words);
}

const behaviour = ({ stdout, stderr, status, signal }) => ({ stdout, stderr, status, signal });

// `plainEnv` is for the run without the shim, and `shimEnv` for those with it.
export async function assertHarmless(context, command, options = {}) {
  const { plainEnv, shimEnv, conditions = CONDITIONS } = options;
  const plain = behaviour(run(command, { env: plainEnv, cwd: scratch() }));
  assert.deepEqual([plain.status, plain.stderr], [0, ""], "it fails without the shim");
  const reason = plain.stdout.match(/^skip (.*)/m)?.[1];
  if (reason) return context.skip(reason);
  for (const [name, { env, contended }] of Object.entries(conditions)) {
    await context.test(name, (inner) => {
      const prefix = contended ? contend(inner) : [];
      const shimmed = preload([...prefix, ...command], {
        env: { ...env, ...shimEnv },
        cwd: scratch(),
      });
      assert.deepEqual(behaviour(shimmed), plain);
      assertClaimsHold(shimmed.stdout, shimmed.file);
    });
  }
}

// One test for each program in the folder, named as its file is.
export function testEachProgramIn(folder) {
  for (const name of fs.readdirSync(path.join(root, "tests/programs/harmless", folder))) {
    test(path.parse(name).name.replaceAll("_", " "), (context) =>
      assertHarmless(context, commandOf(`${folder}/${name}`)),
    );
  }
}
