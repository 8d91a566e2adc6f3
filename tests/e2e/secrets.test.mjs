// No writer puts a secret on the disk unless it is asked to, and pages are private.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { place, service } from "./attach_harness.mjs";
import { preload, prof, record, report, scratch, until } from "./harness.mjs";
import { Site } from "./store_harness.mjs";

// It shares no four bytes with other text, so compression leaves its first copy in a chunk whole.
const SECRET = "Zq7~Xw9^Kj";
const ARGUMENT = `DB_PASSWORD=a &${SECRET}`;
// The secret is in the launch, in processes, and in a program that has no shim.
const TREE = ["env", ARGUMENT, "env", "-i", "/bin/true", "--token", SECRET];

const holdsSecret = (file) => fs.readFileSync(file).includes(SECRET);
const modeOf = (file) => fs.statSync(file).mode & 0o777;

function assertMasked(file) {
  assert.ok(!holdsSecret(file));
  const shown = JSON.stringify(report(file, "cpu", ["--show-secrets"]));
  assert.match(shown, /(DB_PASSWORD=|--token )\*\*\*/);
  assert.ok(!shown.includes(SECRET), shown);
}

function assertKept(file) {
  assert.ok(holdsSecret(file));
  assert.ok(report(file, "cpu", ["--show-secrets"]).command.includes(SECRET));
}

test("prof record masks what it writes, unless it is told not to", () => {
  const { file, stderr } = record(TREE);
  assert.match(stderr, /^env DB_PASSWORD=\*\*\* env -i \/bin\/true --token \*\*\*: exit 0/);
  assertMasked(file);
  assertKept(record(TREE, { flags: ["--show-secrets"] }).file);
  assertKept(record(TREE, { env: { PROF_SHOW_SECRETS: "1" } }).file);
});

test("so does the shim, in its own file", () => {
  assertMasked(preload(TREE).file);
  assertKept(preload(TREE, { env: { PROF_SHOW_SECRETS: "1" } }).file);
});

test("so does prof leaks", () => {
  const file = path.join(scratch(), "run.prof");
  prof(["leaks", "-o", file, "--", ...TREE]);
  assertMasked(file);
});

test("so does prof attach, whatever the process was started with", async (t) => {
  const here = place(t);
  const command = [service(), ARGUMENT];
  const { pid } = await here.serve({ command, env: { PROF_SHOW_SECRETS: "1" } });
  const attached = async (flags) => {
    const running = await here.attach(pid, flags);
    await until(() => running.processCount());
    await running.finish();
    return running.file;
  };
  assertMasked(await attached([]));
  assertKept(await attached(["--show-secrets"]));
});

test("a store's journals hold no secret", async (t) => {
  const site = new Site(t);
  await site.serve();
  site.launch([service(), ARGUMENT], { PROF_SHOW_SECRETS: "1" });
  const read = (file) => {
    try {
      return fs.readFileSync(file, "latin1");
    } catch (error) {
      // The server removes a journal once it has summed it.
      assert.equal(error.code, "ENOENT");
      return "";
    }
  };
  const journal = await until(() =>
    site
      .files("journals")
      .map(read)
      .find((bytes) => bytes.includes("DB_PASSWORD")),
  );
  assert.ok(!journal.includes(SECRET));
});

test("a recording that holds secrets shows them in no format, unless they are asked for", () => {
  const command = ["true", "--token", "hunter2", "https://me:hunter2@host/"];
  const { file } = record(command, { flags: ["--show-secrets"] });
  assert.equal(report(file).command, "true --token *** https://***@host/");
  for (const format of ["text", "json", "folded", "svg", "html"]) {
    const args = ["report", file, "--format", format, "--group-by", "process"];
    assert.doesNotMatch(prof(args).stdout, /hunter2/, format);
    assert.match(prof([...args, "--show-secrets"]).stdout, /hunter2/, format);
  }
});

test("every page is private, even one that replaces a public file", () => {
  const { file } = record(["true"]);
  assert.equal(modeOf(file.replace(/prof$/, "html")), 0o600);
  const cwd = scratch();
  const page = path.join(cwd, "page.html");
  fs.symlinkSync(page, path.join(cwd, "link.html"));
  for (const args of [
    ["report", file, "-o", "page.html"],
    ["view", file, "-o", "link.html"],
    ["diff", file, file, "-o", "page.html"],
  ]) {
    fs.writeFileSync(page, "");
    fs.chmodSync(page, 0o644);
    const { stderr } = prof(args, { cwd });
    assert.equal(modeOf(page), 0o600, stderr);
  }
});
