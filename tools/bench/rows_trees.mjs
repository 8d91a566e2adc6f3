// What it costs to profile many short processes.
import fs from "node:fs";
import path from "node:path";
import { scratch } from "../../tests/e2e/harness.mjs";
import { cpuRatios, duet, eachRound } from "./measure.mjs";
import { gperftools, plain, recorded, shimmed } from "./profilers.mjs";
import { RATIO, median, unit } from "./table.mjs";

/** @typedef {import("./measure.mjs").Command} Command */

const STARTS = 200;
const FILES = 500;
const MAKEFILE = "all: $(patsubst %.c,%.o,$(wildcard *.c))\n%.o: %.c\n\t@cc -O2 -c $<\n";

/** @type {(count: number) => Command} */
export const starting = (count) => ["sh", "-c", `for i in $(seq ${count}); do /bin/true; done`];

/**
 * The files are tiny, which is the worst case: the cost of each process weighs most.
 * @returns {Command}
 */
function newBuild() {
  const folder = scratch();
  fs.writeFileSync(path.join(folder, "Makefile"), MAKEFILE);
  for (let i = 0; i < FILES; i++) {
    const code = `#include <stdio.h>
      #include <string.h>
      int print_sum_${i}(const char *text) {
        int sum = 0;
        for (size_t i = 0; i < strlen(text); i++) sum += text[i] * ${i};
        return printf("%d", sum);
      }\n`;
    fs.writeFileSync(path.join(folder, `sum_${i}.c`), code);
  }
  return ["make", "-j2", "-C", folder];
}

/** @type {import("./table.mjs").Row[]} */
export const TREE_ROWS = [
  {
    title: "CPU time added to each process started",
    async measure() {
      const rounds = await eachRound(() => {
        const [base, ...others] = duet(
          ...[plain, shimmed, gperftools].map((under) => under(starting(STARTS))),
        );
        return others.map(({ cpuSeconds }) => (cpuSeconds - base.cpuSeconds) / STARTS);
      });
      const peer = median(rounds.map(([, theirs]) => theirs));
      return {
        values: rounds.map(([ours]) => ours),
        unit: unit(2, " ms", 1e-3),
        peers: { gperftools: peer },
        atMost: peer / 4,
        basis: "a quarter of gperftools'",
      };
    },
  },
  {
    title: `A ${FILES}-file \`make -j2\`, collector included`,
    // One round is enough, since it sums 1,500 processes.
    measure() {
      const [whole, shimAlone] = cpuRatios(
        ...[plain, recorded, shimmed].map((under) => under(newBuild())),
      );
      return { values: [whole], unit: RATIO, peers: { "the shim alone": shimAlone }, atMost: 1.05 };
    },
  },
];
