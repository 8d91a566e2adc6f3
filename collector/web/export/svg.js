// The graph as an SVG file like the one that `prof report` writes: a picture, and the script and
// data with which it zooms and searches.
import { svgElement } from "../base/dom.js";
import { shortenTo } from "../base/format.js";
import { ROW_PX } from "../draw/measures.js";
import { drawSvgFrames } from "../draw/svg.js";
import { layOutFlame } from "../layout/flame.js";
import { packGraph } from "./pack.js";

/** @import { Profile } from "../model/profile.js" */
/** @import { View } from "../state/view.js" */

const WIDTH_PX = 1200;
const MARGIN_PX = 12;
const LINE_PX = 22;
const TITLE_CHARACTERS = 120;
const NOT_XML = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/**
 * @param {Profile} profile
 * @param {View} view
 * @param {string[]} captions  Lines to put under the title.
 * @param {string} fragment  The view state that it opens with.
 */
export async function exportSvg(profile, view, captions, fragment) {
  // build.mk puts these in the page's script.
  const script = Reflect.get(globalThis, "carriedScript");
  const style = Reflect.get(globalThis, "carriedStyle");
  const layout = layOutFlame(view.arrangement, view.zoom, WIDTH_PX - 2 * MARGIN_PX);
  const lines = [shortenTo(profile.run.command, TITLE_CHARACTERS), ...captions].map((text, index) =>
    svgElement(
      "text",
      { class: index ? "quiet" : "title", x: MARGIN_PX, y: (index + 1) * LINE_PX },
      text,
    ),
  );
  const top = (lines.length + 1) * LINE_PX;
  const height = top + layout.rows.length * ROW_PX;
  const picture = svgElement(
    "svg",
    {
      width: WIDTH_PX,
      height,
      viewBox: `0 0 ${WIDTH_PX} ${height}`,
      "data-view": fragment,
      style: `color-scheme: ${view.theme}`,
    },
    svgElement("title", {}, profile.run.command),
    svgElement("style", {}, style),
    svgElement("rect", { id: "background", width: "100%", height: "100%" }),
    ...lines,
    svgElement(
      "g",
      { id: "frames", transform: `translate(${MARGIN_PX} ${top})` },
      drawSvgFrames(profile, view, layout),
    ),
    svgElement("metadata", { id: "profile" }, await packGraph(profile, view)),
    svgElement("script", {}, `"use strict"; (${script})(true);`),
  );
  return new XMLSerializer().serializeToString(picture).replace(NOT_XML, "\ufffd");
}
