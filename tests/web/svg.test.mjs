// The SVG is a whole picture without script, and zooms and searches with it.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { formatAmount, formatShare } from "../../collector/web/base/format.js";
import { stacks } from "../e2e/harness.mjs";
import { framesOf, launch, navigate, open, write } from "./browser.mjs";
import { Recording, shopRecording } from "./recording.mjs";

const recording = shopRecording();
const browser = await launch();
after(() => browser.close());

const FIXED = { ready: "svg", javaScriptEnabled: false };
const LIVE = { ready: ".controls" };
const titles = (page, selector = "#frames g") =>
  page.locator(`${selector} > title`).allTextContents();
const frame = (page, name) => page.locator("#frames g", { hasText: `${name} (` }).first();

function places(page) {
  return page
    .locator("#frames g:not(.sliver) rect")
    .evaluateAll((rectangles) =>
      rectangles.map(({ x, y, width }) => [x, y, width].map(({ baseVal }) => baseVal.value)),
    );
}

for (const [type, unit] of [
  ["cpu", "microseconds"],
  ["live", "bytes"],
  ["alloc-count", "count"],
]) {
  for (const [mode, options] of Object.entries({ without: FIXED, with: LIVE })) {
    test(`${type} ${mode} script has the report's frames, each in its place`, async (t) => {
      const viewport = { width: 2000, height: 600 };
      const page = await open(t, browser, write(recording, "svg", ["--type", type]), {
        viewport,
        ...options,
      });
      const frames = framesOf(stacks(recording, type));
      const whole = frames[0].total;
      assert.deepEqual(
        await titles(page),
        frames.map(
          ({ path, total }) =>
            `${path.at(-1) ?? "all"} (${formatAmount(total, unit)}, ${formatShare(total, whole)})`,
        ),
      );
      const drawn = await places(page);
      const scale = drawn[0][2] / whole;
      frames.forEach(({ left, total, path }, index) => {
        const expected = [left * scale, path.length * 20, total * scale];
        assert.ok(
          expected.every((px, axis) => Math.abs(px - drawn[index][axis]) < 0.1),
          `${path}: ${drawn[index]}`,
        );
      });
      const labels = await page.locator("#frames text").allTextContents();
      assert.deepEqual(labels.slice(0, 3), ["all", formatAmount(whole, unit), "main"]);
    });
  }
}

test("the viewer spells numbers as the terminal does, at every boundary and tie", () => {
  const times = [1, 999, 1000, 1125, 9995, 99_950, 999_499, 999_500, 1e9, 7.2e9];
  const sizes = [
    1,
    1023,
    1024,
    1152,
    10_235,
    102_349,
    1_023_487,
    1_023_488,
    1_048_575,
    1_179_648,
    2 ** 30,
    2 ** 42,
  ];
  const shares = [0.0005, 0.005, 0.025, 0.125, 0.375, 0.625, 0.995, 0.9995, 1];
  const cases = [
    ...times.map((weight) => ["cpu", "microseconds", weight, 0]),
    ...sizes.map((weight) => ["alloc", "bytes", weight, 0]),
    ...[999, 1000, 1_234_567].map((weight) => ["alloc-count", "count", weight, 0]),
    ...shares.map((share) => ["cpu", "microseconds", share * 8000, 8000 - share * 8000]),
  ];
  for (const [type, unit, weight, rest] of cases) {
    const made = new Recording();
    if (type === "cpu") made.cpu(made.stack(["part"]), { us: weight });
    else made.heap(made.stack(["part"]), { bytes: weight, blocks: type === "alloc" ? 1 : weight });
    if (rest) made.cpu(made.stack(["rest"]), { us: rest });
    const picture = fs.readFileSync(write(made.save(), "svg", ["--type", type]), "utf8");
    assert.equal(
      picture.match(/<title>part \((.*?)\)/)[1].replace("&#60;", "<"),
      `${formatAmount(weight, unit)}, ${formatShare(weight, weight + rest)}`,
    );
  }
});

test("a click zooms, and Back or Esc undoes it", async (t) => {
  const page = await open(t, browser, write(recording, "svg"), LIVE);
  const whole = await titles(page);
  await frame(page, "render").click();
  assert.deepEqual((await titles(page)).slice(3), [
    "render (1.40 s, 14%)",
    "copy_text (1.39 s, 14%)",
    "operator[] (10.0 ms, 0.1%)",
  ]);
  const widths = (await places(page)).map(([, , width]) => width);
  assert.equal(widths[3], widths[0]);
  await navigate(page, () => page.goBack());
  assert.deepEqual(await titles(page), whole);
  await frame(page, "worker").click();
  assert.equal((await titles(page)).length, 3);
  await page.keyboard.press("Escape");
  assert.deepEqual(await titles(page), whole);
});

test("search marks the matches, and counts those too narrow to draw", async (t) => {
  const made = new Recording();
  made.cpu(made.stack(["main", "wide"]), { us: 500_000 });
  for (let i = 0; i < 5000; i++) made.cpu(made.stack(["main", `narrow_${i}`]), { us: 100 });
  const file = write(made.save(), "svg");
  assert.doesNotMatch(fs.readFileSync(file, "utf8"), /narrow_1/);
  const page = await open(t, browser, file, LIVE);
  await page.keyboard.press("/");
  await page.keyboard.type("wide");
  assert.deepEqual(await titles(page, ".match"), ["wide (500 ms, 50%)"]);
  await page.locator("input").fill("narrow_");
  assert.equal(await page.locator("#matches").textContent(), "Matched 50% (500 ms), 5,000 places");
  await page.keyboard.press("Enter");
  assert.match((await titles(page, ".match"))[0], /^narrow_\d+ \(100 µs, <0\.1%\)$/);
  await page.locator("button").first().click();
  await page.locator("input").fill("(");
  assert.match(await page.locator("#matches").textContent(), /^Not a regular expression/);
});

test("an empty type says why", async (t) => {
  const page = await open(t, browser, write(recording, "svg", ["--type", "wall"]), {
    ready: "svg",
  });
  assert.match((await page.locator(".warning").allTextContents()).join(" "), /off.*--wall-hz/);
});
