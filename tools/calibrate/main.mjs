// Counts how often `prof compare` flags a program against itself, and how often it names a function
// that is a quarter of the total and was made 20% slower. Exits 1 if either is off.
import os from "node:os";
import { compile, prof } from "../../tests/e2e/harness.mjs";

const THOUSANDS_OF_STEPS = 10_000;
const SLOWER_PERCENT = 20;
const FALSE_ALARM_RATE = 0.05;
const LEAST_POWER = 0.8;
const DEVIATIONS = 2;

const trials = Number(process.argv[2]);
if (!Number.isInteger(trials) || trials < 1) {
  console.error("Give the number of trials: make calibrate TRIALS=40");
  process.exit(2);
}
const program = compile("compare/one_function_slows.c");

function compare(percent) {
  const commands = [0, percent].map((more) => `"$PROGRAM" ${THOUSANDS_OF_STEPS} ${more}`);
  const result = prof(["compare", "--format", "json", ...commands], { env: { PROGRAM: program } });
  if (result.status !== 0) throw new Error(result.stderr);
  const { total, elapsed, functions } = JSON.parse(result.stdout);
  return { total, elapsed, flagged: functions.filter(({ verdict }) => verdict !== "unclear") };
}

const counts = { falseAlarms: 0, named: 0, totalWorse: 0, bystanders: 0 };
for (let trial = 1; trial <= trials; trial++) {
  const same = compare(0);
  const slower = compare(SLOWER_PERCENT);
  counts.falseAlarms +=
    [same.total, same.elapsed].some(({ verdict }) => verdict !== "unclear") ||
    same.flagged.length > 0;
  counts.named += slower.flagged.some(
    ({ name, verdict }) => name === "suspect" && verdict === "worse",
  );
  counts.totalWorse += slower.total.verdict === "worse";
  counts.bystanders += slower.flagged.some(({ name }) => name !== "suspect");
  const runMs = Math.round(same.total.before / 1000);
  console.error(`${trial} of ${trials}: ${runMs} ms a run, load ${os.loadavg()[0].toFixed(1)}`);
}

console.log(`Identical programs flagged:      ${counts.falseAlarms} of ${trials}`);
console.log(`The slower function named:       ${counts.named} of ${trials}`);
console.log(`Its 5% on the total found worse: ${counts.totalWorse} of ${trials}`);
console.log(`Another function flagged too:    ${counts.bystanders} of ${trials}`);

const noise = (rate) => DEVIATIONS * Math.sqrt(trials * rate * (1 - rate));
const isCalibrated =
  counts.falseAlarms <= trials * FALSE_ALARM_RATE + noise(FALSE_ALARM_RATE) &&
  counts.named >= trials * LEAST_POWER - noise(LEAST_POWER);
process.exitCode = Number(!isCalibrated);
