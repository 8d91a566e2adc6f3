// The limits in docs/reference.md, on recordings that are written by hand.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { encode, KIND, Stream } from "../web/recording.mjs";
import { codesOf, collector, record, report, run, scratch, stacks } from "./harness.mjs";

const [MiB, COMPRESSED, UNKNOWN_KIND, PID] = [1 << 20, 1, 63, 2];
const MAX_STRING_BYTES = 16384;
const MAX_PROCESSES = 1_000_000;
const processRecord = (pid, parent, name = "app") => {
  return [KIND.process, 0, 0, 1, pid, parent, 0, 0, 0, 2, name, name];
};

// A process with one thread, and the stack 2.
function started(pid = PID, parent = 1) {
  const stream = new Stream(pid);
  stream.add(...processRecord(pid, parent, `p${pid}`));
  stream.add(KIND.settings, 0, 99, 49, 2, 0);
  stream.add(KIND.thread, 1, pid, 0, "main");
  stream.add(KIND.frame, 2, 0, 0, 1);
  return stream;
}

function save(streams) {
  const file = path.join(scratch(), "made.prof");
  for (const stream of streams) stream.flush();
  fs.writeFileSync(file, Buffer.concat(streams.flatMap(({ chunks }) => chunks)), { mode: 0o444 });
  return file;
}

function bytesOf(kind, ...fields) {
  const [bytes, body] = [[kind], []];
  for (const field of fields) encode(body, field);
  encode(bytes, body);
  return bytes;
}

// Running out of the memory that it is given has a message of its own, which no test expects.
function within(mebibytes, ...args) {
  return run(["prlimit", `--data=${mebibytes * MiB}`, collector, ...args]);
}

function assertRefused({ status, stderr }, words) {
  assert.equal(status, 2, stderr);
  assert.match(stderr, /^prof: cannot read .+\n.+\n$/);
  assert.match(stderr, words);
}

test("a chunk of 1 MiB is read, and a larger one is a gap", () => {
  for (const extra of [0, 1]) {
    const stream = started();
    stream.flush();
    const opening = [0, ...bytesOf(KIND.cpu, 1, 0, 2, 1000), UNKNOWN_KIND];
    const lengthBytes = 3;
    encode(opening, MiB + extra - opening.length - lengthBytes);
    stream.seal(Buffer.concat([Buffer.from(opening)], MiB + extra), 0, MiB + extra);
    stream.add(KIND.cpu, 1, 0, 2, 7);
    const json = report(save([stream]));
    assert.equal(json.total, extra ? 7 : 1007);
    assert.equal(codesOf(json).includes("gaps"), extra === 1);
  }
});

test("a name of 16,384 bytes is kept, and a longer one costs only its record", () => {
  for (const extra of [0, 1]) {
    const stream = started();
    stream.add(KIND.thread, 1, PID, 0, "n".repeat(MAX_STRING_BYTES + extra));
    stream.add(KIND.cpu, 1, 0, 2, 7);
    const file = save([stream]);
    const [{ frames }] = stacks(file, "cpu", ["--group-by", "thread"]);
    assert.equal(frames[0].split(" ")[0], extra ? "main" : "n".repeat(MAX_STRING_BYTES));
    assert.equal(codesOf(report(file)).includes("bad-records"), extra === 1);
  }
});

test("a real command line is cut to the limit", () => {
  const { status, file } = record(["/bin/true", "a".repeat(100_000)]);
  assert.equal(status, 0);
  const json = report(file);
  assert.ok(json.command.length > MAX_STRING_BYTES / 2 && json.command.length <= MAX_STRING_BYTES);
  assert.ok(!codesOf(json).includes("bad-records"));
});

test("a stack 100,000 deep is cut, and keeps its weight", () => {
  const stream = started();
  for (let id = 3; id <= 100_000; id++) stream.add(KIND.frame, id, id - 1, 0, id);
  stream.add(KIND.cpu, 1, 0, 100_000, 7);
  const [{ frames, weight }] = stacks(save([stream]));
  assert.deepEqual([frames[0], weight], ["[truncated]", 7]);
  assert.ok(frames.length <= 1025);
});

test("more than a million processes are refused, in bounded memory", () => {
  const stream = started();
  for (let i = 0; i < MAX_PROCESSES; i++) stream.add(KIND.program, 0, PID + 1 + i, 0, "", "");
  assertRefused(within(1024, "report", save([stream])), /more than 1000000 processes/);
});

// One lz4 block: the base time and the record, a match that repeats it, and the record again.
function addRepeated(stream, bytes) {
  const [NIBBLE, BYTE, MIN_MATCH] = [15, 255, 4];
  const rest = (length) => [...Array(Math.floor(length / BYTE)).fill(BYTE), length % BYTE];
  const literal = [...bytes, ...bytes, ...bytes];
  const matchBytes = Math.floor(MiB / bytes.length - 7) * bytes.length;
  const block = [
    ...[0xff, ...rest(1 + literal.length - NIBBLE), 0, ...literal],
    ...[bytes.length, 0, ...rest(matchBytes - MIN_MATCH - NIBBLE)],
    ...[0xf0, ...rest(literal.length - NIBBLE), ...literal],
  ];
  stream.seal(Buffer.from(block), COMPRESSED, 1 + 2 * literal.length + matchBytes);
}

for (const [name, fields] of Object.entries({
  checkpoints: processRecord(PID, 1),
  programs: [KIND.program, 0, 9, 0, "", ""],
  "ended children": [KIND.reaped, 0, 9, 0, 0, 1],
  "lost blocks": [KIND.lost, 2, 1, 0, 0, 0, 1, 1, 1, 1],
})) {
  test(`a small file that expands to millions of ${name} is refused, in bounded memory`, () => {
    const stream = started();
    stream.flush();
    for (let i = 0; i < 200; i++) addRepeated(stream, bytesOf(...fields));
    assertRefused(within(128, "leaks", save([stream])), /expands to more than/);
  });
}

test("millions of samples are merged, in bounded memory", () => {
  const stream = started();
  stream.flush();
  for (let i = 0; i < 20; i++) addRepeated(stream, bytesOf(KIND.cpu, 1, 0, 2, 1));
  const { stdout, stderr } = within(128, "report", save([stream]), "--format", "folded");
  assert.equal(stdout, `[unknown] ${20 * (Math.floor(MiB / 6) - 1)}\n`, stderr);
});

// At these sizes, work that grows with the square of the input would count as a hang.
test("200,000 threads, whose sampling is switched off and on as often", () => {
  const [stream, count] = [started(), 200_000];
  for (let id = 2; id <= count + 1; id++) {
    stream.add(KIND.thread, id, PID + id, 0, "");
    stream.add(KIND.wall, id, 0, 5, 5, 0, 0, 4);
  }
  for (let i = 0; i < count; i++) stream.add(KIND.settings, 0, 99, i % 2, 2, 0);
  const { stdout, stderr } = within(512, "report", save([stream]), "--type=wall", "--format=json");
  assert.equal(JSON.parse(stdout || "{}").total, 5 * count, stderr);
});

test("a process tree 50,000 deep, in which each process has a live block", () => {
  const count = 50_000;
  const streams = Array.from({ length: count }, (_, index) => started(PID + index, 1 + index));
  for (const stream of streams) stream.add(KIND.heap, 0, 0, 0, 2, 1, 0, 1, 8, 8, 256);
  const { stdout, stderr } = within(512, "report", save(streams), "--type=live", "--format=json");
  const { total, process_count } = JSON.parse(stdout || "{}");
  assert.deepEqual([total, process_count], [8 * count, count], stderr);
});
