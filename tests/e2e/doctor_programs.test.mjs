// `prof doctor` on commands and on running processes.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { place, service, stop } from "./attach_harness.mjs";
import { assertFound, doctor } from "./doctor_harness.mjs";
import { NOBODY, compile, isRoot, prof, run, scratch } from "./harness.mjs";

const needsRoot = { skip: !isRoot && "only root can act for another user" };
const build = (...flags) => compile("doctor/leaves_a_mark.c", { flags });
const library = (...flags) => build("-shared", "-fPIC", ...flags);
const linkedWith = (file) => build("-Wl,--no-as-needed", file);

function copyOf(file, name = "app") {
  const copy = path.join(scratch(), name);
  fs.copyFileSync(file, copy);
  return copy;
}

function script(text, mode = 0o755) {
  const file = path.join(scratch(), "script");
  fs.writeFileSync(file, text, { mode });
  return file;
}

test("a sound program passes, and no code of its own or of its libraries is run", () => {
  const cwd = scratch();
  const program = linkedWith(library());
  const found = doctor(["--", program, "--port", "80"], { cwd });
  assert.deepEqual(found.codes, doctor().codes);
  assert.ok(found.find("program") && found.find("symbols"));
  const audited = doctor([build(`-Wl,--audit,${library()}`)], { cwd });
  assertFound(audited, "note", "libraries-unchecked", /audit/);
  assert.deepEqual(fs.readdirSync(cwd), []);
  run([program], { cwd });
  assert.deepEqual(fs.readdirSync(cwd), ["ran"]);
});

for (const [flag, level, code, words] of [
  ["-static", "problem", "static-program", /Link it dynamically/],
  ["-static-pie", "problem", "static-program", /Link it dynamically/],
  ["-Wl,-I/lib/ld-musl-x86_64.so.1", "problem", "foreign-program", /glibc/],
  ["-fsanitize=address", "problem", "sanitized-program", /without -fsanitize/],
  ["-s", "warning", "no-symbols", /do not strip/],
  ["-g0", "warning", "no-lines", /-g/],
  ["-g0 -fno-asynchronous-unwind-tables", "warning", "no-unwind-tables", /-fasynchronous/],
  ["-Wl,--build-id=none", "note", "no-build-id", /--build-id/],
]) {
  test(`a program built with ${flag}`, () =>
    assertFound(doctor([build(...flag.split(" "))]), level, code, words));
}

test("rules in .debug_frame will do", () =>
  assert.deepEqual(
    doctor([build("-fno-asynchronous-unwind-tables")]).codes,
    doctor([build()]).codes,
  ));

test("a program of the system's is not to be built again", () => {
  assertFound(doctor(["/usr/bin/xz"]), "warning", "no-symbols", /\nInstall its -dbgsym/);
});

test("an allocator inside the program", () => {
  const found = doctor([compile("summary/has_its_own_malloc.c")]);
  assertFound(found, "warning", "allocator-in-program", /own malloc/);
});

const gofmt = "/usr/lib/go/bin/gofmt";
test("Go programs", { skip: !fs.existsSync(gofmt) && "Go is not installed" }, () => {
  assertFound(doctor([gofmt]), "problem", "static-program", /Go's own pprof/);
  assertFound(doctor(["/usr/lib/go/bin/go"]), "warning", "go-program", /goroutines/);
});

test("a setuid program", needsRoot, () => {
  const program = copyOf(build());
  fs.chownSync(program, NOBODY, NOBODY);
  fs.chmodSync(program, 0o4755);
  assertFound(doctor([program]), "problem", "setuid-program", /setuid bit/);
});

test("a separate debug file counts", () => {
  const program = copyOf(build());
  run(["objcopy", "--only-keep-debug", program, `${program}.debug`]);
  run(["objcopy", "--strip-all", `--add-gnu-debuglink=${program}.debug`, program]);
  assert.ok(doctor([program]).find("symbols"));
  fs.rmSync(`${program}.debug`);
  assertFound(doctor([program]), "warning", "no-symbols", /in app\./);
});

test("libraries that are stripped, sanitized or missing", () => {
  const file = copyOf(library("-s"), "libmine.so");
  const program = linkedWith(file);
  assertFound(doctor([program]), "warning", "no-symbols", /libmine\.so/);
  fs.copyFileSync(library("-fsanitize=address"), file);
  assertFound(doctor([program]), "problem", "sanitized-program", /^libmine\.so/);
  fs.rmSync(file);
  assertFound(doctor([program]), "problem", "not-loadable", /libmine\.so/);
});

test("a script is judged by its interpreter", () => {
  for (const opening of ["#!", "#! /usr/bin/env -S A=1 "]) {
    const found = doctor([script(`${opening}${build("-static")} -x\n`)]);
    assertFound(found, "note", "script", /leaves_a_mark/);
    assertFound(found, "problem", "static-program", /leaves_a_mark/);
  }
  assertFound(doctor([script("#!/bin/sh\r\n")]), "problem", "not-found", /sh\\x0d.*\n.*Unix line/);
  const loop = script("");
  fs.writeFileSync(loop, `#!${loop}\n`);
  assertFound(doctor([loop]), "problem", "not-runnable", /all scripts/);
});

test("commands that cannot be run", () => {
  assertFound(doctor(["no-such-program"]), "problem", "not-found", /install it/);
  assertFound(doctor([script("", 0o644)]), "problem", "not-runnable", /chmod/);
  assertFound(doctor([script("\x7fELF")]), "problem", "unreadable-program", /build it again/);
  const cwd = path.dirname(build());
  assertFound(doctor(["--", "leaves_a_mark"], { cwd }), "problem", "not-found", /Write \.\//);
  const { stdout } = prof(["doctor", build("-static")]);
  assert.match(stdout, /^problem +leaves_a_mark is linked.*\n +Link it.*\n\n1 problem would/m);
});

test("a process with the shim passes by pid and by name, and is left on standby", async (t) => {
  const { env, serve } = place(t);
  const name = `with${process.pid}`;
  const target = await serve({ command: [copyOf(service(), name)] });
  for (const word of [target.pid, name]) {
    const found = doctor([word], { env });
    assertFound(found, "ok", "attachable", new RegExp(`\\(${target.pid}\\)`));
    assert.deepEqual(found.codes, doctor().codes);
  }
  await target.samplesAt(0);
  await stop(target.pid);
  assertFound(doctor([target.pid], { env }), "problem", "cannot-attach", /kill -CONT/);
});

test("a process without the shim is found by name, and its secrets are masked", async (t) => {
  const { env, serve } = place(t);
  const name = `without${process.pid}`;
  await serve({ command: [copyOf(service(), name), "--token=abc"], env: { LD_PRELOAD: "" } });
  assertFound(doctor([name], { env }), "problem", "cannot-attach", /\nLD_PRELOAD=.*token=\*\*\*/);
});

test("a running program that was deleted or replaced, and a library that was", async (t) => {
  const { env, serve, standby } = place(t);
  const [program, plugin] = [copyOf(service()), copyOf(library(), "libmine.so")];
  const preloads = { LD_PRELOAD: `${standby.LD_PRELOAD}:${plugin}` };
  const { pid } = await serve({ command: [program], env: preloads });
  fs.rmSync(program);
  fs.rmSync(plugin);
  const found = doctor([pid], { env });
  assertFound(found, "ok", "symbols", /has function names and source lines/);
  assertFound(found, "warning", "library-replaced", /libmine\.so/);
  fs.copyFileSync(build(), program);
  assertFound(doctor([pid], { env }), "ok", "symbols", /has function names and source lines/);
});

test("a process under a seccomp filter of its own", async (t) => {
  const { env, serve } = place(t);
  const command = [compile("doctor/forbids_memory_reads.c")];
  const { pid } = await serve({ command, env: { LD_PRELOAD: "" } });
  assertFound(doctor([pid], { env }), "warning", "seccomp", /sandbox/);
});

test("a process that is not dumpable", needsRoot, async (t) => {
  const { env, serve, home } = place(t);
  fs.chmodSync(home, 0o755);
  fs.copyFileSync(service(), path.join(home, "app"));
  const command = ["setpriv", `--reuid=${NOBODY}`, "./app"];
  const target = await serve({ command, env: { LD_PRELOAD: "" } });
  assert.equal(doctor([target.pid], { env }).find("not-dumpable"), undefined);
  target.tell("u");
  await target.printed(/undumpable 0/);
  assertFound(doctor([target.pid], { env }), "warning", "not-dumpable", /only root/);
});
