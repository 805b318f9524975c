// Copying a layout as a host struct, and checking one's own against it.

import assert from "node:assert/strict";
import { cells, corpus, eventually, kernscope, open, pageTests, showTab } from "./support.js";

const pageTest = pageTests();
const layouts = corpus("spirv/vulkan/layouts.spv");
const kernels = corpus("amdhsa/debug/kernels-dwarf5-gfx90a.hsaco");

async function openCheck(page) {
  await page.getByRole("button", { name: "Check my struct…" }).click();
  return page.getByRole("region", { name: "Check my struct" });
}

pageTest(
  "a buffer is copied as the command writes it",
  async (page) => {
    await open(page, layouts);
    await page.getByText("Copy as…").click();
    for (const [label, language] of [["C and C++", "c"], ["Python", "python"]]) {
      await page.getByRole("button", { name: label }).click();
      const expected = kernscope("struct", "--lang", language, layouts, "u140");
      await eventually(async () => assert.equal(await page.evaluate(() => navigator.clipboard.readText()), expected));
    }
  },
  { permissions: ["clipboard-read", "clipboard-write"] },
);

pageTest("the likely struct is suggested, and another shows its first difference", async (page) => {
  await open(page, layouts);
  const check = await openCheck(page);
  await check.locator("input[type=file]").setInputFiles(corpus("host/blocks-gcc"));
  await check.getByText("Std140 matches u140.").waitFor();
  await check.getByLabel("Host struct").selectOption("Scalar");
  await check.getByText("b is at 16 on the GPU and at 4 on the host").waitFor();
  assert.deepEqual((await cells(check.locator("table")))[1], ["16", "12", "b vec3", "4", "12", "b Vec3", "offset differs"]);
  await page.getByRole("button", { name: "tight" }).click();
  await check.getByText("Scalar matches tight.").waitFor();
});

pageTest("a host file that is dropped in the box is checked, and not opened", async (page) => {
  await open(page, kernels);
  await page.getByRole("searchbox").fill("saxpy");
  await page.getByRole("heading", { name: "saxpy" }).waitFor();
  await showTab(page, "Arguments");
  const check = await openCheck(page);
  await check.locator("input[type=file]").setInputFiles(corpus("nvidia/host.o"));
  await check.getByRole("alert").getByText("built with -g").waitFor();
  const [box, session] = [await check.boundingBox(), await page.context().newCDPSession(page)];
  const data = { items: [], files: [corpus("host/launch-clang.o")], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: box.x + box.width / 2, y: box.y + 20, data });
  }
  await check.getByText("SaxpyArgs matches the kernel's arguments.").waitFor();
});

async function checkKernel(page, file, kernel, host) {
  await open(page, file);
  await page.getByRole("searchbox").fill(kernel);
  await page.getByRole("heading", { name: kernel }).waitFor();
  await showTab(page, "Arguments");
  const check = await openCheck(page);
  await check.locator("input[type=file]").setInputFiles(corpus(host));
  return check;
}

pageTest("unchecked bytes are amber, with the command's headline", async (page) => {
  const [file, host] = [corpus("layouts/apply.cubin"), "layouts/apply-swapped.o"];
  const check = await checkKernel(page, file, "apply", host);
  const { comparisons } = JSON.parse(kernscope("check-struct", "--json", file, "apply", corpus(host)));
  assert.equal(await check.locator(".verdict.unchecked strong").textContent(), comparisons[0].headline);
});

pageTest("a blind guess gets no verdict until the user confirms it", async (page) => {
  const check = await checkKernel(page, kernels, "saxpy", "layouts/unrelated.o");
  await check.getByText("Node has the right shape, but no name in common").waitFor();
  assert.equal(await check.locator(".matches").count(), 0);
  await check.getByRole("button", { name: "check Node" }).click();
  await check.getByText("Node matches the kernel's arguments.").waitFor();
});

pageTest("an element of a long array is found by its name and by its offset", async (page) => {
  await open(page, corpus("layouts/mat.spv"));
  await page.getByRole("button", { name: "frame" }).click();
  for (const text of ["lights[5].range", "124"]) {
    await page.getByLabel("Go to offset").fill(text);
    await page.getByText("0x7c is lights[5].range").waitFor();
  }
});
