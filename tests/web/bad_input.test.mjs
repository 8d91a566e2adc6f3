// Names stay text whatever they hold, and a bad address or a damaged file gets a message.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { crumbs, hover, launch, navigate, open, write } from "./browser.mjs";
import { Recording, shopRecording } from "./recording.mjs";

const browser = await launch();
after(() => browser.close());

const same = (name) => [name, name];
// Each name, and how it must read.
const NAMES = [
  same("</script><script>alert(1)</script>"),
  same("<img src=x onerror=alert(1)>"),
  same("<!--<script>"),
  same("]]></style></title></svg>"),
  same(`"quoted" 'twice' & &amp; \\ \`\${x}\` %s%n`),
  same("__proto__"),
  same("größe_测试_🔥"),
  ["bell\x07escape\x1b[31m\nline", "bell\\x07escape\\x1b[31m\\x0aline"],
  [Buffer.from([0x61, 0xff, 0xc0, 0x80, 0xed, 0xa0, 0x80]), "a\\xff\\xc0\\x80\\xed\\xa0\\x80"],
];

// The names are the command, the threads, the files, and one stack.
function recordingOf(names) {
  const made = new Recording({ command: names, threads: names });
  const frames = names.map((name) => ({ name, file: name }));
  frames.forEach((_, index) =>
    made.cpu(made.stack(frames.slice(0, index + 1)), { samples: 50 - index }),
  );
  return made.save();
}

const awkward = recordingOf(NAMES.map(([name]) => name));
const shown = NAMES.map(([, text]) => text);

test("names stay text in the page", async (t) => {
  const page = await open(t, browser, write(awkward, "html"));
  assert.ok((await page.title()).includes(shown[0]));
  assert.ok((await page.locator("h1").textContent()).includes(shown[1]));
  assert.deepEqual(await page.locator(".findings b").allTextContents(), shown.slice(0, 3));
  for (const [index, name] of shown.entries()) {
    const frame = { path: shown.slice(0, index + 1), left: 0, total: 1 };
    const tooltip = await hover(page, frame, { left: 0, total: 100 });
    assert.equal(tooltip.name, name);
    assert.ok(tooltip.text.includes(`${name}:10`), tooltip.text);
  }
  for (const name of shown) {
    await page.getByRole("textbox").fill(name);
    await page.keyboard.press("Enter");
    assert.equal((await crumbs(page)).at(-1), name);
  }
  await page.keyboard.press("Escape");
  for (const view of ["Table", "Sandwich"]) {
    await navigate(page, () => page.getByRole("link", { name: view }).first().click());
    const names = await page.locator(".functions:visible .name a").allTextContents();
    assert.deepEqual(names, shown);
    assert.equal(await page.locator(".panel h2").textContent(), shown.at(-1));
  }
  const threads = await page.getByLabel("Thread", { exact: true }).textContent();
  assert.ok(threads.includes(shown[1]), threads);
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.locator("script").count(), 3);
});

for (const javaScriptEnabled of [false, true]) {
  const options = { javaScriptEnabled, ready: javaScriptEnabled ? ".controls" : "svg" };
  const mode = javaScriptEnabled ? "with" : "without";

  test(`names stay text in the SVG ${mode} script`, async (t) => {
    const page = await open(t, browser, write(awkward, "svg"), options);
    assert.equal(await page.locator("parsererror, img").count(), 0);
    const titles = await page.locator("#frames title").allTextContents();
    assert.deepEqual(
      titles.map((title) => title.replace(/ \([^(]*$/, "")),
      ["all", ...shown],
    );
  });

  test(`characters that XML forbids leave the SVG well-formed ${mode} script`, async (t) => {
    const page = await open(t, browser, write(recordingOf(["a\ufffe\uffffz"]), "svg"), options);
    assert.equal(await page.locator("parsererror").count(), 0);
    assert.match((await page.locator("#frames title").allTextContents())[1], /^a.+z \(/);
  });
}

test("a bad fragment gets a message, and its good parts still count", async (t) => {
  const page = await open(t, browser, write(shopRecording(), "html"));
  const cases = {
    "type=heat": /asks for the type “heat”\. Choose from: cpu, wall/,
    "type=constructor": /asks for the type “constructor”/,
    "zoom=0000000000000z": /names a frame that is not in this graph/,
    "zoom=f-": /names a frame that is not in this graph/,
    "search=%E0%A4": /Ignored “search=%E0%A4”/,
    "theme=pink&__proto__=1": /Ignored “theme=pink&__proto__=1”/,
    "type=%3Cimg%20src%3Dx%3E": /“<img src=x>”/,
    "nonsense&search=render": /Ignored “nonsense”/,
  };
  for (const [fragment, message] of Object.entries(cases)) {
    await navigate(page, () => page.evaluate((hash) => (location.hash = hash), fragment));
    assert.match(await page.getByRole("alert").textContent(), message);
    assert.deepEqual(await crumbs(page), []);
  }
  assert.match(await page.locator("#matches").textContent(), /^Matched 14%/);
  await page.keyboard.press("Escape");
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("a damaged or cut page says so", async (t) => {
  const file = write(shopRecording(), "html");
  const whole = fs.readFileSync(file, "utf8");
  fs.writeFileSync(file, whole.replace(/(<script id="profile"[^>]*>.{100}).{40}/, "$1"));
  const damaged = await open(t, browser, file, { ready: ".notice" });
  assert.match(await damaged.getByRole("alert").textContent(), /damaged.*Make the page again/);
  fs.writeFileSync(file, whole.slice(0, whole.indexOf('<script id="profile"') + 100));
  const cut = await open(t, browser, file, { ready: "#placeholder" });
  assert.match(await cut.locator("#placeholder").textContent(), /the whole of this file/);
});

test("a recording with no samples gives a page that says why each type is empty", async (t) => {
  const page = await open(t, browser, write(new Recording().save(), "html"));
  const reasons = new Set();
  for (const key of "1234567") {
    await page.keyboard.press(key);
    await page.keyboard.press("ArrowDown");
    reasons.add(await page.locator(".nothing:visible h2").textContent());
  }
  assert.ok(reasons.size >= 3 && !reasons.has(""), [...reasons].join("\n"));
});
