// The command of a `prof record`: sends it a recording as fast as it will read, as a shim would.
// Prints, in JSON, the CPU time that the collector has used by then and its peak memory.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { statusOf } from "../soak/growth.mjs";
import { cpuSecondsOf } from "./measure.mjs";
import { KIB } from "./table.mjs";

const socket = net.connect(String(process.env.PROF_COLLECTOR));
fs.createReadStream(process.argv[2]).pipe(socket).resume();
await once(socket, "close");
const peakBytes = statusOf(process.ppid, "VmHWM") * KIB;
console.log(JSON.stringify({ cpuSeconds: cpuSecondsOf(process.ppid), peakBytes }));
