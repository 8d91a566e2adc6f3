// What a search means, for the page and the SVG alike.

/**
 * Case is ignored unless the text has a capital letter.
 * @param {string} text
 * @param {boolean} isExpression
 * @returns {{ pattern?: RegExp, problem?: string }} Neither, if the text is empty.
 */
export function compilePattern(text, isExpression) {
  if (!text) return {};
  const source = isExpression ? text : text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const hasCapital = /\p{Lu}/u.test(source.replace(/\\./g, ""));
  try {
    return { pattern: new RegExp(source, hasCapital ? "" : "i") };
  } catch (error) {
    const cause = String(error).split(": ").at(-1)?.toLowerCase();
    return { problem: `Not a regular expression: ${cause}. Fix it, or search for plain text.` };
  }
}
