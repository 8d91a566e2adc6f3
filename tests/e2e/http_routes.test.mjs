// What the routes of `prof serve` give, against `prof report --store` and `go tool pprof`.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { run, scratch } from "./harness.mjs";
import {
  finishServices,
  get,
  getJson,
  serve,
  startService,
  stored,
  totalOf,
  untilStored,
} from "./http_harness.mjs";

const server = await serve({ after });
const versions = [
  startService({ after }, server, "service=api,version=1", 1),
  startService({ after }, server, "service=api,version=2", 40),
];
await untilStored(server, "label=version=1", 400_000);
await finishServices(server, versions);
const whole = JSON.parse(stored(server, "json", "--service", "api"));

function pprof(address, ...flags) {
  const url = `${server.origin}/debug/pprof/${address}&key=${server.key}`;
  const env = { PPROF_TMPDIR: scratch() };
  return run(["go", "tool", "pprof", "-symbolize=none", ...flags, url], { env });
}

function pprofTotal(address, name, ...flags) {
  const { status, stdout, stderr } = pprof(address, "-top", "-nodefraction=0", ...flags);
  assert.equal(status, 0, stderr);
  const row = stdout.split("\n").find((line) => line.endsWith(` ${name}`));
  assert.ok(row, stdout);
  return { total: parseFloat(row.trim().split(/\s+/)[3]), stdout };
}

test("/report gives what prof report --store does, for any query and format", async () => {
  assert.ok(totalOf(whole, "parse") > 0);
  assert.deepEqual(
    (await getJson(server, "/report?service=api&format=json")).functions,
    whole.functions,
  );
  for (const [format, parameters, flags] of [
    ["folded", "type=alloc&label=version=2", "--type alloc --tag version=2"],
    ["folded", "focus=render&hide=burn&reverse", "--focus render --hide burn --reverse"],
    ["tree", "group-by=version&reverse=0", "--group-by version"],
  ]) {
    const { text } = await get(server, `/report?service=api&format=${format}&${parameters}`);
    assert.match(text, /main/);
    assert.equal(text, stored(server, format, "--service", "api", ...flags.split(" ")));
  }
  for (const [format, mediaType] of Object.entries({
    text: "text/plain",
    html: "text/html",
    svg: "image/svg+xml",
    pprof: "application/octet-stream",
    speedscope: "application/json",
    cpuprofile: "application/json",
    callgrind: "text/plain",
  })) {
    for (const service of ["api", "absent"]) {
      const reply = await get(server, `/report?service=${service}&format=${format}`);
      assert.equal(reply.status, 200, `${format}: ${reply.text}`);
      assert.equal(reply.headers["content-type"].split(";")[0], mediaType);
    }
  }
});

test("the text suggests a command that names the store", async () => {
  const { text } = await get(server, "/report");
  assert.ok(text.includes(`prof view --store=${server.store}\n`), text);
});

test("/labels lists the labels, and /series sums to each one's report", async () => {
  const { labels } = await getJson(server, "/labels?service=api");
  assert.deepEqual(labels.find(({ key }) => key === "version").values, ["1", "2"]);
  const { lines } = await getJson(server, "/series?service=api&by=version");
  assert.equal(lines.length, 2);
  for (const { value, totals } of lines) {
    const { total } = JSON.parse(stored(server, "json", "--tag", `version=${value}`));
    const sum = totals.reduce((a, b) => a + b);
    assert.ok(Math.abs(sum - total) <= totals.length, `${sum} is not ${total}, but for rounding`);
  }
});

test("/diff compares two values of a label, or two ranges", async () => {
  const sides = "service=api&label=version=2&before-label=version=1";
  const diff = await getJson(server, `/diff?format=json&${sides}`);
  assert.deepEqual([diff.sides.before.name, diff.sides.after.name], ["version=1", "version=2"]);
  const parse = diff.functions.find(({ name }) => name === "parse");
  assert.equal(parse.verdict, "worse");
  const second = JSON.parse(stored(server, "json", "--tag", "version=2"));
  assert.equal(parse.total.after, totalOf(second, "parse"));

  const ranges = await getJson(server, "/diff?format=json&service=api&before-until=1d");
  const { total } = ranges.functions.find(({ name }) => name === "burn");
  assert.deepEqual([total.before, total.after], [0, totalOf(whole, "burn")]);
});

test("go tool pprof reads cumulative allocations, as a snapshot", () => {
  const allocated = totalOf(JSON.parse(stored(server, "json", "--type", "alloc")), "remember");
  for (let scrape = 0; scrape < 2; scrape++) {
    const { total, stdout } = pprofTotal("allocs?service=api", "remember", "-unit=B");
    assert.equal(total, allocated);
    assert.match(stdout, /^Type: alloc_space/m);
    assert.doesNotMatch(stdout, /^Duration/m);
  }
});

test("go tool pprof reads a running service: the next seconds, and its heap", async (t) => {
  startService(t, server, "service=running", 10);
  await untilStored(server, "service=running", 1);
  const cpu = pprofTotal("profile?service=running&seconds=2", "parse", "-unit=ms");
  assert.match(cpu.stdout, /^Type: cpu[^]*^Duration: 2s/m);
  assert.ok(cpu.total > 0 && cpu.total < 2000, cpu.stdout);
  const wall = pprofTotal("wall?service=running&seconds=2", "main", "-unit=ms");
  assert.match(wall.stdout, /^Type: wall[^]*^Duration: 2s/m);
  const heap = pprofTotal("heap?service=running", "remember", "-unit=B");
  assert.match(heap.stdout, /^Type: inuse_space/m);
  assert.ok(heap.total >= 1 << 16);
});

test("a scrape holds nothing from before it, and go tool pprof shows an error's cause", () => {
  const { stdout, stderr } = pprof("profile?service=api&seconds=1", "-raw");
  assert.match(stdout, /^Samples:\nsamples\/count cpu\/nanoseconds.*\nLocations/m, stderr);
  assert.match(pprof("heap?type=cpus", "-top").stderr, /400 Bad Request - type: .*cpus/);
});
