// The tooltip of a time view.
import { element, fill } from "../base/dom.js";
import { placeBeside } from "../ui/tooltip.js";

/** @import { Child } from "../base/dom.js" */
/**
 * @typedef {object} Facts
 * @property {string} title
 * @property {Child[][]} rows  Each a label, then its values.
 * @property {string} note
 */

export class Card {
  root = element("div", { class: "tooltip time-card", role: "tooltip", hidden: "" });

  /**
   * @param {Facts} facts
   * @param {{ clientX: number, clientY: number }} point
   */
  show({ title, rows, note }, { clientX, clientY }) {
    const lines = rows.map(([label, ...values]) =>
      element(
        "tr",
        {},
        element("th", {}, label),
        ...values.map((value) => element("td", {}, value)),
      ),
    );
    fill(
      this.root,
      element("h2", {}, title),
      element("table", {}, ...lines),
      element("p", { class: "quiet evidence" }, note),
    );
    this.root.hidden = false;
    placeBeside(this.root, clientX, clientY);
  }

  hide() {
    this.root.hidden = true;
  }
}
