// Runs `prof serve` on a store and a socket of a test's own, and reads what it kept.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { collector, prof, scratch, shim, stacks, start, until, weightOf } from "./harness.mjs";

const ANY_PORT = ["--listen", "127.0.0.1:0"];

export class Site {
  home = scratch();
  store = path.join(this.home, "store");
  env = { PROF_DIR: path.join(this.home, "run") };
  socket = path.join(this.env.PROF_DIR, "serve.sock");

  constructor(test) {
    this.test = test;
  }

  command(flags = []) {
    return [collector, "serve", ...ANY_PORT, "--store", this.store, "--format", "json", ...flags];
  }

  // The running server, with its start-up `facts`, and `stop()`, which expects a clean end.
  async serve(flags = [], { command = this.command(flags), env = {} } = {}) {
    const server = start(this.test, command, { env: { ...this.env, ...env } });
    await until(() => /^}$/m.test(server.output) || server.child.exitCode !== null);
    assert.equal(server.child.exitCode, null, server.output);
    server.facts = JSON.parse(server.output.match(/^{$[^]*^}$/m)[0]);
    server.stop = async (signal = "SIGTERM") => {
      server.child.kill(signal);
      assert.deepEqual(await server.ended, { status: 0, signal: null }, server.output);
    };
    return server;
  }

  launch(command, env = {}) {
    const settings = { ...this.env, LD_PRELOAD: shim, ...env };
    return start(this.test, command, { env: settings, cwd: this.home });
  }

  async connect() {
    const connection = net.connect(this.socket);
    this.test.after(() => connection.destroy());
    await once(connection, "connect");
    connection.on("error", () => connection.destroy());
    connection.closing = new Promise((resolve) => connection.on("close", resolve));
    return connection.resume();
  }

  // Returns once the server has read it all and hung up.
  async send(...parts) {
    const connection = await this.connect();
    connection.end(Buffer.concat(parts));
    await connection.closing;
  }

  files(folder) {
    const inside = path.join(this.store, folder);
    return fs.readdirSync(inside).map((name) => path.join(inside, name));
  }

  sealed() {
    return until(() => this.files("journals").length === 0);
  }

  report(...args) {
    return prof(["report", "--store", this.store, ...args]);
  }

  stacks(type, ...args) {
    return stacks(`--store=${this.store}`, type, args);
  }

  total(type, ...args) {
    return weightOf(this.stacks(type, ...args));
  }

  // Waits until the store has a stack with that frame, and gives its weight.
  shows(type, frame, ...args) {
    return until(() => {
      const { status } = this.report(...args, "--format", "folded");
      return status === 0 && weightOf(this.stacks(type, ...args), frame);
    });
  }
}

export const at = (unixUs) => `@${unixUs / 1e6}`;
