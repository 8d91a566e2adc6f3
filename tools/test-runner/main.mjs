// Runs test suites side by side, and ends with a line for each failure and one that sums them.
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { isExpectedSkip } from "./expected_skips.mjs";
import { runSuite } from "./suites.mjs";

const USAGE = `usage: node tools/test-runner/main.mjs [--sanitized SUITE]... [--collector PROF] SUITE...
A suite is a cmocka program or a node:test file. A sanitized one runs with PROF as its collector.
--alone SUITE, for one of those listed, runs it last and with no other beside it.
--strict fails each skipped test that expected_skips.mjs does not list.`;

// A report must never pass for one of prof's own exit statuses.
const SANITIZER_OPTIONS = {
  ASAN_OPTIONS: "abort_on_error=1",
  UBSAN_OPTIONS: "abort_on_error=1:print_stacktrace=1",
};

/** @typedef {{ file: string, label: string, variables: Record<string, string>, isAlone?: boolean }} Job */

/** @returns {{ jobs: Job[], isStrict: boolean }} */
function readArguments() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      alone: { type: "string", multiple: true },
      sanitized: { type: "string", multiple: true },
      collector: { type: "string" },
      strict: { type: "boolean" },
    },
  });
  const sanitized = values.sanitized ?? [];
  if (positionals.length + sanitized.length === 0) throw new Error("no suite given");
  if (sanitized.length > 0 && !values.collector) throw new Error("--sanitized needs --collector");
  const variables = { ...SANITIZER_OPTIONS, COLLECTOR: path.resolve(values.collector ?? "") };
  const jobs = [
    ...positionals.map((file) => ({
      file,
      label: file,
      variables: {},
      isAlone: values.alone?.includes(file),
    })),
    ...sanitized.map((file) => ({ file, label: `${file} (ASan, UBSan)`, variables })),
  ];
  return { jobs, isStrict: Boolean(values.strict) };
}

const total = { passed: 0, skipped: 0 };
/** @type {string[]} */
const failures = [];

/** @type {(outcome: import("./suites.mjs").Outcome) => import("./suites.mjs").Outcome} */
function failingUnexpectedSkips({ failed, skipped, ...rest }) {
  const unexpected = skipped.filter((title) => !isExpectedSkip(title));
  return {
    ...rest,
    failed: [...failed, ...unexpected.map((title) => `an unexpected skip: ${title}`)],
    skipped: skipped.filter(isExpectedSkip),
  };
}

/** @param {Job[]} queue Shared with the other workers. */
async function work(queue) {
  for (let job = queue.shift(); job; job = queue.shift()) {
    const startMs = Date.now();
    const outcome = await runSuite(job.file, job.variables);
    const { passed, failed, skipped, output } = isStrict
      ? failingUnexpectedSkips(outcome)
      : outcome;
    const seconds = ((Date.now() - startMs) / 1000).toFixed(1);
    const hasFailed = failed.length > 0;
    const tally = hasFailed ? `${failed.length} of ${passed + failed.length}` : passed;
    console.log(`${hasFailed ? "FAIL" : "ok  "} ${job.label}: ${tally} tests, ${seconds} s`);
    for (const title of skipped) console.log(`     skipped: ${title}`);
    if (hasFailed) console.log(output.trimEnd().replace(/^/gm, "     | "));
    failures.push(...failed.map((failure) => `${job.label}: ${failure}`));
    total.passed += passed;
    total.skipped += skipped.length;
  }
}

/** @type {Job[]} */
let jobs;
/** @type {boolean} */
let isStrict;
try {
  ({ jobs, isStrict } = readArguments());
} catch (error) {
  console.error(`test-runner: ${/** @type {Error} */ (error).message}\n${USAGE}`);
  process.exit(2);
}

// One worker more than there are cores, because many tests spend their time waiting.
const shared = jobs.filter(({ isAlone }) => !isAlone);
await Promise.all(Array.from({ length: os.availableParallelism() + 1 }, () => work(shared)));
await work(jobs.filter(({ isAlone }) => isAlone));
for (const failure of failures) console.log(`Failed: ${failure}`);
console.log(`${total.passed} passed, ${failures.length} failed, ${total.skipped} skipped`);
process.exitCode = failures.length > 0 ? 1 : 0;
