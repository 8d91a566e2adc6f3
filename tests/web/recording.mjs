// Writes recordings by hand (docs/recording-format.md), so that tests can choose every name and
// weight, and reach sizes that would take a real program hours.
import fs from "node:fs";
import path from "node:path";
import zlib from "node:zlib";
import { scratch } from "../e2e/harness.mjs";

export const KIND = {
  process: 1,
  settings: 2,
  module: 3,
  frame: 4,
  thread: 5,
  cpu: 7,
  wall: 8,
  heap: 9,
  status: 11,
  end: 14,
  lost: 16,
  program: 19,
  reaped: 20,
  label: 22,
  trace: 23,
};
const SYMBOL_MODULE = 67;
const SYMBOL = 68;
const MARKER = 0x465250b7;
const CHECKPOINT = 2;
const CHUNK_BYTES = 1 << 18;
const START_US = 1_000_000;
const UNIX_US = 1_700_000_000_000_000;
const PID = 4120;
const BINARY = "/srv/shop/bin/shop";
const BUILD_ID = Buffer.from("0123456789abcdef", "hex");

export function encode(bytes, field) {
  if (typeof field !== "number") {
    const text = Buffer.from(field);
    encode(bytes, text.length);
    for (const byte of text) bytes.push(byte);
    return;
  }
  for (; field >= 128; field = Math.floor(field / 128)) bytes.push((field % 128) + 128);
  bytes.push(field);
}

// Node 18 has no zlib.crc32, but a gzip file ends with one.
function checksum(...parts) {
  return zlib.gzipSync(Buffer.concat(parts), { level: 0 }).subarray(-8, -4);
}

// One stream's records, cut into chunks. `opening` is the record that starts each chunk, if any.
export class Stream {
  chunks = [];
  #payload = [];

  constructor(id, opening) {
    Object.assign(this, { id, opening });
  }

  add(kind, ...fields) {
    if (this.#payload.length === 0) {
      encode(this.#payload, START_US);
      if (this.opening) this.add(...this.opening);
    }
    const body = [];
    for (const field of fields) encode(body, field);
    encode(this.#payload, kind);
    encode(this.#payload, body);
    if (this.#payload.length > CHUNK_BYTES) this.flush();
  }

  flush() {
    if (this.#payload.length === 0) return;
    const payload = Buffer.from(this.#payload.splice(0));
    const flags = this.chunks.length === 0 && !this.opening ? CHECKPOINT : 0;
    this.seal(payload, flags, payload.length);
  }

  seal(payload, flags, expandedBytes) {
    const header = Buffer.alloc(28);
    header.writeUInt32LE(MARKER, 0);
    header.writeUInt8(1, 4);
    header.writeUInt8(flags, 5);
    header.writeUInt32LE(this.id, 8);
    header.writeUInt32LE(this.chunks.length, 16);
    header.writeUInt32LE(payload.length, 20);
    header.writeUInt32LE(expandedBytes, 24);
    this.chunks.push(Buffer.concat([header, checksum(header, payload), payload]));
  }
}

const time = (us) => 2 * us;

// Names and files may be strings or Buffers. Threads are numbered from 1.
export class Recording {
  #stream = new Stream(1);
  #symbols = new Stream(0, [SYMBOL_MODULE, 1, 1, BUILD_ID, BINARY]);
  #addresses = new Map();
  #frames = new Map();
  #clocks;
  #cpuUs = 0;

  constructor({ command = ["./shop"], threads = ["main"] } = {}) {
    const zero = Buffer.alloc(1);
    const argv = Buffer.concat(command.flatMap((word) => [Buffer.from(word), zero]));
    this.#stream.add(KIND.process, 0, 0, UNIX_US, PID, 1, 0, 0, 1000, 2, "shop", argv);
    this.#stream.add(KIND.status, 0, 0, 0, 1 << 20);
    this.#stream.add(KIND.settings, 0, 99, 0, 2, 0);
    this.#stream.add(KIND.module, 1, 1, 0, 0, 2 ** 32, BUILD_ID, BINARY);
    threads.forEach((name, index) =>
      this.#stream.add(KIND.thread, index + 1, PID + index, 0, name),
    );
    this.#clocks = threads.map(() => 0);
  }

  // A frame is a name, or { name, file, declared, line, inlines }, where `inlines` is a frame too.
  #address(frame) {
    const key = typeof frame === "string" ? frame : JSON.stringify(frame);
    if (!this.#addresses.has(key)) {
      const address = this.#addresses.size + 1;
      const chain = [];
      for (let call = frame; call; call = call.inlines) {
        const { name = call, file = "/srv/shop/shop.c", declared = 10, line = 11 } = call;
        chain.push([0, name, file, declared, file, line]);
      }
      this.#symbols.add(SYMBOL, address, 0, chain.length, ...chain.flat());
      this.#addresses.set(key, address);
    }
    return this.#addresses.get(key);
  }

  // The id of a stack, root first, on top of the stack `parent`.
  stack(frames, parent = 0) {
    for (const frame of frames) {
      const address = this.#address(frame);
      const key = parent * 2 ** 24 + address;
      if (!this.#frames.has(key)) {
        this.#frames.set(key, this.#frames.size + 2);
        this.#stream.add(KIND.frame, this.#frames.get(key), parent, 1, address);
      }
      parent = this.#frames.get(key);
    }
    return parent;
  }

  // The id of a stack under spans, outermost first, and tags.
  labelled(stack, spans, tags = {}) {
    for (const [key, value] of [...Object.entries(tags), ...spans.map((name) => ["", name])]) {
      const id = this.#frames.size + 2;
      this.#frames.set(`label ${id}`, id);
      this.#stream.add(KIND.label, id, stack, key ? 1 : 0, key, value);
      stack = id;
    }
    return stack;
  }

  cpu(stack, { samples = 1, us = 10_000, thread = 1, trace } = {}) {
    for (let i = 0; i < samples; i++) {
      if (trace) this.#stream.add(KIND.trace, trace, trace.slice(-16));
      this.#cpuUs += us;
      this.#stream.add(KIND.cpu, thread, time((this.#clocks[thread - 1] += us)), stack, us);
    }
  }

  // Exactly counted blocks, born now or at `birthUs`.
  heap(stack, { bytes, blocks, freed = false, birthUs = this.#clocks[0] }) {
    const amounts = [blocks, bytes, bytes, blocks * 256];
    this.#stream.add(
      KIND.heap,
      time(this.#clocks[0]),
      Number(freed),
      0,
      stack,
      1,
      time(birthUs),
      ...amounts,
    );
  }

  save() {
    const end = time(Math.max(...this.#clocks));
    this.#stream.add(KIND.status, end, this.#cpuUs, 0, 2 << 20);
    this.#stream.add(KIND.end, end, 0, 0);
    this.#stream.flush();
    this.#symbols.flush();
    const file = path.join(scratch(), "made.prof");
    fs.writeFileSync(file, Buffer.concat([...this.#stream.chunks, ...this.#symbols.chunks]));
    return file;
  }
}

// 10 s of CPU on two threads, with recursion, an inlined call, and a function that has two callers.
export function shopRecording() {
  const made = new Recording({
    command: ["./shop", "--port", "8080"],
    threads: ["main", "worker"],
  });
  const json = "/srv/shop/json.c";
  const hash = { name: "hash_key", file: "/srv/shop/hash.h", declared: 3, line: 5 };
  const parse = { name: "parse", file: json, declared: 40, line: 44 };
  const request = made.stack(["main", "handle_request"]);
  made.heap(made.stack(["load_cart"], request), { bytes: 3 << 20, blocks: 30 });
  made.heap(made.stack([parse], request), { bytes: 5 << 20, blocks: 7 });
  made.cpu(made.stack([parse], request), { samples: 100 });
  made.cpu(made.stack([{ ...parse, line: 52 }, parse], request), { samples: 250 });
  made.cpu(made.stack([{ ...parse, line: 52 }, "copy_text"], request), { samples: 60 });
  made.cpu(made.stack([{ name: "lookup", inlines: hash }], request), { samples: 200 });
  made.cpu(made.stack(["render", "copy_text"], request), { samples: 139 });
  made.cpu(made.stack(["render", "operator[]"], request), { samples: 1 });
  made.cpu(made.stack(["worker", "compress"]), { samples: 250, thread: 2 });
  made.heap(made.stack([parse], request), { bytes: 4 << 20, blocks: 5, freed: true, birthUs: 0 });
  return made.save();
}

// 8 s of CPU on two threads. On the first, spans nest, recur and stop, in this order.
export function spansRecording() {
  const made = new Recording({ threads: ["main", "worker"] });
  const work = (frames, spans, tags, samples, thread = 1) =>
    made.cpu(made.labelled(made.stack(frames), spans, tags), { samples, thread });
  const acme = { customer: "acme", pod: "a1" };
  work(["main", "serve", "parse"], ["GET /cart"], acme, 100);
  work(["main", "serve", "fetch"], ["GET /cart", "query"], acme, 200);
  work(["main", "serve", "fetch", "fetch"], ["GET /cart", "query", "query"], acme, 50);
  work(["main", "tidy"], [], {}, 50);
  work(["main", "serve", "parse"], ["<b>pay (v2)"], { customer: "a=b&c", pod: "a1" }, 100);
  work(["worker", "fetch"], ["query"], { customer: "acme" }, 220, 2);
  work(["worker", "compress"], [], { span: "a tag" }, 80, 2);
  return made.save();
}

// Distinct stacks about 20 frames deep, over 20,000 functions, sampled unevenly on 8 threads.
export function largeRecording(stackCount, sampleCount) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const threads = Array.from({ length: 8 }, (_, index) => `worker-${index}`);
  const made = new Recording({ threads });
  const name = (number) => `shop::module_${number % 97}::function_${number}`;
  const stacks = new Set();
  while (stacks.size < stackCount) {
    const frames = ["main"];
    let number = 0;
    for (let depth = 10 + Math.floor(random() * 20); depth > 0; depth--) {
      number = (number * 31 + 1 + Math.floor(random() ** 3 * 4)) % 20_000;
      frames.push(name(number));
    }
    stacks.add(made.stack(frames));
  }
  const list = [...stacks];
  for (let i = 0; i < sampleCount; i++) {
    const stack = list[i < stackCount ? i : Math.floor(random() ** 2 * stackCount)];
    made.cpu(stack, { us: 10_000 + Math.floor(random() * 200), thread: 1 + (i % threads.length) });
  }
  return made.save();
}
