// A `prof serve` of a test's own, programs that stream to it, and requests to it.
import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { collector, compile, prof, scratch, shim, start, until } from "./harness.mjs";

// `owner` has after(), as a test has. The key is that of the printed link, if it holds one.
export async function serve(owner, flags = []) {
  const folder = scratch();
  const store = path.join(folder, "store");
  const env = { PROF_DIR: path.join(folder, "run") };
  const command = [collector, "serve", "--store", store, "--listen", "127.0.0.1:0", ...flags];
  const running = start(owner, command, { env });
  const [link] = await running.printed(/http:\/\/\S+(?=\s)/);
  const { origin, port, searchParams } = new URL(link);
  return { running, store, env, link, origin, port: Number(port), key: searchParams.get("key") };
}

// Gives { status, headers, bytes, text }. It sends the key unless there are `headers`.
export function get(server, address, options = {}) {
  const headers = { authorization: `Bearer ${server.key}` };
  return new Promise((resolve, reject) => {
    const request = http.request(server.origin, { path: address, headers, ...options }, (reply) =>
      reply.toArray().then((chunks) => {
        const bytes = Buffer.concat(chunks);
        resolve({ status: reply.statusCode, headers: reply.headers, bytes, text: `${bytes}` });
      }, reject),
    );
    request.on("error", reject).end();
  });
}

export async function getJson(server, address) {
  const reply = await get(server, address);
  assert.equal(reply.status, 200, reply.text);
  return JSON.parse(reply.text);
}

export function startService(owner, server, tags, parseMs) {
  const program = compile("http/parses_as_long_as_told.c");
  const env = { ...server.env, LD_PRELOAD: shim, PROF_TAGS: tags, PROF_CPU_HZ: "249" };
  return start(owner, [program, String(parseMs)], { env });
}

// Ends all of a server's services, and waits until their journals are summed into slices. A slice
// keeps errors in whole microseconds, so answers from before and after that can differ by one.
export async function finishServices(server, services) {
  for (const { child } of services) child.stdin.end();
  await Promise.all(services.map(({ ended }) => ended));
  const { now } = await getJson(server, "/labels");
  await until(async () => (await getJson(server, "/labels")).complete > now);
  await until(() => fs.readdirSync(path.join(server.store, "journals")).length === 0);
}

export function untilStored(server, selection, cpuUs) {
  return until(async () => {
    await new Promise((resolve) => setTimeout(resolve, 100));
    return (await getJson(server, `/report?format=json&${selection}`)).total >= cpuUs;
  });
}

export const totalOf = ({ functions }, name) =>
  functions.find((row) => row.name === name)?.total ?? 0;

// What `prof report --store` prints.
export function stored({ store }, format, ...flags) {
  const result = prof(["report", "--store", store, "--format", format, ...flags]);
  assert.equal(result.status, 0, result.stderr);
  return result.stdout;
}
