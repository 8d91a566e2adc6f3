// The only way that the viewer makes elements. Strings always become text nodes, never markup.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, attributes = {}, ...children) {
  // The namespace matters inside an SVG document.
  const made = /** @type {HTMLElementTagNameMap[Tag]} */ (
    document.createElementNS("http://www.w3.org/1999/xhtml", tag)
  );
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  fill(made, ...children);
  return made;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
export function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * Replaces the parent's children, leaving out the absent ones.
 * @param {Element} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/**
 * @param {string} text
 * @param {() => void} action
 * @param {Record<string, string>} [attributes]
 */
export function textButton(text, action, attributes) {
  const button = element("button", { type: "button", ...attributes }, text);
  button.addEventListener("click", action);
  return button;
}

/**
 * A button that shows a symbol, and so needs a label.
 * @param {string} symbol
 * @param {string} label
 * @param {() => void} action
 */
export function symbolButton(symbol, label, action) {
  return textButton(symbol, action, { class: "symbol", title: label, "aria-label": label });
}

/**
 * Advice, with the commands that it puts in backticks set as code.
 * @param {string} advice
 */
export function withCode(advice) {
  return advice.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

/** @param {() => void} action */
export function afterPaint(action) {
  requestAnimationFrame(() => setTimeout(action));
}
