// What `prof serve` costs while many processes stream to it, and how fast its store answers.
import assert from "node:assert/strict";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { collector, until } from "../../tests/e2e/harness.mjs";
import { Site } from "../../tests/e2e/store_harness.mjs";
import { HEAP, History, MINUTE_US, cpu, encoded, heap } from "../../tests/e2e/store_history.mjs";
import { built, cpuSecondsOf, duet, eachRound, once, untilStopAll } from "./measure.mjs";
import { SECONDS, unit } from "./table.mjs";

const SERVE_SECONDS = Number(process.env.SERVE_SECONDS ?? 600);
const PROCESSES = 200;
const SERVICES = 20;
const MB = 1e6;
const MEGABYTES = unit(1, " MB", MB);

const DAY_MINUTES = 24 * 60;
const STACKS = 10_000;
const FUNCTIONS = 5000;
const THREADS = 8;
const MINUTE_SAMPLES = 2 * 60 * 99;
const SAMPLE_US = 10_101;
const MINUTE_BLOCKS = 3000;
const LIVE_BLOCKS = 2000;
const KINDS_OF_MINUTE = 61;
const MINUTES_AT_ONCE = 30;

/** @type {(pid: number, field: string) => number} */
const statusBytes = (pid, field) =>
  1024 * parseInt(fs.readFileSync(`/proc/${pid}/status`, "utf8").split(`${field}:`)[1]);

const idleFigures = once(async () => {
  const site = new Site(untilStopAll);
  const { pid } = await site.serve();
  for (let i = 0; i < PROCESSES; i++) {
    const tags = `service=service-${i % SERVICES},pod=pod-${i}`;
    site.launch([built("mostly_idle")], { PROF_TAGS: tags, PROF_QUIET: "1" });
  }
  const before = cpuSecondsOf(pid);
  const resident = [];
  for (let half = 0; half < 2; half++) {
    await sleep(SERVE_SECONDS * 500);
    resident.push(statusBytes(pid, "VmRSS"));
  }
  const share = (cpuSecondsOf(pid) - before) / SERVE_SECONDS;
  const { processes } = JSON.parse(site.report("--since", "30s", "--format", "json").stdout);
  assert.equal(processes.length, PROCESSES);
  return { share, peakBytes: statusBytes(pid, "VmHWM"), riseBytes: resident[1] - resident[0] };
});

// Two cores' worth of samples, on stacks about 20 frames deep, in four spans.
/** @param {History} history */
function busyMinutes(history) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  /** @type {Set<number>} */
  const distinct = new Set();
  while (distinct.size < STACKS) {
    let number = 0;
    const names = Array.from({ length: 10 + Math.floor(random() * 20) }, () => {
      number = (number * 31 + 1 + Math.floor(random() ** 8 * 4)) % FUNCTIONS;
      return `shop::module_${number % 97}::function_${number}`;
    });
    distinct.add(history.stack(["main", ...names], { span: `route-${number % 4}` }));
  }
  const stacks = [...distinct];
  const pick = (share = 1) => stacks[Math.floor(random() ** 3 * STACKS * share)];
  const live = Array.from({ length: LIVE_BLOCKS }, () => pick(0.1));
  return Array.from({ length: KINDS_OF_MINUTE }, () => {
    const present = live.map((stack) => heap(HEAP.present, stack, { bornUs: -1e6, bytes: 4096 }));
    const samples = Array.from({ length: MINUTE_SAMPLES }, (_, index) => {
      const endUs = SAMPLE_US + Math.floor((index / MINUTE_SAMPLES) * (MINUTE_US - SAMPLE_US));
      return cpu(pick(), { endUs, us: SAMPLE_US, thread: 1 + (index % THREADS) });
    });
    const churn = Array.from({ length: MINUTE_BLOCKS }, (_, index) => {
      const block = { atUs: (index * MINUTE_US) / MINUTE_BLOCKS, bytes: 4096 };
      const stack = pick(0.1);
      return [heap(HEAP.allocated, stack, block), heap(HEAP.freed, stack, block)];
    });
    return encoded([...present, ...samples, ...churn.flat()]);
  });
}

const busyDay = once(async () => {
  const site = new Site(untilStopAll);
  const server = await site.serve();
  const startUs = (Math.floor(Date.now() / 60_000) - DAY_MINUTES) * MINUTE_US;
  const history = new History({ startUs, threadCount: THREADS });
  const minutes = busyMinutes(history);
  // A journal stays open between batches, as it would, or unfinished periods would be summed.
  let connection = await site.connect();
  for (let first = 0; first < DAY_MINUTES; first += MINUTES_AT_ONCE) {
    const batch = Array.from({ length: MINUTES_AT_ONCE }, (_, offset) =>
      history.minute(first + offset, minutes[(first + offset) % KINDS_OF_MINUTE]),
    );
    await until(() => site.files("journals").length <= 1);
    const previous = connection;
    connection = await site.connect();
    await new Promise((resolve) => connection.write(Buffer.concat(batch), resolve));
    previous.end();
  }
  connection.end();
  await connection.closing;
  await site.sealed();
  for (let spent = -1; cpuSecondsOf(server.pid) - spent > 0.1; await sleep(3000)) {
    spent = cpuSecondsOf(server.pid);
  }
  await server.stop();
  assert.equal(site.total("cpu"), DAY_MINUTES * MINUTE_SAMPLES * SAMPLE_US);
  return site;
});

/** @type {(...flags: string[]) => import("./table.mjs").Row["measure"]} */
const dayQuery =
  (...flags) =>
  async () => {
    const { store } = await busyDay();
    const query = [collector, "report", "--store", store, "--service", "shop", "--since", "1d"];
    const values = await eachRound(() => duet([...query, ...flags])[0].elapsedSeconds);
    return { values, unit: SECONDS, atMost: 1 };
  };

const IDLE = `\`prof serve\` with ${PROCESSES} mostly idle processes for ${SERVE_SECONDS} s`;
const DAY = "A simulated day of one busy service";

/** @type {import("./table.mjs").Row[]} */
export const SERVE_ROWS = [
  {
    title: `${IDLE}, share of a core`,
    measure: async () => ({
      values: [(await idleFigures()).share],
      unit: unit(1, "%", 0.01),
      atMost: 0.05,
    }),
  },
  {
    title: `${IDLE}, peak memory`,
    measure: async () => ({
      values: [(await idleFigures()).peakBytes],
      unit: MEGABYTES,
      atMost: 200 * MB,
    }),
  },
  {
    title: `${IDLE}, memory gained in the second half`,
    measure: async () => ({ values: [(await idleFigures()).riseBytes], unit: MEGABYTES }),
  },
  { title: `${DAY}, its CPU profile`, measure: dayQuery("--format", "pprof") },
  { title: `${DAY}, its summary`, measure: dayQuery() },
  {
    title: `${DAY}, size of the slices`,
    async measure() {
      const slices = (await busyDay()).files("slices");
      const sizeBytes = slices.reduce((sum, file) => sum + fs.statSync(file).size, 0);
      return { values: [sizeBytes], unit: MEGABYTES };
    },
  },
];
