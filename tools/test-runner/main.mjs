// Runs test suites side by side, and ends with one line that sums them.
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { runSuite } from "./suites.mjs";

const USAGE = `usage: node tools/test-runner/main.mjs [--sanitized SUITE]... [--collector PROF] SUITE...
A suite is a cmocka program or a node:test file. A sanitized one runs with PROF as its collector.
--alone SUITE, for one of those listed, runs it last and with no other beside it.`;

// A report must never pass for one of prof's own exit statuses.
const SANITIZER_OPTIONS = {
  ASAN_OPTIONS: "abort_on_error=1",
  UBSAN_OPTIONS: "abort_on_error=1:print_stacktrace=1",
};

/** @typedef {{ file: string, label: string, variables: Record<string, string>, isAlone?: boolean }} Job */

/** @returns {Job[]} */
function jobsFromArguments() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      alone: { type: "string", multiple: true },
      sanitized: { type: "string", multiple: true },
      collector: { type: "string" },
    },
  });
  const sanitized = values.sanitized ?? [];
  if (positionals.length + sanitized.length === 0) throw new Error("no suite given");
  if (sanitized.length > 0 && !values.collector) throw new Error("--sanitized needs --collector");
  const variables = { ...SANITIZER_OPTIONS, COLLECTOR: path.resolve(values.collector ?? "") };
  return [
    ...positionals.map((file) => ({
      file,
      label: file,
      variables: {},
      isAlone: values.alone?.includes(file),
    })),
    ...sanitized.map((file) => ({ file, label: `${file} (ASan, UBSan)`, variables })),
  ];
}

const total = { passed: 0, failed: 0, skipped: 0 };
/** @type {string[]} */
const failedLabels = [];

/** @param {Job[]} queue Shared with the other workers. */
async function work(queue) {
  for (let job = queue.shift(); job; job = queue.shift()) {
    const startMs = Date.now();
    const { passed, failed, skipped, output } = await runSuite(job.file, job.variables);
    const seconds = ((Date.now() - startMs) / 1000).toFixed(1);
    const tally = failed ? `${failed} of ${passed + failed} tests` : `${passed} tests`;
    console.log(`${failed ? "FAIL" : "ok  "} ${job.label}: ${tally}, ${seconds} s`);
    for (const title of skipped) console.log(`     skipped: ${title}`);
    if (failed) {
      console.log(output.trimEnd().replace(/^/gm, "     | "));
      failedLabels.push(job.label);
    }
    total.passed += passed;
    total.failed += failed;
    total.skipped += skipped.length;
  }
}

/** @type {Job[]} */
let jobs;
try {
  jobs = jobsFromArguments();
} catch (error) {
  console.error(`test-runner: ${/** @type {Error} */ (error).message}\n${USAGE}`);
  process.exit(2);
}

// One worker more than there are cores, because many tests spend their time waiting.
const shared = jobs.filter(({ isAlone }) => !isAlone);
await Promise.all(Array.from({ length: os.availableParallelism() + 1 }, () => work(shared)));
await work(jobs.filter(({ isAlone }) => isAlone));
if (failedLabels.length > 0) console.log(`Failures in: ${failedLabels.join(", ")}`);
console.log(`${total.passed} passed, ${total.failed} failed, ${total.skipped} skipped`);
process.exitCode = total.failed > 0 ? 1 : 0;
