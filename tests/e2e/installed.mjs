// Installs prof in each way, outside the checkout, and does the main job there without privileges.
// A system install goes into layers over /usr, /etc and /var that only one command can see.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { compile, isRoot, report, root, run, shim } from "./harness.mjs";

const build = path.dirname(shim);
const top = fs.mkdtempSync(path.join(os.tmpdir(), "prof-installed-"));
after(() => fs.rmSync(top, { recursive: true, force: true }));
fs.chmodSync(top, 0o755);
const program = path.join(top, "program");
fs.copyFileSync(compile("stacks/through_plain_calls.c"), program);

const AS_USER = isRoot ? "setpriv --reuid 65534 --regid 65534 --clear-groups" : "";
const BUILD_MS = 15 * 60 * 1000;
const built = (pattern) =>
  path.join(
    build,
    fs.readdirSync(build).find((name) => pattern.test(name)),
  );

function folder(name) {
  const made = fs.mkdtempSync(path.join(top, name));
  fs.chmodSync(made, 0o777);
  return made;
}

function shell(script, { cwd = folder("work"), env, wrapper = [] } = {}) {
  const result = run([...wrapper, "bash", "-euc", script], {
    cwd,
    env: {
      MAKEFLAGS: "",
      TMPDIR: cwd,
      PROF_DIR: `${cwd}/sockets`,
      SOURCE: root,
      BUILD: build,
      PROGRAM: program,
      ...env,
    },
    timeout: BUILD_MS,
  });
  assert.equal(result.status, 0, result.stdout + result.stderr);
  return { ...result, cwd };
}

const LAYERS = `
  mkdir layers && mount -t tmpfs none layers
  for name in usr etc var; do
    mkdir -p layers/$name/{upper,work}
    mount -t overlay none /$name -o "lowerdir=/$name,upperdir=$PWD/layers/$name/upper,workdir=$PWD/layers/$name/work"
  done
`;
const onSystem = (script, env) => shell(LAYERS + script, { env, wrapper: ["unshare", "--mount"] });
const canLayer =
  isRoot &&
  run(["unshare", "--mount", "bash", "-euc", LAYERS], { cwd: folder("probe") }).status === 0;
const withLayers = { skip: !canLayer && "a private system install needs root and overlayfs" };

const mainJob = (prof) => `${AS_USER} ${prof} record -o recorded.prof -- "$PROGRAM"`;
const PRELOADED = `${AS_USER} env LD_PRELOAD=libprof.so PROF_OUTPUT=preloaded.prof "$PROGRAM"`;

function assertProfiled(cwd, ...names) {
  for (const name of names) {
    const { functions, warnings, cpu_samples, complete_cpu_samples } = report(path.join(cwd, name));
    assert.ok(
      functions.some((row) => row.name === "burn"),
      name,
    );
    assert.ok(!warnings.some(({ code }) => code === "no-libunwind"));
    assert.equal(complete_cpu_samples, cpu_samples);
  }
}

test("make install and make uninstall, on the system", withLayers, () => {
  const { cwd, stdout } = onSystem(`
    make -s -C "$SOURCE" install
    ${mainJob("prof")}
    ${PRELOADED}
    make -s -C "$SOURCE" uninstall
    find layers/usr/upper -type f`);
  assertProfiled(cwd, "recorded.prof", "preloaded.prof");
  assert.ok(fs.existsSync(path.join(cwd, "recorded.html")));
  assert.equal(stdout, "");
});

test("the Debian package", withLayers, () => {
  const DEB = built(/\.deb$/);
  const { cwd } = onSystem(`dpkg --install "$DEB"; ${mainJob("prof")}; ${PRELOADED}`, { DEB });
  assertProfiled(cwd, "recorded.prof", "preloaded.prof");
  const depends = run(["dpkg-deb", "--field", DEB, "Depends"]).stdout;
  for (const name of [/\blibunwind8\b/, /\blibc6\b/, /\blibdw1/, /\blibsqlite3-0\b/])
    assert.match(depends, name);
});

const unpacked = folder("with a space");
shell(`tar --extract --strip-components 1 --file "$ARCHIVE"`, {
  cwd: unpacked,
  env: { ARCHIVE: built(/\.tar\.gz$/) },
});
const env = { TOP: unpacked, PATH: `${unpacked}/bin:${process.env.PATH}` };

test("the archive, under a path with spaces", () => {
  assertProfiled(shell(mainJob('"$TOP/bin/prof"'), { env }).cwd, "recorded.prof");
});

test("the archive's shim folder, where there is only glibc", withLayers, () => {
  const { cwd } = shell(
    `mkdir -p lib64 lib/x86_64-linux-gnu proc tmp ".$(dirname "$PROGRAM")"
    cp -L /lib64/ld-linux-x86-64.so.2 lib64 && cp -L /lib/x86_64-linux-gnu/libc.so.6 lib/x86_64-linux-gnu
    cp "$PROGRAM" ".$PROGRAM" && cp -r "$TOP/lib/prof" shim && mount --rbind /proc proc
    LD_PRELOAD=/shim/libprof.so PROF_OUTPUT=/inside.prof chroot --userspec 65534:65534 . "$PROGRAM"`,
    { env, wrapper: ["unshare", "--mount"] },
  );
  assertProfiled(cwd, "inside.prof");
});

test(
  "a clone builds with the usual variables, and installs under a prefix",
  { skip: !fs.existsSync(path.join(root, ".git")) && "this is not a git checkout" },
  () => {
    const { cwd, stdout } = shell(`
    git -c safe.directory='*' clone --quiet "file://$SOURCE" "a clone"
    make -s -j"$(nproc)" -C "a clone" install PREFIX="$PWD/a prefix" BUILD=build CC=gcc CFLAGS=-O1 LDFLAGS=-Wl,--build-id=0x70726f66
    rm -rf "a clone"
    readelf --notes "a prefix/bin/prof" "a prefix/lib/libprof.so"
    ${mainJob('"a prefix/bin/prof"')}`);
    assertProfiled(cwd, "recorded.prof");
    assert.equal(stdout.match(/Build ID: 70726f66/g).length, 2);
  },
);

test("pkg-config finds the header", () => {
  shell(`echo '#include <prof.h>' > uses.c && eval cc -c uses.c "$(pkg-config --cflags prof)"`, {
    env: { PKG_CONFIG_PATH: `${unpacked}/lib/pkgconfig` },
  });
});

test("every man page formats without a warning", () => {
  const { stdout, stderr } = shell(
    `for page in "$TOP"/share/man/man1/*; do groff -man -ww -Tascii -P-cbou "$page"; done`,
    { env },
  );
  assert.equal(stderr, "");
  for (const text of ["PROF_CPU_HZ", "--on-port", "prof-serve", "-o, --output FILE"])
    assert.ok(stdout.includes(text), text);
});

test("each shell completes commands, flags and values", () => {
  const askers = {
    bash: (line) =>
      `. "$TOP/share/bash-completion/completions/prof"; COMP_WORDS=(${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _prof; echo "\${COMPREPLY[@]}"`,
    fish: (line) =>
      `source "$TOP/share/fish/vendor_completions.d/prof.fish"; complete -C '${line}'`,
    zsh: (line) =>
      `words=(${line}); CURRENT=$#words; _describe() { print -rl -- $offers }; source "$TOP/share/zsh/site-functions/_prof"`,
  };
  const cases = {
    "prof rep": "report",
    "prof record --cpu": "--cpu-hz",
    "prof report x --type offc": "offcpu",
  };
  for (const [name, ask] of Object.entries(askers)) {
    for (const [line, word] of Object.entries(cases)) {
      const { stdout } = run([name, "-c", ask(line)], { env: { ...env, HOME: folder("home") } });
      assert.equal(stdout.split(/[\s:]/)[0], word, `${name}: ${line}`);
    }
  }
});
