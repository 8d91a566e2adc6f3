// Filters, selectors and groupings give the stacks of `prof report`, changed as docs/queries.md says.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { compile, record, stacks } from "../e2e/harness.mjs";
import { frameAt, framesOf, hover, launch, navigate, open, painted, write } from "./browser.mjs";
import { Recording, shopRecording } from "./recording.mjs";
import { exportedLines, goTo, inMenu, linesOf, setFilter } from "./shown.mjs";

const recording = shopRecording();
const file = write(recording, "html");
const folded = stacks(recording);
const browser = await launch();
after(() => browser.close());

const assertShows = async (page, lines) =>
  assert.deepEqual((await exportedLines(page)).sort(), lines);
const without = (pattern) => (frames) => frames.filter((name) => !pattern.test(name));
const foldRecursion = (frames) => frames.filter((name, depth) => name !== frames[depth - 1]);
const tick = (page, menu, label) => inMenu(page, menu, label, (box) => box.click());
const choose = (page, label, title) =>
  inMenu(page, "View", label, (list) => list.selectOption({ label: title }));

test("each filter changes the stacks, shows a chip, and is undone by the chip", async (t) => {
  const page = await open(t, browser, file);
  const cases = [
    ["Focus", "^c.*t$", (frames) => (frames.includes("copy_text") ? frames : undefined)],
    ["Ignore", "parse|worker", (frames) => (/parse|worker/.test(frames) ? undefined : frames)],
    ["Hide", "handle|parse", without(/handle|parse/)],
    ["Hide", "worker|compress", (frames) => (frames[0] === "worker" ? ["[hidden]"] : frames)],
    [
      "Rename",
      "^(lookup|render)$=>parse",
      (frames) => frames.map((name) => name.replace(/lookup|render/, "parse")),
    ],
    ["Rename", "e+=>$&;", (frames) => frames.map((name) => name.replaceAll("e", () => "$&:"))],
  ];
  for (const [label, text, change] of cases) {
    await setFilter(page, label, text);
    await assertShows(page, linesOf(folded, change));
    await navigate(page, () =>
      page.getByRole("link", { name: `Remove ${label}: ${text}` }).click(),
    );
  }
  await assertShows(page, linesOf(folded));
});

test("filters match recorded names, and folding comes last", async (t) => {
  const fragment =
    "#focus=handle&ignore=render&hide=handle|lookup&rename=hash_key=>main&preset=fold-recursion";
  const page = await open(t, browser, file, { fragment });
  const expected = ["main 2000000", "main;parse 3500000", "main;parse;copy_text 600000"];
  await assertShows(page, expected);
  const frames = framesOf([
    { frames: ["main"], weight: 200 },
    { frames: ["main", "parse"], weight: 410 },
  ]);
  const { rows } = await hover(page, frameAt(frames, "main", "parse"), frames[0]);
  assert.deepEqual(rows, { Total: ["4.10 s", "67%"], Self: ["3.50 s", "57%"] });
  assert.match(
    await page.locator("footer p").textContent(),
    /6\.10 s \(61% of 10\.0 s\) from 610 samples/,
  );
  await page.keyboard.press("x");
  await tick(page, "Filter", "Fold recursion");
  await assertShows(page, linesOf(folded, foldRecursion));
});

test("grouping, reversing and the time range agree with the report", async (t) => {
  const page = await open(t, browser, file);
  for (const group of ["Process", "Thread"]) {
    await choose(page, "Group by", group);
    await assertShows(page, linesOf(stacks(recording, "cpu", ["--group-by", group.toLowerCase()])));
  }
  await tick(page, "View", "Reverse: leaves first");
  const byThread = stacks(recording, "cpu", ["--group-by", "thread"]);
  await assertShows(
    page,
    linesOf(byThread, ([group, ...frames]) => [group, ...frames.reverse()]),
  );
  await goTo(page, "from=1000000&to=5000000");
  await assertShows(page, linesOf(stacks(recording, "cpu", ["--from", "1s", "--to", "5s"])));
  await navigate(page, () => page.getByRole("link", { name: "Remove 1.00 s to 5.00 s" }).click());
  await assertShows(page, linesOf(folded));
});

test("the threshold says what it hides, and leaves that cost with the caller", async (t) => {
  const page = await open(t, browser, file);
  await setFilter(page, "Hide under", "14");
  assert.equal(
    await page.locator(".chips a").textContent(),
    "Hidden under 14%: 3 frames, 2.00 s (20%)",
  );
  await assertShows(page, linesOf(folded, without(/copy_text|operator/)));
  const frames = framesOf(folded);
  await hover(page, frameAt(frames, "main", "handle_request", "render"), frames[0]);
  await page.keyboard.press("ArrowDown");
  assert.equal(await page.locator(".tooltip h2").textContent(), "render");
});

test("selectors and presets narrow a real process tree", async (t) => {
  const program = compile("web/sorts_beside_an_idle_thread.c", { flags: ["-O0", "-pthread"] });
  const real = record(["sh", "-c", `${program}; true`]);
  assert.equal(real.status, 0, real.stderr);
  const page = await open(t, browser, write(real.file, "html"), { fragment: "#type=wall" });
  const wall = (...args) => stacks(real.file, "wall", args);
  const pick = async (label, hasText) => {
    const list = page.getByLabel(label, { exact: true });
    await list.selectOption(
      await list.locator("option", { hasText }).first().getAttribute("value"),
    );
  };
  await pick("Process", /^sh -c/);
  await assertShows(page, linesOf(wall("--process", "^sh")));
  await pick("Process", /^\/.*sorts_beside/);
  const own = wall("--process", "^/.*sorts_beside");
  await assertShows(page, linesOf(own));
  await tick(page, "Filter", "Hide idle threads");
  const left = await exportedLines(page);
  assert.ok(linesOf(own).some((line) => line.includes(";doze;")));
  assert.deepEqual(
    left.filter((line) => line.includes(";doze;")),
    [],
  );
  const inMain = (lines) => lines.filter((line) => line.includes(";main")).sort();
  assert.deepEqual(inMain(left), inMain(linesOf(own)));

  const cpu = stacks(real.file);
  const onlyOwn = (frames) =>
    frames.includes("main") ? frames.filter((name) => /^(main|compare)$/.test(name)) : undefined;
  for (const preset of ["Application code only", "Hide the standard library"]) {
    await goTo(page, "type=cpu&focus=^compare$&hide=^_start$");
    await tick(page, "Filter", preset);
    await assertShows(
      page,
      linesOf(
        cpu.filter(({ frames }) => frames.includes("compare")),
        onlyOwn,
      ),
    );
  }
  await goTo(page, "type=wall&focus=^doze$&preset=no-stdlib");
  assert.ok((await exportedLines(page)).some((line) => /^doze;\[wait/.test(line)));
  await goTo(page, "type=wall&focus=^doze$&preset=app");
  assert.match((await exportedLines(page)).join("\n"), /^doze \d+$/);
});

test("the thread selector gives the report's thread, and Back undoes it", async (t) => {
  const page = await open(t, browser, file);
  await page.keyboard.press("P");
  await page.locator(":focus").selectOption({ label: "worker (4121) · 25%" });
  await assertShows(page, linesOf(stacks(recording, "cpu", ["--thread", "worker"])));
  await navigate(page, () => page.goBack());
  await assertShows(page, linesOf(folded));
});

test("a bad filter gets a message, and one that leaves nothing says so", async (t) => {
  const page = await open(t, browser, file);
  const cases = {
    "focus=(": /focus filter “\(” is not applied\. Not a regular expression/,
    "rename=parse": /needs the form EXPRESSION=>TEXT/,
    "preset=constructor": /no preset “constructor”\. Choose from: app,/,
    "thread=99": /names a thread that is not in this page/,
    "from=9&to=3": /ends before it starts/,
    "min=101&view=pie": /Ignored “min=101&view=pie”/,
    "function=f-1": /names a function that is not in this page/,
  };
  for (const [fragment, message] of Object.entries(cases)) {
    await goTo(page, fragment);
    assert.match(await page.getByRole("alert").textContent(), message);
    assert.match(await page.locator("footer p").textContent(), /: 10\.0 s from/);
  }
  await goTo(page, "focus=absent");
  assert.match(await page.locator(".nothing").innerText(), /^Nothing is left/);
});

test("an expression that backtracks for ever is stopped, and the page goes on working", async (t) => {
  const made = new Recording();
  made.cpu(made.stack([`${"a".repeat(200)}!`]));
  const endless = encodeURIComponent("(a+)+$");
  const page = await open(t, browser, write(made.save(), "html"), {
    fragment: `#regex=1&search=${endless}&hide=${endless}`,
  });
  assert.match(await page.locator("#matches").textContent(), /was stopped after 3 s/);
  assert.match(await page.getByRole("alert").textContent(), /hide filter .* was stopped/);
  await page.getByRole("textbox").fill("a+!");
  await painted(page);
  assert.equal(await page.locator("#matches").textContent(), "Matched 100% (10.0 ms), 1 place");
});
