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
 */
export function foldStacks({ tree, calleesOf, least }, zoom) {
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
    const shown = calleesOf(node).filter((callee) => tree.total[callee] >= least);
    const own = shown.reduce((rest, callee) => rest - tree.total[callee], tree.total[node]);
    if (own > 0) lines.push(`${path || HIDDEN_NAME} ${own}\n`);
    for (const callee of shown.reverse()) {
      pending.push({ node: callee, path: `${path}${path && ";"}${spell(nameOf(tree, callee))}` });
    }
  }
  return lines.join("");
}
