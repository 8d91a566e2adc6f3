// What a page carries besides costs: leak verdicts, jobs, and source text when it is asked for.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { compile, prof, record, run, scratch } from "../e2e/harness.mjs";
import { leaks } from "../e2e/leak_hunting.mjs";
import { write } from "./browser.mjs";
import { Recording } from "./recording.mjs";
import { dataOf } from "./time_data.mjs";

const BEFORE_THE_RUN = new Date("2020-01-01");
const NUMBERED = Array.from({ length: 40 }, (_, index) => `line ${index + 1}`).join("\r\n");

function oldFile(name, text) {
  const file = path.join(scratch(), name);
  fs.writeFileSync(file, text);
  fs.utimesSync(file, BEFORE_THE_RUN, BEFORE_THE_RUN);
  return file;
}

async function sourcesOf(files, flags = ["--embed-source"]) {
  const made = new Recording();
  for (const file of files) made.cpu(made.stack([{ name: "work", file, line: 20 }]));
  return (await dataOf(write(made.save(), "html", flags))).manifest.sources;
}

test("only the lines around a cost are embedded, and only on request", async () => {
  const file = oldFile("a.c", NUMBERED.replace("line 20", "\t</script>\x1b"));
  const { lines, problem } = (await sourcesOf([file]))[file];
  assert.deepEqual(Object.keys(lines).map(Number), [17, 18, 19, 20, 21, 22, 23]);
  assert.deepEqual([lines[17], lines[20], problem], ["line 17", "    </script>\\x1b", ""]);
  assert.equal(await sourcesOf([file], []), undefined);
});

test("a file that is not plainly the source is left out, with the reason", async () => {
  const [link, pipe, newer] = ["link.c", "pipe.c", "newer.c"].map((name) =>
    path.join(scratch(), name),
  );
  const secret = oldFile("id_key", NUMBERED);
  fs.symlinkSync(secret, link);
  assert.equal(run(["mkfifo", pipe]).status, 0);
  fs.writeFileSync(newer, NUMBERED);
  const reasons = {
    [secret]: /name of a source file/,
    [link]: /name of a source file/,
    [pipe]: /regular file/,
    [newer]: /newer than the run/,
    [oldFile("binary.c", `${NUMBERED}\0`)]: /not text/,
    [oldFile("huge.c", "\n".repeat(17 << 20))]: /too large/,
    [path.join(scratch(), "gone.c")]: /not found/,
  };
  const sources = await sourcesOf(Object.keys(reasons));
  for (const [file, reason] of Object.entries(reasons)) {
    assert.deepEqual(sources[file].lines, {}, file);
    assert.match(sources[file].problem, reason);
  }
});

test("record embeds source in its page, and other formats refuse the flag", async () => {
  const { file } = record([compile("web/works_waits_and_allocates.c")], {
    flags: ["--embed-source"],
  });
  const { sources } = (await dataOf(file.replace(/prof$/, "html"))).manifest;
  const source = Object.keys(sources).find((name) => name.endsWith("works_waits_and_allocates.c"));
  const [[number, text]] = Object.entries(sources[source].lines);
  assert.equal(text, fs.readFileSync(source, "utf8").split("\n")[number - 1]);
  const refused = prof(["report", file, "--embed-source"]);
  assert.equal(refused.status, 2);
  assert.match(refused.stderr, /--format html/);
});

test("the page's leak verdicts are those of prof leaks", async () => {
  const { file } = record([compile("web/works_waits_and_allocates.c")]);
  const { manifest } = await dataOf(write(file, "html"));
  const { sites, totals } = leaks([file]);
  assert.ok(sites.length > 0);
  assert.deepEqual(manifest.leaks.totals, totals);
  assert.deepEqual(
    manifest.leaks.sites.map(({ verdict, weight, line }) => [verdict, weight, line]),
    sites.slice(0, 10).map(({ verdict, bytes, line }) => [verdict, bytes, line ?? 0]),
  );
});

test("the page lists the jobs of a process tree", async () => {
  const { file } = record(["sh", "-c", "expr 1; expr 2; expr 3; true"]);
  const { manifest, profile } = await dataOf(write(file, "html"));
  const commands = manifest.jobs.list.map(({ process }) =>
    profile.text("processes", "command", process),
  );
  assert.deepEqual(commands.sort(), ["expr 1", "expr 2", "expr 3"]);
});
