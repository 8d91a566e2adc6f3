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

function countKeys(count) {
  const seen = new Map();
  for (let i = 0; i < count; i++) seen.set(i % 1000, (seen.get(i % 1000) ?? 0) + 1);
  return seen.size;
}

function cpuMicroseconds() {
  const { user, system } = process.cpuUsage();
  return user + system;
}

const spent = { sumRoots: 0, joinWords: 0, countKeys: 0 };

function measure(work, count) {
  const start = cpuMicroseconds();
  work(count * (0.5 + Math.random()));
  spent[work.name] += cpuMicroseconds() - start;
}

while (Object.values(spent).reduce((sum, part) => sum + part) < process.argv[2] * 1000) {
  measure(sumRoots, 12_000_000);
  for (let i = 0; i < 100; i++) measure(joinWords, 1500);
  measure(countKeys, 300_000);
}
console.log(JSON.stringify(spent));
