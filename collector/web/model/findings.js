// The findings of the whole run, as sentences, each with the view that bears it out.
import {
  baseName,
  formatAmount,
  formatPlace,
  formatShare,
  formatTime,
  shortenTo,
} from "../base/format.js";
import { exactPattern } from "../base/pattern.js";
import { keyOfFunction } from "./node-key.js";

/** @import { Job, Leak, Profile, Run, Site } from "./profile.js" */
/**
 * @typedef {object} Finding
 * @property {string} heading
 * @property {string} subject
 * @property {string} claim
 * @property {string[]} asides
 * @property {Record<string, string>} target  Fields of the view state.
 */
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
    says: (amount, share, { on }, { idleThreads, hasRests }) =>
      `waits ${amount} (${share} of ${idleThreads || hasRests ? "active threads' time" : "wall time"}) ${phraseWait(on)}`,
  },
  {
    heading: "Allocated",
    type: "alloc",
    most: 2,
    says: (amount, share) => `allocates ${amount} (${share})`,
  },
  {
    heading: "Live",
    type: "live",
    most: 1,
    says: (amount, share) => `still holds ${amount} at the end (${share})`,
  },
];

// Smaller sites go unmentioned, unless one leads its own type.
const LEAST_SHARE = 0.01;
const MOST_VERDICTS = 3;
const WAIT_CHARACTERS = 80;
const MOST_JOBS = 2;
export const NAME_CHARACTERS = 48;

/** @param {string} on  "sleep", or "waiting for a core". */
function phraseWait(on) {
  return on.startsWith("waiting ")
    ? on.slice("waiting ".length)
    : `on ${shortenTo(on, WAIT_CHARACTERS)}`;
}

/**
 * Without a source line, the caller is the best clue to where a function is.
 * @param {Site} site
 */
function whereabouts({ unnamed, via, on, file, line, caller, isSplit }) {
  return [
    unnamed && `in ${shortenTo(unnamed, NAME_CHARACTERS)}`,
    via && !on ? `via ${shortenTo(via, NAME_CHARACTERS)}` : "",
    file && `at ${formatPlace(baseName(file), line)}`,
    caller && (isSplit || !file) ? `under ${shortenTo(caller, NAME_CHARACTERS)}` : "",
  ].filter(Boolean);
}

/**
 * @param {Profile} profile
 * @param {Site} site
 * @param {string} type
 */
function aboutSite({ functions }, site, type) {
  const target = { type, zoom: keyOfFunction(functions, site.func) };
  return { subject: functions.names[site.func], asides: whereabouts(site), target };
}

/**
 * @param {Profile} profile
 * @param {Topic} topic
 * @returns {Finding[]}
 */
function costFindings(profile, { heading, type: typeName, shareOf, most, says }) {
  const type = profile.types.find(({ name }) => name === typeName);
  if (!type) return [];
  const whole = (profile.types.find(({ name }) => name === shareOf) ?? type).sitesTotal;
  return type.sites
    .filter(({ weight }, rank) => weight >= whole * LEAST_SHARE || (rank === 0 && !shareOf))
    .slice(0, most)
    .map((site) => ({
      ...aboutSite(profile, site, type.name),
      heading,
      claim: says(
        formatAmount(site.weight, type.unit),
        formatShare(site.weight, whole),
        site,
        profile.run,
      ),
    }));
}

/** @param {Leak} leak */
function phraseVerdict({ verdict, weight, rate }) {
  const amount = formatAmount(weight, "bytes");
  const growth = rate !== null && rate > 0 ? ` (+${formatAmount(rate, "bytes")}/s)` : "";
  return {
    lost: `has lost ${amount}${growth}`,
    growing: `keeps growing: ${amount}${growth}`,
    unsure: `holds ${amount}, with no verdict yet`,
    steady: `holds a steady ${amount}`,
  }[verdict];
}

/**
 * Memory that is merely held is among the other findings, so these appear only if something leaks.
 * @param {Profile} profile
 * @returns {Finding[]}
 */
function leakFindings(profile) {
  const sites = profile.leaks?.sites ?? [];
  if (!sites.some(({ verdict }) => verdict === "lost" || verdict === "growing")) return [];
  return sites.slice(0, MOST_VERDICTS).map((leak) => {
    const hasTab = profile.types.some(({ name }) => name === leak.verdict);
    return {
      ...aboutSite(profile, leak, hasTab ? leak.verdict : "live"),
      heading: "Leaks",
      claim: phraseVerdict(leak),
    };
  });
}

/**
 * @param {Profile} profile
 * @returns {Finding[]}
 */
function jobFindings(profile) {
  const { list = [], alone = [] } = profile.jobs ?? {};
  /** @type {(job: Job, claim: string, target: Finding["target"]) => Finding} */
  const about = ({ process }, claim, target) => ({
    heading: "Commands",
    subject: profile.text("processes", "command", process),
    claim,
    asides: [],
    target,
  });
  return [
    ...alone.slice(0, 1).map((job) =>
      about(job, `runs alone from ${formatTime(job.start)} to ${formatTime(job.end)}`, {
        view: "commands",
        from: String(job.start),
        to: String(job.end),
      }),
    ),
    ...list.map((job) =>
      about(job, `takes ${formatTime(job.end - job.start)}`, {
        type: "cpu",
        process: String(job.process),
      }),
    ),
  ].slice(0, MOST_JOBS);
}

/**
 * @param {Profile} profile
 * @returns {Finding[]}
 */
function spanFindings({ spans = [] }) {
  return spans
    .filter(({ wall, cpu }) => wall + cpu > 0)
    .map(({ name, wall, cpu }) => ({
      heading: "Spans",
      subject: name,
      claim: wall ? `takes ${formatTime(wall)} in all` : `uses ${formatTime(cpu)} of CPU`,
      asides: wall ? [`with ${formatTime(cpu)} of CPU`] : [],
      target: { type: wall ? "wall" : "cpu", span: exactPattern(name) },
    }));
}

/** @param {Profile} profile */
export function findingsOf(profile) {
  const leaks = leakFindings(profile);
  const topics = TOPICS.filter(({ type }) => type !== "live" || leaks.length === 0);
  const others = [
    ...jobFindings(profile),
    ...spanFindings(profile),
    ...topics.flatMap((topic) => costFindings(profile, topic)),
  ];
  // A few bytes lost by a compiler are not the news of a build.
  const live = profile.types.find(({ name }) => name === "live")?.sitesTotal ?? 0;
  const isGrave = (profile.leaks?.sites[0]?.weight ?? 0) >= live * LEAST_SHARE;
  return isGrave ? [...leaks, ...others] : [...others, ...leaks];
}
