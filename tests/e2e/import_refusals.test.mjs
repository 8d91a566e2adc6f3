// A malformed or oversized profile is refused with its name, the place and the cause.
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import {
  CALLGRIND,
  PERF_SCRIPT,
  assertRefused,
  cpuprofile,
  node,
  smallPprof,
  speedscope,
} from "./import_harness.mjs";

test("folded", () => {
  assertRefused("a;b 1\na;c\n", /line 2: expected a stack, a space and a weight/);
  assertRefused("a 1\nb 1,200\n", /line 2: '1,200' is not a weight/);
  assertRefused("a 1\nb inf\n", /line 2: 'inf' is not a weight/);
  assertRefused("a 1\nb \x1b[2J\n", /line 2: '\\x1b\[2J' is not a weight/);
  assertRefused("a -1\n", /line 1: a weight is negative/);
  assertRefused("a 99999999999999999999\n", /line 1: .*limit .* for one weight/);
  assertRefused("a 9e15\n".repeat(300), /line 257: .*limit .* sum of all weights/);
  assertRefused(`${"a;".repeat(16384)}b 1\n`, /line 1: .*limit of 16,384 frames/);
  assertRefused(`${"a".repeat(16385)} 1\n`, /line 1: .*limit of 16,384 bytes in a name/);
  assertRefused("a 1\n", /has no time ranges/, ["--from", "1s"]);
});

test("gzip", () => {
  const whole = gzipSync("a;b 1\n".repeat(1000));
  assertRefused(whole.subarray(0, -5), /byte \d+: the gzip data is cut short/);
  assertRefused(Buffer.from(whole).fill(7, whole.length - 8), /byte \d+: the gzip data is damaged/);
  const member = gzipSync("a;b 1\n".repeat(1 << 20));
  assertRefused(Buffer.concat(Array(200).fill(member)), /expands to over 200 times its size/);
});

test("pprof", () => {
  assertRefused(smallPprof({ locations: [9] }), /byte 12: location 9 is not defined/);
  assertRefused(smallPprof({ values: [1] }), /byte 12: a sample has 1 values for 2 types/);
  assertRefused(smallPprof({ values: [1, -5] }), /byte 12: a weight is negative/);
  assertRefused(smallPprof({ extra: [[14, 99]] }), /string 99 is not defined/);
  assertRefused(smallPprof({ extra: [[5, [[1, 2]]]] }), /byte \d+: function 2 is defined twice/);
  assertRefused(smallPprof().subarray(0, -2), /byte \d+: a field is damaged or cut short/);
});

test("speedscope", () => {
  const sampled = (changes) =>
    speedscope({ type: "sampled", unit: "none", samples: [[0]], weights: [1], ...changes });
  const evented = (...events) =>
    speedscope({
      type: "evented",
      unit: "none",
      events: events.map(([type, frame, at]) => ({ type, frame, at })),
    });
  assertRefused(sampled({ samples: [[2]] }), /profile 0, sample 0: frame 2 is not defined/);
  assertRefused(sampled({ weights: [] }), /profile 0: it has 1 samples and 0 weights/);
  assertRefused(sampled({ weights: ["1"] }), /sample 0: its weight is not a number/);
  assertRefused(sampled({ unit: "furlongs" }), /'furlongs' is not one of speedscope's units/);
  assertRefused(evented(["O", 0, 0], ["C", 1, 1]), /event 1: it closes a frame that is not/);
  assertRefused(evented(["O", 0, 5], ["C", 0, 1]), /event 1: it is earlier/);
  assertRefused(evented(["O", 0, 0]), /event 0: the events end while a frame is open/);
  assertRefused(JSON.stringify(sampled()).slice(0, -9), /line 1: bad JSON at column \d+/);
  assertRefused(`{"profiles":[${"{},".repeat(4e6)}{}]}`, /limit .* memory for parsed JSON/);
});

test("cpuprofile", () => {
  const withNodes = (...nodes) => cpuprofile({ nodes, samples: [], timeDeltas: [] });
  assertRefused(withNodes(node(1, "a", [2]), node(2, "b", [1])), /node 0: .* is in a cycle/);
  assertRefused(withNodes(node(1, "a", [7])), /node 0: no node has the id 7/);
  assertRefused(withNodes(node(1, "a"), node(1, "b")), /node 1: the id 1 is used twice/);
  assertRefused(withNodes(node(1, "a", [2, 3]), node(2, "b", [3]), node(3, "c")), /two parents/);
  assertRefused(cpuprofile({ samples: [2, 9, 2, 2] }), /sample 1: no node has the id 9/);
  assertRefused(cpuprofile({ timeDeltas: [1] }), /it has 4 samples and 1 times/);
});

test("callgrind", () => {
  assertRefused(`${CALLGRIND}fn=(9)\n`, /line 18: the name \(9\) is not defined/);
  assertRefused(`${CALLGRIND}1 2 3 4\n`, /line 18: it has more costs than there are events/);
  assertRefused(`${CALLGRIND}1 2x\n`, /line 18: '2x' is not a whole number/);
  assertRefused(`${CALLGRIND}1 ${"9".repeat(30)}\n`, /line 18: .*limit .* for one weight/);
  assertRefused(`${CALLGRIND}calls=1 2\n`, /line 18: it ends before the cost of a call/);
  assertRefused("events: Ir\n1 2\n", /line 2: a cost comes before any fn= line/);
});

test("perf script", () => {
  assertRefused(`${PERF_SCRIPT}Something else\n`, /line 14: expected a frame/);
});
