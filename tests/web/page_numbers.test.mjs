// The page's numbers are those of `prof report`: on screen, and to the last unit in its data.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { formatAmount, formatShare } from "../../collector/web/base/format.js";
import { Table, unpack } from "../../collector/web/model/columns.js";
import { markFrames, sumFunction, weighEvidence } from "../../collector/web/model/details.js";
import { Profile } from "../../collector/web/model/profile.js";
import { nameOf, pathTo } from "../../collector/web/model/tree.js";
import { compile, record, report, stacks } from "../e2e/harness.mjs";
import { crumbs, frameAt, framesOf, hover, launch, navigate, open, write } from "./browser.mjs";
import { largeRecording, shopRecording } from "./recording.mjs";

const TYPES = ["cpu", "wall", "offcpu", "alloc", "alloc-count", "live", "live-count"];
const real = record([compile("web/works_waits_and_allocates.c")]);
assert.equal(real.status, 0, real.stderr);
const file = write(real.file, "html");
const browser = await launch();
after(() => browser.close());

function unpackFrom(page, id) {
  return unpack(fs.readFileSync(page, "utf8").match(`<script id="${id}"[^>]*>([^<]*)`)[1]);
}

async function profileOf(page) {
  const { manifest, bytes } = await unpackFrom(page, "profile");
  return new Profile(manifest, bytes);
}

function sumBy(pairs) {
  const sums = new Map();
  for (const [key, weight] of pairs) sums.set(key, (sums.get(key) ?? 0) + weight);
  return new Map([...sums].filter(([, sum]) => sum !== 0));
}

async function assertSameStacks(recording, args, types = TYPES) {
  const profile = await profileOf(write(recording, "html", args));
  for (const type of profile.types.filter(({ name }) => types.includes(name))) {
    const tree = profile.treeOf(type);
    const folded = (node) =>
      pathTo(tree, node)
        .slice(1)
        .map((step) => nameOf(tree, step))
        .join(";");
    const inPage = Array.from(tree.self.subarray(0, tree.size), (self, node) => [
      self && folded(node),
      self,
    ]);
    const inReport = stacks(recording, type.name, args).map(({ frames, weight }) => [
      frames.join(";"),
      weight,
    ]);
    assert.deepEqual(sumBy(inPage), sumBy(inReport), `${type.name} ${args.join(" ")}`);
  }
}

test("an optional type has a tab only when it holds something, or was picked", async () => {
  const namesIn = async (page) => (await profileOf(page)).types.map(({ name }) => name);
  const names = await namesIn(file);
  assert.ok(names.includes("peak") && !names.includes("mapped"), names.join());
  await assertSameStacks(real.file, [], ["peak"]);
  assert.ok((await namesIn(write(real.file, "html", ["--type", "mapped"]))).includes("mapped"));
});

test("every stack of every type has the report's weight", async () => {
  assert.deepEqual(
    (await profileOf(file)).types.map(({ name }) => name).slice(0, TYPES.length),
    TYPES,
  );
  await assertSameStacks(real.file, []);
});

test("and so it has under each query", async () => {
  const recording = shopRecording();
  for (const args of [
    ["--group-by", "thread"],
    ["--group-by", "process"],
    ["--thread", "worker"],
    ["--from", "1s", "--to", "5s"],
  ]) {
    await assertSameStacks(recording, args, ["cpu", "live"]);
  }
});

test("every function has the report's self cost, total and error", async () => {
  const profile = await profileOf(file);
  let errorsChecked = 0;
  for (const type of profile.types) {
    const tree = profile.treeOf(type);
    const sums = profile.functions.names.map((_, func) => sumFunction(tree, func));
    const { functions } = report(real.file, type.name, ["--limit", "1000"]);
    const rows = (list) => list.map(({ name, self, total }) => `${name} ${self} ${total}`).sort();
    const inPage = sums
      .map((sum, func) => ({ ...sum, func, name: profile.functions.names[func] }))
      .filter(({ total }) => total);
    assert.deepEqual(rows(inPage), rows(functions));
    for (const { name, func, self, total } of inPage.filter(({ frames }) => frames === 1)) {
      if (self !== total) continue;
      const { error } = weighEvidence(type, tree, markFrames(tree, { func }));
      const expected = functions.find((row) => row.name === name && row.self === self).error;
      assert.ok(
        Math.abs(error - expected) <= 1 + expected / 100,
        `${type.name} ${name}: ${error}, not ${expected}`,
      );
      errorsChecked += expected > 0;
    }
  }
  assert.ok(errorsChecked > 0);
});

test("each type's tab draws every frame where the report puts it", async (t) => {
  const page = await open(t, browser, file, { fragment: "#type=live" });
  for (const type of TYPES) {
    await navigate(page, () => page.locator(`.types [href="#type=${type}"]`).click());
    const { unit, total } = report(real.file, type);
    const frames = framesOf(stacks(real.file, type));
    const wide = frames.filter((frame) => frame.total > total / 20 && !frame.isTied);
    assert.ok(wide.length > 2, type);
    for (const frame of wide) {
      const { name, rows } = await hover(page, frame, frames[0]);
      const shown = (weight) => [formatAmount(weight, unit), formatShare(weight, total)];
      assert.deepEqual(
        [name, rows.Total, rows.Self],
        [frame.path.at(-1) ?? "all", shown(frame.total), shown(frame.self)],
      );
    }
  }
});

test("the findings and warnings are the summary's", async (t) => {
  const page = await open(t, browser, file);
  const warnings = report(real.file).warnings.map(({ cause }) => cause);
  assert.ok(warnings.length > 0, "so short a run has too few samples");
  const shown = await page.locator(".warnings").textContent();
  for (const cause of warnings) assert.ok(shown.includes(cause), cause);
  assert.match(
    await page.locator(".findings").innerText(),
    /keep_blocks still holds 300 KiB at the end/,
  );
  const nap = page.locator(".findings a", { hasText: /^nap waits .* on sleep/ });
  const [, amount, share] = (await nap.textContent()).match(/waits (.*?) \((\S+) of wall time\)/);
  assert.match(real.stderr, new RegExp(`^ *${amount} +${share} +sleep +nap`, "m"));
  await navigate(page, () => nap.click());
  assert.equal((await crumbs(page)).at(-1), "nap");
});

test("the timeline keeps threads, order and births, and adds up to the graphs", async () => {
  const page = write(shopRecording(), "html");
  const profile = await profileOf(page);
  const { manifest, bytes } = await unpackFrom(page, "timeline");
  const rowsOf = (name) => {
    const table = new Table(bytes, manifest.tables[name]);
    const columns = Object.keys(manifest.tables[name].columns);
    return Array.from({ length: table.rows }, (_, row) =>
      Object.fromEntries(columns.map((column) => [column, table.column(column)[row]])),
    );
  };
  const leaf = ({ stack }) => profile.functions.names[profile.stacks.func[stack]];
  const onMain = rowsOf("samples").filter(
    ({ thread }) => profile.text("threads", "name", thread) === "main",
  );
  assert.deepEqual(
    [...sumBy(onMain.map((sample) => [leaf(sample), sample.weight]))],
    [
      ["parse", 3_500_000],
      ["copy_text", 1_990_000],
      ["hash_key", 2_000_000],
      ["operator[]", 10_000],
    ],
  );
  assert.deepEqual(
    onMain.map(({ start }) => start),
    onMain.map((_, index) => index * 10_000),
  );
  assert.deepEqual(
    rowsOf("heapChanges")
      .map((change) => [leaf(change), change.time, change.birth, change.bytes])
      .sort(),
    [
      ["load_cart", 0, 0, 3 << 20],
      ["parse", 0, 0, 5 << 20],
      ["parse", 7_500_000, 0, 4 << 20],
    ],
  );
});

test("a narrowed page names nothing that was left out", async () => {
  const { strings, run } = await profileOf(write(shopRecording(), "html", ["--thread", "worker"]));
  assert.equal(run.filter, "--thread worker");
  assert.ok(strings.includes("compress"));
  assert.ok(!strings.includes("handle_request"));
});

test("a long run's page is exact, and under 1 MB", async (t) => {
  const recording = largeRecording(2000, 300_000);
  const large = write(recording, "html");
  assert.ok(fs.statSync(large).size < 1e6, `${fs.statSync(large).size} bytes`);
  await assertSameStacks(recording, [], ["cpu"]);
  const { manifest, bytes } = await unpackFrom(large, "timeline");
  const weights = new Table(bytes, manifest.tables.samples).column("weight");
  const frames = framesOf(stacks(recording));
  assert.equal(
    weights.reduce((sum, weight) => sum + weight),
    frames[0].total,
  );
  const page = await open(t, browser, large);
  assert.equal(
    (await hover(page, frameAt(frames, "main"), frames[0])).rows.Total[0],
    formatAmount(frames[0].total, "microseconds"),
  );
});
