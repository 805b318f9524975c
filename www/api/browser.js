import start, * as wasm from "../../pkg/app.js";

/** @type {Promise<unknown> | undefined} */
let started;

/**
 * Loads the wasm on the first call.
 * @param {(...args: any[]) => Promise<any>} run
 * @returns {(...args: any[]) => Promise<any>}
 */
const loading = (run) => async (...args) => {
  await (started ??= start());
  return run(...args);
};

export const inspect = loading(wasm.inspect);
export const runsOn = loading(wasm.runsOn);
export const findings = loading(wasm.findings);
export const diff = loading(wasm.diff);
export const size = loading(wasm.size);
