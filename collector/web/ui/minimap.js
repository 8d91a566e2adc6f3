// The whole graph in small, with the zoomed part outlined. A click zooms to the frame under it.
import { element } from "../base/dom.js";
import { rememberLast } from "../base/remember.js";
import { prepareCanvas, watchDensity } from "../draw/canvas.js";
import { boxAt, layOutFlame } from "../layout/flame.js";
import { spanOfNode } from "../layout/minimap.js";

/** @import { View } from "../state/view.js" */

const HEIGHT_PX = 48;
const TALLEST_ROW_PX = 6;
const layoutOf = rememberLast(layOutFlame);

/** @param {(view: View, node: number) => void} choose */
export function minimap(choose) {
  const canvas = element("canvas");
  const outline = element("div");
  const root = element(
    "div",
    { class: "minimap", role: "img", "aria-label": "Minimap" },
    canvas,
    outline,
  );
  /** @type {View | undefined} */
  let shown;

  /** @param {View} view */
  function measure(view) {
    const { rows } = layoutOf(view.arrangement, 0, root.clientWidth);
    return { rows, rowPx: Math.min(TALLEST_ROW_PX, HEIGHT_PX / rows.length) };
  }

  function draw() {
    if (!shown || !root.clientWidth) return;
    const { tree, frameColours, rootAtBottom, arrangement, zoom } = shown;
    const colourOf = frameColours(tree);
    const { rows, rowPx } = measure(shown);
    const context = prepareCanvas(canvas, root.clientWidth, HEIGHT_PX);
    rows.forEach((row, depth) => {
      const top = rootAtBottom ? HEIGHT_PX - (depth + 1) * rowPx : depth * rowPx;
      for (const { node, left, width } of row) {
        context.fillStyle = colourOf(node);
        context.fillRect(left, top, width, rowPx);
      }
    });
    const { left, width } = spanOfNode(arrangement, zoom);
    outline.hidden = zoom === 0;
    outline.style.left = `${left * root.clientWidth}px`;
    outline.style.width = `${width * root.clientWidth}px`;
  }

  canvas.addEventListener("click", ({ offsetX, offsetY }) => {
    if (!shown) return;
    const { rows, rowPx } = measure(shown);
    const depth = (shown.rootAtBottom ? HEIGHT_PX - offsetY : offsetY) / rowPx;
    const boxes = rows.slice(0, depth + 1).flatMap((row) => boxAt(row, offsetX) ?? []);
    choose(shown, boxes.at(-1)?.node ?? 0);
  });
  new ResizeObserver(draw).observe(root);
  watchDensity(draw);

  /** @param {View} view */
  function update(view) {
    shown = view;
    draw();
  }

  return { root, update };
}
