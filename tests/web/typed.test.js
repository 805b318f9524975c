// Typed values are read as meant, or refused with the cause.

import assert from "node:assert/strict";

import { corpus, open, pageTests, showTab } from "./support.js";

const pageTest = pageTests();
const alert = (page, text) => page.getByRole("alert").filter({ hasText: text }).waitFor();

pageTest("a block size keeps its sides, and a refusal names its field", async (page) => {
  await open(page, corpus("nvidia/resources-sm_80-cuda129.cubin"));
  await page.getByRole("searchbox").fill("dynamic_shared");
  await page.getByRole("heading", { name: "dynamic_shared" }).waitFor();
  await showTab(page, "Resources");
  const size = page.getByLabel("Threads per block");
  await size.fill("8,8");
  await page.getByText("For a block of 8×8.").waitFor();
  await size.fill("1x1x128");
  await page.getByText("at most 64 threads in z").waitFor();
  await size.fill("1,128");
  await alert(page, "write 1128 or 1x128");
  assert.equal(await size.getAttribute("aria-invalid"), "true");
  await size.fill("");
  await page.getByLabel("Dynamic shared memory").fill("1,5k");
  await alert(page, /Dynamic shared memory.*commas group digits/);
});

pageTest("the filter takes GPUs and units, and refuses what names nothing", async (page) => {
  await open(page, corpus("amdhsa/containers/libthree-bundles.so"));
  const filter = page.getByRole("searchbox").first();
  await filter.fill("fill target:MI250 occupancy<=100% shared<1.5k");
  await page.getByText(/^1 of \d+ kernels/).waitFor();
  await filter.fill("target:MI355X");
  await page.getByText("this input has no such target").waitFor();
  await filter.fill("vgrps<128");
  await page.getByText("The nearest: vgprs").waitFor();
  assert.equal(await filter.getAttribute("aria-invalid"), "true");
  await filter.fill("stage:vertx");
  await page.getByText("The nearest: vertex").waitFor();
});

pageTest("the AMDIL planner asks whether 65,536 is one size", async (page) => {
  await showTab(page, "Planners");
  await showTab(page, "AMDIL buffers");
  await page.getByLabel("Constant arrays").fill("65,536");
  await alert(page, "Write 65536 for one, or 65, 536 for several");
});

pageTest("the Intel planner says what it assumes of a typed signature", async (page) => {
  await showTab(page, "Planners");
  await showTab(page, "Intel payload");
  await page.getByLabel("Type of argument 3").fill("int x, y; float m[4][4];");
  await page.getByText("assumes that the kernel calls get_global_id(0)").waitFor();
  await page.getByLabel("Type of argument 0").fill("void4");
  await alert(page, "not a scalar or vector type");
});
