// Light or dark: the reader's choice if there is one, or else the system's.

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/**
 * @param {string} chosen
 * @returns {"light" | "dark"}
 */
export function resolveTheme(chosen) {
  if (chosen === "light" || chosen === "dark") return chosen;
  return prefersDark.matches ? "dark" : "light";
}

/**
 * The other theme, as a choice. Going back to the system's leaves no choice in shared links.
 * @param {string} chosen
 */
export function otherTheme(chosen) {
  const other = resolveTheme(chosen) === "dark" ? "light" : "dark";
  return other === resolveTheme("") ? "" : other;
}

/** @param {() => void} changed */
export function watchSystemTheme(changed) {
  prefersDark.addEventListener("change", changed);
}
