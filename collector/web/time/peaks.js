// When each process's heap was highest within a range, by the rules of collector/analysis/peaks.c.
import { HEAP, columnsOf, liveSign } from "./timeline.js";

/** @import { Span, Timeline } from "./timeline.js" */

/**
 * By row of heapChanges, which are in order of time: whether it is part of its process's peak.
 * @param {Timeline["tables"]} tables
 * @param {Span} range
 * @returns {(row: number) => boolean}
 */
export function peakRows({ heapChanges, heaps }, { from, to }) {
  const [time, heap, effects] = columnsOf(heapChanges, "time heap effects");
  const [inPeak, bytes] = columnsOf(heapChanges, "inPeak bytes");
  const [process, marked, ended] = columnsOf(heaps, "process peak ended");
  const peaks = Array.from(marked, (at) => ({
    isMarked: at >= from && at < to,
    bytes: 0,
    time: 0,
    level: 0,
    levelTime: from,
  }));
  /** @param {(typeof peaks)[number]} peak */
  const settle = (peak) => {
    if (peak.level > peak.bytes) [peak.bytes, peak.time] = [peak.level, peak.levelTime];
  };
  for (let row = 0; row < heapChanges.rows; row++) {
    const peak = peaks[heap[row]];
    const change = effects[row] & HEAP.mapped ? 0 : liveSign(effects[row]) * bytes[row];
    if (peak.isMarked) {
      peak.bytes += inPeak[row] * change;
    } else if (time[row] < to && ended[heap[row]] > from) {
      if (time[row] > peak.levelTime) settle(peak);
      peak.levelTime = Math.max(time[row], from);
      peak.level += change;
    }
  }
  const leaders = new Map();
  peaks.forEach((peak, index) => {
    settle(peak);
    if (peak.bytes > (leaders.get(process[index])?.bytes ?? 0)) leaders.set(process[index], peak);
  });
  return (row) => {
    const peak = peaks[heap[row]];
    if (leaders.get(process[heap[row]]) !== peak) return false;
    return peak.isMarked ? inPeak[row] === 1 : time[row] <= peak.time;
  };
}
