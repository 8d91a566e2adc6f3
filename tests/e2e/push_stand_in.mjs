// A strict stand-in for Pyroscope's push route, on loopback. It refuses whatever is past one of
// that server's default limits, and takes its figures from `go tool pprof`.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { run, scratch } from "./harness.mjs";

const LIMITS = { samples: 16_000, bytes: 2e6, labels: 30, frames: 1000, series: 5000, ageMs: 36e5 };
const KINDS = ["process_cpu", "wall", "memory"];
const NOT_SERIES = ["span_id", "trace_id"];
const utf8 = (bytes) => new TextDecoder("utf-8", { fatal: true }).decode(bytes);

// A protocol buffer's fields, as a function from a field's number to its values.
function fieldsOf(bytes) {
  const fields = new Map();
  let at = 0;
  function varint() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      assert.ok(at < bytes.length, "a message is cut short");
      value += (bytes[at] & 127) * scale;
      if (bytes[at++] < 128) return value;
    }
  }
  while (at < bytes.length) {
    const tag = varint();
    assert.ok([0, 2].includes(tag & 7), "a field has an unknown wire type");
    const number = varint();
    if (!fields.has(tag >> 3)) fields.set(tag >> 3, []);
    fields.get(tag >> 3).push(tag & 7 ? bytes.subarray(at, (at += number)) : number);
  }
  return (field) => fields.get(field) ?? [];
}

function checkLabels(pairs) {
  assert.ok(pairs.length <= LIMITS.labels, "too many labels");
  assert.equal(new Map(pairs).size, pairs.length, "a label is repeated");
  for (const [name, value] of pairs) {
    assert.match(name, /^[a-zA-Z_]\w{0,1023}$/);
    assert.doesNotMatch(name, /^(pid|tid|__(?!name__$|delta__$).*)$/);
    assert.ok(value && Buffer.byteLength(value) <= 2048, `${name} has a bad value`);
  }
}

function readProfile(plain, pairs, series) {
  assert.ok(plain.length <= LIMITS.bytes, "too many bytes");
  const profile = fieldsOf(plain);
  const strings = profile(6).map(utf8);
  const [[timeNs], [durationNs]] = [profile(9), profile(10)];
  assert.ok(Date.now() - timeNs / 1e6 < LIMITS.ageMs, "too old");
  assert.ok(profile(2).length <= LIMITS.samples, "too many samples");
  const samples = profile(2).map((bytes) => {
    const sample = fieldsOf(bytes);
    const depth = sample(1)[0].filter((byte) => byte < 128).length;
    assert.ok(depth <= LIMITS.frames, "too many frames");
    const own = sample(3)
      .map(fieldsOf)
      .map((label) => [strings[label(1)[0]], strings[label(2)[0]]]);
    checkLabels([...pairs, ...own]);
    const identity = [...pairs, ...own].filter(([name]) => !NOT_SERIES.includes(name));
    series.add(JSON.stringify(identity.sort()));
    return { depth, labels: Object.fromEntries(own) };
  });
  assert.ok(series.size <= LIMITS.series, "too many series");
  return { samples, fromMs: Math.round(timeNs / 1e6), lengthMs: durationNs / 1e6 };
}

function readRequest(request, body, series) {
  assert.equal(`${request.method} ${request.httpVersion}`, "POST 1.1");
  assert.match(request.url, /^(\/base)?\/push\.v1\.PusherService\/Push$/);
  assert.equal(request.headers["content-type"], "application/proto");
  const [only, ...more] = fieldsOf(body)(1).map(fieldsOf);
  assert.deepEqual([more.length, only(2).length], [0, 1], "not one profile");
  const pairs = only(1)
    .map(fieldsOf)
    .map((pair) => [utf8(pair(1)[0]), utf8(pair(2)[0])]);
  const labels = Object.fromEntries(pairs);
  assert.ok(KINDS.includes(labels.__name__) && labels.service_name, "no kind or service");
  assert.equal(labels.__delta__, "false");
  const [packed] = fieldsOf(only(2)[0])(1);
  const file = path.join(scratch(), "pushed.pb.gz");
  fs.writeFileSync(file, packed);
  return { labels, file, ...readProfile(gunzipSync(packed), pairs, series) };
}

// `answer(attempt)` may give [status, headers, body] in place of acceptance, "hang" or "hang up".
export async function standIn(test, answer = () => undefined) {
  const state = { attempts: [], profiles: [], faults: [], series: new Set() };
  const server = http.createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const attempt = { url: request.url, headers: request.headers, body: body.toString("base64") };
    state.attempts.push(attempt);
    const chosen = answer(attempt);
    if (chosen === "hang") return;
    if (chosen === "hang up") return void request.socket.destroy();
    const [status, headers, text] = chosen ?? [200];
    try {
      if (!chosen) state.profiles.push(readRequest(request, body, state.series));
      response.writeHead(status, headers).end(text);
    } catch (error) {
      state.faults.push(error.message);
      response.writeHead(400).end(error.message);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => {
    server.close();
    server.closeAllConnections();
  });
  return Object.assign(state, { url: `http://127.0.0.1:${server.address().port}` });
}

// What `go tool pprof` sums for a column of the profiles: `total`, and each function's own part.
export function decode(profiles, column, flags = []) {
  const unit = column.endsWith("_space") ? "B" : "ns";
  const fixed = ["-symbolize=none", "-top", "-nodefraction=0", `-unit=${unit}`];
  const files = profiles.map(({ file }) => file);
  const command = ["go", "tool", "pprof", ...fixed, `-sample_index=${column}`, ...flags, ...files];
  const { status, stdout, stderr } = run(command, { env: { GOPROXY: "off" } });
  assert.equal(status, 0, stderr);
  const rows = stdout.matchAll(/^ *(\d+)\w* +\S+% +\S+% +\S+ +\S+% +(.+)$/gm);
  return {
    total: Number(stdout.match(/of (\d+)\w* total/)[1]),
    self: Object.fromEntries([...rows].map(([, self, name]) => [name, Number(self)])),
  };
}
