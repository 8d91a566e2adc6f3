// The summary names the user's line, and an empty profile names its cause.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { compile, isRoot, prof, record, report } from "./harness.mjs";
import { lineOf } from "./source_lines.mjs";

const firstWarning = (file, type) => report(file, type).warnings[0].code;

test("one screen names each wait, the leak and the idle threads", () => {
  const source = "summary/server_with_a_pool.c";
  const { stderr, file } = record([compile(source)]);
  const place = (name, verb) =>
    `${name}  server_with_a_pool.c:${lineOf(source, `${name} ${verb}`)}`;
  assert.match(
    stderr,
    /^server_with_a_pool: exit 0, .* 6 threads \(4 idle throughout\), 100% comp/,
  );
  assert.match(stderr, new RegExp(`mutex db_lock, held by "gc" +${place("db_get", "waits")} `));
  assert.match(
    stderr,
    new RegExp(`^1.00 MiB .*${place("parse_header", "allocates")} \\(via xmalloc\\) ← main$`, "m"),
  );
  assert.match(stderr, /^CPU .*\n.* burn {2}target\.h:\d+/m);
  assert.match(stderr, /Only \d+ CPU samples: shares may be off by \d+ points\. Run it longer/);
  assert.doesNotMatch(stderr, /take_job/);
  assert.ok(stderr.trimEnd().split("\n").length <= 24, stderr);
  const pipe = report(file, "wall").sites.find(({ on }) => on.startsWith("read, pipe"));
  assert.deepEqual([pipe.name, pipe.line], ["call_backend", lineOf(source, "call_backend waits")]);
});

test("a sampler that is off says so", () => {
  const flags = ["--cpu-hz", "0", "--wall-hz", "0", "--heap", "off"];
  const { stderr, file } = record([compile("symbols/inlined_call.c")], { flags });
  for (const sampler of ["CPU", "Wall", "Heap"]) {
    assert.match(stderr, new RegExp(`^${sampler} sampling was turned off`, "m"));
  }
  for (const type of ["cpu", "offcpu", "live"])
    assert.equal(firstWarning(file, type), "turned-off");
  const folded = prof(["report", file, "--format", "folded"]);
  assert.deepEqual([folded.status, folded.stdout], [0, ""]);
  assert.match(folded.stderr, /turned off.*--cpu-hz/);
});

test("a static program runs, and is named as the cause, once", () => {
  const program = compile("symbols/inlined_call.c", { flags: ["-static"] });
  const { status, stderr, file } = record([program]);
  assert.equal(status, 0);
  assert.equal(stderr.match(/statically linked/g).length, 1);
  assert.equal(firstWarning(file, "alloc"), "static-program");
  assert.match(
    record(["env", program]).stderr,
    /Not profiled \(statically linked\): inlined_call\./,
  );
});

test("a setgid program is named as the cause", (t) => {
  if (!isRoot) return t.skip("only root can give a file to another group");
  const program = compile("symbols/inlined_call.c", { flags: ["-O1"] });
  fs.chownSync(program, 0, 65534);
  fs.chmodSync(program, 0o2750);
  const json = report(record([program]).file);
  if (json.process_count) return t.skip("this file system or sandbox ignores the setgid bit");
  assert.equal(json.warnings[0].code, "setuid-program");
});

test("an allocator in the executable is not taken for a clean heap", () => {
  const { stderr, file } = record([compile("summary/has_its_own_malloc.c")]);
  assert.match(stderr, /its own malloc/);
  assert.equal(firstWarning(file, "live"), "allocator-in-program");
});

test("a command is shown as a shell would need it", () => {
  assert.match(record(["true", "*.c"]).stderr, /^true '\*\.c': exit 0/);
});

test("control codes in arguments do not reach the terminal", () => {
  const { stderr } = record(["true", "\x1b]0;title\x07\n"]);
  assert.ok(stderr.startsWith("true '\\x1b]0;title\\x07\\x0a': exit 0"), stderr);
});
