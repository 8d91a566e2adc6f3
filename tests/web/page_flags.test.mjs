// The page's filters and the command line's flags give the same folded stacks, and so does a page
// that was written with the flags.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { stacks } from "../e2e/harness.mjs";
import { launch, open, write } from "./browser.mjs";
import { shopRecording, spansRecording } from "./recording.mjs";
import { linesByKey, goTo, linesOf } from "./shown.mjs";

const browser = await launch();
after(() => browser.close());

const FIELD_OF_FLAG = { "--group-by": "group", "--min-percent": "min" };
const RANGE = { flags: ["--from", "505ms", "--to", "4205ms"], fields: "from=505000&to=4205000" };

const SHOP_CASES = [
  "--focus copy|hash --ignore render --hide handle",
  "--rename ^(lookup|render)$=>parse --preset fold-recursion --hide worker|compress",
  "--reverse --group-by thread --min-percent 26",
  "--group-by process --focus parse --min-percent 20",
];
const SPAN_CASES = [
  "--span ^query$ --group-by thread",
  "--tag customer=acme --tag pod= --group-by tag:span",
  "--group-by tag:customer --hide serve",
  "--span cart|pay --group-by span --reverse --min-percent 15 --preset app",
];

const settingsOf = (line) => line.split(/ (?=--)/).map((setting) => setting.split(" "));

function fragmentOf(settings) {
  const fields = settings.map(
    ([flag, value = "1"]) => `${FIELD_OF_FLAG[flag] ?? flag.slice(2)}=${encodeURIComponent(value)}`,
  );
  return `#${fields.join("&")}`;
}

async function assertAgrees(page, recording, flags) {
  const expected = linesOf(stacks(recording, "cpu", flags));
  assert.notDeepEqual(expected, linesOf(stacks(recording)), `${flags} changes nothing`);
  assert.deepEqual((await linesByKey(page)).sort(), expected, flags.join(" "));
}

for (const [name, recording, cases] of [
  ["stacks", shopRecording(), SHOP_CASES],
  ["spans and tags", spansRecording(), SPAN_CASES],
]) {
  test(`the page's filters of ${name} are the flags`, async (t) => {
    const page = await open(t, browser, write(recording, "html"));
    for (const settings of cases.map(settingsOf)) {
      await goTo(page, fragmentOf(settings));
      await assertAgrees(page, recording, settings.flat());
      await goTo(page, `${fragmentOf(settings)}&${RANGE.fields}`);
      await assertAgrees(page, recording, [...settings.flat(), ...RANGE.flags]);
    }
  });

  for (const settings of cases.map(settingsOf)) {
    const flags = settings.flat();
    test(`a page written with ${flags.join(" ")} agrees with the report`, async (t) => {
      const page = await open(t, browser, write(recording, "html", flags));
      await assertAgrees(page, recording, flags);
      // These are settings of the page, which an address replaces.
      const kept = settings.filter(([flag]) => ["--reverse", "--min-percent"].includes(flag));
      await goTo(page, `${fragmentOf(kept)}&${RANGE.fields}`);
      await assertAgrees(page, recording, [...flags, ...RANGE.flags]);
    });
  }
}
