// The programs that lean hardest on an allocator, with each of the other three.
import fs from "node:fs";
import test from "node:test";
import { shim } from "./harness.mjs";
import { assertHarmless, commandOf, CONDITIONS } from "./harmless_harness.mjs";
import { allocators } from "./leak_hunting.mjs";

const STORM = "processes/a_fork_storm_hangs_no_child.c";
const exactOnly = { "exact heap": CONDITIONS["exact heap"] };

for (const { name, preload } of allocators.filter((allocator) => allocator.preload !== shim)) {
  const library = preload.split(":").find((file) => file !== shim);
  const skip = !fs.existsSync(library) && `${library} is not installed`;
  const options = { plainEnv: { LD_PRELOAD: library }, shimEnv: { LD_PRELOAD: preload } };

  test(`a fork storm hangs no child, with ${name}`, { skip }, (context) =>
    assertHarmless(context, commandOf(STORM), {
      ...options,
      conditions: preload.startsWith(shim) ? CONDITIONS : exactOnly,
    }),
  );
  test(`samples inside the loader take no lock, with ${name}`, { skip }, (context) =>
    assertHarmless(context, commandOf("loader/samples_inside_the_loader_take_no_lock.cc"), {
      ...options,
      conditions: exactOnly,
    }),
  );
  if (preload.startsWith(shim)) {
    test(`a fork storm hangs no child, linked with ${name.split(" ")[0]}`, { skip }, (context) =>
      assertHarmless(context, commandOf(STORM, ["-Wl,--no-as-needed", library]), {
        conditions: exactOnly,
      }),
    );
  }
}
