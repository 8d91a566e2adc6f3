// The data of a page or an SVG. It never changes, and knows nothing of what is on screen.
import { changeReader, meanCosts } from "./changes.js";
import { Table, unpack } from "./columns.js";
import { buildTree } from "./tree.js";

/** @import { Unit } from "../base/format.js" */
/** @import { Comparison } from "./changes.js" */
/** @import { TablePlace } from "./columns.js" */
/** @import { Tree } from "./tree.js" */
/** @typedef {"application" | "system" | "wait" | "other"} Kind */
/** @typedef {{ code: string, cause: string, nextStep: string }} Warning */
/**
 * @typedef {object} Site  A line of the user's code that cost comes from.
 * @property {number} func
 * @property {string} file
 * @property {number} line
 * @property {string} unnamed  The function with no name that it stands in for.
 * @property {string} via  The library function or wrapper that it called.
 * @property {string} caller
 * @property {boolean} isSplit  Only its caller sets it apart from other sites.
 * @property {string} on  What it waited for.
 * @property {number} weight
 */
/**
 * @typedef {object} Type
 * @property {string} name
 * @property {string} title
 * @property {string} meaning
 * @property {Unit} unit
 * @property {boolean} hasWaits
 * @property {boolean} [countsSamples]  False for another tool's profile that does not.
 * @property {number} samples
 * @property {number | null} [lostShare]  How far lost data may have moved each figure, as a share
 *   of it. Null if nothing says.
 * @property {number} [unseenVariance]  Added to that of every figure of a sampled heap.
 * @property {Warning | null} empty
 * @property {Site[]} sites  Costliest first.
 * @property {number} sitesTotal  The total, less idle threads and waits for work.
 */
/**
 * @typedef {object} Run
 * @property {string} command
 * @property {string} headline
 * @property {string} [title]  What the user called it.
 * @property {string} filter  The flags that narrowed the report.
 * @property {string} type  The one to show first.
 * @property {number} startUnixUs
 * @property {number} lengthUs
 * @property {number} idleThreads
 * @property {boolean} [hasRests]  Other threads spent part of their time waiting for work.
 * @property {boolean} [hasTimes]  Whether it is known when each cost fell.
 * @property {boolean} [groupsThreads]  Its stacks are already under their process or thread.
 * @property {boolean} [isImported]  It holds only other tools' files.
 */
/** @typedef {Site & { verdict: "lost" | "growing" | "unsure" | "steady", reason: string, rate: number | null }} Leak */
/** @typedef {{ process: number, start: number, end: number }} Job */
/** @typedef {Record<string, { lines: Record<string, string>, problem: string }>} Sources  By file. */
/**
 * @typedef {object} Manifest
 * @property {{ sites: Leak[], skippedScan?: Warning | null }} [leaks]  Gravest first.
 * @property {{ list: Job[], alone: Job[] }} [jobs]  Longest first: commands, and stretches with only one.
 * @property {{ name: string, wall: number, cpu: number }[]} [spans]  The costliest.
 * @property {Sources} [sources]
 * @property {Comparison} [comparison]
 * @property {string} [opening]  The view state for an address that has none.
 * @property {Run} run
 * @property {Warning[]} warnings
 * @property {Type[]} types
 * @property {Kind[]} kinds
 * @property {string[]} strings
 * @property {Record<string, TablePlace>} tables
 */

export class Profile {
  #manifest;
  #meanCosts;
  /** @type {Map<Type, Tree>} */
  #trees = new Map();

  /**
   * @param {Manifest} manifest
   * @param {Uint8Array} bytes
   */
  constructor(manifest, bytes) {
    this.#manifest = manifest;
    this.run = manifest.run;
    this.opening = manifest.opening;
    this.warnings = manifest.warnings;
    this.leaks = manifest.leaks;
    this.jobs = manifest.jobs;
    this.spans = manifest.spans;
    this.sources = manifest.sources;
    this.types = manifest.types;
    this.strings = manifest.strings;
    this.tables = Object.fromEntries(
      Object.entries(manifest.tables).map(([name, place]) => [name, new Table(bytes, place)]),
    );
    const { functions, frames, stacks } = this.tables;
    this.functions = {
      names: Array.from(functions.column("name"), (index) => this.strings[index]),
      keys: functions.column("key"),
      origins: Int32Array.from(functions.column("key"), (_, row) => row),
    };
    const functionOfFrame = frames.column("function");
    const frameOfStack = stacks.column("frame");
    this.stacks = {
      parent: stacks.column("parent"),
      func: new Int32Array(stacks.rows),
      frame: frameOfStack,
    };
    for (let stack = 1; stack < stacks.rows; stack++) {
      this.stacks.func[stack] = functionOfFrame[frameOfStack[stack]];
    }
    const { comparison, types } = manifest;
    this.#meanCosts = comparison && meanCosts(comparison, this.tables[`costs.${types[0].name}`]);
    /** Only a comparison has it. */
    this.changesOf = comparison && changeReader(comparison, this.treeOf(types[0]));
  }

  /** @param {Type} type */
  costsOf(type) {
    return this.#meanCosts ?? this.tables[`costs.${type.name}`];
  }

  /** @param {Type} type */
  treeOf(type) {
    let tree = this.#trees.get(type);
    if (!tree) {
      const costs = this.costsOf(type);
      const { stacks, functions } = this;
      tree = buildTree({ costs, stackOfRow: costs.column("stack"), stacks, functions });
      this.#trees.set(type, tree);
    }
    return tree;
  }

  /**
   * @param {number} func
   * @returns {Kind}
   */
  kindOf(func) {
    return func ? this.#manifest.kinds[this.tables.functions.column("kind")[func]] : "other";
  }

  /**
   * The value of a column that holds strings.
   * @param {string} table
   * @param {string} column
   * @param {number} row
   */
  text(table, column, row) {
    return this.strings[this.tables[table].column(column)[row]];
  }
}

/** Reads the data that the document carries. */
export async function loadProfile() {
  const { manifest, bytes } = await unpack(document.getElementById("profile")?.textContent ?? "");
  return new Profile(/** @type {Manifest} */ (manifest), bytes);
}
