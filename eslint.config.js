import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "pkg", "target", "fuzz"] },
  js.configs.recommended,
  { files: ["www/**"], languageOptions: { globals: globals.browser } },
  { files: ["www/worker-boot.js"], languageOptions: { globals: { initSync: "readonly", serve: "readonly" } } },
  // Tests run in Node, and hand functions to the page.
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
