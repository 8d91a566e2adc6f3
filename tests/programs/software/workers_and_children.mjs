// Compiled JavaScript on two threads, the thread pool, and a child process.
import { execFileSync } from "node:child_process";
import { pbkdf2 } from "node:crypto";
import { once } from "node:events";
import { promisify } from "node:util";
import { isMainThread, parentPort, Worker } from "node:worker_threads";

function churn() {
  let length = 0;
  for (let index = 0; index < 200_000; index++) length += JSON.stringify({ index }).length;
  return length;
}

if (isMainThread) {
  const answer = once(new Worker(new URL(import.meta.url)), "message");
  const key = promisify(pbkdf2)("phrase", "salt", 100_000, 16, "sha256");
  console.log(churn(), await answer, (await key).toString("hex"));
  console.log(execFileSync("echo", ["child"], { encoding: "utf8" }));
} else {
  parentPort.postMessage(churn());
}
