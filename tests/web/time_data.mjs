// Reads a page's data without a browser.
import fs from "node:fs";
import { unpack } from "../../collector/web/model/columns.js";
import { Profile } from "../../collector/web/model/profile.js";
import { readTimeline } from "../../collector/web/time/timeline.js";

export async function dataOf(page) {
  const text = fs.readFileSync(page, "utf8");
  const pack = (id) => text.match(`<script id="${id}"[^>]*>([^<]*)`)[1];
  const { manifest, bytes } = await unpack(pack("profile"));
  return {
    manifest,
    profile: new Profile(manifest, bytes),
    timeline: await readTimeline(pack("timeline")),
  };
}

// The flags of `prof report` for a range in microseconds, where 0 is an open end.
export function rangeFlags({ from, to }) {
  return Object.entries({ from, to }).flatMap(([name, us]) =>
    us ? [`--${name}`, `${us / 1000}ms`] : [],
  );
}
