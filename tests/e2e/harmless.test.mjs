// Each program behaves the same with and without the shim, and still yields its samples.
import { testEachProgramIn } from "./harmless_harness.mjs";

for (const folder of ["signals", "processes", "descriptors", "loader", "allocation"]) {
  testEachProgramIn(folder);
}
