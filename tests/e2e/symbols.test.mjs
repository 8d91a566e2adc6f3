// Names come from the build that ran, or are plainly missing.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import {
  codesOf,
  compile,
  preload,
  prof,
  record,
  report,
  root,
  run,
  scratch,
  stacks,
} from "./harness.mjs";
import { lineOf } from "./source_lines.mjs";

const SOURCE = "symbols/inlined_call.c";
const FULL_STACK = "main;outer;middle;innermost";

function tool(...command) {
  const result = run(command);
  assert.equal(result.status, 0, result.stderr);
  return result.stdout;
}

// A copy that the test may strip, replace or delete.
function build(flags = ["-O2"]) {
  const program = path.join(scratch(), "app");
  fs.copyFileSync(compile(SOURCE, { flags }), program);
  return program;
}

// The stack of the larger allocation. In a stripped program, the smaller one shares it.
const framesOf = (file) => stacks(file, "alloc").find(({ weight }) => weight >= 1000).frames;
const codes = (file) => codesOf(report(file, "alloc"));

function assertFullyNamed(file) {
  assert.ok(framesOf(file).join(";").endsWith(FULL_STACK), framesOf(file).join(";"));
  const sites = report(file, "alloc").sites.map(({ name, file, line }) => [name, file, line]);
  const expected = (name) => [
    name,
    path.join(root, "tests/programs", SOURCE),
    lineOf(SOURCE, `${name} allocates`),
  ];
  assert.deepEqual(sites, [expected("innermost"), expected("outer")]);
}

for (const [compiler, ...flags] of [
  ["gcc", "-O0"],
  ["gcc", "-O2", "-no-pie", "-gdwarf-4"],
  ["gcc", "-O2", "-gz", "-Wl,--build-id=none"],
  ["gcc", "-O2", "-flto"],
  ["clang", "-O2"],
]) {
  test(`inlined calls and lines, from ${compiler} ${flags.join(" ")}`, () => {
    assertFullyNamed(record([compile(SOURCE, { compiler, flags })]).file);
  });
}

test("a stripped function is named by its start, until its debug file turns up", () => {
  const program = build();
  const start = tool("nm", program).match(/^0*([0-9a-f]+) t outer$/m)[1];
  const id = tool("readelf", "-n", program).match(/Build ID: (\w+)/)[1];
  const folder = scratch();
  const debugFile = path.join(folder, ".build-id", id.slice(0, 2), `${id.slice(2)}.debug`);
  fs.mkdirSync(path.dirname(debugFile), { recursive: true });
  tool("objcopy", "--only-keep-debug", program, debugFile);
  tool("strip", program);
  const { file, stderr } = record([program]);
  assert.equal(framesOf(file).at(-1), `app+0x${start}`);
  assert.match(stderr, /Symbols are missing from app\./);
  prof(["report", file], { env: { PROF_SYMBOL_PATH: `/nowhere:${folder}` } });
  assertFullyNamed(file);
  assert.deepEqual(codes(file), []);
});

for (const id of ["sha1", "none"]) {
  test(`a debug link is followed only to the same build (build id ${id})`, () => {
    const program = build(["-O2", `-Wl,--build-id=${id}`]);
    tool("objcopy", "--only-keep-debug", program, `${program}.debug`);
    tool("objcopy", "--strip-all", `--add-gnu-debuglink=${program}.debug`, program);
    assertFullyNamed(record([program]).file);
    tool(
      "objcopy",
      "--only-keep-debug",
      build(["-O0", `-Wl,--build-id=${id}`]),
      `${program}.debug`,
    );
    assert.match(framesOf(record([program]).file).at(-1), /^app\+0x/);
  });
}

test("names come from MiniDebugInfo, unless it is damaged", () => {
  const program = build();
  const [mini, packed] = [`${program}.mini`, `${program}.mini.xz`];
  tool("objcopy", "--only-keep-debug", program, mini);
  tool("objcopy", "--strip-all", "--keep-symbol=outer", "--keep-symbol=main", mini);
  tool("xz", mini);
  tool("objcopy", "--strip-all", `--add-section=.gnu_debugdata=${packed}`, program);
  assert.deepEqual(framesOf(record([program]).file).slice(-2), ["main", "outer"]);
  fs.truncateSync(packed, fs.statSync(packed).size >> 1);
  tool("objcopy", `--update-section=.gnu_debugdata=${packed}`, program);
  assert.match(framesOf(record([program]).file).at(-1), /^app\+0x/);
});

const warningsOf = (file) =>
  report(file, "alloc").warnings.map(
    ({ code, cause, next_step }) => `${code}: ${cause} ${next_step}`,
  );

// A newer libdw reads the form, and then there is nothing to warn of.
function assertReadOrExplained(file, pattern) {
  const warnings = warningsOf(file);
  if (!warnings.length) return assertFullyNamed(file);
  assert.match(warnings.join("\n"), pattern);
  assert.doesNotMatch(warnings.join("\n"), /with -g\b/);
}

test("zstd sections are read or blamed, even once the binary is gone", () => {
  const program = build(["-O2", "-Wl,--compress-debug-sections=zstd"]);
  const { file } = record([program]);
  fs.rmSync(program);
  assertReadOrExplained(file, /^no-lines: .*zstd sections of app\./);
});

test("split DWARF is read, and what is missing of it is named", () => {
  const cwd = scratch();
  const [program, object] = [path.join(cwd, "app"), path.join(cwd, "app.o")];
  const programs = path.join(root, "tests/programs");
  const flags = ["-O2", "-gdwarf-4", "-gsplit-dwarf", `-I${programs}`];
  tool("gcc", ...flags, "-c", path.join(programs, SOURCE), "-o", object);
  tool("gcc", object, "-o", program);
  assert.ok(
    framesOf(record([program]).file)
      .join(";")
      .endsWith(FULL_STACK),
  );
  tool("dwp", path.join(cwd, "app.dwo"), "-o", `${program}.dwp`);
  fs.rmSync(path.join(cwd, "app.dwo"));
  assertReadOrExplained(record([program]).file, /^no-inlined-calls: .*DWARF package/);
  fs.rmSync(`${program}.dwp`);
  assert.match(warningsOf(record([program]).file)[0], /^no-inlined-calls: .*\.dwo files of app/);
});

test("only what the user built without -g is to be built with it", () => {
  const adviceAt = (name, prepare = () => {}) => {
    const program = path.join(scratch(), name);
    fs.mkdirSync(path.dirname(program), { recursive: true });
    fs.copyFileSync(compile(SOURCE, { flags: ["-O2", "-g0"] }), program);
    prepare(program);
    return warningsOf(record([program]).file).join("\n");
  };
  assert.match(adviceAt("app"), /^no-lines: .* Build with -g\.$/);
  const linkAway = (program) => tool("objcopy", "--add-gnu-debuglink=/bin/sh", program);
  for (const advice of [
    adviceAt("site-packages/app"),
    adviceAt("lua5.4"),
    adviceAt("app", linkAway),
  ])
    assert.match(advice, /^no-lines: Source lines are missing from \S+ Install its -dbgsym/);
});

test("a recording opens after its binary is gone", () => {
  const program = build();
  const [recorded, preloaded] = [record([program]).file, preload([program]).file];
  assertFullyNamed(preloaded);
  const size = fs.statSync(preloaded).size;
  fs.rmSync(program);
  assertFullyNamed(recorded);
  assertFullyNamed(preloaded);
  assert.equal(fs.statSync(preloaded).size, size);
});

test("a read-only recording is left as it is", () => {
  const { file } = preload([build()]);
  const before = fs.readFileSync(file);
  fs.chmodSync(file, 0o400);
  assertFullyNamed(file);
  assert.deepEqual(fs.readFileSync(file), before);
});

test("another build, or no file at all, gives a warning and no name", () => {
  const program = build();
  const { file } = preload([program]);
  const kept = scratch();
  fs.renameSync(program, path.join(kept, "app"));
  tool("mkfifo", program);
  assert.deepEqual(codes(file), ["binary-missing"]);
  fs.renameSync(build(["-O0"]), program);
  assert.deepEqual(codes(file), ["binary-replaced"]);
  assert.match(framesOf(file).at(-1), /^app\+0x/);
  prof(["report", file], { env: { PROF_SYMBOL_PATH: kept } });
  assertFullyNamed(file);
});

test("with no build id, a binary that is newer than the run is not trusted", () => {
  const program = build(["-O2", "-Wl,--build-id=none"]);
  const { file } = preload([program]);
  const later = new Date(Date.now() + 60_000);
  fs.utimesSync(program, later, later);
  assert.deepEqual(codes(file), ["binary-replaced"]);
});

for (const compiler of ["gcc", "clang"]) {
  test(`C++ names from ${compiler} are short, and the standard library is the way there`, () => {
    const source = "symbols/cxx_names.cc";
    const { file, stderr } = record([compile(source, { compiler })], {
      flags: ["--heap", "exact"],
    });
    const line = lineOf(source, "add allocates");
    assert.ok(
      stderr.includes(`shop::Cart::add  cxx_names.cc:${line} (via std::list::push_back) ← main`),
      stderr,
    );
    assert.equal(report(file, "alloc").sites[0].name, "shop::Cart<long>::add");
  });
}

test("Rust names have no hash, and their lines are found inside namespaces", (t) => {
  if (run(["sh", "-c", "rustc --version"]).status !== 0) return t.skip("rustc is not installed");
  const source = "symbols/rust_names.rs";
  const program = path.join(scratch(), "app");
  tool("rustc", "-O", "-g", path.join(root, "tests/programs", source), "-o", program);
  const [site] = report(record([program]).file, "alloc").sites;
  assert.deepEqual(
    [site.name, site.line, site.value],
    ["rust_names::shop::stock", lineOf(source, "stock allocates"), 800_000],
  );
});

test("libc's functions have their public names, and the vdso has names too", () => {
  const program = compile("symbols/time_in_libc_and_vdso.c");
  const { functions } = report(record([program], { flags: ["--cpu-hz", "999"] }).file);
  const names = functions.map(({ name }) => name);
  assert.ok(names.includes("malloc") || names.includes("free"), names.join(" "));
  assert.deepEqual(
    names.filter((name) => /^__GI_|^__libc_(malloc|free)$|^cfree$/.test(name)),
    [],
  );
  const inVdso = functions.filter(({ module }) => /^linux-vdso/.test(module));
  // With the vdso's own unwind table, samples gather in a few functions and not one per address.
  assert.ok(inVdso.length >= 1 && inVdso.length <= 4, names.join(" "));
});
