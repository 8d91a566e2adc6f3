// The graph as folded stacks, spelled as collector/formats/folded.c spells them.
import { HIDDEN_NAME } from "../model/filter.js";
import { nameOf, pathTo } from "../model/tree.js";

/** @import { Arrangement } from "../model/order.js" */

/** @param {string} name */
function spell(name) {
  return name.replaceAll(";", ":").replace(/ (?=[\d.]*$)/, "_");
}

/**
 * The stacks that pass through a frame. What the threshold hides counts as its caller's own.
 * @param {Arrangement} arrangement
 * @param {number} zoom
 * @param {boolean} hasThreadRoots  A process or a thread is never cut, and has no cost of its own.
 */
export function foldStacks({ tree, calleesOf, least }, zoom, hasThreadRoots) {
  const lines = [];
  const pending = [
    {
      node: zoom,
      path: pathTo(tree, zoom)
        .slice(1)
        .map((node) => spell(nameOf(tree, node)))
        .join(";"),
    },
  ];
  for (let next; (next = pending.pop());) {
    const { node, path } = next;
    const shown = calleesOf(node).filter(
      (callee) => tree.total[callee] >= least || (hasThreadRoots && !node),
    );
    const own = shown.reduce((rest, callee) => rest - tree.total[callee], tree.total[node]);
    const isThread = hasThreadRoots && node > 0 && !tree.parent[node];
    const owner = isThread ? `${path};${HIDDEN_NAME}` : path || HIDDEN_NAME;
    if (own > 0) lines.push(`${owner} ${own}\n`);
    for (const callee of shown.reverse()) {
      pending.push({ node: callee, path: `${path}${path && ";"}${spell(nameOf(tree, callee))}` });
    }
  }
  return lines.join("");
}
