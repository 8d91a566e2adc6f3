// `LD_PRELOAD=libprof.so ./app`, with no collector.
import assert from "node:assert/strict";
import crypto from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { compile, report, run, scratch, shim } from "./harness.mjs";

const BUSY = "web/works_waits_and_allocates.c";

// Runs a command in a new folder. The result also has `folder`, and the `files` left in it.
function alone(command, env = {}, folder = scratch()) {
  const result = run(command, { cwd: folder, env: { LD_PRELOAD: shim, ...env } });
  return { ...result, folder, files: fs.readdirSync(folder).sort() };
}

test("a process tree leaves one private file, and prints one line that names it", () => {
  const { status, stdout, stderr, pid, folder, files } = alone([
    "sh",
    "-c",
    "cd /; /bin/echo one; (/bin/echo two); exit 3",
  ]);
  assert.deepEqual([status, stdout, files], [3, "one\ntwo\n", [`sh-${pid}.prof`]]);
  assert.equal(
    stderr,
    `prof: recording to sh-${pid}.prof; read it with \`prof report sh-${pid}.prof\`, ` +
      `or watch with \`prof top ${pid}\`\n`,
  );
  const file = path.join(folder, files[0]);
  assert.equal(fs.statSync(file).mode & 0o777, 0o600);
  const commands = report(file).processes.map(({ command }) => command);
  assert.ok(commands.includes("/bin/echo one") && commands.includes("/bin/echo two"), commands);
});

test("PROF_OUTPUT takes patterns, and missing folders are made", () => {
  const { pid, folder } = alone(["true"], { PROF_OUTPUT: "a/b/{name}.{pid}.{timestamp}.prof" });
  const [name] = fs.readdirSync(path.join(folder, "a/b"));
  assert.match(name, new RegExp(`^true\\.${pid}\\.\\d{8}-\\d{6}\\.prof$`));
});

test("a file or link that is in the way is left alone", () => {
  const folder = scratch();
  fs.writeFileSync(path.join(folder, "run.prof"), "precious");
  fs.symlinkSync("run.prof", path.join(folder, "run-2.prof"));
  const { files, stderr } = alone(["true"], { PROF_OUTPUT: "run.prof" }, folder);
  assert.deepEqual(files, ["run-2.prof", "run-3.prof", "run.prof"]);
  assert.match(stderr, /recording to run-3\.prof/);
  assert.equal(fs.readFileSync(path.join(folder, "run.prof"), "utf8"), "precious");
});

test("an output that cannot be created gets one line, and the program runs", () => {
  const { stdout, stderr } = alone(["sh", "-c", "/bin/echo ran"], { PROF_OUTPUT: "/proc/x.prof" });
  assert.equal(stdout, "ran\n");
  assert.match(stderr, /^prof: cannot create \/proc\/x\.prof: .*set PROF_OUTPUT.*\n$/);
});

for (const [variable, value, fallback] of [
  ["PROF_CPU_HZ", "fast", "99"],
  ["PROF_WALL_HZ", "-1", "49"],
  ["PROF_HEAP", "0", "auto"],
  ["PROF_MAX_SIZE", "1T", "1G"],
  ["PROF_MODE", "Record", "record"],
]) {
  test(`${variable}=${value} gets one line for the whole tree, and the default`, () => {
    const { status, stderr, files } = alone(["sh", "-c", "/bin/true; /bin/true"], {
      [variable]: value,
    });
    const complaints = stderr.split("\n").filter((line) => line.includes(variable));
    assert.deepEqual([status, files.length, complaints.length], [0, 1, 1], stderr);
    assert.match(complaints[0], new RegExp(`expected .*Using ${fallback}$`));
  });
}

test("PROF_QUIET and standby print nothing, and standby writes nothing", () => {
  const quiet = alone(["true"], { PROF_QUIET: "1" });
  assert.deepEqual([quiet.stderr, quiet.files.length], ["", 1]);
  const standby = alone(["true"], { PROF_MODE: "standby" });
  assert.deepEqual([standby.stderr, standby.files], ["", []]);
});

test("at PROF_MAX_SIZE the file stops growing, and says so", () => {
  const { status, folder } = alone(["/usr/bin/python3", "-c", "import json"], {
    PROF_OUTPUT: "run.prof",
    PROF_MAX_SIZE: "4k",
    PROF_HEAP: "exact",
  });
  const file = path.join(folder, "run.prof");
  assert.equal(status, 0);
  assert.ok(fs.statSync(file).size <= 4096);
  assert.ok(report(file).warnings.some(({ code }) => code === "size-limit"));
});

test("a process whose first chunk does not fit gives the size limit as the cause", () => {
  const command = ["true", crypto.randomBytes(8192).toString("base64")];
  const { folder } = alone(command, { PROF_OUTPUT: "run.prof", PROF_MAX_SIZE: "4k" });
  const { processes, warnings } = report(path.join(folder, "run.prof"));
  assert.deepEqual([processes, warnings.map(({ code }) => code)], [[], ["size-limit"]]);
});

for (const [variable, value, type] of [
  ["PROF_CPU_HZ", "0", "cpu"],
  ["PROF_WALL_HZ", "0", "wall"],
  ["PROF_HEAP", "off", "alloc"],
]) {
  test(`${variable}=${value} turns off only that profile`, () => {
    const { folder } = alone([compile(BUSY)], { PROF_OUTPUT: "run.prof", [variable]: value });
    for (const other of ["cpu", "wall", "alloc"]) {
      const { total, warnings } = report(path.join(folder, "run.prof"), other);
      if (other === type) assert.deepEqual([total, warnings[0].code], [0, "turned-off"]);
      else assert.ok(total > 0, other);
    }
  });
}
