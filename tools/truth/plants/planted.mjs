// Node's server, with a call to the plugin in every request.
import { subscribe } from "node:diagnostics_channel";

const addon = { exports: () => {} };
process.dlopen(addon, String(process.env.PLUGIN));
subscribe("http.server.request.start", () => addon.exports());
await import("../programs/json_server.mjs");
