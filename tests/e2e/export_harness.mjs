// Exports a recording, and reads the result back as stacks of names or as costs by function.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { Recording } from "../web/recording.mjs";
import { prof, run, scratch } from "./harness.mjs";

// Gives the path of the file, whose name picks the format.
export function exported(recording, name, args = []) {
  const file = path.join(scratch(), name);
  const result = prof(["report", recording, "-o", file, ...args]);
  assert.equal(result.status, 0, result.stderr);
  return file;
}

export function exportedJson(recording, name, args) {
  return JSON.parse(fs.readFileSync(exported(recording, name, args), "utf8"));
}

// The output of a reader, which must not complain.
export function read(command) {
  const { status, stdout, stderr } = run(command);
  assert.deepEqual({ status, stderr }, { status: 0, stderr: "" });
  return stdout;
}

// { total, functions: { name: [self, total] } } from [{ name, self, total }].
export function costs({ total, functions }) {
  const sums = {};
  for (const row of functions) {
    const [self, whole] = sums[row.name] ?? [0, 0];
    sums[row.name] = [self + row.self, whole + row.total];
  }
  return { total, functions: sums };
}

// The same from [{ frames, weight }], with the root first.
export function costsOfStacks(stacks) {
  const functions = stacks.flatMap(({ frames, weight }) =>
    [...new Set(frames)].map((name) => ({
      name,
      self: name === frames.at(-1) ? weight : 0,
      total: weight,
    })),
  );
  return costs({ total: stacks.reduce((sum, { weight }) => sum + weight, 0), functions });
}

export function speedscopeStacks({ shared }, { samples, weights }) {
  return samples.map((stack, index) => ({
    frames: stack.map((frame) => shared.frames[frame].name),
    weight: weights[index],
  }));
}

export function cpuprofileStacks({ nodes, samples, timeDeltas }) {
  const paths = new Map([[nodes[0].id, []]]);
  const names = new Map(nodes.map(({ id, callFrame }) => [id, callFrame.functionName]));
  for (const { id, children } of nodes) {
    for (const child of children) paths.set(child, [...paths.get(id), names.get(child)]);
  }
  return timeDeltas
    .slice(1)
    .map((weight, index) => ({ frames: paths.get(samples[index]), weight }));
}

export function treeStacks(node, frames = []) {
  const below = node.children.reduce((sum, { value }) => sum + value, 0);
  assert.equal(node.value, node.top + below);
  const deeper = node.children.flatMap((child) => treeStacks(child, [...frames, child.name]));
  return node.top ? [{ frames, weight: node.top }, ...deeper] : deeper;
}

// Names that some format could take for its own syntax.
export function awkwardRecording() {
  const made = new Recording({ command: ["./shop", 'a"\nfn=b'], threads: ['say "hi"\n'] });
  const names = [
    'operator"" _km\\',
    "two\nfn=lines",
    Buffer.from([0x62, 0xff, 0xc0]),
    "(1)",
    "(2) other",
    "std::map<int, long>::find(int) const",
    "größe;日本 12",
  ];
  names.forEach((name, index) => {
    const frame = { name, file: `(1) "${index}".c` };
    made.cpu(made.stack(["main", frame]), { samples: index + 1 });
  });
  return made.save();
}
