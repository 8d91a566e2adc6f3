// Chromium's zygote counts its threads, and its sandbox clones, changes root and filters calls.
import assert from "node:assert/strict";
import test from "node:test";
import { NOBODY, isRoot, report, run } from "./harness.mjs";
import { openFolder, openShim } from "./software_harness.mjs";

const chromium = ["chromium", "chromium-browser", "google-chrome"].find(
  (name) => run(["sh", "-c", `command -v ${name}`]).status === 0,
);
// Chromium refuses to use its sandbox as root.
const asUser = isRoot
  ? ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"]
  : [];
const offline = isRoot ? ["unshare", "-n"] : ["unshare", "-cn"];
const skip =
  run([...offline, ...asUser, "unshare", "-U", "true"]).status !== 0 &&
  "this system allows no user namespace";
const FLAGS = ["--headless", "--disable-gpu", "--disable-background-networking", "--dump-dom"];

function browse(settings) {
  const home = openFolder();
  const env = [`HOME=${home}`, `PROF_DIR=${home}/run`, `LD_PRELOAD=${openShim}`, ...settings];
  const page = "data:text/html,<script>document.write(6 * 7)</script>";
  const browser = [chromium, ...FLAGS, `--user-data-dir=${home}/data`, page];
  const result = run([...offline, ...asUser, "env", ...env, ...browser], { cwd: home });
  assert.equal(result.status, 0, result.stderr);
  assert.match(result.stdout, /<body>42<\/body>/);
}

test("Chromium runs a page in its sandbox, in standby", { skip }, () => {
  browse(["PROF_MODE=standby"]);
});

test(
  "Chromium runs a page in its sandbox, and the report owns up to its renderer",
  { skip },
  () => {
    const file = `${openFolder()}/run.prof`;
    browse([`PROF_OUTPUT=${file}`]);
    const { processes, coverage } = report(file);
    assert.ok(processes.some(({ command }) => command.includes("--type=zygote")));
    assert.ok(coverage.unseen.some(({ code }) => code === "unprofiled-child"));
    assert.equal(coverage.missing, null);
  },
);
