import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/", "build-*/", "unpacked/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    files: ["*.mjs", "tests/**", "tools/**"].map((pattern) => [pattern, "**/*.{js,mjs}"]),
    languageOptions: { globals: globals.node },
  },
  {
    // These tests hand functions to the browser to run.
    files: ["tests/web/**/*.mjs"],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ["collector/web/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-console": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Names come from the profiled program and must stay text.",
        })),
      ],
    },
  },
];
