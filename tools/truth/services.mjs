// The verdicts of `prof leaks --pid` on a service under load. The witness is what was planted.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { shim, start } from "../../tests/e2e/harness.mjs";
import { launch, untilStopAll } from "../bench/measure.mjs";
import { MEBIBYTES, SECONDS } from "../bench/table.mjs";
import { asItsUser, client, newPlace, openCollector, source } from "./jobs.mjs";

/**
 * @typedef {import("./figures.mjs").Check} Check
 * @typedef {import("./rows_services.mjs").ServiceRow} ServiceRow
 * @typedef {{ verdict: string, name: string, file: ?string, line: ?number, bytes: number }} Site
 */

const WARM_UP_SECONDS = 4;
const DURATION = "6s";
const SECOND_US = 1e6;

/** @type {Record<string, { file: string, verdict: string }>} By the mark on its line. */
const PLANTS = {
  block: { file: "plugin.c", verdict: "lost" },
  cycle: { file: "plugin.c", verdict: "lost" },
  list: { file: "plugin.c", verdict: "growing" },
  script: { file: "planted.py", verdict: "growing" },
};

/** @type {(row: ServiceRow, isPlanted: boolean, file: string) => Promise<any>} */
async function hunt(row, isPlanted, file) {
  const place = await newPlace();
  const { job, ready, clients } = row.service(place, isPlanted);
  const preload = path.join(path.dirname(openCollector()), path.basename(shim));
  const standby = ["env", `LD_PRELOAD=${preload}`, "PROF_MODE=standby"];
  const prefix = [...asItsUser(job), "env", `PROF_DIR=${path.join(place.cwd, "run")}`];
  const server = start(untilStopAll, [...prefix, ...standby, ...job.command], { cwd: place.cwd });
  const pid = await ready(server);
  const all = [server, ...clients.map(launch)];
  await sleep((row.warmUpSeconds ?? WARM_UP_SECONDS) * 1000);
  const recording = path.join(place.cwd, "run.prof");
  const leaks = [openCollector(), "leaks", "--pid", String(pid), "--duration", DURATION];
  await client(...prefix, ...leaks, "-o", recording);
  const ended = all.find(({ child }) => child.exitCode !== null || child.signalCode);
  if (ended) throw new Error(`${ended.child.spawnargs.join(" ")} ended early:\n${ended.output}`);
  for (const running of all) process.kill(-Number(running.pid), "SIGKILL");
  fs.copyFileSync(recording, file);
  return JSON.parse(
    await client(openCollector(), "leaks", "--format", "json", "--limit", "100000", file),
  );
}

/** @type {(sites: Site[]) => string} */
const describe = (sites) =>
  sites
    .map(({ verdict, name, line, bytes }) => `${verdict} ${MEBIBYTES(bytes)} \`${name}\`:${line}`)
    .join(", ") || "none";

/** @type {(title: string, ours: string, witness: string, bound: string, holds: boolean) => Check} */
const check = (title, ours, witness, bound, holds) => ({
  ...{ key: title, title, ours, witness, bound, holds },
});

/** @type {(sites: Site[]) => Site[]} */
const leaking = (sites) => sites.filter(({ verdict }) => ["lost", "growing"].includes(verdict));

/** @type {(mark: string) => (site: Site) => boolean} */
function isPlant(mark) {
  const { file } = PLANTS[mark];
  const lines = fs.readFileSync(source(`plants/${file}`), "utf8").split("\n");
  const line = 1 + lines.findIndex((text) => text.includes(`plant: ${mark}`));
  return (site) => path.basename(site.file ?? "") === file && site.line === line;
}

/** @type {(row: ServiceRow, folder: string) => Promise<Check[]>} */
export async function checkService(row, folder) {
  const clean = await hunt(row, false, path.join(folder, "clean.prof"));
  const planted = await hunt(row, true, path.join(folder, "planted.prof"));
  const scans = clean.processes.map((/** @type {any} */ { scan }) => scan);
  const slowest = Math.max(...scans.map((/** @type {any} */ scan) => scan?.duration_us));
  const blamed = leaking(clean.sites);
  const marks = Object.keys(PLANTS).map(isPlant);
  const others = leaking(planted.sites).filter((site) => !marks.some((isIt) => isIt(site)));
  return [
    check(
      "As it comes",
      `${describe(blamed)} of ${clean.sites.length} sites; scan ${SECONDS(slowest / SECOND_US)}`,
      "no known leak",
      "all scanned, none lost or growing",
      clean.sites.length > 0 && scans.every(Boolean) && blamed.length === 0,
    ),
    ...row.plants.map((mark) => {
      const { verdict } = PLANTS[mark];
      const sites = leaking(planted.sites).filter(isPlant(mark));
      const isRight = sites.length > 0 && sites.every((site) => site.verdict === verdict);
      return check(
        `Planted ${mark}`,
        describe(sites),
        verdict,
        "its line, not both lost and growing",
        isRight,
      );
    }),
    check("Beside the plants", describe(others), "no known leak", "none", others.length === 0),
  ];
}
