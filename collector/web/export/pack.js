// Packs one graph as the data of an SVG: the reverse of model/columns.js.

/** @import { TablePlace } from "../model/columns.js" */
/** @import { Profile } from "../model/profile.js" */
/** @import { View } from "../state/view.js" */

const MORE = 0x80;

/**
 * @param {Record<string, Record<string, number[]>>} tables  No value may be negative.
 */
function encodeTables(tables) {
  /** @type {number[]} */
  const bytes = [];
  /** @type {Record<string, TablePlace>} */
  const places = {};
  for (const [table, columns] of Object.entries(tables)) {
    places[table] = { rows: Object.values(columns)[0].length, columns: {} };
    for (const [name, values] of Object.entries(columns)) {
      places[table].columns[name] = { offset: bytes.length, coding: "plain" };
      for (const value of values) {
        let rest = 2 * value;
        for (; rest >= MORE; rest = Math.floor(rest / MORE)) bytes.push((rest % MORE) + MORE);
        bytes.push(rest);
      }
    }
  }
  return { places, bytes: Uint8Array.from(bytes) };
}

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function toBase64(blob) {
  return new Promise((done, fail) => {
    const reader = new FileReader();
    reader.onload = () => done(String(reader.result).replace(/^.*?,/, ""));
    reader.onerror = () => fail(reader.error);
    reader.readAsDataURL(blob);
  });
}

/**
 * Holds only the names that the graph has, and its frames in the order in which they are shown.
 * @param {Profile} profile
 * @param {View} view
 */
export async function packGraph(profile, { tree, type, arrangement }) {
  const nodes = [0];
  const rowOfNode = new Int32Array(tree.size);
  for (const node of nodes) {
    for (const callee of arrangement.calleesOf(node)) rowOfNode[callee] = nodes.push(callee) - 1;
  }
  const funcs = [...new Set(nodes.map((node) => tree.func[node]))];
  const rowOfFunction = new Map(funcs.map((func, row) => [func, row]));
  const kindOf = (/** @type {number} */ func) => profile.kindOf(tree.functions.origins[func]);
  const kinds = [...new Set(funcs.map(kindOf))];
  const { places, bytes } = encodeTables({
    functions: {
      name: [...funcs.keys()],
      key: funcs.map((func) => tree.functions.keys[func]),
      kind: funcs.map((func) => kinds.indexOf(kindOf(func))),
    },
    frames: { function: [...funcs.keys()] },
    stacks: {
      parent: nodes.map((node) => rowOfNode[tree.parent[node]]),
      frame: nodes.map((node) => rowOfFunction.get(tree.func[node]) ?? 0),
    },
    [`costs.${type.name}`]: {
      stack: [...nodes.keys()],
      weight: nodes.map((node) => tree.self[node]),
    },
  });
  const manifest = {
    run: { type: type.name },
    warnings: [],
    types: [{ ...type, sites: [] }],
    kinds,
    strings: funcs.map((func) => tree.functions.names[func]),
    tables: places,
  };
  const whole = new Blob([JSON.stringify(manifest), "\0", bytes]);
  return toBase64(
    await new Response(whole.stream().pipeThrough(new CompressionStream("deflate"))).blob(),
  );
}
