// The flags that drop stacks, rewrite frames and lay them out.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Recording, shopRecording } from "../web/recording.mjs";
import { collector, prof, report, run, stacks } from "./harness.mjs";

const shop = shopRecording();
const linesOf = (...flags) =>
  stacks(shop, "cpu", flags).map(({ frames, weight }) => `${frames.join(";")} ${weight / 10_000}`);
const attempt = (file, ...flags) => run([collector, "report", file, ...flags]);
const REQUEST = "main;handle_request";

test("focus and ignore keep or drop whole stacks, and see inlined frames", () => {
  assert.deepEqual(linesOf("--focus", "^hash"), [`${REQUEST};lookup;hash_key 200`]);
  assert.deepEqual(linesOf("--focus", "copy", "--focus", "render"), [
    `${REQUEST};render;copy_text 139`,
  ]);
  assert.deepEqual(linesOf("--focus", "\\bparse|worker", "--ignore", "main"), [
    "worker;compress 250",
  ]);
  assert.equal(report(shop, "live", ["--ignore", "load_cart"]).total, 1 << 20);
  assert.equal(report(shop, "cpu", ["--focus", "nothing"]).warnings[0].code, "no-match");
});

test("hiding gives a frame's cost to its caller, and never changes the total", () => {
  assert.deepEqual(linesOf("--hide", "handle|parse|copy|render|op", "--hide", "worker|comp|look"), [
    "[hidden] 250",
    "main 550",
    "main;hash_key 200",
  ]);
});

test("renames apply in turn, are literal, and merge functions", () => {
  const flags = [
    "--rename",
    "^(lookup|render)$=>x",
    "--rename",
    "^x$=>$1",
    "--ignore",
    "parse|work",
  ];
  assert.deepEqual(linesOf(...flags, "--rename", "main|handle_request=>"), [
    "$1;copy_text 139",
    "$1;hash_key 200",
    "$1;operator[] 1",
  ]);
  const merged = report(shop, "cpu", ["--rename", "lookup=>parse"]).functions.filter(
    ({ name }) => name === "parse",
  );
  assert.deepEqual(
    merged.map(({ total, file }) => [total, file]),
    [[6_100_000, null]],
  );
});

test("recursion is folded after frames are hidden", () => {
  assert.deepEqual(
    linesOf("--focus", "parse", "--rename", "copy_text=>parse", "--preset", "fold-recursion"),
    [`${REQUEST};parse 410`],
  );
});

test("a threshold cuts stacks at their first small frame, within each group", () => {
  assert.deepEqual(linesOf("--min-percent", "21"), [
    `${REQUEST} 340`,
    `${REQUEST};parse 160`,
    `${REQUEST};parse;parse 250`,
    "worker;compress 250",
  ]);
  assert.deepEqual(linesOf("--min-percent", "50%"), ["[hidden] 250", `${REQUEST} 750`]);
  const names = report(shop, "cpu", ["--min-percent", "41"]).functions.map(({ name }) => name);
  assert.deepEqual(names.sort(), ["handle_request", "main", "parse"]);

  const made = new Recording({ threads: ["busy", "quiet"] });
  made.cpu(made.stack(["run", "work"]), { samples: 80 });
  made.cpu(made.stack(["run", "work"]), { samples: 5, thread: 2 });
  made.cpu(made.stack(["run", "rest"]), { samples: 15, thread: 2 });
  const grouped = stacks(made.save(), "cpu", ["--group-by", "thread", "--min-percent", "10"]);
  assert.deepEqual(
    grouped.map(({ frames }) => frames.at(-1)),
    ["work", "run", "rest"],
  );
});

test("reversing puts leaves first, under any group", () => {
  assert.deepEqual(linesOf("--reverse", "--focus", "hash|compress", "--group-by", "binary"), [
    "shop;compress;worker 250",
    "shop;hash_key;lookup;handle_request;main 200",
  ]);
  const { stdout } = prof(["report", shop, "--reverse", "--focus", "copy"]);
  assert.match(stdout, /1\.99 s +100% +copy_text .*\n1\.39 s +70% +← render /);
  assert.deepEqual(report(shop, "cpu", ["--reverse"]).functions, report(shop).functions);
});

test("cost is split by source line", () => {
  const rows = report(shop, "cpu", ["--lines"]).functions.filter(({ name }) => name === "parse");
  assert.deepEqual(
    rows.map(({ line, self, total }) => [line, self, total]),
    [
      [44, 3_500_000, 3_500_000],
      [52, 0, 3_100_000],
    ],
  );
  assert.deepEqual(linesOf("--lines", "--focus", "hash", "--hide", "main|handle"), [
    "lookup (shop.c:11);hash_key (hash.h:5) 200",
  ]);
  assert.match(prof(["report", shop, "--lines"]).stdout, /^3\.50 s .* parse +json\.c:44$/m);
});

test("callers and callees count recursion once", () => {
  const { calls } = report(shop, "cpu", ["--callers", "^(parse|copy_text)$"]);
  const pairs = (rows) => rows.map(({ name, total }) => [name, total / 10_000]);
  assert.deepEqual(pairs(calls), [
    ["parse", 410],
    ["copy_text", 199],
  ]);
  assert.deepEqual(pairs(calls[0].callers), [["handle_request", 410]]);
  assert.deepEqual(pairs(calls[0].callees), [
    ["parse", 250],
    ["copy_text", 60],
  ]);
  assert.deepEqual(pairs(calls[1].callers), [
    ["render", 139],
    ["parse", 60],
  ]);
  assert.match(
    prof(["report", shop, "--callers", "copy"]).stdout,
    /1\.39 s +14% +called by render/,
  );
  assert.match(
    prof(["report", shop, "--callers", "absent"]).stdout,
    /No function with cpu cost matches/,
  );
});

test("a filter of the user's rewrites and drops stacks, which keep their threads", () => {
  const filter =
    "grep -v parse | sed 's/main;handle_request/web/; s/compress/zip;deflate/' | sort -r";
  assert.deepEqual(
    linesOf("--map-frames", filter, "--group-by", "thread").map((line) =>
      line.replace(/ \(\d+\)/, ""),
    ),
    [
      "main;web;lookup;hash_key 200",
      "main;web;render;copy_text 139",
      "main;web;render;operator[] 1",
      "worker;worker;zip;deflate 250",
    ],
  );
  assert.deepEqual(report(shop, "cpu", ["--map-frames", "cat"]), report(shop));
});

test("a bad flag or filter is refused with its cause", () => {
  const cases = [
    [["--focus", "("], /--focus: '\(' is not a regular expression/],
    [["--hide", ""], /is empty/],
    [["--rename", "a"], /has no =>/],
    [["--preset", "app,no-stdlb"], /no-stdlib/],
    [["--min-percent", "nan"], /not a percentage/],
    [["--min-percent", "101"], /not a percentage/],
    [["--map-frames", "exit 3"], /ended with status 3/],
    [["--map-frames", "sed 's/$/7/'"], /line 1 .* has a weight/],
    [["--map-frames", "echo words"], /does not end in a whole number/],
    [["--map-frames", "yes"], /far more than it was given/],
  ];
  for (const [flags, cause] of cases) {
    const { status, stdout, stderr } = attempt(shop, ...flags);
    assert.deepEqual([status, stdout], [2, ""], flags.join(" "));
    assert.match(stderr, cause);
  }
  const made = new Recording();
  made.cpu(made.stack([`${"a".repeat(60)}b`]));
  assert.match(attempt(made.save(), "--focus", "^(a+)+$").stderr, /takes too long/);
});
