// Node's HTTP server, with work for the interpreter, the event loop and the thread pool.
import { createHash } from "node:crypto";
import http from "node:http";
import { gzip } from "node:zlib";

const PAUSE_MS = 100;

function catalogue() {
  const items = Array.from({ length: 200 }, (_, id) => ({
    id,
    name: `item ${(id * 7919) % 1000}`,
    price: id * 0.25,
  }));
  const text = JSON.stringify(items.sort((a, b) => a.name.localeCompare(b.name)));
  const digest = createHash("sha256").update(text).digest("hex");
  return JSON.stringify({ items: JSON.parse(text), digest, words: text.match(/\w+/g)?.length });
}

function clockedSleep() {
  const startMs = performance.now();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
  return String((performance.now() - startMs) / 1000);
}

process.on("SIGTERM", () => process.exit(0));
http
  .createServer((request, response) => {
    if (request.url === "/pause") response.end(clockedSleep());
    else gzip(catalogue(), (error, body) => response.end(body));
  })
  .listen(Number(process.argv[2]), "127.0.0.1", () => console.log(`Listening (${process.pid})`));
