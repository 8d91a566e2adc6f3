// Python's own allocator, with no variable set. The witness is tracemalloc.
import assert from "node:assert/strict";
import { test } from "node:test";
import { collector, preload, report, run, scratch, stacks, sum, weightOf } from "./harness.mjs";
import { lineOf, PYTHONS, script, unless } from "./pythons.mjs";

const KEEPS = script("keeps_small_objects");
// About 3,000 samples for each function, so 4.5 deviations are 8%.
const SAMPLED = { PROF_HEAP: "4096" };

const leaksOf = (command) =>
  JSON.parse(
    run([collector, "leaks", "--format", "json", "--", ...command], { cwd: scratch() }).stdout,
  );

for (const [title, python] of Object.entries(PYTHONS)) {
  test(`${title}: small objects weigh what tracemalloc says, once`, unless(python), () => {
    const witness = run([python, KEEPS, "trace"]).stdout;
    const { file, status } = preload([python, KEEPS], { env: SAMPLED });
    assert.equal(status, 0);
    const live = stacks(file, "live");
    for (const [name, , bytes] of witness.match(/.+/g).map((line) => line.split(" "))) {
      const seen = weightOf(live, name);
      assert.ok(Math.abs(seen - bytes) < 0.08 * bytes + 50_000, `${name}: ${seen} for ${bytes}`);
    }
    assert.ok(report(file, "mapped").total < 1 << 20, "no arena is counted");
  });

  test(`${title}: a line whose freed objects another keeps is not growing`, unless(python), () => {
    const { sites } = leaksOf([python, script("reuses_freed_objects")]);
    const growing = sites.filter(({ verdict }) => verdict === "growing").map(({ name }) => name);
    assert.deepEqual([...new Set(growing)], ["keep"]);
    assert.ok(sites.some(({ name, reason }) => /^make_/.test(name) && /reused/.test(reason)));
  });

  for (const flags of [[], ["-X", "dev"]]) {
    const command = [python, ...flags];
    const mode = [title, ...flags].join(" ");

    test(`${mode}: tracemalloc and the count of blocks are unchanged`, unless(python), () => {
      const traced = [...command, KEEPS, "trace"];
      const { file, status, stdout } = preload(traced, { env: SAMPLED });
      assert.deepEqual([status, stdout], [0, run(traced).stdout]);
      assert.ok(weightOf(stacks(file, "live"), "zeroed") > 15e6);
    });

    test(`${mode}: the statistics of arenas print, and sampling goes on`, unless(python), () => {
      const code =
        "import sys; sys._debugmallocstats(); kept = [bytes(150) for _ in range(100_000)]";
      const { file, stderr } = preload([...command, "-c", code], { env: SAMPLED });
      assert.match(stderr, /Small block threshold/);
      assert.ok(report(file, "live").total > 15e6);
    });

    test(
      `${mode}: the interpreter loses nothing, and a leaked object shows`,
      unless(python),
      () => {
        const lostBy = (...words) =>
          leaksOf([...command, ...words]).sites.filter(({ verdict }) => verdict === "lost");
        assert.deepEqual(lostBy("-c", "print('hello')"), []);
        const forgotten = lostBy(script("drops_no_reference")).filter(
          ({ name, line }) => name === "forget" && line === lineOf("drops_no_reference", "rjust"),
        );
        // A stale pointer can hide one or two.
        assert.ok(sum(forgotten.map(({ blocks }) => blocks)) >= 95);
      },
    );
  }
}
