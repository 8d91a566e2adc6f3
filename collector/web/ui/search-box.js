// The search field, and the line that says how much matched.
import { element, symbolButton } from "../base/dom.js";
import { formatAmount, formatCount, formatShare } from "../base/format.js";
import { keyOfNode } from "../model/node-key.js";
import { rankMatches } from "../model/search.js";

/** @import { Store } from "../state/store.js" */
/** @import { GraphView } from "../state/graph-view.js" */

/**
 * Which match is zoomed, counting from the heaviest; -1 for none.
 * @param {GraphView} view
 */
function zoomedRank({ tree, zoom, matches }) {
  return matches?.outermost.includes(zoom) ? rankMatches(tree, matches).indexOf(zoom) : -1;
}

/** @param {GraphView} view */
function describeMatches(view) {
  const { tree, type, matches } = view;
  if (view.searching) return "Searching…";
  if (!matches || type.empty) return "";
  const count = matches.outermost.length;
  if (count === 0) return "No frame matches";
  const rank = zoomedRank(view);
  const places = rank < 0 ? formatCount(count, "place") : `place ${rank + 1} of ${count}`;
  const share = formatShare(matches.total, tree.total[0]);
  return `Matched ${share} (${formatAmount(matches.total, type.unit)}), ${places}`;
}

/** @param {Store} store */
export function searchBox(store) {
  /** @type {GraphView | undefined} */
  let shown;

  /** @param {1 | -1} direction */
  function step(direction) {
    if (!shown?.matches?.outermost.length) return;
    const ranked = rankMatches(shown.tree, shown.matches);
    const rank = zoomedRank(shown);
    const next = rank < 0 && direction < 0 ? -1 : (rank + direction) % ranked.length;
    store.go({ view: "", zoom: keyOfNode(shown.tree, ranked.at(next) ?? 0) });
  }

  const toggleExpression = () => store.go({ regex: store.state.regex ? "" : "1" });
  const input = element("input", {
    type: "text",
    placeholder: "Search",
    "aria-label": "Search functions",
    spellcheck: "false",
    autocomplete: "off",
  });
  const expression = symbolButton(".*", "Regular expression", toggleExpression);
  const previous = symbolButton("↑", "Previous match", () => step(-1));
  const next = symbolButton("↓", "Next match", () => step(1));
  const root = element(
    "div",
    { class: "search", role: "search" },
    input,
    expression,
    previous,
    next,
  );
  const result = element("p", { id: "matches", role: "status" });

  input.addEventListener("input", () => {
    // Starting or clearing a search is one step for Back; the letters between are not.
    if (store.state.search && input.value) store.amend({ search: input.value });
    else store.go({ search: input.value });
  });
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Enter") step(event.shiftKey ? -1 : 1);
    if (event.key === "Escape") {
      store.go({ search: "" });
      input.blur();
    }
  });

  /** @param {GraphView} view */
  function update(view) {
    shown = view;
    if (input.value !== store.state.search) input.value = store.state.search;
    input.ariaInvalid = String(Boolean(view.searchProblem));
    expression.ariaPressed = String(Boolean(store.state.regex));
    previous.disabled = next.disabled = !view.matches?.outermost.length;
    result.className = view.searchProblem ? "problem" : "";
    result.textContent = view.searchProblem ?? describeMatches(view);
    result.hidden = !result.textContent;
  }

  function focus() {
    input.focus();
    input.select();
  }

  return { root, result, update, step, focus, toggleExpression };
}
