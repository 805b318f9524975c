import { readFileSync } from "node:fs";
import { initSync } from "../../pkg/api.js";

// Node cannot fetch a file: URL, which is how a browser loads the wasm.
initSync({ module: readFileSync(new URL("../../pkg/api_bg.wasm", import.meta.url)) });

export { inspect } from "./browser.js";
