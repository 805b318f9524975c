import start, { inspect as run } from "../../pkg/app.js";

/** @type {Promise<unknown> | undefined} */
let started;

/** @type {typeof import("./index.d.ts").inspect} */
export async function inspect(input, options) {
  await (started ??= start());
  return run(input, options?.code === true);
}
