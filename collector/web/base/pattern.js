// Runs the reader's patterns over lists of names. A regular expression can backtrack for hours and
// cannot be interrupted, so any that might do so runs in a worker, which can be ended.
import { rememberLast } from "./remember.js";

/**
 * @typedef {object} Question
 * @property {string} source  A regular expression. Empty for no question.
 * @property {string} [flags]
 * @property {string} [replacement]  Plain text to put in the place of each match.
 */
/**
 * @typedef {object} Answer  Empty when nothing was asked.
 * @property {Uint8Array} [matched]  By name.
 * @property {string[]} [replaced]  By name, if there was a replacement.
 * @property {string} [problem]  A sentence with no full stop.
 * @property {boolean} [pending]
 */

const LIMIT_SECONDS = 3;
const SECOND_MS = 1000;
// Each choice at most doubles the ways to match at one position.
const MOST_HARMLESS_CHOICES = 4;

/**
 * The regular expression that matches just this text.
 * @param {string} text
 */
export function escapePattern(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/**
 * The regular expression that matches this name, and no longer one.
 * @param {string} name
 */
export function exactPattern(name) {
  return `^${escapePattern(name)}$`;
}

/**
 * Case is ignored unless the text has a capital letter.
 * @param {string} text
 * @param {boolean} isExpression
 * @returns {Question}
 */
export function searchQuestion(text, isExpression) {
  const source = isExpression ? text : escapePattern(text);
  return { source, flags: /\p{Lu}/u.test(source.replace(/\\./g, "")) ? "" : "i" };
}

/**
 * The worker runs this function's text, so it may use nothing else of this file.
 * @param {string[]} names  The first is a blank, which never matches.
 * @param {Question} question
 * @returns {Answer}
 */
function answer(names, { source, flags, replacement }) {
  const pattern = new RegExp(source, flags);
  const matched = new Uint8Array(names.length);
  for (let index = 1; index < names.length; index++) {
    if (pattern.test(names[index])) matched[index] = 1;
  }
  if (replacement === undefined) return { matched };
  const everywhere = new RegExp(source, `${flags}g`);
  return { matched, replaced: names.map((name) => name.replace(everywhere, () => replacement)) };
}

/** @param {string} source */
function mayBacktrack(source) {
  const operators = source.replace(/\\./g, "");
  return /[*+{]/.test(operators) || operators.replace(/[^?|]/g, "").length > MOST_HARMLESS_CHOICES;
}

/** @param {string} source */
function syntaxProblem(source) {
  try {
    new RegExp(source);
    return undefined;
  } catch (error) {
    return `Not a regular expression: ${String(error).split(": ").at(-1)?.toLowerCase()}`;
  }
}

function startWorker() {
  // The first message starts the clock, so that a slow start does not count against the limit.
  const script = `onmessage = ({ data }) => { postMessage(null); postMessage((${answer})(...data)); };`;
  return new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
}

/** Answers one field's latest question. */
export class Matcher {
  /** @type {Answer} */
  #answer = {};
  /** @type {Worker | undefined} */
  #worker;
  #timer = 0;
  #answered;

  /** @param {() => void} answered  Called when a pending answer is ready to be asked for again. */
  constructor(answered) {
    this.#answered = answered;
  }

  /**
   * Gives the same object for as long as the answer is the same.
   * @param {string[]} names
   * @param {Question} question
   */
  ask(names, { source, flags = "", replacement }) {
    this.#begin(names, source, flags, replacement);
    return this.#answer;
  }

  #begin = rememberLast(
    /** @type {(names: string[], source: string, flags: string, replacement?: string) => void} */
    (names, source, flags, replacement) => {
      if (this.#answer.pending) this.#abandon();
      const question = { source, flags, replacement };
      const problem = syntaxProblem(source);
      if (!source || problem) this.#answer = { problem };
      else if (mayBacktrack(source)) this.#delegate(names, question);
      else this.#answer = answer(names, question);
    },
  );

  /**
   * @param {string[]} names
   * @param {Question} question
   */
  #delegate(names, question) {
    const worker = (this.#worker ??= startWorker());
    const finish = (/** @type {Answer} */ result) => {
      clearTimeout(this.#timer);
      if (result.problem) this.#abandon();
      this.#answer = result;
      this.#answered();
    };
    const slow = { problem: `The expression was stopped after ${LIMIT_SECONDS} s` };
    worker.onmessage = ({ data }) => {
      if (data) finish(data);
      else this.#timer = setTimeout(() => finish(slow), LIMIT_SECONDS * SECOND_MS);
    };
    worker.onerror = () => finish({ problem: "The browser could not run this expression" });
    worker.postMessage([names, question]);
    this.#answer = { pending: true };
  }

  #abandon() {
    clearTimeout(this.#timer);
    if (this.#worker) this.#worker.onmessage = null;
    this.#worker?.terminate();
    this.#worker = undefined;
  }
}
