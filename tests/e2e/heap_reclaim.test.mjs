// The shim's tables forget what nothing uses, so an old process is as well seen as a new one.
import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import { place } from "./attach_harness.mjs";
import { compile, root, scratch, stacks, weightOf } from "./harness.mjs";
import { observe } from "./known_answers.mjs";

const SERVICE = "heap/an_old_service_has_room.c";
const MIB = 1 << 20;

// What is live in a service that grew old in standby, and then kept one more block.
async function liveInOldService(context, command, heap) {
  const here = place(context);
  const target = await here.serve({ command, env: { PROF_HEAP: heap } });
  const session = await here.attach(target.pid);
  target.tell("\n");
  await target.printed(/done/);
  await session.finish();
  return stacks(session.file, "live");
}

for (const heap of ["auto", "exact"]) {
  test(`after six million frames, old and new blocks have their stacks (${heap})`, async (t) => {
    const live = await liveInOldService(t, [compile(SERVICE)], heap);
    for (const site of ["kept_early", "kept_late"])
      assert.equal(weightOf(live, "main", site), MIB, site);
  });
}

test("after 17,000 libraries, old and new blocks have their names", async (t) => {
  const flags = ["-O2", "-shared", "-fPIC", "-Wl,--build-id=none"];
  const command = [compile(SERVICE), compile("attach/plugin.c", { flags }), scratch()];
  const live = await liveInOldService(t, command, "exact");
  assert.equal(weightOf(live, "main", "plugin_allocate"), 2 * MIB);
});

test("after 30,000 pieces of Python, old and new blocks have their names", async (t) => {
  const script = path.join(root, "tests/programs/python/compiles_ever_new_code.py");
  const live = await liveInOldService(t, ["/usr/bin/python3", script], "exact");
  for (const site of ["kept_early", "kept_late"]) assert.ok(weightOf(live, site) >= MIB, site);
});

test("after 20,000 labels, old and new blocks have theirs", async (context) => {
  const here = place(context);
  const command = [compile("heap/an_old_service_has_room_for_labels.c")];
  const target = await here.serve({ command, env: { PROF_DEBUG: "1" } });
  await target.printed(/reclaimed unused[^]*reclaimed unused/);
  const session = await here.attach(target.pid);
  target.tell("\n");
  await target.printed(/done/);
  await session.finish();
  for (const label of ["early", "held", "late"]) {
    const live = stacks(session.file, "live", ["--span", label, "--tag", `customer=${label}`]);
    assert.equal(weightOf(live, "keep"), MIB, label);
  }
});

// At a mean of one byte every block is recorded, in the smaller table of a sampled heap.
test("stacks are reclaimed under running threads, and every block keeps its own", () => {
  const program = compile("heap/reclaiming_loses_no_block.c");
  const { file, truth, stderr } = observe([program], { PROF_HEAP: "1", PROF_DEBUG: "1" });
  assert.ok(stderr.match(/reclaimed unused stacks/g)?.length >= 2, stderr);
  for (const type of ["alloc", "live", "mapped"]) {
    const folded = stacks(file, type);
    for (const site of Object.keys(truth))
      assert.equal(weightOf(folded, "work", site), truth[site][type] ?? 0, `${type} of ${site}`);
  }
});
