// Getting files into the page, and what it says when they are not what it needs.

import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { corpus, download, drop, endlessFile, eventually, kernscope, open, pageTests, scratch } from "./support.js";

const pageTest = pageTests();
const library = corpus("amdhsa/containers/libthree-bundles.so");
const bundle = readFileSync(corpus("amdhsa/containers/bundle.hipfb"));
const status = (page) => page.getByRole("status").first().textContent();
const exported = async (page) => (await download(page, "Export JSON")).bytes.toString();

pageTest("a picked file exports the command's report", async (page) => {
  await page.locator("input[type=file]").first().setInputFiles(library);
  await eventually(async () => assert.equal(await status(page), "6 modules, 6 kernels"));
  const saved = await download(page, "Export JSON");
  assert.equal(saved.name, "libthree-bundles.so.json");
  assert.equal(saved.bytes.toString(), kernscope("--json", library));
});

pageTest("a dropped folder is one input, with the command's report", async (page, context) => {
  const folder = scratch(context, { "notes.txt": "hello", "a b.hipfb": bundle });
  cpSync(corpus("spirv/vulkan"), join(folder, "shaders"), { recursive: true });
  await open(page, folder);
  assert.equal(await page.getByRole("alert").count(), 0);
  assert.equal(await exported(page), kernscope("--json", folder));
});

pageTest("a large file is read by several workers, also from a compressed stream", async (page, context) => {
  const many = Buffer.concat(Array(300).fill(bundle));
  const folder = scratch(context, { plain: many, packed: gzipSync(many) });
  for (const name of ["plain", "packed"]) {
    await open(page, join(folder, name));
    assert.equal(await exported(page), kernscope("--json", join(folder, name)));
  }
  await page.getByRole("region", { name: "Arguments" }).waitFor();
});

pageTest("an empty, a foreign and a cut file each say which they are", async (page, context) => {
  const folder = scratch(context, { empty: "", text: "some notes\n" });
  const cases = [[join(folder, "empty"), /empty/], [join(folder, "text"), /No GPU code/], [corpus("amdhsa/broken/truncated.hsaco"), /cut short/]];
  for (const [path, words] of cases) {
    await open(page, path);
    assert.match(await page.getByRole("alert").textContent(), words);
  }
});

pageTest("the good modules of a damaged file still show", async (page, context) => {
  const folder = scratch(context, { cut: Buffer.concat([bundle, bundle.subarray(0, 6000)]) });
  await open(page, join(folder, "cut"));
  assert.match(await page.getByRole("alert").textContent(), /cut short.*bundle 2/);
  await page.getByRole("region", { name: "Arguments" }).waitFor();
});

pageTest("Cancel stops a long read, and the next file opens", async (page, context) => {
  const endless = endlessFile(context);
  await drop(page, endless);
  await page.getByRole("progressbar").waitFor();
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.getByRole("alert").filter({ hasText: "cancelled" }).waitFor();
  assert.equal(await page.getByRole("progressbar").count(), 0);
  assert.ok(await page.getByRole("button", { name: "Export JSON" }).isDisabled());

  await drop(page, endless);
  await page.getByRole("progressbar").waitFor();
  await drop(page, library);
  await eventually(async () => assert.equal(await status(page), "6 modules, 6 kernels"));
});
