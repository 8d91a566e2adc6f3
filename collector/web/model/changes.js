// In a comparison: how the cost of each frame and function changed, and whether that is more than
// noise. The rules are those of collector/analysis/comparison_verdicts.c.
import { sumFunctions } from "./details.js";
import { DROPPED } from "./tree.js";

/** @import { Table } from "./columns.js" */
/** @import { Tree } from "./tree.js" */
/**
 * @typedef {object} Comparison
 * @property {"sampling" | "runs" | "unknown"} noise
 * @property {number} pairs
 * @property {[before: number, after: number]} scales
 * @property {[before: number, after: number]} unseenVariances
 * @property {boolean} normalizes
 * @property {boolean} isTimed
 * @property {number} totalReach  The half-width of an interval, in standard errors.
 * @property {number[]} partReaches  For at least all of the total, a half, a quarter and so on.
 * @property {Slack} totalSlack
 * @property {Slack} partSlack
 */
/**
 * How far what was unseen could move a change each way. Null if there is no bound.
 * @typedef {{ down: number | null, up: number | null }} Slack
 */
/**
 * @typedef {object} Change
 * @property {number} before
 * @property {number} after
 * @property {number} low  NaN when the noise is unknown or the slack has no bound, as is `high`.
 * @property {number} high
 * @property {"worse" | "better" | "unclear"} verdict
 */
/** @typedef {"nodeSelf" | "nodeTotal" | "functionSelf" | "functionTotal"} Scope */
/** @typedef {Record<Scope, Float64Array>} Sums  By node, or by function. */
/** @typedef {Record<Scope, (index: number) => Change> & { comparison: Comparison }} Changes */
/**
 * @typedef {object} Tallies  Over all pairs. The lists are by side.
 * @property {Sums[]} weights
 * @property {Sums[]} variances
 * @property {Sums} samples
 * @property {Sums} squares  Of each pair's difference.
 */

/** @type {Scope[]} */
const SCOPES = ["nodeSelf", "nodeTotal", "functionSelf", "functionTotal"];
const SIDES = [0, 1];
const ROUNDING_SHARE = 1e-12;

/**
 * @param {Tree} tree
 * @param {(row: number) => number} valueOf
 * @param {number} [first]  Of the rows to sum.
 * @param {number} [end]
 * @returns {Sums}
 */
function sumRows(tree, valueOf, first = 0, end = tree.selection.costs.rows) {
  const { stackOfRow } = tree.selection;
  const self = new Float64Array(tree.size);
  for (let row = first; row < end; row++) {
    if (stackOfRow[row] !== DROPPED) self[tree.nodeOfStack[stackOfRow[row]]] += valueOf(row);
  }
  const total = self.slice();
  for (let node = tree.size - 1; node > 0; node--) total[tree.parent[node]] += total[node];
  const byFunction = sumFunctions({ ...tree, self, total });
  return {
    nodeSelf: self,
    nodeTotal: total,
    functionSelf: byFunction.self,
    functionTotal: byFunction.total,
  };
}

/**
 * @param {Comparison} comparison
 * @param {Tree} tree
 * @returns {Tallies}
 */
function tally({ scales, pairs }, tree) {
  const { costs } = tree.selection;
  const [pair, side, cost, samples, variance] = ["pair", "side", "cost", "samples", "variance"].map(
    (name) => costs.column(name),
  );
  const squares = sumRows(tree, () => 0, 0, 0);
  const signed = (/** @type {number} */ row) =>
    (side[row] ? 1 : -1) * cost[row] * scales[side[row]];
  for (let first = 0, end = 0; pairs > 1 && first < costs.rows; first = end) {
    while (end < costs.rows && pair[end] === pair[first]) end++;
    const differences = sumRows(tree, signed, first, end);
    for (const scope of SCOPES) {
      differences[scope].forEach((difference, index) => (squares[scope][index] += difference ** 2));
    }
  }
  /** @type {(column: ArrayLike<number>) => Sums[]} */
  const bySide = (column) =>
    SIDES.map((wanted) => sumRows(tree, (row) => (side[row] === wanted ? column[row] : 0)));
  return {
    weights: bySide(cost),
    variances: bySide(variance),
    samples: sumRows(tree, (row) => samples[row]),
    squares,
  };
}

/**
 * Of the difference between two single profiles. A share also moves with all that is not in it.
 * @param {Comparison} comparison
 * @param {Tallies} whole  Of the page's whole tree, which is what shares are of.
 * @param {number[]} weights  By side, as is `variances`.
 * @param {number[]} variances
 */
function samplingVariance({ scales, unseenVariances, normalizes }, whole, weights, variances) {
  return SIDES.reduce((sum, side) => {
    const share = normalizes ? weights[side] / whole.weights[side].nodeTotal[0] : 0;
    const rest = Math.max(whole.variances[side].nodeTotal[0] - variances[side], 0);
    const own = variances[side] + unseenVariances[side];
    return sum + (own * (1 - share) ** 2 + rest * share ** 2) * scales[side] ** 2;
  }, 0);
}

/**
 * @param {Comparison} comparison
 * @param {Tallies} whole
 * @param {number[]} weights  By side.
 */
function reachOf({ scales, partReaches }, whole, weights) {
  const bothSides = (/** @type {number[]} */ [before, after]) =>
    before * scales[0] + after * scales[1];
  const [part, all] = [weights, whole.weights.map(({ nodeTotal }) => nodeTotal[0])].map(bothSides);
  return (
    partReaches.find((_, tier) => part * 2 ** tier >= all) ?? partReaches[partReaches.length - 1]
  );
}

/**
 * @param {Comparison} comparison
 * @param {Tallies} tallies
 * @param {Tallies} whole
 * @param {{ scope: Scope, index: number, isTotal: boolean }} subject
 * @returns {Change}
 */
function judge(comparison, tallies, whole, { scope, index, isTotal }) {
  const { noise, pairs, scales } = comparison;
  const read = (/** @type {Sums} */ sums) => sums[scope][index];
  const weights = tallies.weights.map(read);
  const [first, after] = weights.map((weight, side) => (weight * scales[side]) / pairs);
  const before = Math.abs(after - first) <= after * ROUNDING_SHARE ? after : first;
  const mean = after - before;
  let variance = samplingVariance(comparison, whole, weights, tallies.variances.map(read));
  if (noise === "runs") {
    const samples = Math.max(read(tallies.samples), SIDES.length * pairs);
    const least = isTotal && comparison.isTimed ? 0 : variance / samples;
    variance = Math.max((read(tallies.squares) - pairs * mean ** 2) / (pairs - 1), least) / pairs;
  }
  const reach = isTotal ? comparison.totalReach : reachOf(comparison, whole, weights);
  const margin = noise === "unknown" ? NaN : Math.sqrt(variance) * reach;
  const { down, up } = isTotal ? comparison.totalSlack : comparison.partSlack;
  const [low, high] = [mean - margin - (down ?? Infinity), mean + margin + (up ?? Infinity)];
  const verdict = low > 0 ? "worse" : high < 0 ? "better" : "unclear";
  const isBounded = down !== null && up !== null;
  return { before, after, low: isBounded ? low : NaN, high: isBounded ? high : NaN, verdict };
}

/**
 * @param {Comparison} comparison
 * @param {Tree} wholeTree  With no filter.
 * @returns {(tree: Tree) => Changes} Works each tree out once.
 */
export function changeReader(comparison, wholeTree) {
  const whole = tally(comparison, wholeTree);
  const known = new WeakMap([[wholeTree, whole]]);
  return (tree) => {
    const tallies = known.get(tree) ?? tally(comparison, tree);
    known.set(tree, tallies);
    /** @type {(scope: Scope) => (index: number) => Change} */
    const judging = (scope) => (index) => {
      const isTotal = scope === "nodeTotal" && index === 0 && !tree.func[0];
      return judge(comparison, tallies, whole, { scope, index, isTotal });
    };
    return {
      comparison,
      nodeSelf: judging("nodeSelf"),
      nodeTotal: judging("nodeTotal"),
      functionSelf: judging("functionSelf"),
      functionTotal: judging("functionTotal"),
    };
  };
}

/**
 * The rows of a comparison, weighed so that a frame's width is the mean of before and after. That
 * leaves room for frames that are on one side only. The column `cost` is the weight as recorded.
 * @param {Comparison} comparison
 * @param {Table} costs
 * @returns {Pick<Table, "rows" | "column">}
 */
export function meanCosts({ scales, pairs }, costs) {
  const [side, cost] = [costs.column("side"), costs.column("weight")];
  const weight = Float64Array.from(
    cost,
    (value, row) => (value * scales[side[row]]) / (SIDES.length * pairs),
  );
  /** @type {Record<string, Float64Array>} */
  const replaced = { weight, cost };
  return { rows: costs.rows, column: (name) => replaced[name] ?? costs.column(name) };
}
