// The same costs on other stacks: leaves first, or seen from one function.
import { DROPPED, buildTree } from "./tree.js";

/** @import { Selection, Tree } from "./tree.js" */

/**
 * Leaves first.
 * @param {Selection} selection
 * @param {(func: number) => boolean} [staysRoot]  True for the frames that `--group-by` added.
 * @returns {Selection}
 */
export function reverseStacks(selection, staysRoot = () => false) {
  const { stacks, stackOfRow } = selection;
  const depths = new Int32Array(stacks.parent.length);
  /** By stack, its part that stays at the root. */
  const kept = new Int32Array(depths.length);
  for (let stack = 1; stack < depths.length; stack++) {
    kept[stack] = staysRoot(stacks.func[stack]) ? stack : kept[stacks.parent[stack]];
    depths[stack] = depths[stacks.parent[stack]] + Number(stacks.func[stack] > 0);
  }
  const used = new Set(Int32Array.from(stackOfRow));
  used.delete(DROPPED);
  const rows = [...used].reduce((sum, stack) => sum + depths[stack], 1);
  const [parent, func, frame] = Array.from({ length: 3 }, () => new Int32Array(rows));
  const turned = new Int32Array(depths.length);
  let row = 1;
  /** @type {(leaf: number, stack: number) => void} */
  const append = (leaf, stack) => {
    if (!stacks.func[stack]) return;
    parent[row] = turned[leaf];
    func[row] = stacks.func[stack];
    frame[row] = stacks.frame[stack];
    turned[leaf] = row++;
  };
  for (const leaf of used) {
    const roots = [];
    for (let stack = kept[leaf]; stack; stack = stacks.parent[stack]) roots.push(stack);
    for (const stack of roots.reverse()) append(leaf, stack);
    for (let stack = leaf; stack !== kept[leaf]; stack = stacks.parent[stack]) append(leaf, stack);
  }
  return { ...moveCosts(selection, (stack) => turned[stack]), stacks: { parent, func, frame } };
}

/**
 * @param {Selection} selection
 * @param {(stack: number, row: number) => number} move  May give DROPPED.
 * @returns {Selection}
 */
export function moveCosts(selection, move) {
  const stackOfRow = Int32Array.from(selection.stackOfRow);
  for (let row = 0; row < stackOfRow.length; row++) {
    if (stackOfRow[row] !== DROPPED) stackOfRow[row] = move(stackOfRow[row], row);
  }
  return { ...selection, stackOfRow };
}

/**
 * The stacks that hold a function, cut at its outermost call, so that recursion counts once. The
 * function is the root of both halves.
 * @param {Tree} calls
 * @param {number} wanted
 * @returns {{ callers: Tree, callees: Tree }}
 */
export function splitAtFunction({ selection }, wanted) {
  const { stacks } = selection;
  const outermost = new Int32Array(stacks.parent.length);
  const func = new Int32Array(outermost.length);
  for (let stack = 1; stack < outermost.length; stack++) {
    const above = outermost[stacks.parent[stack]];
    outermost[stack] = above || (stacks.func[stack] === wanted ? stack : 0);
    if (above) func[stack] = stacks.func[stack];
  }
  const holding = moveCosts(selection, (stack) => (outermost[stack] ? stack : DROPPED));
  const callers = buildTree(
    reverseStacks(moveCosts(holding, (stack) => stacks.parent[outermost[stack]])),
  );
  const callees = buildTree({ ...holding, stacks: { ...stacks, func } });
  callers.func[0] = callees.func[0] = wanted;
  return { callers, callees };
}
