import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores([
    "**/target/",
    "**/dist/",
    "**/generated/",
    "**/*.generated.*",
    ".tools/",
    "collector/assets/",
  ]),
  js.configs.recommended,
  typescript.configs.recommended,
  {
    // Tests run in Node and hand functions to a browser, so one file may see both sets of globals.
    languageOptions: { globals: { ...globals.node, ...globals.browser, Toolwatch: "readonly" } },
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: {
      eqeqeq: ["error", "smart"],
      "no-redeclare": ["error", { builtinGlobals: false }],
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
);
