// Every sample, cut and changed in seeded ways, in wasm, where `usize` has 32 bits.
// KERNSCOPE_MUTATIONS sets the ways for each file, and KERNSCOPE_MUTATE names another folder of files.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inspect } from "kernscope";
import { download, open, pageTests, root, samples, scratch } from "./support.js";

const pageTest = pageTests();
const rounds = Number(process.env.KERNSCOPE_MUTATIONS ?? 5);
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).filter((it) => it.isFile()).map((it) => join(it.parentPath, it.name));
const originals = process.env.KERNSCOPE_MUTATE ? filesIn(process.env.KERNSCOPE_MUTATE) : [...samples(), ...filesIn(join(root, "fuzz/seeds"))];

/** Gives whole numbers below a bound, by xorshift. */
function seeded(state) {
  return (bound) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % bound;
  };
}

function mutated(path, below) {
  const bytes = readFileSync(path);
  for (let left = bytes.length && 1 << below(4); left > 0; left--) {
    const reach = below(Math.min(bytes.length, 64 << below(14)));
    const at = below(2) ? reach : bytes.length - 1 - reach;
    // A whole word of ones is where 32-bit sums overflow.
    if (below(2)) bytes.subarray(at & ~3, (at & ~3) + 4).fill(0xff);
    else bytes[at] ^= 1 << below(8);
  }
  return below(5) ? bytes : bytes.subarray(0, below(bytes.length + 1));
}

test("inspect answers for every changed file", async () => {
  const below = seeded(1);
  for (const path of originals) {
    for (let round = 0; round < rounds; round++) {
      const { modules, diagnostics } = await inspect(mutated(path, below), { code: true });
      assert.ok(modules.length + diagnostics.length > 0, `${path}, round ${round}`);
    }
  }
});

pageTest("the page accounts for every changed file, and loses no worker", async (page, context) => {
  const below = seeded(2);
  page.setDefaultTimeout(120_000);
  await open(page, scratch(context, Object.fromEntries(originals.map((path, index) => [index, mutated(path, below)]))));
  const { modules, diagnostics, skipped } = JSON.parse((await download(page, "Export JSON")).bytes);
  assert.equal(new Set([...modules, ...diagnostics, ...skipped].map(({ path }) => path[0].name)).size, originals.length);
  assert.deepEqual(diagnostics.filter(({ message }) => message.includes("worker stopped")), []);
});
