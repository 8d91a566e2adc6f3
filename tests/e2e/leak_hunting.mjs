// What the leak tests share: verdicts as JSON, other allocators, and services in standby.
import assert from "node:assert/strict";
import path from "node:path";
import { compile, prof, run, shim, start } from "./harness.mjs";

// `prof leaks --format json`, parsed.
export function leaks(args, options) {
  const result = prof(["leaks", "--format", "json", ...args], options);
  assert.equal(result.status, 0, result.stderr);
  return JSON.parse(result.stdout);
}

// The bytes with a verdict whose stacks hold the named function, or all of them.
export function bytesOf({ sites }, verdict, name) {
  return sites
    .filter((site) => site.verdict === verdict && (!name || site.stack.includes(name)))
    .reduce((sum, { bytes }) => sum + bytes, 0);
}

// Definitely and indirectly lost bytes. The command may start with more of valgrind's flags.
export function lostByValgrind(command, options) {
  const flags = ["--leak-check=summary", "--fair-sched=yes", "--read-inline-info=no"];
  const { status, stderr } = run(["valgrind", ...flags, ...command], options);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /LEAK SUMMARY|no leaks are possible/);
  const figures = [...stderr.matchAll(/(?:definitely|indirectly) lost: ([\d,]+)/g)];
  return figures.reduce((sum, [, bytes]) => sum + Number(bytes.replaceAll(",", "")), 0);
}

export function inStandby(test, command, env = {}) {
  return start(test, command, { env: { LD_PRELOAD: shim, PROF_MODE: "standby", ...env } });
}

const LIBRARIES = ["libjemalloc.so.2", "libtcmalloc_minimal.so.4", "libmimalloc.so.2"];

// Each way of getting each allocator into a program: `build(source)` gives the program, and
// `preload` is for LD_PRELOAD.
export const allocators = LIBRARIES.flatMap((library) => {
  const file = path.resolve(run(["gcc", `-print-file-name=${library}`]).stdout.trim());
  const linked = { flags: ["-O2", "-Wl,--no-as-needed", file] };
  return [
    { name: `${library} linked`, build: (source) => compile(source, linked), preload: shim },
    { name: `${library} after the shim`, build: compile, preload: `${shim}:${file}` },
    { name: `${library} before the shim`, build: compile, preload: `${file}:${shim}` },
  ];
});
