// Asks `prof serve` about its store.

/** @import { Unit } from "../base/format.js" */
/**
 * @typedef {object} Listing
 * @property {number} complete  Nothing more is expected for earlier times.
 * @property {number} first  0 in an empty store, as is `last`.
 * @property {number} last
 * @property {{ key: string, values: string[] }[]} labels
 * @property {{ name: string, title: string }[]} types
 */
/**
 * @typedef {object} Series
 * @property {string} type
 * @property {string} title
 * @property {Unit} unit
 * @property {boolean} is_mean  Each total is a level, and not a sum over its step.
 * @property {number} since
 * @property {number} step
 * @property {{ value: string, totals: number[] }[]} lines
 */

/**
 * The server's cause and next step, as two sentences.
 * @param {string} body
 */
export function sentencesOf(body) {
  const [cause, ...nextStep] = body.trim().split("\n");
  return `${cause.charAt(0).toUpperCase()}${cause.slice(1)}. ${nextStep.join(" ")}`;
}

/** @param {string} address */
async function ask(address) {
  const response = await fetch(address).catch(() => {
    throw new Error("The server does not answer. Check that `prof serve` is still running.");
  });
  if (!response.ok) throw new Error(sentencesOf(await response.text()));
  return response.json();
}

/**
 * @param {URLSearchParams} selection
 * @returns {Promise<Listing>}
 */
export function askLabels(selection) {
  return ask(`labels?${selection}`);
}

/**
 * @param {URLSearchParams} selection
 * @param {string} type
 * @param {string} by
 * @returns {Promise<Series>}
 */
export function askSeries(selection, type, by) {
  return ask(`series?${selection}&${new URLSearchParams({ type, by })}`);
}

/**
 * @param {Listing} listing
 * @param {string} label
 */
export function valuesOf({ labels }, label) {
  return labels.find(({ key }) => key === label)?.values ?? [];
}
