// A blocked stack ends in the name of its wait.
import assert from "node:assert/strict";
import test from "node:test";
import { compile, stacks, weightOf } from "./harness.mjs";
import { builds, observe, totalOf } from "./known_answers.mjs";

const NAMES = {
  in_sleep: "[wait: sleep]",
  in_mutex: "[wait: lock]",
  in_pipe: "[wait: read pipe]",
  in_socket: "[wait: read socket]",
  in_recv: "[wait: read socket]",
  in_poll: "[wait: poll]",
  in_waitpid: "[wait: child]",
  in_flock: "[wait: lock file]",
};

// Each thread waits once, so all its blocked time belongs to one stack.
const TOLERANCE = 0.1;

for (const build of builds) {
  test(`each wait is named, under its whole stack (${build.name})`, () => {
    const { file, truth } = observe([compile("wall/each_wait_is_named.c", build)]);
    const folded = stacks(file, "offcpu");
    for (const [site, name] of Object.entries(NAMES)) {
      const blocked = folded.filter(
        ({ frames }) => frames.includes(site) && frames.at(-1) !== "[wait: cpu]",
      );
      const names = new Set(blocked.map(({ frames }) => frames.at(-1)));
      assert.deepEqual([...names], [name], `the waits of ${site}`);
      assert.equal(weightOf(blocked, "start_thread", "run_waiter"), totalOf(blocked), site);
      assert.equal(weightOf(blocked, "[truncated]"), 0, site);
      const ratio = totalOf(blocked) / (truth[site].blocked_ns / 1000);
      assert.ok(Math.abs(ratio - 1) <= TOLERANCE, `${site} has ${ratio} of its blocked time`);
    }
  });
}
