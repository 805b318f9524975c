// Packages as they are downloaded, and the memory that unpacking them takes.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { corpus, drop, eventually, kernscope, open, pageTests, scratch } from "./support.js";

const pageTest = pageTests();
const totals = (page) => page.locator(".totals").textContent();
const library = readFileSync(corpus("amdhsa/containers/libthree-bundles.so"));

/** The library with this many MiB of zeros after it, as a file of many gzip streams. */
function paddedLibrary(context, mebibytes) {
  // A smaller file would be unpacked inside one worker.
  const stored = gzipSync(Buffer.alloc(2 << 20), { level: 0 });
  const zeros = gzipSync(Buffer.alloc(1 << 20));
  const packed = Buffer.concat([gzipSync(library), stored, ...Array(mebibytes).fill(zeros)]);
  return join(scratch(context, { "padded.so.gz": packed }), "padded.so.gz");
}

/** The bytes of all blobs that the browser's own process holds. */
async function blobBytes(browserContext) {
  const internals = await browserContext.newPage();
  await internals.goto("chrome://blob-internals");
  const text = await internals.locator("body").innerText();
  await internals.close();
  const lengths = [...text.matchAll(/Type: data\s+Length: ([\d,]+)/g)];
  return lengths.reduce((sum, [, length]) => sum + Number(length.replaceAll(",", "")), 0);
}

pageTest("each kind of package opens as in the command", async (page) => {
  const packages = ["demo.deb", "demo.rpm", "demo.conda", "demo.tar.bz2", "demo-xz.zip", "demo-bzip2.zip", "deflate64.zip"];
  for (const path of [...packages.map((name) => corpus(`packages/${name}`)), corpus("kpack/installed.tar")]) {
    await open(page, path);
    const { modules } = JSON.parse(kernscope("--json", path));
    assert.match(await totals(page), new RegExp(`^${modules.length} modules?, `), path);
    assert.equal(await page.getByRole("alert").count(), 0, path);
  }
});

pageTest("a shader that is spelled out in a header opens, also over another file", async (page, context) => {
  const shader = readFileSync(corpus("spirv/vulkan/gaps.spv"));
  const array = (name) => `const unsigned char ${name}[] = {\n${[...shader].join(", ")}\n};\n`;
  const folder = scratch(context, { "shader.h": array("gaps"), "shaders.h": array("first") + array("second") });
  await open(page, corpus("amdhsa/containers/libthree-bundles.so"));
  await page.getByRole("button", { name: "My bytes" }).waitFor();
  await drop(page, join(folder, "shader.h"));
  await eventually(async () => assert.equal(await totals(page), "1 module, 1 kernel"));
  await page.getByRole("button", { name: "My bytes" }).waitFor();
  await drop(page, join(folder, "shaders.h"));
  await eventually(async () => assert.equal(await totals(page), "2 modules, 2 kernels"));
});

pageTest("unpacked data is freed when its file is closed", async (first, context, { site }) => {
  // Only a context that is made by hand can hold a second page.
  const shared = await first.context().browser().newContext();
  context.after(() => shared.close());
  const page = await shared.newPage();
  await page.goto(site.url);
  await page.getByRole("tab", { name: "Kernels" }).waitFor();
  await open(page, paddedLibrary(context, 200));
  assert.equal(await totals(page), "6 modules, 6 kernels");
  assert.ok((await blobBytes(shared)) > 200 << 20);
  await page.getByRole("button", { name: "Close the file" }).click();
  await eventually(async () => assert.ok((await blobBytes(shared)) < 8 << 20));
});
