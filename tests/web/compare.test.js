// The Compare view.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { cells, corpus, eventually, open, pageTests, scratch, showTab } from "./support.js";

const pageTest = pageTests();
const changes = async (page) => (await cells(page.getByRole("group", { name: "Changes" }))).filter(([gate]) => /fails|passes|better/.test(gate));

async function compare(page, older, newer) {
  await open(page, resolve(corpus(""), older));
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.getByRole("button", { name: "Compare with" }).click()]);
  await chooser.setFiles(resolve(corpus(""), newer));
}

pageTest("changes are listed worst first, with both layouts side by side", async (page) => {
  await compare(page, "builds/old.hipfb", "builds/new.hipfb");
  await page.getByText("7 regressions").waitFor();
  assert.deepEqual((await changes(page)).slice(0, 3).map(([, kernel]) => kernel), ["all kernels", "dropped", "ninth"]);
  assert.match(await page.getByRole("region", { name: "Old:" }).textContent(), /48 bytes/);
  assert.match(await page.getByRole("region", { name: "New:" }).textContent(), /52 bytes/);

  await page.getByRole("button", { name: "spills 1" }).click();
  await eventually(async () => assert.deepEqual((await changes(page)).map(([, kernel]) => kernel), ["spilling"]));
  await showTab(page, "Kernels");
  await showTab(page, "Compare");
  await page.getByRole("button", { name: "Swap" }).click();
  await page.getByText("target gained, with 7 kernels").waitFor();
});

for (const [name, module] of [["builds.zip", "zipfile"], ["builds.tar.gz", "tarfile"]]) {
  pageTest(`two files of ${name} compare as they do on their own`, async (page, context) => {
    const archive = join(scratch(context), name);
    execFileSync("python3", ["-m", module, "-c", archive, "new.hipfb", "old.hipfb"], { cwd: corpus("builds") });
    await open(page, archive);
    await showTab(page, "Compare");
    await page.getByLabel("Old file").selectOption({ index: 1 });
    await page.getByLabel("New file").selectOption({ index: 0 });
    await page.getByRole("button", { name: "Compare these" }).click();
    await page.getByText("7 regressions").waitFor();
    assert.match(await page.getByRole("region", { name: "New:" }).textContent(), /52 bytes/);

    await showTab(page, "Kernels");
    await showTab(page, "Compare");
    assert.match(await page.getByLabel("Old file").inputValue(), /old.hipfb$/);
    assert.match(await page.getByLabel("New file").inputValue(), /new.hipfb$/);
    const [verdict, pickers] = await Promise.all([page.getByText("7 regressions"), page.getByLabel("Old file")].map((part) => part.boundingBox()));
    assert.ok(pickers.y > verdict.y, "the pickers are another way, and not the subject");
  });
}

pageTest("a changed block shows both of its grids", async (page) => {
  await compare(page, "builds/old.spv", "builds/new.spv");
  await page.getByRole("region", { name: "New:" }).getByRole("button", { name: "origin" }).waitFor();
  assert.equal(await page.getByRole("region", { name: "Old:" }).getByRole("button", { name: "origin" }).count(), 0);
});

pageTest("an exported report opens, and stands for its build", async (page) => {
  await compare(page, "../stored/report-1.json", "builds/old.hipfb");
  await page.getByText("No changes: 14 of 14").waitFor();
  await showTab(page, "Kernels");
  await page.getByRole("region", { name: "Arguments" }).waitFor();
});

/** Two files with these contents, compared. */
async function compareContents(page, context, older, newer) {
  const folder = scratch(context, { older, newer });
  await compare(page, join(folder, "older"), join(folder, "newer"));
}

const ptx = (names) => `.version 8.0\n.target sm_80\n${names.map((name) => `.entry ${name}(.param .u32 n) { ret; }\n`).join("")}`;
const marked = (page, region) => page.getByRole("region", { name: region }).locator("tr.changed .field").allTextContents();

pageTest("every changed block is drawn whole, with its changes marked, though it was renamed", async (page) => {
  await compare(page, "builds/blocks-old.spv", "builds/blocks-new.spv");
  await eventually(async () => assert.deepEqual(await marked(page, "New: settings"), ["origin", "bias"]));
  assert.deepEqual(await marked(page, "Old: params"), ["bias"]);
  assert.deepEqual(await marked(page, "New: push"), ["extra", "n"]);
  assert.equal(await page.locator(".layout").count(), 4);
  assert.equal(await page.locator(".cell.changed").count(), 6);
  const isCut = (boxes) => boxes.some((box) => box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth);
  assert.equal(await page.locator(".layout > .scroll").evaluateAll(isCut), false);
});

pageTest("a stripped shader shows the binding that changed", async (page) => {
  await compare(page, "builds/stripped-old.spv", "builds/stripped-new.spv");
  assert.match(await page.getByRole("region", { name: /Old:.*binding 1/ }).textContent(), /8 bytes/);
  assert.match(await page.getByRole("region", { name: /New:.*binding 1/ }).textContent(), /32 bytes/);
  assert.equal(await page.getByRole("region", { name: /binding 0/ }).count(), 0);
});

pageTest("a changed argument and a changed variable are marked", async (page) => {
  await compare(page, "builds/old.hipfb", "builds/new.hipfb");
  await eventually(async () => assert.deepEqual(await marked(page, "New: Arguments"), ["arg 8"]));
  await page.getByRole("button", { name: "weights" }).click();
  await eventually(async () => assert.deepEqual(await marked(page, "New: .rodata"), ["weights"]));
});

for (const [older, newer, failure] of [
  ["stack0.cubin", "stack1.cubin", "now needs a dynamic stack"],
  ["lb512.cubin", "lb128.cubin", "largest workgroup 512 → 128"],
]) {
  pageTest(`${newer} fails after ${older}, and the way back is an improvement`, async (page) => {
    await compare(page, `builds/${older}`, `builds/${newer}`);
    await page.locator("li.bad", { hasText: failure }).waitFor();
    await page.getByRole("button", { name: "Swap" }).click();
    await page.locator("td.good", { hasText: "better" }).waitFor();
    await page.locator("li.good").first().waitFor();
  });
}

pageTest("both modes of a feature lose nothing", async (page) => {
  await compare(page, "builds/xnack-any.hipfb", "builds/xnack-both.hipfb");
  await page.locator(".verdict.fine", { hasText: "No regressions" }).waitFor();
});

pageTest("a library that drops a target is named", async (page, context) => {
  const [kept, dropped] = ["old", "xnack-any"].map((name) => readFileSync(corpus(`builds/${name}.hipfb`)));
  const both = Buffer.concat([kept, dropped]);
  const wheels = [both, kept].map((library) => {
    const cwd = scratch(context, { "liba.so": library, "libc.so": both });
    execFileSync("python3", ["-m", "zipfile", "-c", "package.whl", "liba.so", "libc.so"], { cwd });
    return join(cwd, "package.whl");
  });
  await compare(page, ...wheels);
  assert.deepEqual(await changes(page), [["✕ fails", "all kernelsliba.so", "gfx90a", "target lost, with 7 kernels"]]);
});

pageTest("a renamed template is one row, which opens on its instances", async (page, context) => {
  const sorts = (version, policy) => ptx([1, 2, 3, 4, 5].map((tile) => `_ZN3cub9_V_${version}4sortINS0_${policy}IiEELi${tile}EEEvi`));
  await compareContents(page, context, sorts("300102", "3hub"), sorts("300500", "8selector"));
  assert.deepEqual(await changes(page), [["passes", "sort cub5 changes", "sm_80 PTX", "5 instances renamed"]]);
  await page.getByRole("button", { name: "sort" }).click();
  await eventually(async () => assert.equal((await changes(page)).length, 6));
});

pageTest("the one instance that replaces another stands beside it", async (page, context) => {
  await compareContents(page, context, ptx(["_Z4gemmILi8EEvi"]), ptx(["_Z4gemmILi10EEvi"]));
  const figures = await cells(page.getByRole("group", { name: "Figures" }));
  assert.deepEqual(figures.map(([kernel]) => kernel), ["gemm<8>, sm_80 PTX", "gemm<10>, sm_80 PTX"]);
});

pageTest("a lost kernel can be paired with any other, and the pair outlasts the view", async (page) => {
  await compare(page, "builds/old.hipfb", "builds/new.hipfb");
  await page.getByRole("button", { name: "dropped" }).click();
  await page.getByRole("button", { name: "Pair with a kernel of the new build" }).click();
  await page.getByLabel("Filter the new kernels").fill("vgprs>100");
  await page.getByLabel("New kernel", { exact: true }).selectOption({ label: "crowded, gfx1100" });
  await showTab(page, "Kernels");
  await showTab(page, "Compare");
  await page.getByRole("list", { name: "Differences" }).getByText("VGPRs 2 → 114").waitFor();
});

pageTest("two kernels of one input stand side by side", async (page) => {
  await open(page, corpus("builds/old.hipfb"));
  await showTab(page, "Compare");
  await page.getByLabel("Old kernel", { exact: true }).selectOption({ label: "spilling, gfx1100" });
  await page.getByLabel("New kernel", { exact: true }).selectOption({ label: "spilling, gfx906" });
  await page.getByRole("list", { name: "Differences" }).getByText("lanes 32 → 64").waitFor();
});
