// The Compare view.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { cells, corpus, eventually, open, pageTests, scratch, showTab } from "./support.js";

const pageTest = pageTests();
const changes = async (page) => (await cells(page.getByRole("group", { name: "Changes" }))).filter(([gate]) => /fails|passes/.test(gate));

async function compare(page, older, newer) {
  await open(page, corpus(older));
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.getByRole("button", { name: "Compare with" }).click()]);
  await chooser.setFiles(corpus(newer));
}

pageTest("changes are listed worst first, with both layouts side by side", async (page) => {
  await compare(page, "builds/old.hipfb", "builds/new.hipfb");
  await page.getByText("7 regressions").waitFor();
  assert.deepEqual((await changes(page)).slice(0, 3).map(([, kernel]) => kernel), ["all kernels", "dropped", "ninth"]);
  assert.match(await page.getByRole("region", { name: "Old" }).textContent(), /48 bytes/);
  assert.match(await page.getByRole("region", { name: "New" }).textContent(), /52 bytes/);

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
    assert.match(await page.getByRole("region", { name: "New" }).textContent(), /52 bytes/);
  });
}

pageTest("a changed block shows both of its grids", async (page) => {
  await compare(page, "builds/old.spv", "builds/new.spv");
  await page.getByRole("region", { name: "New" }).getByRole("button", { name: "origin" }).waitFor();
  assert.equal(await page.getByRole("region", { name: "Old" }).getByRole("button", { name: "origin" }).count(), 0);
});

pageTest("an exported report opens, and stands for its build", async (page) => {
  await compare(page, "../stored/report-1.json", "builds/old.hipfb");
  await page.getByText("No changes: 14 of 14").waitFor();
  await showTab(page, "Kernels");
  await page.getByRole("region", { name: "Arguments" }).waitFor();
});
