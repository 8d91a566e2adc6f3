// Lost structures in a running service, of which only some blocks are sampled.
import assert from "node:assert/strict";
import test from "node:test";
import { compile, prof } from "./harness.mjs";
import { allocators, bytesOf, inStandby, leaks } from "./leak_hunting.mjs";

const SERVICE = "leaks/service_loses_cycles_and_lists.cc";

test("cycles and lists are lost whole, and a list that is kept is not", async (t) => {
  const service = inStandby(t, [compile(SERVICE)]);
  await service.printed(/ready/);
  const found = leaks(["--pid", `${service.pid}`, "--duration", "3s"]);
  const told = JSON.stringify(found.sites);
  assert.equal(found.processes[0].scan.method, "chunks");
  for (const name of ["open_session", "drop_list"]) {
    assert.ok(bytesOf(found, "lost", name) > 1 << 20, told);
    assert.equal(bytesOf(found, "growing", name), 0, told);
  }
  assert.equal(bytesOf(found, "lost", "keep_node"), 0, told);
  assert.ok(found.sites.some(({ stack }) => stack.includes("keep_node")));
});

test("queues, trees and rings that are being reworked are not lost", async (t) => {
  const service = inStandby(t, [compile("leaks/busy_structures_are_not_lost.c")]);
  await service.printed(/ready/);
  for (let round = 0; round < 5; round++) {
    const found = leaks(["--pid", `${service.pid}`, "--duration", "100ms"]);
    assert.ok(found.processes[0].scan);
    assert.equal(bytesOf(found, "lost"), 0, JSON.stringify(found.sites));
  }
});

test("with another allocator reachability is unknown, and the gate does not pass", async (t) => {
  const [jemalloc] = allocators;
  const service = inStandby(t, [jemalloc.build("leaks/moving_pointers_are_not_lost.c")]);
  await service.printed(/ready/);
  const gate = prof(["leaks", "--pid", `${service.pid}`, "--duration=100ms", "--fail-on=lost"]);
  assert.equal(gate.status, 2, gate.stderr);
  assert.match(gate.stdout, /Reachability is unknown/);
  assert.doesNotMatch(gate.stdout, /No leaks/);
});
