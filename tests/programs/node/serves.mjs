// Computes, blocks and keeps buffers in turn: for ever, or as many times as its argument says.
const cell = new Int32Array(new SharedArrayBuffer(4));
const kept = [];

function compute() {
  let total = 0;
  for (let i = 0; i < 5_000_000; i++) total += Math.sqrt(i);
  return total;
}

function doze() {
  Atomics.wait(cell, 0, 0, 40);
}

function hoard() {
  kept.push(Buffer.allocUnsafeSlow(1 << 18));
  if (kept.length > 500) kept.shift();
}

for (let round = 0; round < (process.argv[2] ?? Infinity); round++) {
  compute();
  doze();
  hoard();
  if (round === 1) console.log("ready");
}
// An orderly end would free the buffers.
process.exit();
