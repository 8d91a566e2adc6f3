// `prof serve --push`, against a stand-in for Pyroscope.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { describe, test } from "node:test";
import { collector, compile, prof, scratch, shim, start, until } from "./harness.mjs";
import { decode, standIn } from "./push_stand_in.mjs";

const program = compile("push/allocates_as_told.c", { flags: ["-O0"] });
const STACKS = 2 ** 15;
const BLOCKS = { plain: 1, deep: 1, tags: 301 };
const SECRET = "s3cr3t-Value";
const PROXY_VARIABLES = ["http_proxy", "https_proxy", "all_proxy", "no_proxy"].flatMap((name) => [
  name,
  name.toUpperCase(),
]);
const NO_PROXIES = Object.fromEntries(PROXY_VARIABLES.map((name) => [name, undefined]));

function fileOf(contents) {
  const file = path.join(scratch(), "secret");
  fs.writeFileSync(file, contents);
  return file;
}

function placeFlags(home) {
  return ["--listen=127.0.0.1:0", `--store=${home}/store`, `--socket=${home}/socket`];
}

async function serve(t, url, flags, extra = {}) {
  const home = scratch();
  const env = { ...NO_PROXIES, PROF_DIR: `${home}/run`, ...extra };
  const command = [collector, "serve", ...placeFlags(home), "--push", url, ...flags];
  const server = start(t, command, { env });
  await server.printed(/key=/);
  const settings = { LD_PRELOAD: shim, PROF_COLLECTOR: `${home}/socket`, PROF_HEAP: "exact" };
  server.stored = (tag) => {
    const query = ["--type=alloc", "--format=json", "--limit=1", `--tag=${tag}`];
    const { stdout } = prof(["report", `--store=${home}/store`, ...query]);
    return stdout && JSON.parse(stdout).total;
  };
  // A burst this large is more than a shim holds for a server that is waiting for a core.
  server.replay = async (what) => {
    const file = `${home}/recording`;
    const recording = { ...settings, PROF_COLLECTOR: undefined, PROF_OUTPUT: file };
    const target = start(t, [program, what], { env: { ...env, ...recording } });
    target.child.stdin.end();
    assert.equal((await target.ended).status, 0);
    await once(net.connect(`${home}/socket`).resume().end(fs.readFileSync(file)), "close");
  };
  server.profile = async (what, tags = "service=shop") => {
    if (what === "stacks") return server.replay(what);
    const target = start(t, [program, what], { env: { ...env, ...settings, PROF_TAGS: tags } });
    // At its exit, a shim waits only briefly for what it holds to be taken.
    await until(() => server.stored(tags.split(",")[0]) >= 100 * BLOCKS[what]);
    target.child.stdin.end();
    assert.equal((await target.ended).status, 0);
  };
  server.stop = async () => {
    server.child.kill("SIGTERM");
    assert.equal((await server.ended).status, 0, server.output);
    assert.ok(!server.output.includes(SECRET), server.output);
    return server.output
      .trimEnd()
      .split("\n")
      .findLast((line) => line.includes("prof: pushed"));
  };
  return server;
}

// Profiles some runs, which are pushed at shutdown. Gives the stand-in, and prof's last count.
async function pushOnce(t, runs, flags = [], env = {}) {
  const remote = await standIn(t);
  const server = await serve(t, remote.url, ["--push-every=10m", ...flags], env);
  for (const run of runs) await server.profile(...run);
  const counts = await server.stop();
  assert.deepEqual(remote.faults, []);
  return { ...remote, counts };
}

const ofKind = ({ profiles }, kind) => profiles.filter(({ labels }) => labels.__name__ === kind);
const timesSent = ({ attempts }, index) =>
  attempts.filter(({ body }) => body === attempts[index].body).length;

describe("pushing", { concurrency: 3 }, () => {
  test("each interval goes once, with its labels, and past no proxy", async (t) => {
    const [remote, proxy] = [await standIn(t), await standIn(t)];
    const env = { http_proxy: proxy.url, all_proxy: proxy.url };
    const server = await serve(t, `${remote.url}/base/`, ["--push-every=1s"], env);
    await server.profile("plain", "service=shop,pod=a1");
    await until(() => ofKind(remote, "memory").length || remote.faults.length);
    assert.match(await server.stop(), new RegExp(`pushed ${remote.profiles.length} profiles$`));
    assert.deepEqual([...remote.faults, ...proxy.attempts], []);
    assert.equal(remote.attempts[0].headers.authorization, undefined);
    assert.match(remote.attempts[0].url, /^\/base\//);

    const [memory, cpu] = [ofKind(remote, "memory"), ofKind(remote, "process_cpu")];
    const origin = { service_name: "shop", hostname: os.hostname(), pod: "a1" };
    assert.deepEqual(memory[0].labels, { __name__: "memory", __delta__: "false", ...origin });
    assert.deepEqual([memory[0].fromMs % 1000, memory[0].lengthMs], [0, 1000]);
    assert.equal(decode(memory, "alloc_space", ["-tagfocus=span=checkout"]).self.keep_block, 100);
    assert.deepEqual(memory[0].samples.find(({ labels }) => labels.span).labels, {
      span: "checkout",
      http_route: "/caf\\xe9",
      tag___name__: "mine",
    });
    const samples = cpu.flatMap((profile) => profile.samples);
    assert.ok(samples.some(({ labels }) => labels.span_id === "b7ad6b7169203331"));
    const { total } = decode(cpu, "cpu");
    assert.ok(total > 0.15e9 && total < 0.39e9, `0.2 s of CPU became ${total} ns`);
    assert.ok(decode(ofKind(remote, "wall"), "wall").total >= total);
  });

  test("a profile past the limits is coarsened, and keeps its total", async (t) => {
    const remote = await pushOnce(t, [["stacks"]]);
    const memory = ofKind(remote, "memory");
    assert.match(remote.counts, /\d coarsened to fit/);
    assert.equal(decode(memory, "alloc_space").self.keep_block, 100 * STACKS);
    const whole = memory.flatMap(({ samples }) => samples.filter(({ depth }) => depth > 145));
    assert.ok(whole.length > 5000, `only ${whole.length} stacks are whole`);
  });

  test("a stack is cut at 1,000 frames", async (t) => {
    const [{ samples }] = ofKind(await pushOnce(t, [["deep"]]), "memory");
    assert.ok(samples.some(({ depth }) => depth === 1000));
  });

  test("labels give way to the budget of series, and no cost is lost", async (t) => {
    const remote = await pushOnce(t, [["tags"]], ["--push-series=100"]);
    assert.ok(remote.series.size > 40 && remote.series.size <= 100, `${remote.series.size}`);
    assert.match(remote.counts, /\d with labels left out/);
    assert.equal(decode(ofKind(remote, "memory"), "alloc_space").self.keep_block, 100 * 301);
  });

  test("more tags than the server takes are left out", async (t) => {
    const tags = Array.from({ length: 16 }, (_, index) => `${index}tag=x`).join(",");
    const remote = await pushOnce(t, [["tags", tags]]);
    assert.match(remote.counts, /\d with labels left out/);
    assert.equal(ofKind(remote, "memory")[0].labels.tag_0tag, "x");
  });

  const basic = `Basic ${Buffer.from(`me:${SECRET} é`).toString("base64")}`;
  for (const [name, flags, env, expected = `Bearer ${SECRET}`] of [
    ["the environment", [], { PROF_PUSH_SECRET: `${SECRET}\n` }],
    ["a pasted header", ["--push-secret-file", fileOf(`\ufeffBearer ${SECRET} \r\n\r\n`)], {}],
    [
      "UTF-16, as a password",
      ["--push-user=me", "--push-secret-file", fileOf(Buffer.from(`\ufeff${SECRET} é`, "utf16le"))],
      { PROF_PUSH_SECRET: "outranked" },
      basic,
    ],
  ]) {
    test(`a secret is taken from ${name}`, async (t) => {
      const { attempts } = await pushOnce(t, [["deep"]], [...flags, "--push-tenant=team-a"], env);
      assert.equal(attempts[0].headers.authorization, expected);
      assert.equal(attempts[0].headers["x-scope-orgid"], "team-a");
    });
  }

  test("408, 429 and 5xx are retried, but only so often", async (t) => {
    const statuses = [408, 429, 500, 503, 502];
    const remote = await standIn(t, () => (statuses.length && [statuses.shift()]) || undefined);
    const server = await serve(t, remote.url, ["--push-every=1s"]);
    await server.profile("plain");
    await until(() => remote.profiles.length);
    assert.match(await server.stop(), /pushed \d+ profiles?, 1 lost after every retry$/);
    assert.equal(timesSent(remote, 0), 5);
    assert.match(server.output, /cannot push: the server answered 408/);
  });

  test("a broken connection is retried, and nothing is lost", async (t) => {
    const answers = ["hang up"];
    const remote = await standIn(t, () => answers.shift());
    const server = await serve(t, remote.url, ["--push-every=1s"]);
    await server.profile("plain");
    await until(() => remote.profiles.length);
    assert.match(await server.stop(), /pushed \d+ profiles?$/);
    assert.equal(timesSent(remote, 0), 2);
    assert.match(server.output, /cannot push: .*Check the URL/);
  });

  test("a refusal is not retried or followed, and its echo of a secret is not shown", async (t) => {
    const other = await standIn(t);
    const answers = [[400, {}, `bad ${SECRET}`], [307, { location: other.url }], [401]];
    const remote = await standIn(t, () => answers.shift());
    const server = await serve(t, remote.url, ["--push-every=10m"], { PROF_PUSH_SECRET: SECRET });
    await server.profile("plain");
    assert.match(await server.stop(), /, 3 refused$/);
    assert.match(server.output, /cannot push: the server answered 400\. /);
    assert.deepEqual(
      [0, 1, 2].map((index) => timesSent(remote, index)),
      [1, 1, 1],
    );
    assert.deepEqual(other.attempts, []);
  });

  test("a server that hangs holds up neither intake nor shutdown", async (t) => {
    const remote = await standIn(t, () => "hang");
    const server = await serve(t, remote.url, ["--push-every=1s"]);
    await server.profile("plain");
    await until(() => remote.attempts.length);
    await server.profile("deep", "service=later");
    assert.equal(server.stored("service=later"), 100);
    assert.match(await server.stop(), /pushed 0 profiles, \d+ lost at shutdown$/);
  });

  test("a full backlog loses profiles, and counts them", async (t) => {
    const remote = await pushOnce(t, [["tags"]], ["--push-backlog=1k"]);
    assert.match(remote.counts, /\d lost to a full backlog/);
    assert.ok(remote.attempts.every(({ body }) => Buffer.from(body, "base64").length <= 1024));
  });

  test("a bad flag starts nothing, and shows no secret", async (t) => {
    const { url } = await standIn(t);
    for (const [flags, pattern] of [
      [["--push", url.replace("//", `//me:${SECRET}@`)], /cannot hold a user/],
      [["--push", `${url}/?token=${SECRET}`], /or a query/],
      [["--push", url.replace("http://", "")], /needs an http/],
      [["--push", url, `--push-user=me:${SECRET}`], /cannot hold a colon/],
      [["--push", url, "--push-user=me"], /has no password/],
      [["--push", url, "--push-secret-file", SECRET], /cannot be read/],
      [["--push", url, "--push-secret-file", fileOf("\n")], /is empty/],
      [["--push", url, "--push-secret-file", fileOf(`${SECRET}\nmore`)], /several lines/],
      [["--push", url, "--push-secret-file", fileOf(`a ${SECRET}`)], /holds a space/],
      [["--push", url, "--push-tenant=a\r\nb: c"], /--push-tenant holds/],
      [["--push", url, "--push-every=1h"], /from 1s to 10m/],
      [["--push", url, "--push-series=0"], /whole number/],
      [["--push-tenant=a"], /no use without --push/],
    ]) {
      const home = scratch();
      const { status, stderr } = prof(["serve", ...placeFlags(home), ...flags], {
        env: NO_PROXIES,
      });
      assert.deepEqual([status, ...fs.readdirSync(home)], [2], stderr);
      assert.match(stderr, /^prof: .+\n.+\n$/);
      assert.match(stderr, pattern);
      assert.ok(!stderr.includes(SECRET), stderr);
    }
  });
});
