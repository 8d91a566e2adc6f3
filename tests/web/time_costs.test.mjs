// The costs that the page works out for a range are those of `prof report --from --to`.
import assert from "node:assert/strict";
import test from "node:test";
import { costsInRange, firstTimes } from "../../collector/web/time/costs.js";
import { SPLITS } from "../../collector/web/time/splits.js";
import { MOST_DRIFT_US, buildLanes } from "../../collector/web/time/lanes.js";
import { MEASURES, plotOf } from "../../collector/web/time/series.js";
import { compile, record, report, stacks } from "../e2e/harness.mjs";
import { write } from "./browser.mjs";
import { Recording, shopRecording } from "./recording.mjs";
import { dataOf, rangeFlags } from "./time_data.mjs";

const real = record([compile("web/works_waits_and_allocates.c")]);
assert.equal(real.status, 0, real.stderr);
const shop = shopRecording();
const sum = (values) => values.reduce((a, b) => a + b, 0);
const typeOf = (profile, wanted) => profile.types.find(({ name }) => name === wanted);

function sumByPath(pairs) {
  const sums = new Map();
  for (const [path, weight] of pairs) sums.set(path, (sums.get(path) ?? 0) + weight);
  return sums;
}

function foldedInPage(profile, costs) {
  const pathOf = (stack) =>
    stack
      ? [
          ...pathOf(profile.stacks.parent[stack]),
          profile.functions.names[profile.stacks.func[stack]],
        ]
      : [];
  return sumByPath(
    Array.from(costs.column("stack"), (stack, row) => [
      pathOf(stack).join(";"),
      costs.column("weight")[row],
    ]),
  );
}

function foldedInReport(file, type, range) {
  return sumByPath(
    stacks(file, type, rangeFlags(range)).map(({ frames, weight }) => [frames.join(";"), weight]),
  );
}

for (const [name, file] of [
  ["a real program", real.file],
  ["a made recording", shop],
]) {
  test(`every type of ${name} has the report's stacks in a range`, async () => {
    const { profile, timeline } = await dataOf(write(file, "html"));
    const at = (share) => Math.round(timeline.lengthUs * share);
    let compared = 0;
    for (const type of profile.types.filter((one) => !["lost", "growing"].includes(one.name))) {
      for (const [from, to] of [
        [0, at(0.413)],
        [at(0.237), at(0.771)],
        [at(0.55), 0],
      ]) {
        const found = costsInRange(timeline, type, from, to);
        assert.deepEqual([found.from, found.to, found.note], [from, to, ""]);
        const expected = foldedInReport(file, type.name, found);
        assert.deepEqual(
          foldedInPage(profile, found.costs),
          expected,
          `${type.name} ${from} ${to}`,
        );
        compared += expected.size;
      }
    }
    assert.ok(compared > 10);
  });
}

test("a range stays inside that of the report which made the page", async () => {
  const own = { from: 2_005_000, to: 4_005_000 };
  const { profile, timeline } = await dataOf(write(shop, "html", rangeFlags(own)));
  const { costs } = costsInRange(timeline, typeOf(profile, "cpu"), 1, 9_000_000);
  assert.deepEqual(foldedInPage(profile, costs), foldedInReport(shop, "cpu", own));
});

test("a verdict is not given for a range, and the page says why", async () => {
  const { profile, timeline } = await dataOf(write(shop, "html", ["--type", "lost"]));
  const { costs, note } = costsInRange(timeline, typeOf(profile, "lost"), 1, 2);
  assert.equal(costs, undefined);
  assert.match(note, /not narrowed to the range/);
});

test("a merged timeline snaps the range to its grain, and says so", async () => {
  const made = new Recording();
  made.cpu(made.stack(["main", "early"]), { samples: 20_000, us: 1000 });
  made.cpu(made.stack(["main", "late"]), { samples: 20_000, us: 1000 });
  const file = made.save();
  const { profile, timeline } = await dataOf(write(file, "html"));
  const found = costsInRange(timeline, typeOf(profile, "cpu"), 15_000_001, 30_000_001);
  assert.ok(timeline.sampleGrainUs > 1);
  assert.equal((found.from + timeline.originUs) % timeline.sampleGrainUs, 0);
  assert.equal((found.to + timeline.originUs) % timeline.sampleGrainUs, 0);
  assert.match(found.note, /snaps/);
  const inPage = foldedInPage(profile, found.costs);
  for (const [path, weight] of foldedInReport(file, "cpu", found)) {
    assert.ok(Math.abs(inPage.get(path) - weight) <= 1000, `${path} is off by more than a sample`);
  }
});

test("a stack's first time is that of its first sample", async () => {
  const { profile, timeline } = await dataOf(write(shop, "html"));
  const first = firstTimes(timeline, typeOf(profile, "cpu"), profile.tables.stacks.rows);
  const of = (name) => first[profile.stacks.func.indexOf(profile.functions.names.indexOf(name))];
  assert.deepEqual(["compress", "hash_key", "load_cart"].map(of), [0, 4_100_000, Infinity]);
});

test("the CPU chart's area, the heap chart's end and the lanes are the report's totals", async () => {
  const { profile, timeline } = await dataOf(write(real.file, "html"));
  const keepsThread = () => true;
  const [cpu, heap] = MEASURES.map((measure) =>
    plotOf(profile, timeline, { measure, split: SPLITS[2], keepsThread }),
  );
  assert.equal(Math.round(sum(cpu.totals) * cpu.binUs), report(real.file).total);
  assert.equal(heap.totals.at(-1), report(real.file, "live").total);
  const lanes = buildLanes(timeline, timeline.types.wall.sampleKinds, keepsThread, () => [1]);
  assert.equal(sum(lanes.map(({ weight }) => weight)), report(real.file, "wall").total);
});

test("a lane's slices never overlap, and close the gaps of wall time but not of CPU time", () => {
  const columns = {
    start: [0, 0, 45_000],
    length: [10_000, 10_000, 10_000],
    weight: [10_000, 25_000, 10_000],
  };
  const samples = { rows: 3, column: (name) => Float64Array.from(columns[name] ?? [1, 1, 1]) };
  const timeline = { tables: { samples }, sampleGrainUs: 1, types: { wall: { sampleKinds: 3 } } };
  const startsOf = (kinds) =>
    buildLanes(
      timeline,
      kinds,
      () => true,
      () => [1],
    )[0].slices.map(({ from }) => from);
  assert.deepEqual(startsOf(3), [0, 10_000, 35_000]);
  assert.deepEqual(startsOf(1), [0, 10_000, 45_000]);
  columns.weight[0] = columns.length[0] = 5_000_000;
  assert.ok(startsOf(1)[1] <= MOST_DRIFT_US + 1, "a long slice pushed the next from its time");
});

test("a merged heap chart counts a process only while it lives", () => {
  const table = (columns) => ({
    rows: Object.values(columns)[0].length,
    column: (name) => Float64Array.from(columns[name]),
  });
  const profile = {
    tables: {
      threads: table({ process: [0, 1] }),
      processes: table({ parent: [0, 2], end: [0, 35_000] }),
    },
  };
  const tables = {
    heaps: table({ process: [1], start: [25_000], replaced: [-1] }),
    heapTotals: table({ time: [0], thread: [1], heap: [0], effects: [2], bytes: [7] }),
  };
  const timeline = { tables, fromUs: 0, toUs: 0, lengthUs: 50_000, totalGrainUs: 1 };
  const { totals } = plotOf(profile, timeline, {
    measure: MEASURES[1],
    split: SPLITS[0],
    keepsThread: () => true,
  });
  assert.deepEqual([...totals], [0, 0, 7, 0, 0]);
  profile.tables.processes = table({ parent: [0, 0], end: [0, 35_000] });
  const ofRoot = plotOf(profile, timeline, {
    measure: MEASURES[1],
    split: SPLITS[0],
    keepsThread: () => true,
  });
  assert.deepEqual([...ofRoot.totals], [0, 0, 7, 7, 7], "the first process was reaped late");
});
