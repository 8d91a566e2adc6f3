// Perf maps of any runtime: what their entries mean, whose they are, and what a bad one costs.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import {
  NOBODY,
  compile,
  isRoot,
  preload,
  record,
  report,
  run,
  scratch,
  stacks,
  weightOf,
} from "./harness.mjs";
import { lazily } from "./software_harness.mjs";

const program = () => compile("runtimes/generates_code.c");
const mapOf = (pid) => `/tmp/perf-${pid}.map`;
const entry = (name) => `70000000 1000 ${name}\n`;
const HOUR_S = 3600;

const unnamed = lazily(() => preload([program()], { env: { PROF_CPU_HZ: "999" } }));

// Reports on a copy of one recording, with a map that `make` puts in place as if the run had.
function withMap(t, make, flags = []) {
  const { file: original, pid } = unnamed();
  const file = path.join(scratch(), "run.prof");
  const map = mapOf(pid);
  fs.copyFileSync(original, file);
  fs.rmSync(map, { force: true });
  t.after(() => fs.rmSync(map, { force: true }));
  const endedS = fs.statSync(original).mtimeMs / 1000;
  const shiftS = make(map);
  if (fs.existsSync(map)) fs.lutimesSync(map, endedS, endedS + (shiftS ?? 0));
  const { functions, warnings } = report(file, "cpu", flags);
  const codes = warnings.map(({ code }) => code).filter((code) => code.includes("perf-map"));
  return { file, map, hottest: functions[0], functions, codes };
}

const holding = (text) => (map) => fs.writeFileSync(map, text);

const NAMES = [
  ["JS:*parse /app/main.js:12:5", "parse", "/app/main.js", 12],
  ["JS:o*spin /app/main.js:20:5", "spin", "/app/main.js", 20],
  ["JS:o+turn /app/main.js:30:5", "turn", "/app/main.js", 30],
  ["JS:+'get size /my app/a b.js:3:1", "get size", "/my app/a b.js", 3],
  ["JS:^ file:///my%20app/m.mjs:7:9", "(anonymous m.mjs:7)", "/my app/m.mjs", 7],
  ["LazyCompile:~open node:fs:99", "open", "node:fs", 99],
  ["JS:~get [key] [worker eval]:1:9", "get [key]", "[worker eval]", 1],
  ["double Hot.roots(int, long)", "double Hot.roots(int, long)", null, null],
  ["RegExp:a\nb", "RegExp:a", null, null],
  ["bell\x07", "bell\\x07", null, null],
];
for (const [text, ...expected] of NAMES) {
  test(`the entry ${JSON.stringify(text)} is understood, and is stored`, (t) => {
    const { file, map, hottest, codes } = withMap(t, holding(entry(text)));
    assert.deepEqual([hottest.name, hottest.file, hottest.line], expected);
    assert.deepEqual(codes, []);
    fs.rmSync(map);
    assert.deepEqual(report(file).functions[0], hottest);
  });
}

test("the newest whole entry wins, in the JVM's spelling too", (t) => {
  const text = `${entry("old")}0x0000000070000000 0x1000 new\r\n70001000 10 next\n70000000 1000 cu`;
  const { hottest, codes } = withMap(t, holding(text));
  assert.deepEqual([hottest.name, codes], ["new", []]);
});

test("tiers are merged, unless --unmerged, and namesakes are not", (t) => {
  const [interpreted, optimised] = [
    "70000000 30 JS:~f /a.js:1:1\n",
    "70000030 99 JS:*f /a.js:1:1\n",
  ];
  const named = ({ functions }) =>
    functions.filter(({ file }) => file === "/a.js").map(({ name, line }) => `${name}:${line}`);
  const merged = withMap(t, holding(interpreted + optimised));
  assert.deepEqual(named(merged), ["f:1"]);
  fs.rmSync(merged.map);
  assert.deepEqual(named(report(merged.file, "cpu", ["--unmerged"])).sort(), [
    "f [interpreted]:1",
    "f [optimised]:1",
  ]);
  const namesakes = withMap(t, holding(interpreted + optimised.replace(":1:", ":9:")));
  assert.deepEqual(named(namesakes).sort(), ["f:1", "f:9"]);
});

test("damaged lines cost only themselves", (t) => {
  const damage = `\0\xff junk\n70000000 ffffffffffffffff all\n-1 5 x\n${"9".repeat(1 << 20)}\n`;
  const { hottest, codes } = withMap(t, holding(entry("sound") + damage));
  assert.deepEqual([hottest.name, codes], ["sound", ["perf-map-damaged"]]);
});

const named = holding(entry("wrong"));
const REFUSED = {
  "is missing": ["no-perf-map", () => {}],
  "is empty": ["perf-map-empty", holding("")],
  "is older than the process": ["perf-map-stale", (map) => named(map) ?? -HOUR_S],
  "is from a later process": ["perf-map-stale", (map) => named(map) ?? HOUR_S],
  "is huge": ["perf-map-too-large", (map) => named(map) ?? fs.truncateSync(map, 2 ** 33)],
  "is a pipe": ["perf-map-untrusted", (map) => void run(["mkfifo", map])],
  "is a link": [
    "perf-map-untrusted",
    (map) => {
      const real = path.join(scratch(), "map");
      named(real);
      fs.symlinkSync(real, map);
    },
  ],
  "is another user's": [
    "perf-map-untrusted",
    (map) => named(map) ?? fs.chownSync(map, NOBODY, NOBODY),
    !isRoot && "only root can give a file away",
  ],
};
for (const [fault, [code, make, skip]] of Object.entries(REFUSED)) {
  test(`a map that ${fault} costs those frames, with a warning`, { skip }, (t) => {
    const { file, hottest, codes } = withMap(t, make);
    assert.deepEqual([hottest.name, codes], ["[unknown]", [code]]);
    assert.ok(weightOf(stacks(file), "main", "run_generated", "[unknown]") > 0);
  });
}

// Gives the stacks, once it has removed the maps, which prof did not cause and must have left.
function recordWithOwnMaps(script) {
  const { file, stdout } = record(["sh", "-c", script, program()]);
  for (const pid of stdout.trim().split("\n")) fs.rmSync(mapOf(pid));
  return stacks(file, "cpu", ["--group-by", "process"]);
}

test("one address has its own name in each process", () => {
  const folded = recordWithOwnMaps('"$0" first; "$0" second');
  const roots = ["first", "second"].map((name) => [
    ...new Set(folded.filter(({ frames }) => frames.includes(name)).map(({ frames }) => frames[0])),
  ]);
  assert.deepEqual([roots[0].length, roots[1].length], [1, 1]);
  assert.notEqual(roots[0][0], roots[1][0]);
});

test("code that was replaced during the run keeps its name", () => {
  const folded = recordWithOwnMaps('"$0" first second');
  assert.ok(weightOf(folded, "run_generated", "first") > 0);
  assert.ok(weightOf(folded, "run_generated", "second") > 0);
});
