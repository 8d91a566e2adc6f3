// Finding and installing packages, on a pretend machine whose apt-get and sudo only take notes.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { root, run, scratch } from "./harness.mjs";

// Its compiler cannot find the header until apt-get has installed something.
function machine({ lacks = "no header", uid = 0, download = ":", commands = {} } = {}) {
  const folder = scratch();
  const log = path.join(folder, "log");
  const scripts = {
    cc: `case "$1" in -E) ;; *) exec gcc "$@" ;; esac
      grep -q ' install ' '${log}' || ! grep -q '${lacks}'`,
    id: `echo ${uid}`,
    sudo: `echo sudo >>'${log}'; exec "$@"`,
    "apt-get": `echo "apt-get $*" >>'${log}'; [ "$2" != download ] || ${download}`,
    "apt-cache": "echo 'Candidate: 1.0'",
    ...commands,
  };
  fs.writeFileSync(log, "");
  for (const [name, script] of Object.entries(scripts)) {
    fs.writeFileSync(path.join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  const env = { PATH: `${folder}:${process.env.PATH}`, CC: "cc", MAKEFLAGS: "" };
  return {
    run: (command) => run(command, { cwd: root, env }),
    calls: () => fs.readFileSync(log, "utf8"),
  };
}

test("plain make names a missing package and its command, and installs nothing", () => {
  const pretend = machine({ lacks: "jansson.h" });
  const build = path.join(scratch(), "build");
  const { status, stderr } = pretend.run(["make", `BUILD=${build}`]);
  assert.notEqual(status, 0);
  assert.match(stderr, /sudo apt-get install libjansson-dev\b/);
  assert.equal(pretend.calls(), "");
  assert.equal(fs.existsSync(build), false);
});

test("with everything there, install-deps says nothing and calls neither apt-get nor sudo", () => {
  const pretend = machine({ uid: 1000 });
  const { status, stdout, stderr } = pretend.run(["tools/install-deps", "build"]);
  assert.deepEqual([status, stdout, stderr, pretend.calls()], [0, "", "", ""]);
});

for (const [user, uid] of Object.entries({ root: 0, "another user": 1000 })) {
  test(`as ${user}, install-deps installs just what is missing, and says so`, () => {
    const pretend = machine({ lacks: "jansson.h", uid });
    const { status, stdout, stderr } = pretend.run(["tools/install-deps", "build"]);
    assert.equal(status, 0, stderr);
    assert.equal(stdout, "install-deps: installing libjansson-dev\n");
    assert.match(pretend.calls(), /^apt-get .*install( --\S+)* libjansson-dev$/m);
    assert.equal(pretend.calls().includes("sudo"), uid !== 0);
  });
}

test("an install that fails names the package", () => {
  const pretend = machine({ lacks: "zlib.h", commands: { "apt-get": "exit 100" } });
  const { status, stderr } = pretend.run(["tools/install-deps", "build"]);
  assert.equal(status, 2);
  assert.match(stderr, /could not install zlib1g-dev/);
});

test("a node on PATH is kept if it is new enough, and reported if it stays too old", () => {
  const withNode = (version) => machine({ commands: { node: `echo v${version}` } });
  const missing = (version) => withNode(version).run(["tools/install-deps", "--list", "test"]);
  assert.doesNotMatch(missing("100.0.0").stdout, /nodejs/);
  assert.match(missing("18.2.0").stdout, /nodejs/);
  const { status, stderr } = withNode("12.22.9").run(["tools/install-deps", "test"]);
  assert.equal(status, 2);
  assert.match(stderr, /too old after installing: .*nodejs/);
});

test("a server is unpacked, not installed, and only its missing libraries are", () => {
  const [checkout, contents] = [scratch(), scratch()];
  const files = {
    [`${checkout}/tools/packages.txt`]: "test served unpacked usr/sbin/served-*\n",
    [`${checkout}/tools/install-deps`]: fs.readFileSync(path.join(root, "tools/install-deps")),
    [`${contents}/usr/sbin/served-1`]: "the server",
    [`${contents}/DEBIAN/control`]: `Package: served\nVersion: 1\nArchitecture: all
Depends: libc6 (>= 2), served-common, libserved1 (>= 1) | libserved0\n`,
  };
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o755 });
    fs.writeFileSync(file, text, { mode: 0o755 });
  }
  const pretend = machine({ download: `dpkg-deb --build '${contents}' served.deb` });
  const installDeps = (...args) => pretend.run([`${checkout}/tools/install-deps`, ...args]);
  assert.equal(installDeps("--locate", "usr/sbin/served-*").status, 2);

  const { status, stderr } = installDeps("test");
  assert.equal(status, 0, stderr);
  assert.deepEqual(pretend.calls().match(/ install .*/g), [
    " install --yes --no-install-recommends --no-remove libserved1",
  ]);
  const located = installDeps("--locate", "usr/sbin/served-*").stdout.trim();
  assert.equal(fs.readFileSync(located, "utf8"), "the server");
  assert.equal(installDeps("test").stdout, "");
});

test("an unknown group is refused", () => {
  const { status, stderr } = machine().run(["tools/install-deps", "tests"]);
  assert.equal(status, 2);
  assert.match(stderr, /no group 'tests'.*\n.*usage/);
});
