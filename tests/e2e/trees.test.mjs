// One recording holds a whole process tree, and the summary shows it over time.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { place } from "./attach_harness.mjs";
import { compile, preload, prof, record, report, scratch, stacks, sum, until } from "./harness.mjs";
import { totalOf } from "./known_answers.mjs";

const SOURCE = "trees/starts_children_every_way.c";

const CHILDREN = {
  fork: ["exited", 2, null],
  exec: ["exited", 3, null],
  vfork: ["exited", 4, null],
  spawn: ["exited", 5, null],
  killed: ["killed", 9, null],
  cleared: ["exited", 6, "environment"],
  "static-exec": ["exited", 7, "static"],
  "static-vfork": ["exited", 8, "static"],
};

for (const [name, observe] of Object.entries({ record, preload })) {
  test(`every child has its parent, arguments, ending and exact CPU time (${name})`, () => {
    const copy = path.join(scratch(), "static_copy");
    fs.copyFileSync(compile(SOURCE, { flags: ["-O2", "-static"] }), copy);
    const { stdout, file } = observe([compile(SOURCE), copy]);
    if (observe === record) fs.rmSync(copy);
    const told = (way, what) => Number(stdout.match(new RegExp(`^${way} ${what} (\\d+)`, "m"))[1]);
    const { processes, warnings, total } = report(file);
    const [parent] = processes;
    assert.equal(processes.length, 1 + Object.keys(CHILDREN).length);

    for (const [way, expected] of Object.entries(CHILDREN)) {
      const child = processes.find(({ pid }) => pid === told(way, "pid"));
      assert.deepEqual([child.ending, child.status, child.unprofiled], expected, way);
      assert.equal(child.parent_pid, parent.pid);
      assert.equal(child.cpu_us + child.profiler_cpu_us, told(way, "cpu"), way);
      assert.ok(parent.start_us < child.start_us && child.start_us < child.end_us, way);
      if (way !== "fork") assert.match(child.command, new RegExp(` ${way} \\w+$`));
      assert.equal(child.missing_cpu_us >= 30000, child.unprofiled !== null, way);
    }
    const profiled = sum(processes.map((each) => each.cpu_us - each.missing_cpu_us));
    assert.ok(Math.abs(total / profiled - 1) < 0.01, `${total} of ${profiled}`);
    const causes = warnings.map(({ cause }) => cause).join("\n");
    assert.match(causes, /\(statically linked\): static_copy ×2\. The graphs lack [\d.]+ ms/);
    assert.match(causes, /\(started with a cleared environment\): starts_children_every_way\./);
  });
}

// The last file is slow, and is linked only after the rest, so it runs alone.
function makeProject(count) {
  const folder = scratch();
  const names = Array.from({ length: count }, (_, i) => `f${i}`);
  for (const name of names)
    fs.writeFileSync(`${folder}/${name}.c`, `int ${name}(void) { return 1; }`);
  const functions = Array.from(
    { length: 400 },
    (_, i) => `int g${i}(int n) { int s = 0; while (n--) s += n * n % ${i + 3}; return s; }`,
  );
  fs.writeFileSync(`${folder}/slow.c`, functions.join("\n"));
  const objects = names.map((name) => `${name}.o`).join(" ");
  fs.writeFileSync(`${folder}/Makefile`, `slow.o: ${objects}\n%.o: %.c\n\t@gcc -O2 -c $<\n`);
  return folder;
}

test("a build loses no process, and its summary names the file that ran alone", () => {
  const FILES = 20;
  const env = { MAKEFLAGS: "", MAKELEVEL: "" };
  const { status, stderr, file } = record(["make", "-j2"], { cwd: makeProject(FILES), env });
  assert.equal(status, 0, stderr);
  assert.match(stderr, /^make -j2: exit 0, .* CPU, 64 commands, \d\.\d of \d+ cores? used/);
  assert.match(
    stderr,
    /^ELAPSED +CPU +COMMAND +0 +[\d.]+ m?s\n.* gcc -O2 -c slow\.c +\|\.*#+\.*\|$/m,
  );
  assert.match(stderr, /^From .* to .* only `gcc -O2 -c slow\.c` was running\.$/m);
  assert.match(stderr, /^CPU by program: cc1 .* \(×21\)/m);
  assert.ok(stderr.trimEnd().split("\n").length <= 28, stderr);

  const { jobs, programs, processes } = report(file);
  assert.equal(jobs.length, FILES + 1);
  const counts = Object.fromEntries(programs.map((each) => [each.name, each.process_count]));
  assert.deepEqual(counts, { cc1: FILES + 1, as: FILES + 1, gcc: FILES + 1, make: 1 });
  assert.ok(processes.every((each) => each.ending === "exited" && each.status === 0));

  const chosen = report(file, "cpu", ["--process", "f19.c"]);
  assert.deepEqual(chosen.processes.map(({ name }) => name).sort(), ["cc1", "gcc"]);
  const grouped = stacks(file, "cpu", ["--group-by", "process"]);
  assert.equal(new Set(grouped.map(({ frames }) => frames[0])).size, processes.length);
  assert.equal(totalOf(grouped), report(file).total);
});

test("children's output of any size passes straight through", () => {
  const { stdout, stderr } = record(["sh", "-c", "seq 3000000 | cat; seq 100000 >&2"], {
    flags: ["--quiet"],
  });
  assert.deepEqual([stdout.length, stderr.length], [22888896, 588895]);
});

test("a wait names the child that it is for", () => {
  const { file } = record(["sh", "-c", "sleep 0.5; true"]);
  const waits = report(file, "offcpu", ["--process", "^sh"]).sites.map(({ on }) => on);
  assert.ok(waits.includes("child `sleep 0.5`"), waits.join());
});

test("a daemon does not hold up the recording, and can be attached to later", async (t) => {
  const here = place(t);
  const script = "setsid sleep 1000 </dev/null >/dev/null 2>&1 & echo $!";
  const { status, stdout } = record(["sh", "-c", script], { env: here.env });
  const pid = Number(stdout);
  t.after(() => process.kill(pid, "SIGKILL"));
  assert.equal(status, 0);
  await until(() => prof(["ps"], { env: here.env }).stdout.includes("sleep 1000"));
  const attached = await here.attach(pid, ["--duration", "200ms"]);
  assert.equal((await attached.finished()).command, "sleep 1000");
});
