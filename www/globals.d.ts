// What wasm-bindgen's script defines ahead of worker-boot.js.
declare const initSync: typeof import("../pkg/api.js").initSync;
declare function serve(order: unknown): void;
