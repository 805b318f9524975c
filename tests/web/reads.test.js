// How the page reads a large library: each byte about once, in large pieces.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { corpus, eventually, kernscope, noteReads, open, pageTests, scratch } from "./support.js";

const test = pageTests();

/** A library with 48 MiB of fatbins, 40 MiB of other data and 40 MiB of CPU code. Each fatbin has zeros behind it. */
function linkLibrary(context) {
  const source = `
    .text
    .fill 40 << 20, 1, 0x90
    .section .rodata
    .fill 40 << 20, 1, 0x01
    .section .nv_fatbin, "a"
    .rept 768
    .incbin "${corpus("nvidia/zstd.fatbin")}"
    .balign 65536, 0
    .endr
  `;
  const folder = scratch(context, { "library.s": source });
  execFileSync("cc", ["-shared", "-nostdlib", "-Wl,-z,separate-code", "library.s", "-o", "library.so"], { cwd: folder });
  return join(folder, "library.so");
}

const moduleCount = (path) => kernscope(path).match(/([\d,]+) modules/)[0];

test("opening reads each byte of data about once, in large pieces, and none of the CPU's code", async (page, context) => {
  const library = linkLibrary(context);
  await eventually(() => assert.ok(page.workers().length > 1));
  const reads = await noteReads(page);
  await open(page, library);
  await page.getByText(moduleCount(library)).first().waitFor();
  await page.getByText("Reading the code").waitFor({ state: "hidden" });
  const ranges = await reads();

  const bytes = ranges.reduce((sum, [start, end]) => sum + end - start, 0);
  const data = statSync(library).size - (40 << 20);
  // Once the rows are there, the fatbins are read again for their code.
  const mostBytes = data * 1.15 + (48 << 20);
  assert.ok(bytes >= data * 0.95 && bytes <= mostBytes, `${bytes} bytes were read of ${data}`);
  assert.ok(ranges.length <= 150, `${ranges.length} reads`);
});

test("a compressed library, whose CPU code is not kept, gives every module", async (page, context) => {
  const library = linkLibrary(context);
  execFileSync("gzip", ["-1", "--keep", library]);
  await open(page, `${library}.gz`);
  await page.getByText(moduleCount(library)).first().waitFor();
});
