// Containers made with `unshare`, each with its own pids, mounts, network and /tmp.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { collector, compile, isRoot, run, scratch, shim, start, until } from "./harness.mjs";

const UNSHARE = [
  "unshare",
  ...(isRoot ? [] : ["--map-root-user"]),
  ...["--pid", "--fork", "--kill-child", "--mount-proc", "--net"],
];

export const skip = run([...UNSHARE, "true"]).status !== 0 && "this user may not make namespaces";
export const skipUnlessRoot = skip || (!isRoot && "only root can run a container as another user");

// The same service, in another build for each seed, whose load_table() has a name of its own.
export const buildOf = (seed) =>
  compile("attach/service.c", { flags: ["-O2", `-Dload_table=load_${seed}`] });

// A command that runs `script` with the files of `image`, and nothing else, in /tmp.
// `shared` is a folder of the host's that appears as /tmp/shared.
function inside(image, shared, script) {
  const steps = [
    "mount -t tmpfs tmpfs /mnt",
    'cp -a "$0"/. /mnt',
    "chmod 1777 /mnt",
    ...(shared ? ["mkdir /mnt/shared", 'mount --bind "$1" /mnt/shared'] : []),
    "mount --rbind /mnt /tmp",
    "cd /tmp",
    script,
  ];
  return [...UNSHARE, "sh", "-ec", steps.join("\n"), image, shared ?? ""];
}

const childrenOf = (pid) =>
  fs.readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);

let count = 0;

// Starts the service as pid 1, under a name that no other process has, from a path that on the
// host is missing, or is `hostBuild`. `before` is shell that runs first; `wrap` makes the command.
export async function contain(test, seed, options = {}) {
  const { shared, hostBuild, before = ":", wrap = (command) => command, env = "" } = options;
  const name = options.name ?? `box${process.pid}-${count++}`;
  const image = scratch();
  const hostFolder = scratch();
  const folder = hostFolder.startsWith("/tmp/") ? hostFolder : "/tmp/app";
  const program = path.join(folder, name);
  const inImage = path.join(image, path.relative("/tmp", program));
  fs.mkdirSync(path.dirname(inImage), { recursive: true });
  fs.copyFileSync(buildOf(seed), inImage);
  fs.copyFileSync(shim, path.join(image, "libprof.so"));
  if (hostBuild) fs.copyFileSync(hostBuild, path.join(hostFolder, name));
  const sockets = shared ? "/tmp/shared" : "/tmp/sockets";
  const settings = `LD_PRELOAD=/tmp/libprof.so PROF_MODE=standby PROF_DIR=${sockets} ${env}`;
  const script = `PROGRAM=${program}\n${before}\nexec ${wrap(`env ${settings} ${program}`)}`;
  const box = start(test, inside(image, shared, script));
  await box.printed(/ready/);
  const hostPid = Number(childrenOf(box.pid)[0]);
  const listens = (entry) => entry.startsWith("shim-1-");
  const seen = `/proc/${hostPid}/root${sockets}`;
  await until(() => fs.existsSync(seen) && fs.readdirSync(seen).some(listens));
  const namespace = fs.statSync(`/proc/${hostPid}/ns/pid`).ino;
  const tell = (letter) => box.child.stdin.write(letter);
  return Object.assign(box, { name, program, hostPid, namespace, tell });
}

// prof as pid 1 of a container that shares only the two folders with anyone.
export function sidecar(shared, args) {
  const image = scratch();
  fs.copyFileSync(collector, path.join(image, "prof"));
  return inside(image, shared, `PROF_DIR=/tmp/shared exec /tmp/prof ${args.join(" ")}`);
}

// On the host, with no PROF_DIR to narrow the search.
export function onHost(args) {
  return ["env", "-u", "PROF_DIR", `TMPDIR=${scratch()}`, collector, ...args.map(String)];
}

export function succeed(command) {
  const result = run(command);
  assert.equal(result.status, 0, result.stderr);
  return result.stdout;
}
