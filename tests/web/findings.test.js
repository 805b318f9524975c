// Findings on the Overview and on a kernel, their filters, and Triton's caches.

import assert from "node:assert/strict";
import { cells, corpus, download, eventually, kernscope, open, pageTests, showTab } from "./support.js";

const pageTest = pageTests();
const rows = (page) => cells(page.getByRole("grid", { name: "Kernels" }));
const ofKernel = (page) => page.getByRole("group", { name: "Findings" });

pageTest("the Overview folds findings by kind, in the command's words, and each leads to its kernels", async (page) => {
  const files = ["findings/handwritten.hsaco", "amdhsa/newer-v6-gfx1250.hsaco", "findings/wide.hsaco"].map(corpus);
  await open(page, ...files);
  await showTab(page, "Overview");
  const lines = page.getByRole("region", { name: "Findings" }).locator("li");
  await lines.filter({ hasText: "without PCIe atomics" }).waitFor();
  const printed = kernscope("findings", ...files);
  const titles = [...printed.matchAll(/^\w+: (.*), \d+ kernels? /gm)].map((match) => match[1]);
  assert.deepEqual(await lines.locator("strong").allTextContents(), titles);
  assert.deepEqual(titles.slice(0, 2), ["Records disagree", "Misaligned slot"]);
  for (const sentence of await lines.locator("p").allTextContents()) assert.ok(printed.includes(sentence), sentence);

  await lines.filter({ hasText: "Misaligned slot" }).getByRole("link", { name: "1 kernel" }).click();
  await ofKernel(page).getByText("hidden_block_count_x (4 bytes at 201)").waitFor();
  assert.equal(await page.getByRole("searchbox").inputValue(), "is:misaligned");
});

pageTest("a kernel's costs take one line until they are asked for", async (page) => {
  await open(page, corpus("findings/wide.hsaco"));
  await page.getByRole("searchbox").fill("loose");
  await page.getByRole("heading", { name: "loose" }).waitFor();
  const sentence = ofKernel(page).getByText("Padding takes 14 of its 32 bytes");
  assert.equal(await sentence.isVisible(), false);
  await ofKernel(page).locator("summary").press("Enter");
  await sentence.waitFor();
});

pageTest("the list of terms fills in the filter", async (page) => {
  await open(page, corpus("amdhsa/containers/executable-mixed-compression"));
  await page.getByText("Terms", { exact: true }).click();
  await page.getByRole("button", { name: "is:missing" }).click();
  await ofKernel(page).getByText("no code for gfx950").waitFor();
  await eventually(async () => assert.deepEqual((await rows(page)).map(([name]) => name), ["fill"]));
});

pageTest("a dropped Triton cache is joined to its JSON in every view", async (page) => {
  const cache = corpus("triton/cache");
  await open(page, cache);
  await page.getByRole("searchbox").fill("is:cannot-launch");
  await ofKernel(page).getByText("it needs 131,072 bytes of shared memory, and a block can have 101,376").waitFor();
  await page.getByRole("cell", { name: "Probably Triton's profile scratch pointer" }).waitFor();
  await showTab(page, "Resources");
  assert.equal(await page.getByLabel("Dynamic shared memory").getAttribute("placeholder"), "131072");
  assert.equal((await download(page, "Export JSON")).bytes.toString(), kernscope("--json", cache));
});

pageTest("a cubin without its JSON does not claim to know its dynamic shared memory", async (page) => {
  await open(page, corpus("triton/cache/product-sm_86/product.cubin"));
  await showTab(page, "Resources");
  await page.getByText("set at launch, and not recorded").waitFor();
});

pageTest("a launch from one buffer gets its exact size, and a code name its architecture", async (page) => {
  await open(page, corpus("nvidia/params-sm_90-cuda132.cubin"));
  await page.getByText(/takes exactly \d+ bytes/).waitFor();
  await open(page, corpus("amdil/software-tahiti.il"));
  await page.getByText("GCN 1 (gfx600)").waitFor();
});
