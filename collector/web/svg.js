// The SVG's entry: replaces the fixed picture with one that fits the window, zooms and searches.
import { drawSvgFrames } from "./draw/svg.js";
import { ROW_PX } from "./draw/measures.js";
import { layOutFlame } from "./layout/flame.js";
import { keyOfNode } from "./model/node-key.js";
import { loadProfile } from "./model/profile.js";
import { Store } from "./state/store.js";
import { graphViewer } from "./state/graph-view.js";
import { element, svgElement } from "./base/dom.js";
import { otherTheme } from "./state/theme.js";
import { bindKeys } from "./ui/keys.js";
import { searchBox } from "./ui/search-box.js";

/** @import { Profile } from "./model/profile.js" */

const CONTROLS_PX = 36;

/** @param {Profile} profile */
function start(profile) {
  const root = document.documentElement;
  const frames = document.getElementById("frames");
  if (!(frames instanceof SVGGElement) || profile.types[0].empty) return;
  const { e: margin, f: fixedTop } = frames.transform.baseVal[0].matrix;
  const store = new Store(() => update(), root.dataset.view ?? profile.opening);
  const viewGraph = graphViewer(profile, store);
  const tree = profile.treeOf(profile.types[0]);
  let view = viewGraph(tree);
  const search = searchBox(store);
  const hint = element("p", { id: "hint" });
  const controls = svgElement(
    "foreignObject",
    { x: margin, y: fixedTop - ROW_PX / 2, height: CONTROLS_PX },
    element("div", { class: "controls" }, hint, search.result, search.root),
  );
  const top = fixedTop - ROW_PX / 2 + CONTROLS_PX;

  const update = () => {
    view = viewGraph(tree);
    root.style.colorScheme = store.state.theme;
    root.ariaBusy = String(view.searching);
    const width = root.clientWidth - 2 * margin;
    const layout = layOutFlame(view.arrangement, view.zoom, width);
    frames.replaceChildren(drawSvgFrames(profile, view, layout));
    root.setAttribute("height", String(Math.max(innerHeight, top + layout.rows.length * ROW_PX)));
    controls.setAttribute("width", String(Math.max(0, width)));
    const usual = view.zoom
      ? "Click a caller, or press Esc, to zoom out."
      : "Click a frame to zoom.";
    hint.textContent = hint.title = view.linkProblems.join(" ") || usual;
    hint.className = view.linkProblems.length > 0 ? "problem" : "";
    search.update(view);
  };

  frames.addEventListener("click", ({ target }) => {
    const node =
      target instanceof Element && target.closest("[data-node]")?.getAttribute("data-node");
    if (node) store.go({ zoom: keyOfNode(view.tree, Number(node)) });
  });
  bindKeys([
    {
      keys: ["t"],
      does: "Light or dark",
      run: () => store.amend({ theme: otherTheme(store.state.theme) }),
    },
    { keys: ["/"], does: "Search", run: search.focus },
    {
      keys: ["n", "N"],
      does: "Next or previous match",
      run: (index) => search.step(index ? -1 : 1),
    },
    {
      keys: ["Escape"],
      does: "Clear the search, then the zoom",
      run: () => store.go(store.state.search ? { search: "" } : { zoom: "" }),
    },
  ]);
  root.removeAttribute("viewBox");
  root.setAttribute("width", "100%");
  root.append(controls);
  frames.setAttribute("transform", `translate(${margin} ${top})`);
  addEventListener("resize", update);
  update();
}

// If the data cannot be read, the fixed picture stays.
loadProfile().then(start, () => {});
