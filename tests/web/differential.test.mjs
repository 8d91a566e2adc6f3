// The differential page and SVG show the numbers and verdicts of `prof diff --format json`.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import {
  formatFinely,
  formatRelative,
  formatSigned,
} from "../../collector/web/base/change-format.js";
import { unpack } from "../../collector/web/model/columns.js";
import { Profile } from "../../collector/web/model/profile.js";
import { MARKUP, compared, shopPair } from "../e2e/diff_harness.mjs";
import { compile, prof, scratch } from "../e2e/harness.mjs";
import { colourOf, crumbs, frameAt, framesOf, hover, launch, navigate, open } from "./browser.mjs";
import { cellsOf, goTo } from "./shown.mjs";

const UNIT = "microseconds";
const diff = ["diff", ...shopPair()];
const json = compared(diff);
const frames = framesOf(
  json.stacks.map((row) => ({ frames: [...row.stack].reverse(), weight: row.before + row.after })),
);
const browser = await launch();
after(() => browser.close());

function written(args, format, options) {
  const file = path.join(scratch(), `diff.${format}`);
  const result = prof([...args, "-o", file], options);
  assert.equal(result.status, 0, result.stderr);
  return file;
}

const file = written(diff, "html");
const sides = (row) => [formatFinely(row.before, UNIT), formatFinely(row.after, UNIT)];
const change = (row) => [formatSigned(row.change, UNIT), formatRelative(row), row.verdict];
const factsOf = (rows, column) =>
  ["Before", "After", "Change", "Relative", "Verdict"].map((label) => rows[label][column]);

test("the viewer's intervals are those of the JSON, however they are scaled", async () => {
  const program = compile("compare/allocates_as_told.c");
  const varying = `echo >>runs; ${program} $(( $(wc -l <runs) * 7 + 500 ))`;
  const runs = [
    "compare",
    "--runs",
    "4",
    "--type",
    "alloc",
    "--heap",
    "exact",
    "--per",
    "2:3",
    "--focus",
    "^(grows|steady)$",
    `${program} 100`,
    varying,
  ];
  for (const args of [diff, [...diff, "--normalize"], [...diff, "--per", "7e6:9e6"], runs]) {
    const page = fs.readFileSync(written(args, "html", { cwd: scratch() }), "utf8");
    const { manifest, bytes } = await unpack(page.match(/<script id="profile"[^>]*>([^<]*)/)[1]);
    const profile = new Profile(manifest, bytes);
    const changes = profile.changesOf(profile.treeOf(profile.types[0]));
    const { total, functions } = compared(args, { cwd: scratch() });
    const pairs = functions.flatMap((row) => {
      const func = profile.functions.names.indexOf(row.name);
      return [
        [changes.functionSelf(func), row],
        [changes.functionTotal(func), row.total],
      ];
    });
    for (const [shown, row] of [[changes.nodeTotal(0), total], ...pairs]) {
      assert.equal(shown.verdict, row.verdict);
      // The page keeps variances to three parts in a thousand.
      const slack = (row.high - row.low) * 0.002 + row.after * 1e-6;
      for (const key of ["before", "after", "low", "high"]) {
        assert.ok(Math.abs(shown[key] - row[key]) <= slack, `${key}: ${shown[key]}, ${row[key]}`);
      }
    }
  }
});

for (const colorScheme of ["light", "dark"]) {
  test(`worse is orange, better is blue and noise is grey, in the ${colorScheme} theme`, async (t) => {
    const page = await open(t, browser, file, { colorScheme });
    const warmth = async (...names) => {
      const colour = await colourOf(page, frameAt(frames, "main", ...names), frames[0]);
      const [red, , blue] = colour.split(",").map(Number);
      return Math.abs(red - blue) < 15 ? 0 : Math.sign(red - blue);
    };
    assert.deepEqual(
      [
        await warmth("serve", "parse"),
        await warmth("serve", "lookup"),
        await warmth("serve", "render"),
        await warmth("old_cache"),
      ],
      [1, 0, -1, -1],
    );
    assert.match(await page.locator("footer").innerText(), /Worse[^]*Within noise[^]*Better/);
  });
}

test("the tooltip, panel and table give before, after and the change", async (t) => {
  const page = await open(t, browser, file);
  const { render, old_cache: gone } = json.named;
  const { rows } = await hover(page, frameAt(frames, "main", "serve", "render"), frames[0]);
  assert.deepEqual(factsOf(rows, 0), [...sides(render.total), ...change(render.total)]);
  assert.deepEqual(factsOf(rows, 1), [...sides(render), ...change(render)]);

  await goTo(page, "#findings=all");
  await navigate(page, () => page.locator(".findings a", { hasText: "old_cache" }).click());
  assert.equal((await crumbs(page)).at(-1), "old_cache");
  const panel = Object.fromEntries(
    (await cellsOf(page, ".panel tr")).map(([label, ...rest]) => [label, rest]),
  );
  assert.deepEqual(factsOf(panel, 1), [...sides(gone), "-1.50 s", "gone", "better"]);

  for (const [fragment, flags] of [
    ["", []],
    ["&hide=copy", ["--hide", "copy"]],
  ]) {
    await goTo(page, `#view=table${fragment}`);
    const table = await cellsOf(page, ".functions tbody tr");
    assert.deepEqual([table[0][8], table.at(-1)[8]], ["parse", "render"]);
    for (const row of compared([...diff, ...flags]).functions) {
      const shown = table.find((cells) => cells[8] === row.name);
      assert.deepEqual(shown.slice(0, 8), [...sides(row), ...change(row), ...change(row.total)]);
    }
  }
  await goTo(page, "#view=sandwich");
  assert.match(
    await page.locator(".halves h2").first().innerText(),
    /parse \(7\.00 s → 14\.0 s, \+100%\)/,
  );
  await goTo(
    page,
    "#view=chart&group=thread&order=call&from=5&reverse=1&preset=no-idle&search=old_c&minimap=1",
  );
  assert.match(await page.locator(".position").innerText(), /Matched/);
});

test("the SVG is the same with and without its script", async (t) => {
  const picture = written(diff, "svg");
  const described = [];
  for (const javaScriptEnabled of [false, true]) {
    const page = await open(t, browser, picture, {
      javaScriptEnabled,
      ready: javaScriptEnabled ? "[data-node]" : "#frames",
    });
    const found = [];
    for (const frame of await page.locator("#frames g:has(title)").all()) {
      found.push(
        `${await frame.getAttribute("class")}: ${await frame.locator("title").textContent()}`,
      );
    }
    described.push(found.sort());
  }
  assert.deepEqual(described[0], described[1]);
  assert.ok(described[0].includes("better strong: old_cache (1.50 s → 0 µs, gone, better)"));
  assert.ok(described[0].includes(`other: ${MARKUP} (900 ms → 900 ms, 0%, unclear)`));
});

test("--reverse and --min-percent set the view that a page opens with", async (t) => {
  for (const args of [diff, ["report", diff[1]]]) {
    const page = await open(
      t,
      browser,
      written([...args, "--reverse", "--min-percent", "2.5"], "html"),
    );
    assert.match(
      await page.getByRole("link", { name: "Table" }).getAttribute("href"),
      /min=2\.5&reverse=1/,
    );
  }
});
