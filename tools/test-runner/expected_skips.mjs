// The only skips that --strict lets pass. CI runs as root with every tool installed, so any other
// means that a test has stopped running unnoticed.

const EXPECTED_REASONS = [
  // Other projects' profiles are not ours to distribute.
  "PROFILE_SAMPLES names no folder of outside profiles",
];

/** @type {(title: string) => boolean} The title is TAP's, and ends with the reason. */
export const isExpectedSkip = (title) =>
  EXPECTED_REASONS.some((reason) => title.endsWith(`# SKIP ${reason}`));
