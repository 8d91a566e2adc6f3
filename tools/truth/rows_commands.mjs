// The rows that are commands, which run to their end.
import fs from "node:fs";
import path from "node:path";
import { root, sum } from "../../tests/e2e/harness.mjs";
import { source as benchSource } from "../bench/measure.mjs";

/**
 * @typedef {import("./jobs.mjs").Job} Job
 * @typedef {import("./jobs.mjs").Place} Place
 */

// One connection holds a lock, and another works and then waits for it in vain.
const CONTENTION = [
  ".open shop.db\ncreate table t(a);\nbegin exclusive;",
  ".connection 1\n.open shop.db\n.timeout 600",
  ...Array(4).fill(
    ".connection 2\nselect count(*) from generate_series(1, 2000000);\n" +
      ".connection 1\n.timer on\nselect * from t;\n.timer off",
  ),
].join("\n");

/** @type {(place: Place) => Job} */
function sqliteContending({ cwd }) {
  fs.writeFileSync(path.join(cwd, "contend.sql"), `${CONTENTION}\n`);
  return {
    command: ["sqlite3", ":memory:", ".read contend.sql"],
    status: 1,
    async drive(running) {
      await running.ended;
      const times = [...running.output.matchAll(/^Run Time: real ([\d.]+)/gm)];
      return sum(times.map(([, seconds]) => Number(seconds)));
    },
  };
}

/**
 * Compiles folders of the collector, two files at a time.
 * @type {(place: Place, folders: string[], compilerFlags?: string[]) => string[]}
 */
function make({ cwd }, folders, compilerFlags = []) {
  const sources = folders.map((folder) => path.join(root, "collector", folder));
  const objects = sources
    .flatMap((folder) => fs.readdirSync(folder))
    .filter((name) => name.endsWith(".c"))
    .map((name) => name.replace(/c$/, "o"));
  const flags = ["-O2 -g -D_GNU_SOURCE", `-I${root}/collector -I${root}/preload`, ...compilerFlags];
  fs.writeFileSync(
    path.join(cwd, "Makefile"),
    `VPATH = ${sources.join(" ")}\nCFLAGS = ${flags.join(" ").replaceAll("$", () => "\\$$")}\n`,
  );
  return ["make", "--silent", "-j2", "CC=gcc", ...objects];
}

const SEARCH = ["rg", "--no-config", "--threads=2", "--count-matches"];
const CALLS = String.raw`\w+_\w+\s*\(([^()]*,){2}`;
const SEARCH_PASSES = 7;

/** @type {import("./jobs.mjs").Row[]} */
export const COMMAND_ROWS = [
  {
    title: "sqlite3",
    job: ({ tracer }) => ({
      command: [...tracer, "sqlite3", ":memory:", `.read '${benchSource("index_build.sql")}'`],
    }),
    waits: { job: sqliteContending, query: ["--focus", "^usleep$"] },
  },
  {
    title: "gcc build",
    job(place) {
      const wrapper = place.tracer.length > 0 ? ["-wrapper", place.tracer.join(",")] : [];
      return { command: make(place, ["base", "profile", "recording"], wrapper) };
    },
    heapQuery: ["--process", "^(\\S*/)?(cc1|as)( |$)"],
    waits: {
      job: (place) => ({ command: [...place.tracer, ...make(place, ["recording"])] }),
      calls: "pselect6,wait4",
      query: ["--process", "^make", "--focus", "^(pselect|wait4)$"],
    },
    isBuild: true,
  },
  {
    title: "Rust (ripgrep)",
    job: ({ tracer }) => ({
      command: [...tracer, ...SEARCH, CALLS, ...Array(SEARCH_PASSES).fill("/usr/include")],
    }),
    waits: {
      job: ({ tracer }) => ({
        command: [
          ...["sh", "-c", 'for i in $(seq 20); do cat /usr/include/std*.h; sleep 0.1; done | "$@"'],
          ...["sh", ...tracer, ...SEARCH, CALLS, "-"],
        ],
      }),
      calls: "read",
      query: ["--process", "^rg", "--focus", "^read$"],
    },
  },
];
