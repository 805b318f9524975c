// The JavaScript API. The native tests hold the command to the vendors' answers, so equality carries those to wasm.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { closeSync, openAsBlob, openSync, readFileSync, readdirSync, writeSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { diff, findings, inspect, runsOn, size } from "kernscope";
import { corpus, kernscope, root, samples, scratch } from "./support.js";

const OLD = corpus("builds/old.hipfb");
const NEW = corpus("builds/new.hipfb");
const answer = (...args) => JSON.parse(kernscope(...args, "--json"));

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

test("inspect takes any view of bytes, a buffer, a file or a path", async () => {
  const path = corpus("amdhsa/containers/bundle.hipfb");
  const [bytes, expected] = [readFileSync(path), JSON.parse(kernscope("--json", path))];
  const padded = Uint8Array.of(1, 2, 3, ...bytes, 4);
  const inputs = [new DataView(padded.buffer, 3, bytes.length), Uint8Array.from(bytes).buffer, await openAsBlob(path), path];
  for (const input of inputs) assert.deepEqual(await inspect(input), expected);
});

test("inspect reports bad data, and throws only on a wrong argument", async () => {
  assert.match((await inspect(new Uint8Array())).diagnostics[0].message, /empty/);
  await assert.rejects(inspect(7), /Uint8Array/);
  await assert.rejects(inspect("a/path.so"), /a\/path\.so.*no such file/);
  await assert.rejects(inspect(corpus("builds")), /no plain file/);
});

test("a path or a blob of any size is not held in memory, and leaves no file behind", async (context) => {
  const module = readFileSync(corpus("amdhsa/args-v5-gfx1100.hsaco"));
  const id = "hipv4-amdgcn-amd-amdhsa--gfx1100";
  const bundleWithModuleAt = (offset) => {
    const path = join(scratch(context), "bundle");
    const fields = BigUint64Array.from([1, offset, module.length, id.length], BigInt);
    const file = openSync(path, "w");
    writeSync(file, Buffer.concat([Buffer.from("__CLANG_OFFLOAD_BUNDLE__"), Buffer.from(fields.buffer), Buffer.from(id)]));
    writeSync(file, module, 0, module.length, offset);
    closeSync(file);
    return path;
  };
  const temporary = scratch(context);
  const inspectApart = (input, path) => {
    const program = `import { openAsBlob } from "node:fs"; import { inspect } from "kernscope";
      const { modules } = await inspect(${input});
      console.log(JSON.stringify({ offset: modules[0].offset, megabytes: process.resourceUsage().maxRSS / 1024 }));`;
    const options = { cwd: root, env: { ...process.env, TMPDIR: temporary } };
    return JSON.parse(execFileSync("node", ["--input-type=module", "-e", program, path], options));
  };
  for (const [input, offset] of [["process.argv[1]", 5 * 2 ** 30], ["await openAsBlob(process.argv[1])", 600 * 2 ** 20]]) {
    const found = inspectApart(input, bundleWithModuleAt(offset));
    assert.equal(found.offset, offset);
    assert.ok(found.megabytes < 500, `${found.megabytes} MB for ${input}`);
  }
  assert.deepEqual(readdirSync(temporary), []);
});

test("findings and size give the command's answers for every sample", async () => {
  for (const sample of samples()) {
    assert.deepEqual(await findings(sample), answer("findings", sample), sample);
    assert.deepEqual(await size(sample), answer("size", sample), sample);
  }
  assert.deepEqual(await size(OLD, { by: "target" }), answer("size", OLD, "--by", "target"));
  await assert.rejects(size(OLD, { by: "colour" }), /template/);
});

test("runsOn gives the command's answers", async () => {
  for (const input of [OLD, corpus("nvidia/zstd.fatbin"), corpus("spirv/vulkan/layouts.spv")]) {
    for (const gpu of ["RX 7900 XTX", "RTX 4090", "all"]) {
      assert.deepEqual(await runsOn(gpu, input), answer("runs-on", gpu, input), `${gpu}, ${input}`);
    }
  }
  await assert.rejects(runsOn("no such card", OLD), /no such card/);
  await assert.rejects(runsOn(readFileSync(OLD), "RTX 4090"), /GPU comes first/);
});

test("diff gives the command's answers, and takes an allow list", async (context) => {
  assert.deepEqual(await diff(OLD, NEW), answer("diff", OLD, NEW));
  assert.deepEqual(await diff(NEW, OLD, { all: true }), answer("diff", NEW, OLD, "--all"));
  const list = join(scratch(context, { list: "lost dropped\n" }), "list");
  const allowed = await diff(OLD, NEW, { allow: "lost dropped\n" });
  assert.deepEqual(allowed, answer("diff", OLD, NEW, "--allow", list));
  assert.ok(allowed.regressions < (await diff(OLD, NEW)).regressions);
  await assert.rejects(diff(OLD, new Uint8Array(9)), /the new build/);
});

test("no check passes on an input that is cut short", async () => {
  const cut = Buffer.concat([readFileSync(OLD), readFileSync(OLD).subarray(0, -100)]);
  assert.equal((await diff(OLD, OLD)).passes, true);
  assert.equal((await diff(cut, cut)).passes, false);
  assert.equal((await runsOn("gfx906", OLD)).passes, true);
  assert.equal((await runsOn("gfx906", cut)).passes, false);
  assert.equal((await findings(cut)).partial, true);
  assert.equal((await size(cut)).partial, true);
});
