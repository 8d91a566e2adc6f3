// What the tests of reading other tools' profiles share.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { prof, scratch } from "./harness.mjs";

// A file with the contents. An object becomes JSON.
export function saved(contents, name = "input") {
  const file = path.join(scratch(), name);
  const isRaw = typeof contents === "string" || Buffer.isBuffer(contents);
  fs.writeFileSync(file, isRaw ? contents : JSON.stringify(contents));
  return file;
}

export function printed(args, options) {
  const result = prof(["report", ...args], options);
  assert.equal(result.status, 0, result.stderr);
  return result.stdout;
}

export const jsonOf = (...args) => JSON.parse(printed([...args, "--format", "json"]));

// Folded text as { "main;work": weight }.
export function parseFolded(text) {
  const weights = {};
  for (const [, stack, weight] of text.matchAll(/^(.*) (\d+)$/gm)) {
    weights[stack] = (weights[stack] ?? 0) + Number(weight);
  }
  return weights;
}

export const foldedOf = (...args) => parseFolded(printed([...args, "--format", "folded"]));

export const functionOf = (report, name) => report.functions.find((row) => row.name === name);

export function assertRefused(contents, pattern, args = []) {
  const file = saved(contents);
  const result = prof(["report", file, ...args]);
  assert.equal(result.status, 2, `${pattern}: ${result.stdout}`);
  assert.equal(result.stdout, "");
  assert.match(result.stderr, /^prof: .+\n.+\n$/);
  assert.ok(result.stderr.includes(file), result.stderr);
  assert.match(result.stderr, pattern);
}

function varint(number) {
  const bytes = [];
  let rest = BigInt.asUintN(64, BigInt(number));
  for (; rest > 127n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return Buffer.from([...bytes, Number(rest)]);
}

// A protocol buffer from [field, value] pairs. A value is a number, a string, or more pairs.
export function message(pairs) {
  const encode = ([field, value]) => {
    if (typeof value === "number") return [varint(field << 3), varint(value)];
    const bytes = typeof value === "string" ? Buffer.from(value) : message(value);
    return [varint((field << 3) | 2), varint(bytes.length), bytes];
  };
  return Buffer.concat(pairs.flatMap(encode));
}

const fields = (...values) => values.map((value, index) => [index + 1, value]);

// An unpacked pprof file with two types. Location 1 is `inner` inlined in `outer`; 2 is `main`.
export function smallPprof({ locations = [1, 2], values = [3, 30e6], extra = [] } = {}) {
  const strings = ",samples,count,cpu,nanoseconds,main,outer,inner,a.go".split(",");
  return message([
    [1, fields(1, 2)],
    [1, fields(3, 4)],
    [2, [...locations.map((id) => [1, id]), ...values.map((value) => [2, value])]],
    [4, [...fields(1, 0, 0, fields(3, 31)), [4, fields(2, 21)]]],
    [4, fields(2, 0, 0, fields(1, 11))],
    ...[1, 2, 3].map((id) => [5, fields(id, id + 4, 0, 8, id * 10)]),
    ...strings.map((string) => [6, string]),
    ...extra,
  ]);
}

export const speedscope = (...profiles) => ({
  shared: { frames: [{ name: "main", file: "a.py", line: 3 }, { name: "work" }] },
  profiles,
});

export const node = (id, functionName, children = []) => ({
  id,
  callFrame: { functionName, url: "file:///my%20app.js", lineNumber: id * 10 },
  children,
});

export const cpuprofile = (changes = {}) => ({
  nodes: [node(1, "(root)", [2, 4]), node(2, "main", [3]), node(3, ""), node(4, "(idle)")],
  startTime: 1000,
  endTime: 2000,
  samples: [2, 3, 4, 3],
  timeDeltas: [0, 100, 200, 300],
  ...changes,
});

export const CALLGRIND = `events: Ir Dr
fl=(1) a.c
fn=(1) main
3 10 1
cfn=(2) left
calls=1 10
+1 30 2
cfn=(3) leaf
calls=1 20
+1 60 4
fn=(2)
10 0
cfn=(3)
calls=1 20
* 30 2
fn=(3)
20 90 6
`;

export const PERF_SCRIPT = `# a header
my app 2 7/8 [001] 10.002000:    2000000 cpu-clock:u:
\tffffffff81000010 do_read+0x1f ([kernel.kallsyms])
\t            12a4 add (inlined)
\t            12a4 ns::sum(int, char (*) [2])+0x4 (/opt/my (old) app (deleted))
\t            1100 _ZN2ns4mainEv (/opt/app)

cc1 9/9 [000] 10.005000:    1000000 cpu-clock:u:
\t               0 [unknown] ([unknown])

cc1 9/9 [000] 10.006000:    1000000 cpu-clock:u:

cc1 9/9 [000] 10.007000:         77 page-faults:      1200 touch (/opt/app)
`;
