// Language runtimes do the same under the shim, and still yield samples. Sanitizers are left alone.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { compile, preload, report, scratch } from "./harness.mjs";
import { lazily, sampled, source, succeed, testCommand } from "./software_harness.mjs";

// Builds once, in a folder of its own, and gives the path of `product` there.
function built(product, command) {
  return lazily(() => {
    const cwd = scratch();
    succeed(command, { cwd, env: { GOCACHE: path.join(cwd, "cache"), CGO_ENABLED: "1" } });
    return path.join(cwd, product);
  });
}

testCommand({
  name: "python3 with multiprocessing and asyncio",
  command: () => ["/usr/bin/python3", "-B", source("pools_and_coroutines.py")],
  expected: /"status":0.*fork \[.*spawn \[.*forkserver \[.*child.* 4.*True/,
  check: sampled("python3", /^<module>$/m),
});

testCommand({
  name: "node",
  command: () => [process.execPath, source("workers_and_children.mjs")],
  expected: /"status":0.*(\d+) \[ \1 \] [0-9a-f]{32}.*child/,
  check: sampled("workers_and_children", /^v8::/m),
});

const classes = built(".", ["javac", "-d", ".", source("ThreadsAndFaults.java")]);
testCommand({
  name: "java",
  command: () => ["java", "-cp", classes(), "ThreadsAndFaults"],
  expected: /"status":0.*\d{7}\\noverflowed\\n4/,
  check: sampled("ThreadsAndFaults"),
});

const goProgram = built("cgo", ["go", "build", "-o", "cgo", source("preempts_and_calls_c.go")]);
testCommand({
  name: "Go with cgo",
  command: () => [goProgram()],
  expected: /"status":0.*(1249975000\\n){10}exit status 4/,
  check: sampled("cgo", /^main\.spin$/m),
});

const rustProgram = built("rust", [
  "rustc",
  "-O",
  "-g",
  "-o",
  "rust",
  source("threads_and_panics.rs"),
]);
testCommand({
  name: "Rust",
  command: () => [rustProgram()],
  expected: /"status":0.*(Ok\(50021\)\\n){3}true.*panicked/,
  check: sampled("rust", /::tally$/m),
});

// A sanitizer's symbolizer is an ordinary program, and may leave a recording of itself.
function assertLeftAlone(file) {
  const processes = fs.existsSync(file) ? report(file).processes : [];
  assert.deepEqual(
    processes.filter(({ name }) => !name.includes("symbolizer")),
    [],
  );
}

// gcc links the sanitizer's runtime as a library, and clang puts it in the program.
for (const compiler of ["gcc", "clang"]) {
  const flags = ["-O1", "-fsanitize=address"];
  const program = () => compile("software/overflows_on_request.c", { compiler, flags });
  test(`the shim says once why it steps aside from ${compiler}'s ASan`, () => {
    const { stderr } = preload([program()], { env: { PROF_QUIET: undefined } });
    assert.match(stderr, /^prof: not profiling .*built with a sanitizer.*\n$/);
  });
  testCommand({
    name: `a sound program with ${compiler}'s ASan`,
    command: () => [program()],
    expected: /"status":0.*sound/,
    check: assertLeftAlone,
  });
  testCommand({
    name: `an overflow that ${compiler}'s ASan catches`,
    command: () => [program(), "overflow"],
    // The rest of the report is addresses.
    tidy: (text) => text.match(/AddressSanitizer: [a-z-]+|WRITE of size \d+/g)?.join() ?? text,
    expected: /"status":1.*heap-buffer-overflow,WRITE of size 101/,
    check: assertLeftAlone,
  });
}
