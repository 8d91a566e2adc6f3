// `make outside-tests`: each of Python's own tests must end the same with the shim as without.
import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import fs from "node:fs";
import { report, scratch, shim, start } from "./harness.mjs";

const MODULES = ["signal", "os", "subprocess", "threading", "select", "socket"];
const HANG_SECONDS = "900";

// The tests rename the host and look up names, so they get a host name and a network of their own,
// with only loopback. VSOCK would lead out of that.
const ISOLATED = ["unshare", "--map-root-user", "--net", "--uts", "sh", "-c"];
const WITH_LOOPBACK = 'PATH=$PATH:/usr/sbin:/sbin ifconfig lo up && exec env "$@"';
const RUNNER = ["/usr/bin/python3.11", "-m", "test", "--ignore", "*VSOCK*"];

// Gives each test's outcome by name, and what the runner printed.
async function outcomes(context, module, variables) {
  const cwd = scratch();
  const results = path.join(cwd, "results.xml");
  const flags = ["--verbose3", "--timeout", HANG_SECONDS, "--junit-xml", results];
  const command = [...ISOLATED, WITH_LOOPBACK, "sh", ...variables, ...RUNNER, ...flags, module];
  const running = start(context, command, { cwd, stdio: ["ignore", "pipe", "pipe"] });
  await running.ended;
  assert.ok(fs.existsSync(results), running.output);
  const byName = new Map();
  for (const entry of fs.readFileSync(results, "utf8").split("<testcase ").slice(1)) {
    const outcome = entry.match(/<(skipped|failure|error)\b/)?.[1] ?? "passed";
    byName.set(entry.match(/name="(.*?)"/)?.[1], outcome);
  }
  return { byName, output: running.output };
}

function tally({ byName }) {
  const all = [...byName.values()];
  const count = (outcome) => all.filter((each) => each === outcome).length;
  return [...new Set(all)].map((outcome) => `${count(outcome)} ${outcome}`).join(", ");
}

for (const module of MODULES.map((name) => `test_${name}`)) {
  test(module, async (context) => {
    const file = path.join(scratch(), "run.prof");
    const [plain, profiled] = await Promise.all([
      outcomes(context, module, []),
      outcomes(context, module, [`LD_PRELOAD=${shim}`, `PROF_OUTPUT=${file}`, "PROF_QUIET=1"]),
    ]);
    context.diagnostic(`plain: ${tally(plain)}; with the shim: ${tally(profiled)}`);
    assert.ok([...plain.byName.values()].includes("passed"), plain.output);

    const differences = [...new Set([...plain.byName.keys(), ...profiled.byName.keys()])]
      .map((name) => [name, plain.byName.get(name), profiled.byName.get(name)])
      .filter(([, before, after]) => before !== after)
      .map(([name, before, after]) => `${name}: ${before}, but with the shim ${after}`);
    const tracebacks = profiled.output.match(/^={70}\n[^]*/m)?.[0];
    assert.equal(differences.length, 0, [...differences, tracebacks].join("\n"));
    assert.ok(report(file, "wall").samples > 0, "the shim took no samples");
  });
}
