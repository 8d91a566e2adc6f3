// Runs one test program or file, and counts its results from the TAP that it writes.
import { spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

/**
 * @typedef {object} Outcome
 * @property {number} passed
 * @property {string[]} failed Each failed test, with the first line of its error.
 * @property {string[]} skipped Each skipped test, with its reason.
 * @property {string} output What the suite printed, for a reader.
 */

// Only a hang may reach this, however busy the machine is.
const HANG_MS = 15 * 60 * 1000;
const ERROR_LINE = /^ +error: (?:\|-\s+)?(.{1,300})/m;

/**
 * @param {string[]} command
 * @param {Record<string, string>} variables
 * @returns {Promise<{ problem: string | null, output: string }>}
 */
function execute([program, ...args], variables) {
  return new Promise((resolve) => {
    const child = spawn(program, args, {
      env: { ...process.env, ...variables },
      stdio: ["ignore", "pipe", "pipe"],
    });
    const watchdog = setTimeout(() => child.kill("SIGKILL"), HANG_MS);
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => (output += text));
    }
    child.on("error", (error) => (output += `${error.message}\n`));
    child.on("close", (status, signal) => {
      clearTimeout(watchdog);
      resolve({ problem: status === 0 ? null : `ended with ${signal ?? status}`, output });
    });
  });
}

/**
 * A suite that crashes or runs no test counts as one failure, whatever else it reported.
 * @param {string} tap
 * @param {{ problem: string | null, output: string }} ending
 * @returns {Outcome}
 */
function count(tap, { problem, output }) {
  /** @type {Outcome} */
  const outcome = { passed: 0, failed: [], skipped: [], output };
  for (const result of tap.split(/^ *(?=(?:not )?ok \d)/m)) {
    const [, verdict, title] = result.match(/^(ok|not ok) \d+ (?:- )?(.*)/) ?? [];
    if (!verdict) continue;
    if (/(^| )# (SKIP|TODO)\b/.test(title)) outcome.skipped.push(title);
    else if (verdict === "ok") outcome.passed++;
    else outcome.failed.push([title, result.match(ERROR_LINE)?.[1]].filter(Boolean).join(": "));
  }
  const isEmpty = outcome.passed + outcome.skipped.length === 0;
  if (outcome.failed.length === 0 && (problem || isEmpty)) {
    outcome.failed.push(`the suite ${problem ?? "ran no test"}`);
  }
  return outcome;
}

/**
 * Runs a node:test file, or else a cmocka program.
 * @param {string} file
 * @param {Record<string, string>} variables
 * @returns {Promise<Outcome>}
 */
export async function runSuite(file, variables) {
  if (!file.endsWith(".mjs")) {
    const ending = await execute([file], { ...variables, CMOCKA_MESSAGE_OUTPUT: "TAP" });
    return count(ending.output, ending);
  }
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "prof-tap-"));
  const tapFile = path.join(folder, "tap");
  fs.writeFileSync(tapFile, "");
  const reporters = [
    ...["--test-reporter=spec", "--test-reporter-destination=stdout"],
    ...["--test-reporter=tap", `--test-reporter-destination=${tapFile}`],
  ];
  const ending = await execute([process.execPath, ...reporters, file], variables);
  const tap = fs.readFileSync(tapFile, "utf8");
  fs.rmSync(folder, { recursive: true });
  return count(tap, ending);
}
