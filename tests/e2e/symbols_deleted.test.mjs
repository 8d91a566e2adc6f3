// A binary that has lost its name gets its names from the process that runs it.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { collector, compile, isRoot, run, scratch, stacks, start, until } from "./harness.mjs";

const WITHOUT_PRIVILEGES = isRoot ? ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] : [];

// Root in a container may lack the capability.
const mapping = fs.readdirSync("/proc/self/map_files")[0];
const opensMappedFiles =
  run(["test", "-r", `/proc/${process.pid}/map_files/${mapping}`]).status === 0;

// The frames from main to the plugin's callback.
async function framesThroughPlugin(t, how, { prefix = [], flags = [] }) {
  const folder = scratch();
  const [program, plugin, file] = ["app", "lib.so", "run.prof"].map((name) =>
    path.join(folder, name),
  );
  fs.copyFileSync(compile("symbols/loses_its_files.c", { flags: ["-O2", ...flags] }), program);
  fs.copyFileSync(
    compile("stacks/plugin.c", { flags: ["-O2", "-shared", "-fPIC", ...flags] }),
    plugin,
  );
  const command = [collector, "record", "-o", file, "--", program, plugin, how];
  const running = start(t, [...prefix, ...command]);
  // prof looks for a binary as soon as it has written the chunk that names it, so it has done so
  // when the recording grows again.
  const size = () => (fs.existsSync(file) ? fs.statSync(file).size : 0);
  const mentions = () =>
    run([collector, "report", "-", "--type", "alloc", "--format", "folded"], {
      input: fs.readFileSync(file),
    }).stdout.match(/ 100000$/m);
  await until(() => size() && mentions());
  const sizeThen = size();
  await until(() => size() > sizeThen);
  running.child.stdin.end();
  assert.equal((await running.ended).status, 0, running.output);
  return stacks(file, "alloc")
    .find(({ weight }) => weight === 100_000)
    .frames.slice(-4);
}

for (const how of ["deleted", "memfd", "replaced"]) {
  test(`a ${how} library is read whole by whoever may open it`, async (t) => {
    const frames = await framesThroughPlugin(t, how, {});
    assert.deepEqual([frames[0], frames[1], frames[3]], ["main", "plugin_entry", "linger"]);
    assert.match(frames[2], opensMappedFiles ? /^plugin_inner$/ : /\+0x/);
  });

  for (const flags of [[], ["-Wl,--build-id=none", "-fuse-ld=lld"]]) {
    test(`a ${how} library keeps its exported names for anyone ${flags.join(" ")}`, async (t) => {
      const frames = await framesThroughPlugin(t, how, { prefix: WITHOUT_PRIVILEGES, flags });
      assert.match(frames.join(";"), /^main;plugin_entry;(lib\.so|memfd:plugin)\+0x\w+;linger$/);
    });
  }
}
