// The findings in sentences, each a link to its frame, and the warnings.
import { element, textButton, withCode } from "../base/dom.js";
import { shortenTo } from "../base/format.js";
import { changeFindings } from "../model/change-findings.js";
import { NAME_CHARACTERS, findingsOf } from "../model/findings.js";
import { UNFILTERED } from "./chips.js";

/** @import { Finding } from "../model/findings.js" */
/** @import { Profile } from "../model/profile.js" */
/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */

// A finding is about the whole run, so its link undoes whatever would show other numbers.
const PLAIN_VIEW = { ...UNFILTERED, view: "", search: "", reverse: "", group: "" };

/**
 * Stops a line from breaking between a number and its unit.
 * @param {string} text
 */
function keepUnitsWhole(text) {
  return text
    .split(/(\(?\+?[\d.]+ \S+)/)
    .map((part, index) => (index % 2 ? element("span", { class: "phrase" }, part) : part));
}

/** @param {Finding} finding */
function sentence({ subject, claim, asides }) {
  return element(
    "a",
    {},
    element("b", { title: subject }, shortenTo(subject, NAME_CHARACTERS)),
    ...keepUnitsWhole(` ${claim}`),
    ...asides.flatMap((phrase) => [" ", element("span", { class: "quiet" }, phrase)]),
  );
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
export function overview(profile, store) {
  const changes = profile.changesOf?.(profile.treeOf(profile.types[0]));
  const found = changes ? changeFindings(profile, changes) : findingsOf(profile);
  const findings = found.map((finding) => ({ ...finding, link: sentence(finding) }));
  const sections = [...new Set(findings.map(({ heading }) => heading))].map((heading) => {
    const links = findings.filter((finding) => finding.heading === heading).map(({ link }) => link);
    return element("section", {}, element("h2", {}, heading), ...links);
  });
  const warnings = profile.warnings.map(({ cause, nextStep }) =>
    element("li", {}, `${cause} `, ...withCode(nextStep)),
  );
  const notice = element("p", { class: "notice", role: "alert" });
  const more = textButton("More", () => store.go({ findings: store.state.findings ? "" : "all" }));
  const scope = element(
    "p",
    { class: "quiet", title: "No filter or range applies to the findings" },
    "Whole run",
  );
  const cards = element("div", { class: "findings" }, ...sections, more, scope);
  const skipped = profile.leaks?.skippedScan ?? undefined;
  const root = element(
    "div",
    { class: "overview" },
    notice,
    cards,
    skipped && element("p", { class: "quiet" }, `${skipped.cause} `, ...withCode(skipped.nextStep)),
    warnings.length > 0 &&
      element("ul", { class: "warnings", "aria-label": "Warnings" }, ...warnings),
  );

  /** @param {View} view */
  function update({ linkProblems, narrowed, mode }) {
    const isBrief = store.state.findings !== "all";
    cards.hidden = store.state.findings === "0" || mode !== "flame" || findings.length === 0;
    cards.classList.toggle("brief", isBrief);
    more.textContent = isBrief ? "More" : "Less";
    more.ariaExpanded = String(!isBrief);
    scope.hidden = !narrowed;
    for (const { link, target } of findings) link.href = store.link({ ...PLAIN_VIEW, ...target });
    notice.textContent = linkProblems.join(" ");
    notice.hidden = linkProblems.length === 0;
  }

  return { root, update };
}
