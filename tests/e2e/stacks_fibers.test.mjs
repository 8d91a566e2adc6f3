// A fiber's stack is whole when it reaches the fiber's own entry.
import assert from "node:assert/strict";
import { test } from "node:test";
import { record, stacks } from "./harness.mjs";
import { script, SYSTEM_PYTHON } from "./pythons.mjs";

function stacksOf(command) {
  const { status, stderr, file } = record(command, { flags: ["--cpu-hz", "250"] });
  assert.equal(status, 0, stderr);
  return stacks(file).map(({ frames }) => frames);
}

function rootsOf(all, name) {
  return [...new Set(all.filter((frames) => frames.includes(name)).map((frames) => frames[0]))];
}

test("a greenlet's stack starts at its entry, and the main one's at the program's", () => {
  const burning = stacksOf([SYSTEM_PYTHON, script("greenlets")]).filter((frames) =>
    frames.includes("burn"),
  );
  assert.match(rootsOf(burning, "work").join(), /^_?greenlet[^,]*$/);
  assert.deepEqual(rootsOf(burning, "take_turns"), ["_start"]);
});

test("a PHP fiber's stack starts at its entry", () => {
  const source = `(new Fiber(function () {
    do { crypt("a", '$6$rounds=20000$b$'); $used = getrusage(); }
    while ($used["ru_utime.tv_sec"] + $used["ru_utime.tv_usec"] / 1e6 < 0.4);
  }))->start();`;
  const roots = rootsOf(stacksOf(["php", "-r", source]), "php_crypt");
  assert.equal(roots.length, 1, roots.join());
  assert.ok(!["[truncated]", "_start"].includes(roots[0]), roots[0]);
});
