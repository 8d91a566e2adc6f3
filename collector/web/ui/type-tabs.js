// One tab for each type that the data lists.
import { element } from "../base/dom.js";
import { UNZOOM } from "../state/view-state.js";

/** @import { Profile } from "../model/profile.js" */
/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */

/**
 * @param {Profile} profile
 * @param {Store} store
 */
export function typeTabs(profile, store) {
  const tabs = profile.types.map(({ title, meaning, empty }) =>
    element("a", { title: meaning, class: empty ? "empty" : "" }, title),
  );
  const root = element("nav", { class: "types", "aria-label": "Type" }, ...tabs);

  /** @param {View} view */
  function update(view) {
    profile.types.forEach((type, index) => {
      tabs[index].href = store.link({ type: type.name, ...UNZOOM });
      tabs[index].ariaCurrent = type === view.type ? "page" : null;
    });
  }

  return { root, update };
}
