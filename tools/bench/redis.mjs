// Two servers on one core, under equal load from another. Only one has the shim.
import fs from "node:fs";
import path from "node:path";
import { scratch, until } from "../../tests/e2e/harness.mjs";
import { cpuSecondsOf, launch, output, stopAll } from "./measure.mjs";
import { plain } from "./profilers.mjs";

const LOAD = "-q -n 40000 -r 20000 -t set,get,zadd".split(" ");

/** The first and the last core that this process may use. */
function outerCores() {
  const status = fs.readFileSync("/proc/self/status", "utf8");
  const cores = status.split("Cpus_allowed_list:")[1].split("\n")[0].trim().split(/[-,]/);
  return [cores[0], cores[cores.length - 1]];
}

/** @type {(profiler: import("./profilers.mjs").Profiler, core: string) => Promise<{ pid: number, socket: string }>} */
async function startServer(profiler, core) {
  const folder = scratch();
  const [server, socket] = ["redis-server", "socket"].map((name) => path.join(folder, name));
  // One binary is both the checker and the server, and goes by the name that it is given.
  fs.symlinkSync(output(["sh", "-c", "command -v redis-check-rdb"]).trim(), server);
  const command = profiler([server, "--port", "0", "--unixsocket", socket, "--save", ""]);
  const { pid } = launch(["taskset", "-c", core, ...command]);
  await until(() => fs.existsSync(socket));
  return { pid, socket };
}

/**
 * The CPU time of a request under a profiler, over that of a plain one.
 * @param {import("./profilers.mjs").Profiler} profiler
 */
export async function redisRatio(profiler) {
  const [clientCore, serverCore] = outerCores();
  const servers = await Promise.all([plain, profiler].map((one) => startServer(one, serverCore)));
  const [base, measured] = await Promise.all(
    servers.map(async ({ pid, socket }) => {
      const before = cpuSecondsOf(pid);
      const load = launch(["taskset", "-c", clientCore, "redis-benchmark", "-s", socket, ...LOAD]);
      if ((await load.ended).status !== 0) throw new Error(load.output);
      return cpuSecondsOf(pid) - before;
    }),
  );
  stopAll();
  return measured / base;
}
