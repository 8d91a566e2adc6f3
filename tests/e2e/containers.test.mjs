// From the host, and from a sidecar, a program in a container is found and has its own names.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import * as containers from "./containers_harness.mjs";
import { NOBODY, collector, prof, report, run, scratch, stacks, start, until } from "./harness.mjs";

const { buildOf, contain, onHost, sidecar, skip, skipUnlessRoot, succeed } = containers;
const BRIEFLY = ["--duration", "200ms"];

const namesIn = (file, flags) => stacks(file, "live", flags).flatMap(({ frames }) => frames);
const tablesIn = (file) => [...new Set(namesIn(file).filter((name) => /^load_/.test(name)))].sort();

function attachFromHost(what) {
  const file = path.join(scratch(), "run.prof");
  succeed(onHost(["attach", what, "-o", file, ...BRIEFLY]));
  return file;
}

test("ps, attach, top, leaks and doctor work from the host", { skip }, async (t) => {
  const [box, other] = [await contain(t, "a", { hostBuild: buildOf("b") }), await contain(t, "b")];
  const { processes } = JSON.parse(succeed(onHost(["ps", "--format", "json"])));
  for (const { name, hostPid, namespace } of [box, other]) {
    const rows = processes.filter((row) => row.name === name);
    assert.deepEqual(
      rows.map((row) => [row.pid, row.own_pid, row.pid_namespace]),
      [[hostPid, 1, namespace]],
    );
  }
  const file = attachFromHost(box.name);
  assert.deepEqual(tablesIn(file), ["load_a"]);
  assert.deepEqual(
    report(file).processes.map(({ pid, parent_pid, ending }) => [pid, parent_pid, ending]),
    [[box.hostPid, box.pid, "detached"]],
  );
  assert.deepEqual(tablesIn(attachFromHost(other.hostPid)), ["load_b"]);
  const table = succeed(onHost(["top", box.hostPid, "--type", "live", ...BRIEFLY]));
  assert.match(table, new RegExp(`\\(${box.hostPid}\\).*load_a`, "s"));

  box.tell("l");
  await box.printed(/leaked/);
  const leaks = succeed(onHost(["leaks", "--pid", box.name, "--format", "json", ...BRIEFLY]));
  const site = JSON.parse(leaks).sites.find(({ stack }) => stack[0] === "leak");
  assert.deepEqual([site.verdict, site.pid], ["lost", box.hostPid]);

  const checkup = JSON.parse(succeed(onHost(["doctor", box.hostPid, "--format", "json"])));
  const passed = checkup.passed.map(({ code }) => code);
  assert.ok(passed.includes("attachable") && passed.includes("symbols"), passed.join());
});

test("names outlive a container that exits during the attach", { skip }, async (t) => {
  const box = await contain(t, "a");
  const file = path.join(scratch(), "run.prof");
  const session = start(t, onHost(["attach", box.name, "-o", file]));
  await session.printed(/attached to/);
  box.tell("x");
  assert.equal((await session.ended).status, 0, session.output);
  assert.deepEqual(tablesIn(file), ["load_a"]);
  assert.match(session.output, /exit 7/);
});

// Its first process starts two more containers, whose programs have one path and both have pid 1.
function nest(command) {
  const box = (seed) =>
    `unshare -pfn --mount-proc sh -c "mount --bind /tmp/${seed} $PROGRAM; exec $PROGRAM"`;
  return `${command.replace(/ \S+$/, "")} PROGRAM=$PROGRAM sh -c '${box("a")} & ${box("b")}; wait'`;
}

test("descendants are taken in, and two with pid 1 are kept apart", { skip }, async (t) => {
  const shared = scratch();
  for (const seed of ["a", "b"]) fs.copyFileSync(buildOf(seed), path.join(shared, seed));
  const before = "cp /tmp/shared/a /tmp/shared/b /tmp";
  const box = await contain(t, "a", { shared, before, wrap: nest });
  await box.printed(/ready 1\nready 1\n/);
  await until(() => fs.readdirSync(shared).filter((name) => /^shim-1-/.test(name)).length === 3);
  const file = attachFromHost(box.hostPid);
  assert.deepEqual(tablesIn(file), ["load_a", "load_b"]);
  const services = report(file).processes.filter(({ name }) => name === box.name);
  assert.equal(new Set(services.map(({ pid }) => pid)).size, 2);
  for (const { pid } of services) {
    assert.equal(fs.readFileSync(`/proc/${pid}/comm`, "utf8"), `${box.name}\n`);
    const tables = namesIn(file, ["--process", `${pid}`]).filter((name) => /^load_/.test(name));
    assert.equal(new Set(tables).size, 1);
  }
});

// Only a debug file can name the stripped program, and no shim lends those.
const STRIP = `objcopy --only-keep-debug $PROGRAM $PROGRAM.debug
objcopy --strip-all --add-gnu-debuglink=$PROGRAM.debug $PROGRAM`;

test("a link in a container leads to its own files, never the host's", { skip }, async (t) => {
  const hostFile = path.join(scratch(), "whole");
  fs.copyFileSync(buildOf("a"), hostFile);
  const link = (target) => `${STRIP}\nmv $PROGRAM.debug /tmp/moved\nln -s ${target} $PROGRAM.debug`;
  const inward = await contain(t, "a", { before: link("/tmp/moved") });
  assert.deepEqual(tablesIn(attachFromHost(inward.name)), ["load_a"]);
  const outward = await contain(t, "a", { before: link(hostFile) });
  assert.deepEqual(tablesIn(attachFromHost(outward.name)), []);
});

test("a file is read only if the container's user could", { skip: skipUnlessRoot }, async (t) => {
  const wrap = (command) => `setpriv --reuid ${NOBODY} --regid ${NOBODY} --clear-groups ${command}`;
  for (const [mode, tables] of Object.entries({ 644: ["load_a"], 640: [] })) {
    const box = await contain(t, "a", { before: `${STRIP}\nchmod ${mode} $PROGRAM.debug`, wrap });
    assert.deepEqual(tablesIn(attachFromHost(box.name)), tables);
  }
});

test("root attaches to a user namespace that lacks root", { skip: skipUnlessRoot }, async (t) => {
  const user = `setpriv --reuid ${NOBODY - 1} --regid ${NOBODY - 1} --clear-groups`;
  const box = await contain(t, "a", { wrap: (command) => `${user} unshare -r ${command}` });
  assert.deepEqual(tablesIn(attachFromHost(box.name)), ["load_a"]);
});

test("a sidecar lists, attaches and gets names through the sockets alone", { skip }, async (t) => {
  const shared = scratch();
  const box = await contain(t, "a", { shared });
  const attach = (what) => {
    succeed(sidecar(shared, ["attach", what, "-o", "/tmp/shared/run.prof", ...BRIEFLY]));
    return tablesIn(path.join(shared, "run.prof"));
  };
  assert.deepEqual(attach("1"), ["load_a"]);

  const other = await contain(t, "b", { shared });
  await until(() =>
    fs.readdirSync(shared).some((name) => name.includes(other.namespace.toString(16))),
  );
  const listing = succeed(sidecar(shared, ["ps"]));
  for (const { namespace, program } of [box, other]) {
    assert.match(listing, new RegExp(`^1@${namespace} .* MiB +${program}$`, "m"));
  }
  const refusal = run(sidecar(shared, ["attach", "1", ...BRIEFLY]));
  assert.equal(refusal.status, 2);
  assert.match(refusal.stderr, /2 unrelated processes.*\nGive a pid: 1@\d+ \(box/);
  assert.deepEqual(attach(other.name), ["load_b"]);
  assert.deepEqual(attach(`1@${box.namespace}`), ["load_a"]);
  assert.equal(fs.readdirSync(shared).filter((name) => name.startsWith("shim-")).length, 2);
});

test("a sidecar takes in descendants, and ends when they do", { skip }, async (t) => {
  const shared = scratch();
  const wrap = (command) => command.replace(/\S+$/, (program) => `sh -c '${program}; exit 3'`);
  const box = await contain(t, "a", { shared, wrap });
  await until(() => fs.readdirSync(shared).length === 2);
  const session = start(t, sidecar(shared, ["attach", "sh", "-o", "/tmp/shared/run.prof"]));
  await session.printed(/attached to sh \(1\)/);
  const [file, copy] = [path.join(shared, "run.prof"), path.join(scratch(), "copy.prof")];
  await until(() => {
    fs.copyFileSync(file, copy);
    return prof(["report", copy, "--type", "live", "--format", "folded"]).stdout.includes("load_a");
  });
  box.tell("x");
  assert.equal((await session.ended).status, 0, session.output);
  assert.deepEqual(
    report(file).processes.map(({ name, status }) => [name, status]),
    [
      ["sh", 3],
      [box.name, 7],
    ],
  );
});

for (const where of ["the host", "a sidecar"]) {
  test(`prof serve on ${where} names two of pid 1, and keeps them apart`, { skip }, async (t) => {
    const shared = scratch();
    const flags = (folder) => ["serve", "--listen", "127.0.0.1:0", "--store", `${folder}/store`];
    const command =
      where === "a sidecar" ? sidecar(shared, flags("/tmp/shared")) : [collector, ...flags(shared)];
    start(t, command, { env: { PROF_DIR: shared } });
    await until(() => fs.existsSync(path.join(shared, "serve.sock")));
    const options = {
      shared,
      name: "twin",
      env: "PROF_MODE=record PROF_COLLECTOR=/tmp/shared/serve.sock",
    };
    const boxes = await Promise.all(["a", "b"].map((seed) => contain(t, seed, options)));
    const store = `--store=${shared}/store`;
    const journals = path.join(shared, "store/journals");
    const first = await until(
      () => fs.readdirSync(journals).length >= 2 && fs.readdirSync(journals),
    );
    await until(() => first.every((name) => !fs.existsSync(path.join(journals, name))));
    for (const box of boxes) box.child.kill("SIGKILL");
    await Promise.all(boxes.map((box) => box.ended));
    assert.deepEqual(tablesIn(store), ["load_a", "load_b"]);
    assert.deepEqual(
      report(store)
        .processes.map(({ pid_namespace }) => pid_namespace)
        .sort(),
      boxes.map(({ namespace }) => namespace).sort(),
    );
  });
}
