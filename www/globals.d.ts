/** What wasm-bindgen's script defines in a worker. */
declare const wasm_bindgen: typeof import("../pkg/worker.js");
