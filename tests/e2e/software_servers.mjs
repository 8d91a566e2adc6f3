// Finding the servers that tools/install-deps provides, and setting them up in a test's folder.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { NOBODY, isRoot, root, run } from "./harness.mjs";
import { lazily, openFolder, succeed } from "./software_harness.mjs";

// A file of a package that is unpacked in the checkout, or installed.
export function locate(pattern) {
  const found = run([path.join(root, "tools/install-deps"), "--locate", pattern]);
  assert.equal(found.status, 0, found.stderr);
  return found.stdout.trim();
}

// Debian's redis-tools has the server's binary under another name, and no service to go with it.
export function linkRedisServer(folder) {
  const binary = run(["sh", "-c", "command -v redis-check-rdb"]).stdout.trim();
  assert.ok(binary, "redis-check-rdb is not on PATH. Run tools/install-deps test.");
  fs.symlinkSync(binary, path.join(folder, "redis-server"));
}

// Configures an nginx with two workers that listens at FOLDER/http, and gives its command.
export function nginxIn(folder, directives) {
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  fs.writeFileSync(
    path.join(folder, "nginx.conf"),
    `daemon off; worker_processes 2; pid nginx.pid; error_log stderr notice; events {}
    http {
      access_log off;
      ${temporary.map((kind) => `${kind}_temp_path ${kind};`).join(" ")}
      server { listen unix:${folder}/http; ${directives} }
    }`,
  );
  return [locate("usr/sbin/nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"];
}

// The pids of all the workers that a running master has started.
export function nginxWorkers(master) {
  return [...master.output.matchAll(/start worker process (\d+)\n/g)].map(([, pid]) => Number(pid));
}

// PostgreSQL refuses to run as root, and another user may not be able to enter the checkout.
export const databaseUser = isRoot ? { uid: NOBODY, gid: NOBODY } : {};

// Gives `tool(name)`, a program's path, and `emptyCluster`, a folder to copy.
export const postgres = lazily(() => {
  const binary = locate("usr/lib/postgresql/*/bin/postgres");
  const [, prefix, version] = binary.match(/(.*)\/lib\/postgresql\/(.*)\/bin\/postgres$/);
  const copy = openFolder();
  const parts = ["lib", "share"].map((part) => `${part}/postgresql/${version}`);
  succeed(["cp", "-rL", "--parents", ...parts, copy], { cwd: prefix });
  const tool = (name) => path.join(copy, parts[0], "bin", name);
  const emptyCluster = path.join(copy, "empty");
  const flags = ["--no-sync", "--no-locale", "--auth=trust", "--username=test"];
  succeed([tool("initdb"), ...flags, emptyCluster], { ...databaseUser, cwd: copy });
  return { tool, emptyCluster };
});
