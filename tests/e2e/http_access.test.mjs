// Who may ask `prof serve`, and what it does with requests that it should not answer.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { after, test } from "node:test";
import { prof, scratch, until } from "./harness.mjs";
import { get, serve } from "./http_harness.mjs";

const KEY = "q83v+Zr0/Lm1;sT7%41uVw==";
const ROUTES = ["/", "/report", "/labels", "/series", "/debug/pprof/heap", "/debug/pprof/allocs"];
const server = await serve({ after }, ["--host", "prof.internal"]);

function keyFile(content) {
  const file = path.join(scratch(), "key");
  fs.writeFileSync(file, content);
  return file;
}

async function connect(t, { port }) {
  const socket = net.connect(port, "127.0.0.1").setEncoding("latin1");
  t.after(() => socket.destroy());
  socket.received = "";
  socket.on("data", (data) => (socket.received += data)).on("error", () => {});
  socket.closing = new Promise((resolve) => socket.on("close", resolve));
  await once(socket, "connect");
  return socket;
}

function refusal(flags) {
  const result = prof(["serve", "--store", scratch(), ...flags], { env: { PROF_DIR: scratch() } });
  assert.equal(result.status, 2, result.stderr);
  return result.stderr;
}

test("every route needs the whole key, as a header or a parameter", async () => {
  assert.match(server.key, /^[0-9a-f]{32}$/);
  for (const route of [...ROUTES, "/debug/pprof/profile", "/diff", "/missing"]) {
    for (const key of ["", server.key.slice(0, -1), `${server.key}0`, `${server.key}%00`]) {
      const reply = await get(server, `${route}?key=${key}`, { headers: {} });
      assert.ok([400, 401].includes(reply.status), `${route} ${key}`);
      assert.equal(reply.headers["set-cookie"], undefined);
    }
    const reply = await get(server, route, { headers: { authorization: "Bearer wrong" } });
    assert.equal(reply.status, 401);
    assert.match(reply.text, /key is missing or wrong\nOpen the link/);
  }
  for (const route of ROUTES) assert.equal((await get(server, route)).status, 200, route);
  assert.equal((await get(server, `/labels?key=${server.key}`, { headers: {} })).status, 200);
});

test("the viewer swaps the key for a cookie, and keeps the rest of the address", async () => {
  const address = `/?service=a%0D%0Ab&key=${server.key}&last=1h`;
  const { status, headers } = await get(server, address, { headers: {} });
  assert.equal(status, 303);
  assert.equal(headers.location, "./?service=a%0D%0Ab&last=1h");
  assert.match(headers["set-cookie"][0], /; HttpOnly; SameSite=Lax$/);
  const cookie = headers["set-cookie"][0].split(";")[0];
  assert.equal((await get(server, "/labels", { headers: { cookie } })).status, 200);
  assert.equal((await get(server, "/labels", { headers: { cookie: `${cookie}0` } })).status, 401);
});

test("a key file works as editors save it, and its key is not printed", async (t) => {
  const utf16 = Buffer.from(`\ufeff${KEY}\r\n`, "utf16le");
  for (const content of [KEY, `\ufeff# for Parca\r\n  ${KEY} \r\n\r\n`, utf16]) {
    const keyed = { ...(await serve(t, ["--key-file", keyFile(content)])), key: KEY };
    assert.ok(!keyed.running.output.includes(KEY.slice(0, 4)), keyed.running.output);
    assert.equal((await get(keyed, "/labels")).status, 200);
    const pasted = await get(keyed, `/?key=${KEY.replace("%", "%25")}`, { headers: {} });
    const cookie = pasted.headers["set-cookie"][0].split(";")[0];
    assert.equal((await get(keyed, "/labels", { headers: { cookie } })).status, 200);
  }
});

test("a bad flag or key file stops the server, with the cause", () => {
  for (const [flags, cause] of [
    [["--key-file", keyFile("\n")], /holds no key/],
    [["--key-file", keyFile("secret\n")], /short enough to guess/],
    [["--key-file", keyFile(`${KEY}\n${KEY}\n`)], /more than one line/],
    [["--key-file", keyFile(`export KEY=${KEY}\n`)], /holds a space/],
    [["--key-file", keyFile("k".repeat(257))], /too long/],
    [["--key-file", path.join(scratch(), "none")], /No such file/],
    [["--listen", "127.0.0.1:65536"], /not an address and a port/],
    [["--listen", `127.0.0.1:${server.port}`], /already in use[^]*--listen/],
    [["--allow", "10.0.0.0/33"], /not a network/],
    [["--allow", "10.0.0.0/"], /not a network/],
    [["--host", "http://prof.internal"], /not a host name/],
  ]) {
    assert.match(refusal(["--listen", "127.0.0.1:0", ...flags]), cause);
  }
});

test("it answers to addresses, localhost and --host, and to no other name", async () => {
  const statusFor = async (host) =>
    (await get(server, `/labels?key=${server.key}`, { headers: { host } })).status;
  for (const host of ["localhost:1", "127.0.0.1", "[::1]:80", "PROF.internal:443"])
    assert.equal(await statusFor(host), 200, host);
  for (const host of ["other.example", "localhost.example", "127.0.0.1.example:80", "[", ":80"])
    assert.equal(await statusFor(host), 403, host);
});

test("--allow admits only the clients of its networks", async (t) => {
  const limited = await serve(t, ["--allow", "127.0.0.4/31", "--allow", "::1"]);
  const from = (localAddress) => get(limited, "/labels", { localAddress });
  for (const client of ["127.0.0.4", "127.0.0.5"]) assert.equal((await from(client)).status, 200);
  for (const client of ["127.0.0.1", "127.0.0.6"]) await assert.rejects(from(client));
});

test("it listens on IPv6, where --allow holds too", async (t) => {
  const addresses = "/proc/net/if_inet6";
  if (!fs.existsSync(addresses) || !/^0{31}1 /m.test(fs.readFileSync(addresses, "utf8")))
    return t.skip("this machine has no IPv6 loopback address");
  const open = await serve(t, ["--listen", "[::1]:0", "--allow", "::/127"]);
  assert.equal((await get(open, "/labels")).status, 200);
  const closed = await serve(t, ["--listen", "[::1]:0", "--allow", "0.0.0.0/0"]);
  return assert.rejects(get(closed, "/labels"));
});

test("no parameter runs a command, reads a file or writes one", async () => {
  const file = path.join(scratch(), "made");
  for (const [parameter, cause] of [
    [`map-frames=touch+${file}`, /^map-frames: it cannot be given in an address/],
    ["embed-source=1", /embed-source/],
    [`output=${file}`, /output/],
    [`suppressions=${file}`, /suppressions/],
    [`store=${file}`, /store/],
  ]) {
    for (const route of ["/report", "/diff", "/debug/pprof/heap"]) {
      const reply = await get(server, `${route}?format=html&${parameter}`);
      assert.equal(reply.status, 400);
      assert.match(reply.text, cause);
    }
  }
  assert.ok(!fs.existsSync(file));
});

test("a bad parameter gets its cause and a next step, as plain text", async () => {
  for (const [address, cause] of [
    ["/report?servise=a", /service/],
    ["/report?format=%3Cb%3E%1B", /<b>\\x1b/],
    ["/report?since=soon", /^since: 'soon' is not a time/],
    ["/report?since=1m&until=2m", /ends before it starts/],
    ["/report?from=1s", /since and until/],
    ["/report?focus=(", /^focus: /],
    ["/report?thread=((a{999}){999}){999}", /could take too long/],
    ["/report?label=pod", /not a key and a value/],
    [`/report?focus=${"a".repeat(1025)}`, /too long/],
    ["/report?service=a%00b", /zero byte/],
    ["/debug/pprof/profile?seconds=0", /from 1 to 3600/],
    ["/debug/pprof/wall?seconds=99999999999999999999", /from 1 to 3600/],
    ["/series?since=1&step=1", /too many steps/],
    ["/series?focus=main", /no such series/],
    ["/diff", /nothing to compare/],
  ]) {
    const { status, text, headers } = await get(server, address);
    assert.equal(status, 400, address);
    assert.match(text, cause);
    assert.match(text, /^.+\n.+\n$/);
    assert.match(headers["content-type"], /^text\/plain/);
  }
  assert.equal((await get(server, "/../etc/passwd")).status, 404);
});

test("oversized and malformed requests are refused", async (t) => {
  const headers = `Host: localhost\r\nAuthorization: Bearer ${server.key}\r\n`;
  for (const [request, reply] of [
    [`GET /?${"a".repeat(40_000)} HTTP/1.1\r\n${headers}\r\n`, /^(HTTP\/1.1 414|$)/],
    [`GET / HTTP/1.1\r\n${headers}Filler: ${"a".repeat(40_000)}\r\n\r\n`, /^(HTTP\/1.1 431|$)/],
    [`GET / HTTP/1.1\r\n${headers}Content-Length: 9999999999\r\n\r\n`, /^HTTP\/1.1 413/],
    [`POST / HTTP/1.1\r\n${headers}\r\n`, /^HTTP\/1.1 405/],
    ["\x16\x03\x01\x02\x00\r\n\r\n", /^(HTTP\/1.1 400|$)/],
  ]) {
    const socket = await connect(t, server);
    socket.write(request);
    await socket.closing;
    assert.match(socket.received, reply);
  }
  assert.equal((await get(server, "/labels")).status, 200);
});

test("a request that trickles is cut off, and holds up no other", async (t) => {
  const socket = await connect(t, server);
  socket.write("GET / HTTP/1.1\r\nFiller: ");
  const trickle = setInterval(() => socket.write("a"), 200);
  t.after(() => clearInterval(trickle));
  assert.equal((await get(server, "/labels")).status, 200);
  await until(() => socket.closed);
});

test("waiting scrapes are bounded, and end with the client or the server", async (t) => {
  const own = await serve(t);
  const sockets = [];
  for (let count = 0; count < 65; count++) {
    sockets.push(await connect(t, own));
    sockets[count].write(
      `GET /debug/pprof/profile?seconds=3600&key=${own.key} HTTP/1.1\r\nHost: localhost\r\n\r\n`,
    );
  }
  const refused = await until(() => sockets.find(({ received }) => received));
  assert.match(refused.received, /^HTTP\/1.1 503/);
  assert.equal((await get(own, "/labels")).status, 200);
  sockets.find((socket) => socket !== refused).destroy();
  await until(async () => (await get(own, "/debug/pprof/profile?seconds=1")).status === 200);
  own.running.child.kill("SIGTERM");
  assert.equal((await own.running.ended).status, 0);
});
