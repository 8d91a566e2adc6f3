// Stands in for a view that has nothing to show, and says why.
import { element, fill, withCode } from "../base/dom.js";

/** @import { View } from "../state/view.js" */

const WORKING = { cause: "Working…", nextStep: "" };
const FILTERED_OUT = {
  cause: "Nothing is left.",
  nextStep: "Remove a filter, or choose another process, thread or time range.",
};

export function emptyMessage() {
  const root = element("div", { class: "nothing", role: "status" });

  /** @param {View} view */
  function update({ type, pending }) {
    const { cause, nextStep } = type.empty ?? (pending ? WORKING : FILTERED_OUT);
    fill(root, element("h2", {}, cause), element("p", { class: "quiet" }, ...withCode(nextStep)));
  }

  return { root, update };
}
