// Sets what `prof leaks -- COMMAND` calls lost beside valgrind's definitely and indirectly lost.
import { scratch } from "../../tests/e2e/harness.mjs";
import { bytesOf, leaks, lostByValgrind } from "../../tests/e2e/leak_hunting.mjs";
import { writeInputs } from "./rows_leaks.mjs";

const TOLERANCE = 0.01;

/** @type {(bytes: number) => string} */
const show = (bytes) => `${bytes.toLocaleString("en")} B`;

// A program can lose more or less if it finds its output already there.
function newOptions() {
  const cwd = scratch();
  writeInputs(cwd);
  return { cwd, env: { MAKEFLAGS: "" } };
}

/** @type {(row: import("./rows_leaks.mjs").LeakRow) => import("./figures.mjs").Check} */
export function checkLostBytes({ title, command, dispute }) {
  const found = leaks(["--", ...command()], newOptions());
  const ours = bytesOf(found, "lost");
  let truth = lostByValgrind(command(), newOptions());
  let witness = `valgrind ${show(truth)}`;
  if (dispute && ours !== truth) {
    truth = dispute.bytes ?? lostByValgrind([...(dispute.flags ?? []), ...command()], newOptions());
    const proof = dispute.flags ? `with \`${dispute.flags.join(" ")}\`` : "by construction";
    witness += `, but ${dispute.cause}; ${proof} ${show(truth)}`;
  }
  // Without a scan, nothing lost would be no finding.
  const isScanned = found.processes.every(({ scan }) => scan?.at_exit && !scan.running_threads);
  return {
    key: title,
    title,
    ours: isScanned ? show(ours) : "no full scan",
    witness,
    bound: `within ${TOLERANCE * 100}%`,
    holds: isScanned && Math.abs(ours - truth) <= TOLERANCE * truth,
  };
}
