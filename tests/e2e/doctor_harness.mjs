// What the tests of `prof doctor` share.
import assert from "node:assert/strict";
import { collector, run, scratch } from "./harness.mjs";

// Gives the JSON, with `codes` for its warnings and problems, and `find(code)` for any one check.
// `command` is what stands for prof.
export function doctor(args = [], { command = [collector], ...options } = {}) {
  const line = [...command, "doctor", "--format", "json", ...args.map(String)];
  const result = run(line, { cwd: scratch(), ...options });
  assert.equal(result.stderr, "");
  const json = JSON.parse(result.stdout);
  assert.equal(json.schema, 1);
  assert.equal(result.status, json.problem_count ? 1 : 0);
  for (const { cause, next_step } of json.warnings) assert.ok(cause && next_step, result.stdout);
  return {
    ...json,
    status: result.status,
    codes: json.warnings.filter(({ level }) => level !== "note").map(({ code }) => code),
    find: (code) => [...json.warnings, ...json.passed].find((check) => check.code === code),
  };
}

// The doctor must have made the diagnosis, at that level, in words that match.
export function assertFound(found, level, code, words) {
  const check = found.find(code);
  assert.equal(check?.level, level, `${code} in ${JSON.stringify(found.warnings)}`);
  assert.match(`${check.cause}\n${check.next_step}`, words);
  if (level === "problem") assert.equal(found.status, 1);
}
