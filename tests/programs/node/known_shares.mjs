// Spends its time in three functions, and prints what the CPU clock gave each, as JSON.
// It runs for as many milliseconds of CPU time as its argument says.
function sumRoots(count) {
  let total = 0;
  for (let i = 0; i < count; i++) total += Math.sqrt(i);
  return total;
}

function joinWords(count) {
  const words = [];
  for (let i = 0; i < count; i++) words.push(`word ${i}`);
  return words.join().length;
}

function mixBits(count) {
  let state = 1;
  for (let i = 0; i < count; i++) state = (Math.imul(state ^ (state >>> 7), 31) + i) | 0;
  return state;
}

function cpuMicroseconds() {
  const { user, system } = process.cpuUsage();
  return user + system;
}

const spent = { sumRoots: 0, joinWords: 0, mixBits: 0 };

function measure(work, count) {
  const start = cpuMicroseconds();
  work(count * (0.5 + Math.random()));
  spent[work.name] += cpuMicroseconds() - start;
}

while (Object.values(spent).reduce((sum, part) => sum + part) < process.argv[2] * 1000) {
  measure(sumRoots, 1_000_000);
  measure(joinWords, 8000);
  measure(mixBits, 1_000_000);
}
console.log(JSON.stringify(spent));
