// A shim's stream written by hand, a minute at a time, so that hours of history take a moment.
import { KIND, Stream, encode } from "../web/recording.mjs";

export const SECOND_US = 1e6;
export const MINUTE_US = 60 * SECOND_US;
export const HOUR_US = 60 * MINUTE_US;
export const HEAP = { allocated: 0, freed: 1, present: 3 };

const [LABEL, TRACE, TAGS, SYMBOL_MODULE, SYMBOL] = [22, 23, 24, 67, 68];
const [SPAN, TAG] = [0, 1];
const CHECKPOINT = 2;
const BLOCK_SCALE = 256;
const [HEADER_BYTES, STORED_SIZE_AT] = [32, 20];
const CHUNK_BYTES = 1 << 18;
// Far from this machine's clock, so that the server believes the stream's own calendar.
const CLOCK_US = 2 ** 48;
const MODULE = [Buffer.from("0123456789abcdef", "hex"), "/srv/shop/bin/shop"];

export const time = (us) => (us < 0 ? -2 * us - 1 : 2 * us);

// Records as the payloads of chunks, less their base time. `opening` starts each of them.
export function encoded(records, opening = []) {
  const parts = [];
  let bytes = [];
  for (const [index, record] of records.entries()) {
    for (const [kind, ...fields] of bytes.length ? [record] : [...opening, record]) {
      const body = [];
      for (const field of fields) encode(body, field);
      encode(bytes, kind);
      encode(bytes, body);
    }
    if (bytes.length < CHUNK_BYTES && index < records.length - 1) continue;
    parts.push(Buffer.from(bytes));
    bytes = [];
  }
  return parts;
}

/** @param {Buffer} bytes @returns {Buffer[]} */
export function chunksOf(bytes) {
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunks.at(-1).length) {
    chunks.push(bytes.subarray(at, at + HEADER_BYTES + bytes.readUInt32LE(at + STORED_SIZE_AT)));
  }
  return chunks;
}

export const heap = (change, stack, { atUs = 0, bornUs = atUs, bytes }) => [
  ...[KIND.heap, time(atUs), change, 0, stack, 1, time(bornUs)],
  ...[1, bytes, bytes, BLOCK_SCALE],
];

export const cpu = (stack, { endUs, us, thread = 1 }) => [KIND.cpu, thread, time(endUs), stack, us];

export const trace = (id) => [TRACE, id, ""];

export class History {
  #stream;
  #ids = new Map();
  #addresses = new Map();
  #frames = [[KIND.module, 1, 1, 0, 0, 2 ** 32, ...MODULE]];
  #definitions;

  constructor({ startUs, name = "shop", tags = "", pid = 4120, threadCount = 1 }) {
    Object.assign(this, { startUs, name, tags, pid, threadCount });
    this.#stream = new Stream(pid);
  }

  #define(key, record) {
    if (!this.#ids.has(key)) {
      this.#ids.set(key, this.#ids.size + 2);
      this.#frames.push(record(this.#ids.get(key)));
    }
    return this.#ids.get(key);
  }

  // The id of a stack, root first. Define them all before the first minute.
  stack(names, { span, tag } = {}) {
    let id = 0;
    for (const name of names) {
      if (!this.#addresses.has(name)) this.#addresses.set(name, this.#addresses.size + 1);
      const fields = [id, 1, this.#addresses.get(name)];
      id = this.#define(String(fields), (own) => [KIND.frame, own, ...fields]);
    }
    for (const label of [span && [SPAN, "", span], tag && [TAG, ...tag]].filter(Boolean)) {
      const fields = [id, ...label];
      id = this.#define(String(fields), (own) => [LABEL, own, ...fields]);
    }
    return id;
  }

  #encodeDefinitions() {
    const symbols = [...this.#addresses].map(([name, address]) => {
      return [SYMBOL, address, 0, 1, 0, name, "shop.c", 1, "shop.c", 2];
    });
    return [...encoded(this.#frames), ...encoded(symbols, [[SYMBOL_MODULE, 1, 1, ...MODULE]])];
  }

  // The bytes of a minute from the start: a checkpoint, then encoded() records timed from it.
  minute(number, parts) {
    const agoUs = number * MINUTE_US;
    const opening = encoded([
      [
        KIND.process,
        0,
        time(-agoUs),
        this.startUs,
        this.pid,
        1,
        0,
        0,
        1000,
        2,
        this.name,
        "shop\0",
      ],
      [TAGS, this.tags],
      [KIND.status, 0, 0, 0, 1 << 20],
      [KIND.settings, 0, 99, 0, 2, 0],
      ...Array.from({ length: this.threadCount }, (_, index) => {
        return [KIND.thread, index + 1, this.pid + index, 0, `worker-${index}`];
      }),
    ]);
    const closing = encoded([[KIND.status, time(MINUTE_US - 1), 0, 0, 1 << 20]]);
    this.#definitions ??= this.#encodeDefinitions();
    const base = [];
    encode(base, CLOCK_US + agoUs);
    const { chunks } = this.#stream;
    const first = chunks.length;
    for (const part of [...opening, ...this.#definitions, ...parts, ...closing]) {
      const payload = Buffer.concat([Buffer.from(base), part]);
      this.#stream.seal(payload, chunks.length === first ? CHECKPOINT : 0, payload.length);
    }
    const bytes = Buffer.concat(chunks.slice(first));
    chunks.fill(null, first);
    return bytes;
  }
}

export const MIB = 1 << 20;
export const MINUTE_CPU_US = 30 * SECOND_US;

// In each minute: 20 s of `parse` in the span "checkout", then 10 s of `render` for a customer;
// 1 MiB that is allocated and freed, and 1 MiB that is kept. A table of 8 MiB is older than all.
export function shopMinutes(options, count) {
  const history = new History(options);
  const parse = history.stack(["main", "parse"], { span: "checkout" });
  const render = history.stack(["main", "render"], { tag: ["customer", "42"] });
  const [table, buffer, cache] = ["load_table", "read_body", "cache_put"].map((name) =>
    history.stack(["main", name]),
  );
  return Array.from({ length: count }, (_, number) => {
    const kept = Array.from({ length: number }, (_, earlier) => {
      const bornUs = (earlier - number) * MINUTE_US + 20 * SECOND_US;
      return heap(HEAP.present, cache, { bornUs, bytes: MIB });
    });
    const samples = Array.from({ length: 30 }, (_, second) =>
      cpu(second < 20 ? parse : render, { endUs: (second + 1) * SECOND_US, us: SECOND_US }),
    );
    const records = [
      heap(HEAP.present, table, { bornUs: -HOUR_US - number * MINUTE_US, bytes: 8 * MIB }),
      ...kept,
      trace(`trace-${number}`),
      ...samples,
      heap(HEAP.allocated, buffer, { atUs: 10 * SECOND_US, bytes: MIB }),
      heap(HEAP.allocated, cache, { atUs: 20 * SECOND_US, bytes: MIB }),
      heap(HEAP.freed, buffer, { atUs: 40 * SECOND_US, bornUs: 10 * SECOND_US, bytes: MIB }),
    ];
    return history.minute(number, encoded(records));
  });
}
