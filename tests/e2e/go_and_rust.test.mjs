// What the stacks of Go and Rust programs hold.
import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import { record, report, root, scratch, stacks, weightOf } from "./harness.mjs";
import { succeed } from "./software_harness.mjs";

const source = (name) => path.join(root, "tests/programs/runtimes", name);
const GOCACHE = scratch();

function buildGo(file, CGO_ENABLED) {
  const program = path.join(scratch(), "app");
  succeed(["go", "build", "-o", program, file], { env: { GOCACHE, CGO_ENABLED } });
  return program;
}

test("Go's stacks reach their goroutine from Go, from C and from the kernel", () => {
  const program = buildGo(source("computes_calls_c_and_blocks.go"), "1");
  const { file } = record([program], { flags: ["--cpu-hz", "999"] });
  const [cpu, waits] = [stacks(file), stacks(file, "offcpu")];
  for (const [folded, caller, leaf] of [
    [cpu, "main.stayInGo", "main.spinInGo"],
    [cpu, "main.callC", "spin_in_c"],
    [waits, "main.blockInKernel", "syscall.Nanosleep"],
  ]) {
    const whole = weightOf(folded, "main.main.func1", caller, leaf);
    assert.ok(whole > 0.9 * weightOf(folded, leaf), `${caller}: ${JSON.stringify(folded)}`);
  }
  assert.ok(report(file).sites.some(({ name }) => name === "main.makeGarbage"));
});

test("a static Go program is pointed to Go's own profiler", () => {
  const { stdout, stderr } = record([buildGo(source("says_hello.go"), "0")]);
  assert.equal(stdout, "hello\n");
  assert.match(stderr, /statically linked[^]*runtime\/pprof[^]*prof view/);
});

test("Rust's inlined and generic functions are frames with clean names", () => {
  const program = path.join(scratch(), "app");
  succeed(["rustc", "-O", "-g", "-o", program, source("inlines_into_a_loop.rs")]);
  const { file } = record([program], { flags: ["--cpu-hz", "999"] });
  const folded = stacks(file);
  const { frames } = folded.reduce((most, each) => (each.weight > most.weight ? each : most));
  const work = frames.findIndex((name) => /^<.*Mixer<u32> as .*Work>::work$/.test(name));
  assert.equal(frames[work - 1], "inlines_into_a_loop::main", frames.join(";"));
  assert.match(frames[work + 1], /Mixer<(T|u32)>+::stir$/);
  assert.doesNotMatch(JSON.stringify(folded), /::h[0-9a-f]{16}|\$LT\$|"_ZN|"_R/);
  assert.equal(report(file).sites[0].name, frames[work + 1]);
});
