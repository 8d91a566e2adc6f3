// Each function's share of self time, by prof and by perf.
import path from "node:path";
import { prof, report } from "../../tests/e2e/harness.mjs";
import { output } from "../bench/measure.mjs";
import { functionAt, outsideClone } from "./functions.mjs";
import { recordingIn } from "./jobs.mjs";

/**
 * @typedef {import("./jobs.mjs").Place} Place
 * @typedef {{ share: number, variance: number }} Estimate
 * @typedef {{ key: string, name: string, ours: Estimate, perfs: Estimate, isTop: boolean }} Shares
 */

const TOP_COUNT = 10;
const EVERY_FUNCTION = ["--limit", "1000000"];
// prof shows Python's frames in place of this one.
const INTERPRETER = "_PyEval_EvalFrameDefault";
// prof shows the time in its hooks as one label, where perf names each function.
const SHIM = /^libprof\.so\+/;

/**
 * The innermost frame and the weight of each stack. Only the pprof format has addresses.
 * @type {(place: Place) => { module?: string, address: number, name: string, weightUs: number }[]}
 */
function leavesOf(place) {
  const file = path.join(place.cwd, "cpu.pb.gz");
  prof(["report", recordingIn(place), "-o", file]);
  const [samples, locations, mappings] = output([
    ..."go tool pprof -symbolize=none -raw".split(" "),
    file,
  ]).split(/^(?:Locations|Mappings)$/m);
  const modules = new Map(
    [...mappings.matchAll(/^(\d+): \S+ (\S+)/gm)].map(([, id, at]) => [id, at]),
  );
  const frames = new Map(
    [
      ...locations.matchAll(
        /^ *(\d+): (0x\w+) (?:M=(\d+) )?(.*?) (?:<[^<>]*>|\S*):\d+(?::\d+)? s=\d+/gm,
      ),
    ].map(([, id, address, mapping, name]) => [
      id,
      { module: modules.get(mapping), address: Number(address), name },
    ]),
  );
  return [...samples.matchAll(/^ *\d+ +(\d+): (\d+)/gm)].map(([, weightNs, leaf]) => ({
    ...frames.get(leaf),
    weightUs: Number(weightNs) / 1000,
  }));
}

/**
 * prof states an error for each of its functions, and some of those are inlined in several places.
 * So each error is turned into a variance for each microsecond, which can be added up in any way.
 * @type {(functions: any[], totalUs: number) => Map<string, { kind: string, rate: number }>}
 */
function statedErrors(functions, totalUs) {
  const byName = new Map();
  for (const { name, kind, self, self_error: error } of functions.filter(({ self }) => self > 0)) {
    const known = byName.get(name) ?? { kind, self: 0, variance: 0 };
    known.self += self;
    known.variance += error ** 2 / (1 - self / totalUs);
    byName.set(name, { ...known, rate: known.variance / known.self });
  }
  return byName;
}

/** @type {(place: Place, interpreterKey?: string) => { estimates: Map<string, Estimate>, unseen: Estimate }} */
function readOurs(place, interpreterKey) {
  const { functions, total, samples } = report(recordingIn(place), "cpu", EVERY_FUNCTION);
  const stated = statedErrors(functions, total);
  const sums = new Map();
  for (const leaf of leavesOf(place)) {
    const { kind, rate } = stated.get(leaf.name) ?? {};
    if (!kind) throw new Error(`the pprof format has ${leaf.name}, and the JSON does not`);
    if (kind === "label") continue;
    const key = kind === "python" ? interpreterKey : functionAt(leaf, place.cwd);
    const known = sums.get(key) ?? { name: leaf.name, weightUs: 0, variance: 0 };
    known.weightUs += leaf.weightUs;
    known.variance += leaf.weightUs * rate;
    sums.set(key, known);
  }
  const estimates = new Map(
    [...sums].map(([key, { name, weightUs, variance }]) => {
      const share = weightUs / total;
      return [key, { name, share, variance: (variance * (1 - share)) / total ** 2 }];
    }),
  );
  // No error is stated for a function that has no sample. It gets that of one which has one.
  return { estimates, unseen: { share: 0, variance: 1 / samples ** 2 } };
}

/** @type {(place: Place, samples: import("./perf.mjs").PerfSample[]) => Map<string, Estimate & { name: string }>} */
function readPerfs(place, samples) {
  const counts = new Map();
  for (const sample of samples.filter(({ module }) => module)) {
    const key = functionAt(outsideClone(sample), place.cwd);
    const name = sample.name === "[unknown]" ? key : sample.name;
    counts.set(key, { name, count: (counts.get(key)?.count ?? 0) + 1 });
  }
  return new Map(
    [...counts].map(([key, { name, count }]) => {
      const share = count / samples.length;
      return [key, { name, share, variance: (share * (1 - share)) / samples.length }];
    }),
  );
}

/** @type {(estimates: Map<string, Estimate>) => string[]} */
const topKeys = (estimates) =>
  [...estimates]
    .filter(([key]) => !SHIM.test(key))
    .sort(([, a], [, b]) => b.share - a.share)
    .slice(0, TOP_COUNT)
    .map(([key]) => key);

/**
 * Every function that either saw, heaviest first. One is top if it is among either's first ten.
 * @type {(place: Place, samples: import("./perf.mjs").PerfSample[]) => Shares[]}
 */
export function compareShares(place, samples) {
  const perfs = readPerfs(place, samples);
  const interpreterKey = [...perfs].find(([, { name }]) => name === INTERPRETER)?.[0];
  const { estimates: ours, unseen } = readOurs(place, interpreterKey);
  const top = new Set([...topKeys(perfs), ...topKeys(ours)]);
  return [...new Set([...perfs.keys(), ...ours.keys()])]
    .map((key) => ({
      key,
      name: (perfs.get(key) ?? ours.get(key)).name,
      ours: ours.get(key) ?? unseen,
      perfs: perfs.get(key) ?? { share: 0, variance: 0 },
      isTop: top.has(key),
    }))
    .sort((a, b) => b.perfs.share - a.perfs.share);
}
