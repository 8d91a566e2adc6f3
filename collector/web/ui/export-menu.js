// Saves the flame graph, as it is filtered and arranged, to a file.
import { element, textButton } from "../base/dom.js";
import { foldStacks } from "../export/folded.js";
import { exportSvg } from "../export/svg.js";
import { nameProcess, nameThread } from "../model/groups.js";
import { formatFragment, parseFragment } from "../state/view-state.js";
import { describeTotal } from "./caption.js";
import { describeSettings } from "./chips.js";
import { menu } from "./menu.js";

/** @import { Profile } from "../model/profile.js" */
/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */
/** @import { Command } from "./keys.js" */

// Long enough for the browser to have read the file.
const RELEASE_MS = 60_000;

/**
 * @param {string} name
 * @param {string} type
 * @param {string} text
 */
function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), RELEASE_MS);
}

/**
 * @param {Profile} profile
 * @param {Store} store
 * @param {() => View} current
 */
export function exportMenu(profile, store, current) {
  /** @param {View} view */
  async function saveSvg(view) {
    const { zoom, search, regex, min, root, align, order } = store.state;
    const settings = [
      profile.run.filter,
      view.process && nameProcess(profile, view.process),
      view.thread && nameThread(profile, view.thread),
      ...describeSettings(store.state, view).map(([text]) => text),
    ].filter(Boolean);
    const captions = [
      describeTotal(profile, view),
      settings.join(" · "),
      view.rangeNote,
      ...profile.warnings.map(({ cause }) => cause),
    ];
    const kept = {
      zoom: view.zoom ? zoom : "",
      search,
      regex,
      min,
      root,
      align,
      order,
      theme: view.theme,
    };
    const fragment = formatFragment({ ...parseFragment("").state, ...kept });
    download(
      `${view.type.name}.svg`,
      "image/svg+xml",
      await exportSvg(profile, view, captions.filter(Boolean), fragment),
    );
  }

  /** @param {View} view */
  function saveFolded({ type, arrangement, zoom }) {
    const { group } = store.state;
    const hasThreadRoots = group
      ? ["process", "thread"].includes(group)
      : Boolean(profile.run.groupsThreads);
    download(`${type.name}.folded`, "text/plain", foldStacks(arrangement, zoom, hasThreadRoots));
  }

  /** @param {number} index */
  function save(index) {
    root.open = false;
    if (!root.hidden) [saveSvg, saveFolded][index](current());
  }

  const buttons = ["Flame graph as SVG", "Folded stacks"].map((title, index) => ({
    root: textButton(title, () => save(index)),
  }));
  const { root } = menu("Export", buttons);
  /** @type {Command[]} */
  const commands = [{ keys: ["e", "E"], does: "Export as SVG, or as folded stacks", run: save }];
  const update = (/** @type {View} */ view) =>
    void (root.hidden = view.pending || view.whole === 0);
  return { root, update, commands };
}
