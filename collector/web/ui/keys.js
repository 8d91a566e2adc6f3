// Runs keyboard commands, and lists them in a dialog made from the same table.
import { element, symbolButton } from "../base/dom.js";

/**
 * @typedef {object} Command
 * @property {string[]} keys  Values of KeyboardEvent.key.
 * @property {string} does
 * @property {(index: number) => void} run  Given the position of the key in `keys`.
 * @property {() => boolean} [applies]  When it does not, the key is left to the browser.
 * @property {string[]} [shown]  How to write the keys, if not as they are.
 */

/** @param {Command[]} commands */
export function bindKeys(commands) {
  addEventListener("keydown", (event) => {
    const target = event.target;
    const typing = target instanceof Element && target.matches("input[type=text], select");
    const activating =
      event.key === "Enter" && target instanceof Element && target.closest("a, button, summary");
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (typing || activating || modified || document.querySelector("dialog[open]")) return;
    const command = commands.find(({ keys }) => keys.includes(event.key));
    if (!command || command.applies?.() === false) return;
    event.preventDefault();
    command.run(command.keys.indexOf(event.key));
  });
}

/** @param {Command[]} commands */
export function keysDialog(commands) {
  const rows = commands.map(({ keys, shown = keys, does }) =>
    element(
      "tr",
      {},
      element("th", {}, ...shown.map((key) => element("kbd", {}, key))),
      element("td", {}, does),
    ),
  );
  const close = symbolButton("×", "Close", () => dialog.close());
  const dialog = element(
    "dialog",
    { "aria-label": "Keys" },
    element("header", {}, element("h2", {}, "Keys"), close),
    element(
      "div",
      { class: "columns" },
      element("table", {}, ...rows.splice(0, Math.ceil(rows.length / 2))),
      element("table", {}, ...rows),
    ),
    element(
      "p",
      { class: "quiet evidence" },
      "In a focused chart over time: + and - zoom, ← and → pan, and 0 shows the whole run.",
    ),
  );
  return dialog;
}
