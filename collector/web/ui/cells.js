// The small pieces that tables and legends share.
import { element } from "../base/dom.js";
import { formatAmount, formatShare } from "../base/format.js";

/** @import { View } from "../state/view.js" */

/** @param {string} colour */
export function swatch(colour) {
  return element("span", { class: "swatch", style: `background: ${colour}` });
}

/**
 * An amount, and its share of the whole, which style sheets may draw as a bar of length --share.
 * @param {View} view
 * @param {number} weight
 * @param {string} [name]  A class for both.
 */
export function costCells({ type, whole }, weight, name = "") {
  const style = `--share: ${weight / whole}`;
  return [
    element("td", { class: `${name} amount` }, formatAmount(weight, type.unit)),
    element("td", { class: `${name} share`, style }, formatShare(weight, whole)),
  ];
}
