// The wall table leads with the wait that matters, and not with threads that stand by.
import assert from "node:assert/strict";
import { test } from "node:test";
import { compile, record, report } from "./harness.mjs";
import { SYSTEM_PYTHON } from "./pythons.mjs";

const python = (script) => record([SYSTEM_PYTHON, "-c", script]);
const blocked = (file) =>
  report(file, "offcpu").sites.filter(({ on }) => on !== "waiting for a core");

test("a pool's wait for work is left out, and its jobs are not", () => {
  const { file, stderr } = record([compile("summary/a_pool_rests_between_jobs.c")]);
  assert.equal(blocked(file)[0].on, "sleep");
  assert.match(stderr, /^Left out: .* of waiting for work, the most at serve_jobs /m);
  const names = blocked(file).map(({ name, on }) => `${on} ${name}`);
  assert.ok(!names.some((name) => /^lock.* serve_jobs/.test(name)), names.join());
});

test("a wait for a lock is never idle", () => {
  const { file, stderr } = record([compile("summary/threads_queue_for_a_lock.c")]);
  assert.equal(blocked(file)[0].name, "read_table");
  assert.doesNotMatch(stderr, /idle throughout|Left out/);
});

test("Python's pools do not outweigh the thread that is held up", () => {
  const { file } = python(`import concurrent.futures, queue, threading, time
def job(): time.sleep(0.04)
def drain(jobs):
    while True: jobs.get()()
def stall(): time.sleep(0.3)
pool, jobs = concurrent.futures.ThreadPoolExecutor(3), queue.Queue()
for _ in range(3): threading.Thread(target=drain, args=[jobs], daemon=True).start()
for _ in range(4):
    for _ in range(3): pool.submit(job); jobs.put(job)
    stall()`);
  const names = blocked(file).map(({ name }) => name);
  assert.deepEqual(names.slice(0, 2).sort(), ["job", "stall"]);
});

test("a forking server's supervisor does not outweigh its worker", () => {
  const { file } = python(`import os, select, time
def supervise(pipe): select.select([pipe], [], [])
def query(): time.sleep(0.9)
def render(): time.sleep(0.6)
ended, _ = os.pipe()
if os.fork(): os.close(_); supervise(ended)
else: query(); render()`);
  assert.equal(blocked(file)[0].name, "query");
});

test("a place with most of the waiting is split by the callers that differ", () => {
  const { file, stderr } = python(`import time
def wait_event(seconds): time.sleep(seconds)
def wait_latch(seconds): wait_event(seconds)
def lock_row(): wait_latch(0.9)
def flush_log(): wait_latch(0.4)
lock_row(); flush_log()`);
  const rows = blocked(file).map(({ name, caller }) => `${name} ${caller}`);
  assert.deepEqual(rows.slice(0, 2), ["wait_event lock_row", "wait_event flush_log"]);
  assert.match(stderr, /sleep +wait_event .* ← lock_row$/m);
});
