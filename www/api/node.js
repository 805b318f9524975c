import fs from "node:fs";
import { tmpdir } from "node:os";
import { initSync, useNode } from "../../pkg/app.js";

// Node cannot fetch a file: URL, which is how a browser loads the wasm.
initSync({ module: fs.readFileSync(new URL("../../pkg/app_bg.wasm", import.meta.url)) });
useNode(fs, tmpdir());

export * from "./browser.js";
