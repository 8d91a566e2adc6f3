// What heads the graphs, and what stands in their place when there is nothing to draw.
import { element, textButton, withCode } from "../base/dom.js";
import { formatRange } from "./calendar.js";
import { NO_RANGES, splitOf } from "./choice.js";

/** @import { Child } from "../base/dom.js" */
/** @import { Choice } from "./choice.js" */
/** @import { Scene } from "./controls.js" */

const EXAMPLE = "LD_PRELOAD=libprof.so PROF_TAGS=service=api,version=1 ./app";

/**
 * @param {string} heading
 * @param {string} advice
 * @param {...Child} more
 */
function message(heading, advice, ...more) {
  return [element("h2", {}, heading), element("p", {}, ...withCode(advice)), ...more];
}

/**
 * Nothing if there is a page to show.
 * @param {Scene} scene
 * @param {(changes: Partial<Choice>) => void} go
 */
export function messageOf({ choice, everything, listing }, go) {
  const { first, last } = everything;
  if (!first)
    return message(
      "Nothing is stored yet",
      "Start a program with the shim, as the same user and with the same `PROF_DIR`. It finds this server by itself, and shows here within seconds.",
      element("pre", {}, element("code", {}, EXAMPLE)),
      element("p", {}, ...withCode("If it does not, `prof doctor PID` says why.")),
    );
  if (!listing.labels.length)
    return message(
      "Nothing that matches ran in this time",
      `The store holds ${formatRange({ since: first, until: last })}.`,
      textButton("Show all that is stored", () =>
        go({ last: "all", service: "", labels: [], ...NO_RANGES }),
      ),
    );
  if (choice.compare === "label" && (!choice.before || !choice.after))
    return message(
      splitOf(choice) ? `There are not two values of ${splitOf(choice)}` : "Choose a label",
      "Split by a label that has two values in this time. Programs get labels from `PROF_TAGS`, such as `PROF_TAGS=version=2`.",
    );
  return undefined;
}

/**
 * The server would name a process of many, and give times in UTC.
 * @param {Scene} scene
 */
export function headingOf({ choice, ranges }) {
  if (ranges.before) return `${formatRange(ranges.before)} → ${formatRange(ranges.after)}`;
  return choice.compare ? "" : [choice.service || "All services", ...choice.labels].join(" · ");
}
