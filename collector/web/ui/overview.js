// The findings in sentences, each a link to its frame, and the warnings.
import { element, withCode } from "../base/dom.js";
import { baseName, formatAmount, formatPlace, formatShare, shortenTo } from "../base/format.js";
import { keyOfFunction } from "../model/node-key.js";

/** @import { Profile, Run, Site } from "../model/profile.js" */
/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */
/**
 * @typedef {object} Topic
 * @property {string} heading
 * @property {string} type
 * @property {string} [shareOf]  The type whose total a share is of, if not its own.
 * @property {number} most
 * @property {(amount: string, share: string, site: Site, run: Run) => string} says
 */

/** @type {Topic[]} */
const TOPICS = [
  {
    heading: "CPU",
    type: "cpu",
    most: 3,
    says: (amount, share) => `uses ${share} of the CPU (${amount})`,
  },
  {
    heading: "Waiting",
    type: "offcpu",
    shareOf: "wall",
    most: 3,
    says: (amount, share, { on }, { idleThreads }) =>
      `waits ${amount} (${share} of ${idleThreads ? "active threads' time" : "wall time"}) ${phraseWait(on)}`,
  },
  {
    heading: "Memory",
    type: "alloc",
    most: 2,
    says: (amount, share) => `allocates ${amount} (${share})`,
  },
  {
    heading: "Memory",
    type: "live",
    most: 1,
    says: (amount, share) => `still holds ${amount} at the end (${share})`,
  },
];

// Smaller sites go unmentioned, unless one leads its own type.
const LEAST_SHARE = 0.01;
const NAME_CHARACTERS = 48;

/** @param {string} on  "sleep", or "waiting for a core". */
function phraseWait(on) {
  return on.startsWith("waiting ") ? on.slice("waiting ".length) : `on ${on}`;
}

/**
 * Without a source line, the caller is the best clue to where a function is.
 * @param {Site} site
 */
function whereabouts({ via, on, file, line, caller }) {
  return [
    via && !on ? `via ${shortenTo(via, NAME_CHARACTERS)}` : "",
    file
      ? `at ${formatPlace(baseName(file), line)}`
      : caller && `under ${shortenTo(caller, NAME_CHARACTERS)}`,
  ].filter(Boolean);
}

/**
 * Stops a line from breaking between a number and its unit.
 * @param {string} text
 */
function keepUnitsWhole(text) {
  return text
    .split(/(\(?[\d.]+ \S+)/)
    .map((part, index) => (index % 2 ? element("span", { class: "phrase" }, part) : part));
}

/**
 * @param {Profile} profile
 * @param {Topic} topic
 */
function findingsOf(profile, topic) {
  const type = profile.types.find(({ name }) => name === topic.type);
  if (!type) return [];
  const whole = (profile.types.find(({ name }) => name === topic.shareOf) ?? type).sitesTotal;
  const sites = type.sites
    .filter(({ weight }, rank) => weight >= whole * LEAST_SHARE || (rank === 0 && !topic.shareOf))
    .slice(0, topic.most);
  return sites.map((site) => {
    const name = profile.functions.names[site.func];
    const claim = topic.says(
      formatAmount(site.weight, type.unit),
      formatShare(site.weight, whole),
      site,
      profile.run,
    );
    const link = element(
      "a",
      {},
      element("b", { title: name }, shortenTo(name, NAME_CHARACTERS)),
      ...keepUnitsWhole(` ${claim}`),
      ...whereabouts(site).flatMap((phrase) => [
        " ",
        element("span", { class: "quiet phrase" }, phrase),
      ]),
    );
    const target = {
      type: type.name,
      zoom: keyOfFunction(profile.functions, site.func),
      search: "",
    };
    return { heading: topic.heading, link, target };
  });
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
export function overview(profile, store) {
  const findings = TOPICS.flatMap((topic) => findingsOf(profile, topic));
  const sections = [...new Set(findings.map(({ heading }) => heading))].map((heading) => {
    const links = findings.filter((finding) => finding.heading === heading).map(({ link }) => link);
    return element("section", {}, element("h2", {}, heading), ...links);
  });
  const warnings = profile.warnings.map(({ cause, nextStep }) =>
    element("li", {}, `${cause} `, ...withCode(nextStep)),
  );
  const notice = element("p", { class: "notice", role: "alert" });
  const root = element(
    "div",
    { class: "overview" },
    notice,
    element("div", { class: "findings" }, ...sections),
    warnings.length > 0 &&
      element("ul", { class: "warnings", "aria-label": "Warnings" }, ...warnings),
  );

  /** @param {View} view */
  function update({ linkProblems }) {
    for (const { link, target } of findings) link.href = store.link(target);
    notice.textContent = linkProblems.join(" ");
    notice.hidden = linkProblems.length === 0;
  }

  return { root, update };
}
