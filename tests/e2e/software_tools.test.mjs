// Everyday tools, launchers and debuggers do the same under the shim, and still yield samples.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { NOBODY, compile, isRoot, prof, run } from "./harness.mjs";
import { lazily, sampled, testCommand } from "./software_harness.mjs";

const script = (text) => () => ["bash", "-euo", "pipefail", "-c", text];
const identity = lazily(() => {
  const program = compile("software/reports_identity.c");
  fs.chmodSync(path.dirname(program), 0o755);
  return program;
});

testCommand({
  name: "bash with traps, jobs, pipes and a coprocess",
  command: script(`trap 'echo trapped' USR1 URG; trap 'echo leaving' EXIT
    kill -USR1 $$; kill -URG $$; trap -p
    for ((i = 0; i < 60000; i++)); do total=$((\${total:-0} + i)); done
    coproc cat; echo $total >&"\${COPROC[1]}"; read -r line <&"\${COPROC[0]}"; echo "$line"
    (exit 4) & wait $! || echo "job $?"
    yes | head -1 || echo "pipe \${PIPESTATUS[*]}"
    diff <(seq 3) <(seq 4) || ls /proc/self/fd
    exit 5`),
  expected: /"status":5.*trapped.*1799970000.*job 4.*pipe 141 0.*leaving/,
  check: sampled("^bash", /^execute_command/m),
});

testCommand({
  name: "git",
  command: script(`export HOME=$PWD GIT_CONFIG_NOSYSTEM=1 XDG_CONFIG_HOME=$PWD
    unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
    export GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@example.org,DATE=2020-01-01T00:00:00Z}
    git init -qb main first; cd first
    for step in 1 2; do seq $step 200000 >numbers; git add .; git commit -qm "Step $step"; done
    git gc -q; git clone -q --no-local . ../second; cd ../second
    git fsck; git log --stat`),
  expected: /"status":0.*Step 2.*Step 1/,
  check: sampled("git"),
});

testCommand({
  name: "make -j2 and gcc",
  command: script(`unset MAKEFLAGS MAKELEVEL
    for part in a b; do
      for i in {1..40}; do
        echo "int $part$i(int n) { int s = 0; while (n--) s += n % $i; return s; }"
      done >$part.c
    done
    echo 'int a7(int), b9(int); int main(void) { return a7(5) + b9(5); }' >main.c
    printf 'main: main.o a.o b.o\\nfail: ; @exit 9\\n' >Makefile
    make -sj2 CC=gcc CFLAGS=-O2; sha256sum main; ./main || echo "main $?"; make fail`),
  expected: /"status":2.*main 20.*Error 9/,
  check: sampled("cc1"),
});

testCommand({
  name: "ssh-keygen",
  command: script(`ssh-keygen -q -t ed25519 -a 12 -N phrase -C comment -f key
    ssh-keygen -y -P phrase -f key | cmp - key.pub
    ssh-keygen -l -f key.pub | cut -d ' ' -f 1,3-`),
  expected: /"status":0.*256 comment \(ED25519\)/,
  check: sampled("^ssh-keygen"),
});

testCommand({
  name: "tar with gzip",
  command: script(`mkdir in out; seq 700000 | split -l 10000 - in/
    tar --sort=name --mtime=@0 -czf all.tgz in; tar -C out -xzf all.tgz
    diff -r in out/in; sha256sum all.tgz`),
  expected: /"status":0.*[0-9a-f]{64} {2}all.tgz/,
  check: sampled("^(tar|gzip)"),
});

testCommand({
  name: "setpriv, giving up privileges",
  command: () => ["setpriv", "--no-new-privs", "--inh-caps=-all", identity()],
  expected: /"status":3.*uid \d/,
  check: sampled("reports_identity", /^burn$/m),
});

testCommand({
  name: "setpriv, changing user",
  skip: !isRoot && "only root can change user",
  command: () => [
    "setpriv",
    `--reuid=${NOBODY}`,
    `--regid=${NOBODY}`,
    "--clear-groups",
    identity(),
  ],
  expected: /"status":3.*uid 65534, gid 65534, 0 groups/,
  // The new user may not write to root's recording, so the report must own up to the hole.
  check: (file) =>
    assert.match(prof(["report", file]).stdout, /Not profiled .*change of user.*reports_identity/),
});

testCommand({
  name: "unshare -Ur",
  skip: run(["unshare", "-Ur", "true"]).status !== 0 && "this system allows no user namespace",
  command: () => ["unshare", "-Ur", identity()],
  expected: /"status":3.*uid 0, gid 0/,
  check: sampled("reports_identity", /^burn$/m),
});

// gdb sees the shim's thread, and so words its news as for any program with two.
const withoutThreadNews = (text) =>
  text
    .replace(/^\[(New Thread .*|New process \d+|Thread .* exited)\]\n/gm, "")
    .replace(/^Thread 1 ".*" hit /m, "")
    .replace(/process \d+/g, "process N");

const GDB_STEPS = [
  "break checkpoint",
  "run",
  "backtrace",
  "print answer + 1",
  "finish",
  "continue",
];

testCommand({
  name: "gdb, and the program that it debugs",
  command: () => [
    "gdb",
    "-nx",
    "-batch",
    ...GDB_STEPS.flatMap((step) => ["-ex", step]),
    identity(),
  ],
  tidy: withoutThreadNews,
  expected: /"status":0.*checkpoint \(answer=.*= 43.*exited with code 03/,
  check: sampled("^[^ ]*reports_identity", /^burn$/m),
});
