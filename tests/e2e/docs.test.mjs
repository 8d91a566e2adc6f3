// The manual against the product: its commands run, its links lead somewhere, and nothing is missing.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { collector, compile, prof, record, root, run, scratch } from "./harness.mjs";

const PAGES = [
  "README.md",
  ...fs
    .readdirSync(path.join(root, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const read = (page) => fs.readFileSync(path.join(root, page), "utf8");
const offers = (...words) =>
  prof(["--complete", ...words])
    .stdout.split("\n")
    .filter(Boolean)
    .map((line) => line.split("\t")[0]);
const COMMANDS = offers("");

// These need a running service or a store, which tests of their own set up. Their flags are checked.
const NEEDS_MORE = /^prof (serve|top|attach)\b|--(pid|on-port|service|since|store)\b|^prof doctor /;

function commandsOf(page) {
  const lines = [...read(page).matchAll(/^```sh\n([^]*?)^```/gm)].flatMap(([, block]) =>
    block.split("\n"),
  );
  return lines
    .map((line) => line.replace(/ +(#|&$|&&).*/, "").replace(/^(\w+=\S+ )+/, ""))
    .filter((line) => line.startsWith("prof "));
}

// Every program and profile that a page names is a copy of the same small one.
const program = compile("api/pool_blocks_are_counted.c");
const { file: recording } = record([program], { flags: ["--tags", "pod=a1"] });

function standInFor(line) {
  const cwd = scratch();
  for (const [, name] of line.matchAll(/\.\/([\w.-]+)/g))
    fs.copyFileSync(program, path.join(cwd, name));
  for (const [, name] of line.matchAll(
    /(?<!-o) ([\w.-]+\.(prof|gz|cpuprofile|folded|txt))(?= |$)/g,
  ))
    fs.copyFileSync(recording, path.join(cwd, name));
  for (const [, name] of line.matchAll(/--symbols ([\w./-]+)/g))
    fs.mkdirSync(path.join(cwd, name), { recursive: true });
  fs.writeFileSync(path.join(cwd, "leaks.supp"), "leak:make_pool\n");
  fs.copyFileSync(program, path.join(cwd, "stand-in"));
  return {
    cwd,
    line: line
      .replace(/ -- .*/, " -- ./stand-in")
      .replace("--fail-above 3%", "--fail-above 100000%"),
  };
}

for (const page of PAGES.filter((page) => commandsOf(page).length)) {
  test(`the commands of ${page} run`, () => {
    for (const written of commandsOf(page)) {
      const { cwd, line } = standInFor(written);
      const checked = NEEDS_MORE.test(line) ? line.replace(/( -- .*)?$/, " --help") : line;
      const { status, stderr } = run(["bash", "-c", checked], {
        cwd,
        env: { PATH: `${path.dirname(collector)}:${process.env.PATH}` },
      });
      assert.equal(status, 0, `${written}\n${stderr}`);
    }
  });
}

test("every link leads to a file, and to a heading of it", () => {
  const anchorsOf = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? path.join(path.dirname(page), file) : page;
        return (
          !fs.existsSync(path.join(root, target)) || (anchor && !anchorsOf(target).includes(anchor))
        );
      })
      .map(([link]) => `${page}: ${link}`),
  );
  assert.deepEqual(broken, []);
  assert.deepEqual(
    PAGES.slice(1).filter((page) => !read("README.md").includes(`(${page}`)),
    [],
  );
});

test("every command, flag and variable is in the reference", () => {
  const variables = prof(["--man"]).stdout.match(/\bPROF_[A-Z_]+/g);
  const flags = COMMANDS.flatMap((command) => offers(command, "--"));
  assert.ok(variables.length > 10 && flags.length > 100);
  const reference = read("docs/reference.md");
  const names = new Set([...COMMANDS.map((command) => `prof ${command}`), ...flags, ...variables]);
  assert.deepEqual(
    [...names].filter((name) => !new RegExp(`\`${name}[ \`]`).test(reference)),
    [],
  );
});

test("every command that finds a running process lists --dir", () => {
  for (const command of ["attach", "leaks", "ps", "top"])
    assert.match(prof([command, "--help"]).stdout, /--dir /, command);
});

test("every help fits a screen and has an example, and a slip gets a suggestion", () => {
  for (const command of COMMANDS) {
    const { stdout } = prof([command, "--help"]);
    const lines = stdout.trimEnd().split("\n");
    assert.ok(lines.length <= 24 && lines.every((line) => line.length <= 80), stdout);
    assert.match(stdout, new RegExp(`^Example: prof ${command}\\b`, "m"));
    assert.match(
      run([collector, `${command}x`]).stderr,
      new RegExp(`Did you mean \`prof ${command}\``),
    );
  }
});
