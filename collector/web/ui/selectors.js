// The lists that narrow the page to one process or one thread.
import { element, fill } from "../base/dom.js";
import { formatShare, shortenTo } from "../base/format.js";
import { rememberLast } from "../base/remember.js";
import { weighThreads } from "../model/details.js";
import { nameProcess, nameThread } from "../model/groups.js";
import { UNZOOM } from "../state/view-state.js";

/** @import { Profile, Type } from "../model/profile.js" */
/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */

const NAME_CHARACTERS = 70;

/**
 * The real threads that the page holds. A narrowed report leaves the others blank.
 * @param {Profile} profile
 */
function threadRows({ tables: { threads } }) {
  return [...threads.column("real")].filter((real, row) => row && real === row);
}

/**
 * @param {HTMLSelectElement} select
 * @param {string} everything
 * @param {Map<number, number>} weights  By row.
 * @param {(row: number) => string} nameOf
 */
function listChoices(select, everything, weights, nameOf) {
  const whole = [...weights.values()].reduce((sum, weight) => sum + weight, 0);
  const options = [...weights]
    .sort((a, b) => b[1] - a[1])
    .map(([row, weight]) =>
      element(
        "option",
        { value: String(row) },
        `${shortenTo(nameOf(row), NAME_CHARACTERS)} · ${formatShare(weight, whole)}`,
      ),
    );
  fill(select, element("option", { value: "" }, everything));
  for (const option of options) select.append(option);
}

/**
 * @param {Profile} profile
 * @param {Store} store
 */
export function selectors(profile, store) {
  const processes = element("select", { "aria-label": "Process" });
  const threads = element("select", { "aria-label": "Thread" });
  const root = element("div", { class: "selectors" }, processes, threads);
  processes.addEventListener("change", () =>
    store.go({ process: processes.value, thread: "", ...UNZOOM }),
  );
  threads.addEventListener("change", () => store.go({ thread: threads.value, ...UNZOOM }));

  const list = rememberLast(
    /** @type {(type: Type, process: number) => void} */
    (type, process) => {
      const processOf = profile.tables.threads.column("process");
      const realOf = profile.tables.threads.column("real");
      const sums = new Float64Array(processOf.length);
      weighThreads(profile, type).forEach((weight, row) => (sums[realOf[row]] += weight));
      const [byProcess, byThread] = [new Map(), new Map()];
      for (const row of threadRows(profile)) {
        byProcess.set(processOf[row], (byProcess.get(processOf[row]) ?? 0) + sums[row]);
        const isListed = sums[row] > 0 || profile.tables.threads.column("tid")[row];
        if (isListed && (!process || processOf[row] === process)) byThread.set(row, sums[row]);
      }
      listChoices(processes, "All processes", byProcess, (row) => nameProcess(profile, row));
      listChoices(threads, "All threads", byThread, (row) => nameThread(profile, row));
    },
  );

  /** @param {View} view */
  function update({ type, process, thread }) {
    list(type, process);
    for (const [select, row] of /** @type {const} */ ([
      [processes, process],
      [threads, thread],
    ])) {
      select.value = row ? String(row) : "";
      // The first option stands for all, so one more leaves no choice.
      select.hidden = !row && select.length <= 2;
      select.classList.toggle("active", row > 0);
    }
  }

  return {
    root,
    update,
    focus: (/** @type {number} */ index) => [processes, threads][index].focus(),
  };
}
