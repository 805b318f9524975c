// The JavaScript API. The native tests hold the command to the vendors' answers, so equality carries those to wasm.

import assert from "node:assert/strict";
import { openAsBlob, readFileSync } from "node:fs";
import { test } from "node:test";
import { inspect } from "kernscope";
import { corpus, kernscope, samples } from "./support.js";

test("the wasm build gives the command's report for every sample", async () => {
  assert.ok(samples().length > 0);
  for (const sample of samples()) {
    assert.deepEqual(await inspect(readFileSync(sample)), JSON.parse(kernscope("--json", sample)), sample);
  }
});

test("the wasm build reads the same code as the command", async () => {
  for (const sample of samples()) {
    const report = await inspect(readFileSync(sample), { code: true });
    assert.deepEqual(report, JSON.parse(kernscope("--json", "--code", sample)), sample);
  }
});

test("inspect takes any view of bytes, a buffer or a file", async () => {
  const path = corpus("amdhsa/containers/bundle.hipfb");
  const [bytes, expected] = [readFileSync(path), JSON.parse(kernscope("--json", path))];
  const padded = Uint8Array.of(1, 2, 3, ...bytes, 4);
  const inputs = [new DataView(padded.buffer, 3, bytes.length), Uint8Array.from(bytes).buffer, await openAsBlob(path)];
  for (const input of inputs) assert.deepEqual(await inspect(input), expected);
});

test("inspect reports bad data, and throws only on a wrong argument", async () => {
  assert.match((await inspect(new Uint8Array())).diagnostics[0].message, /empty/);
  await assert.rejects(inspect("a/path.so"), /Uint8Array/);
});
