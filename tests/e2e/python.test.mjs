// Python's frames among the native ones, in every version that is known.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import {
  codesOf,
  collector,
  compile,
  preload,
  record,
  report,
  root,
  run,
  scratch,
  stacks,
  sum,
  weightOf,
} from "./harness.mjs";
import { lineOf, PYTHONS, script, SYSTEM_PYTHON, unless } from "./pythons.mjs";

const PY_SPY = path.join(root, "unpacked/py-spy/bin/py-spy");
const WORKS = ["in_a_thread", "in_a_loop", "in_native_code", "in_a_generator", "in_a_callback"];

const sharesOf = (amounts) => amounts.map((amount) => (100 * amount) / sum(amounts));
const codes = (file) => codesOf(report(file));

function assertClose(shares, truth) {
  shares.forEach((share, i) =>
    assert.ok(Math.abs(share - truth[i]) < 5, `${shares} against ${truth}`),
  );
}

// Where only the kernel's tick samples, it takes longer to get as many samples.
function profileShares(python) {
  for (const seconds of ["1.5", "10"]) {
    const result = record([python, script("known_shares"), seconds], {
      flags: ["--cpu-hz", "1999"],
    });
    if (report(result.file).samples > 2000) return result;
  }
  assert.fail("too few samples");
}

for (const [title, python] of Object.entries(PYTHONS)) {
  test(`${title}: functions get their shares, lines and native callees`, unless(python), () => {
    const { file, stdout } = profileShares(python);
    const folded = stacks(file);
    const spent = JSON.parse(stdout);
    assertClose(
      sharesOf(WORKS.map((name) => weightOf(folded, name))),
      sharesOf(WORKS.map((name) => spent[name])),
    );
    const { cpu_samples, complete_cpu_samples, functions } = report(file, "cpu", ["--lines"]);
    assert.ok(complete_cpu_samples >= 0.99 * cpu_samples);
    const [costliest] = functions
      .filter(({ name }) => name === "in_native_code")
      .sort((a, b) => b.total - a.total);
    assert.deepEqual(
      [costliest.file, costliest.line],
      [script("known_shares"), lineOf("known_shares", "zlib.compress")],
    );
    assert.ok(
      weightOf(folded, "in_native_code", "deflate") > 0.5 * weightOf(folded, "in_native_code"),
    );

    const { frames } = folded.find(({ frames }) => frames.includes("Größe.比較"));
    const from = frames.indexOf("<module>");
    assert.deepEqual(frames.slice(from, from + 4), ["<module>", "main", "run", "in_a_callback"]);
    assert.ok(frames.indexOf("Größe.比較") > from + 4, "sorted() lies between");
    const scripted = stacks(file, "cpu", ["--preset", "script"]).map(({ frames }) => frames.join());
    assert.ok(scripted.includes("<module>,main,run,in_a_generator,squares"));
  });

  test(`${title}: waits have Python frames on every thread`, unless(python), () => {
    const { file } = record([python, script("waits_on_two_threads")]);
    const folded = stacks(file, "offcpu");
    assert.ok(weightOf(folded, "nap", "[wait: sleep]") > 200_000);
    assert.ok(weightOf(folded, "Thread.run", "listen", "[wait: read pipe]") > 200_000);
  });

  test(
    `${title}: moving frames and freed code harm nothing, and keep their names`,
    unless(python),
    () => {
      const command = [python, "-W", "ignore", script("churns_frames_and_code")];
      const env = {
        PROF_HEAP: "exact",
        PROF_CPU_HZ: "10000",
        PROF_WALL_HZ: "2000",
      };
      const { file, status, stdout } = preload(command, { env });
      assert.deepEqual([status, stdout], [0, run(command).stdout]);
      const made = report(file, "alloc").functions.filter(({ name }) => name.startsWith("made_"));
      assert.deepEqual(
        made.map(({ name, total }) => `${name} ${(total >> 10) - 64}`).sort(),
        Array.from({ length: 20 }, (_, i) => `made_${i} ${i}`).sort(),
      );
      const deep = stacks(file, "alloc", ["--preset", "script,fold-recursion"]);
      assert.ok(weightOf(deep, "[truncated]", "descend") >= 1 << 20);
    },
  );
}

// Both watch one run: on a shared machine the true shares differ from one run to the next.
test("the shares agree with py-spy's", unless(PY_SPY), (t) => {
  const theirs = path.join(scratch(), "py-spy.folded");
  const flags = ["--format", "raw", "--rate", "500", "--nolineno", "--nonblocking", "-o", theirs];
  const { stdout, stderr, file } = record(
    [PY_SPY, "record", ...flags, "--", SYSTEM_PYTHON, script("known_shares"), "10"],
    { flags: ["--cpu-hz", "1999"] },
  );
  if (/Permission|not permitted/.test(stderr)) return t.skip("this machine does not allow ptrace");
  assert.match(stdout, /in_a_loop/);
  // py-spy also counts waiting for a core, which is even only among works that take turns.
  const countsIn = (profile, type) =>
    WORKS.slice(1).map((name) => report(profile, type, ["--focus", `^${name}\\b`]).total);
  const counts = countsIn(theirs, "samples");
  assert.ok(sum(counts) > 1500, `py-spy took only ${sum(counts)} samples`);
  const [ourShares, theirShares] = [countsIn(file, "cpu"), counts].map(sharesOf);
  t.diagnostic(`${ourShares} against ${theirShares}, of ${sum(counts)} samples`);
  assertClose(ourShares, theirShares);
});

test("a leak in a list is traced to its line", () => {
  const { stdout } = run(
    [collector, "leaks", "--format", "json", "--", SYSTEM_PYTHON, script("a_list_leaks")],
    { cwd: scratch() },
  );
  const { verdict, name, file, line } = JSON.parse(stdout).sites[0];
  assert.deepEqual(
    [verdict, name, file, line],
    ["growing", "handle", script("a_list_leaks"), lineOf("a_list_leaks", "history.append")],
  );
});

test("a library with no source is charged to the line that called it", () => {
  const { file } = record([SYSTEM_PYTHON, script("calls_a_library")]);
  const [{ name, line, via }] = report(file).sites;
  assert.deepEqual(
    [name, line, via],
    ["pack", lineOf("calls_a_library", "zlib.compress"), "deflate"],
  );
});

test("an unknown version gives native frames, and says so", () => {
  const { file } = record([
    compile("python/claims_to_be_python.c", { flags: ["-O2", "-rdynamic"] }),
  ]);
  assert.match(report(file).warnings.find(({ code }) => code === "unknown-python").cause, /3\.99/);
  assert.ok(weightOf(stacks(file), "PyEval_EvalCode", "burn") > 0);
});

test("an interpreter full of wild pointers costs its frames and nothing else", () => {
  for (const version of ["0x030b00f0", "0x030c00f0"]) {
    const program = compile("python/claims_to_be_python.c", {
      flags: ["-O2", "-rdynamic", `-DVERSION=${version}`],
    });
    const { file, status } = record([program], { flags: ["--cpu-hz", "999"] });
    assert.equal(status, 0);
    assert.ok(codes(file).includes("dropped-python-frames"));
    assert.equal(weightOf(stacks(file, "alloc"), "PyEval_EvalCode") >> 20, 100);
  }
});
