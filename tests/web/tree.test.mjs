// The call tree and its sums, on stacks whose answers are plain to see.
import assert from "node:assert/strict";
import { test } from "node:test";
import { sumFunction } from "../../collector/web/model/details.js";
import { buildTree, childrenOf } from "../../collector/web/model/tree.js";

// Each row is [parent, function], counts from 1, and weighs 1.
function treeOf(rows) {
  const [parent, func] = [0, 1].map((field) => [0, ...rows.map((row) => row[field])]);
  const costs = { rows: rows.length, column: () => rows.map(() => 1) };
  const stackOfRow = rows.map((_, index) => index + 1);
  return buildTree({ costs, stackOfRow, stacks: { parent, func, frame: func }, functions: {} });
}

test("calls of one function merge, however many callees their caller has", () => {
  for (let count = 1; count <= 40; count++) {
    const calls = Array.from({ length: count }, (_, index) => [0, index + 1]);
    const tree = treeOf([...calls, ...calls, ...calls]);
    const totals = childrenOf(tree, 0).map((node) => tree.total[node]);
    assert.deepEqual(totals, Array(count).fill(3));
  }
});

test("recursion through a shared caller counts once in a function's total", () => {
  const tree = treeOf([
    [0, 1],
    [1, 2],
    [2, 1],
    [2, 3],
    [4, 1],
    [0, 2],
    [6, 1],
  ]);
  assert.deepEqual(sumFunction(tree, 1), { self: 4, total: 6, frames: 4 });
});
