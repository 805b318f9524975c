// The Capabilities view, and occupancy in the Resources tab.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cells, corpus, drop, eventually, kernscope, open, pageTests, scratch, showTab } from "./support.js";

const pageTest = pageTests();
const group = (page, name) => page.getByRole("group", { name, exact: true });
const targets = (page, name) => group(page, name).locator("thead .code").allTextContents();
const mixed = corpus("amdhsa/containers/executable-mixed-compression");

pageTest("the matrix needs no file, and shows the command's cells with unknown apart from no", async (page) => {
  await showTab(page, "Capabilities");
  await page.getByLabel("Only one target of each architecture").uncheck();
  const table = JSON.parse(kernscope("capabilities"));
  const sign = (value) => ({ true: "✓", false: "–", undefined: "?" })[value] ?? value.toLocaleString("en-US");
  const gpuCell = (target, name) => {
    const plain = table[target][name];
    const best = target.startsWith("sm_") ? (table[`${target}a`]?.[name] ?? plain) : plain;
    if (best === plain) return sign(plain);
    return `${sign(best)} with ${target}a${plain === false ? "" : ` otherwise ${sign(plain)}`}`;
  };
  for (const [vendor, width, height] of [["AMD", 53, 97], ["NVIDIA", 21, 34], ["Intel", 27, 14]]) {
    if (vendor !== "AMD") await page.getByRole("button", { name: vendor, exact: true }).click();
    await eventually(async () => assert.equal((await targets(page, "Capability matrix")).length, width));
    const columns = await targets(page, "Capability matrix");
    const names = await group(page, "Capability matrix").locator("tbody th .code").allTextContents();
    assert.equal(names.length, height);
    const expected = names.map((name) => columns.map((target) => gpuCell(target, name)));
    assert.deepEqual(await cells(group(page, "Capability matrix")), expected);
  }
});

pageTest("a filter finds words, and puts the GPUs that say yes in view", async (page) => {
  await page.setViewportSize({ width: 1280, height: 800 });
  await showTab(page, "Capabilities");
  await page.getByRole("button", { name: "NVIDIA", exact: true }).click();
  const matrix = group(page, "Capability matrix");
  for (const [filter, name, count] of [["TMA", "bulk_copy", 7], ["wgmma", "wgmma", 1], ["setmax", "setmaxnreg", 7]]) {
    await matrix.evaluate((box) => box.scrollTo(box.scrollWidth, 0));
    await page.getByLabel("Filter capabilities").fill(filter);
    await eventually(async () => assert.deepEqual(await matrix.locator("tbody th .code").allTextContents(), [name]));
    const left = await matrix.locator("thead th").first().evaluate((heading) => heading.getBoundingClientRect().right);
    const boxes = await matrix.locator("td.good").evaluateAll((yeses) => yeses.map((yes) => yes.getBoundingClientRect().toJSON()));
    assert.equal(boxes.length, count);
    assert.deepEqual(boxes.filter((box) => box.left < left - 1 || box.right > 1280), []);
  }
});

pageTest("occupancy says when the descriptor overrules the metadata", async (page, context) => {
  // This kernel is a stub, and so has an occupancy only in a report without its code.
  const folder = scratch(context, { "report.json": kernscope("--json", corpus("verdicts/tensile-gfx942.hsaco")) });
  await open(page, `${folder}/report.json`);
  await showTab(page, "Resources");
  await page.getByRole("strong").getByText("1 wave per SIMD (13%), limited by VGPRs.").waitFor();
  await page.getByText("The metadata counts 256 VGPRs, but the hardware allocates the 512").waitFor();
});

pageTest("a link keeps the picked columns and the filters", async (page) => {
  await showTab(page, "Capabilities");
  await page.getByText("Pick columns").click();
  await page.getByRole("button", { name: "None" }).click();
  await page.getByLabel("gfx90a CDNA 2").check();
  await page.getByLabel("gfx942 CDNA 3").check();
  await page.getByLabel("Only rows that differ").check();
  await page.getByLabel("Show each row’s evidence").check();
  await page.getByLabel("Filter capabilities").fill("HasMFMA_fp8");
  await page.reload();
  assert.deepEqual(await cells(group(page, "Capability matrix")), [["–", "✓"]]);
  await page.getByText("llvm-mc accepts v_mfma_f32_16x16x32_fp8_fp8").waitFor();
});

pageTest("gaps come first, and a GPU gets a verdict that links to its kernels", async (page) => {
  await open(page, mixed);
  await showTab(page, "Capabilities");
  assert.deepEqual((await cells(group(page, "Coverage"))).slice(0, 2), [["✓", "✕ missing", "✓"], ["✓", "✓", "✓"]]);
  assert.deepEqual(await targets(page, "Capability matrix"), ["gfx90a", "gfx950", "gfx1100"]);

  await page.getByLabel("Will it run on").fill("mi355y");
  await page.getByRole("button", { name: "MI355X" }).click();
  const answer = page.getByRole("region", { name: "Will it run" });
  await answer.getByText("Built for gfx950, with gaps: 1 of 3 kernels is missing.").waitFor();
  await answer.getByText("--offload-arch=gfx950").waitFor();
  await answer.getByRole("link", { name: "fill" }).click();
  await page.getByRole("heading", { name: "fill" }).waitFor();
  await page.getByText(/CDNA 2: MI210, MI250|RDNA 3: RX 7900/).waitFor();
});

pageTest("each generation has the command's verdict, and its card gives the reasons", async (page) => {
  await open(page, mixed);
  await showTab(page, "Overview");
  const titles = { built: "✓ Built", unchecked: "? Unchecked", gaps: "! With gaps", not_built: "✕ Not built" };
  const { generations } = JSON.parse(kernscope("runs-on", "--json", "all", mixed));
  const cards = page.getByRole("list", { name: "AMD generations" });
  const expected = generations.map(({ verdict }) => titles[verdict]);
  await eventually(async () => assert.deepEqual(await cards.locator(".word").allTextContents(), expected));
  await cards.getByRole("button", { name: "CDNA 4" }).click();
  await page.getByText("Built for gfx950, with gaps").waitFor();
});

pageTest("a listing can be pasted or dropped, and only its GPU enters the address", async (page, context) => {
  const listing = (name) => `GPU 0: ${name} (UUID: GPU-5d5ba0d6-d33d-2b2c-524d-9e3d8d2b8a77)\r\n`.repeat(2);
  await open(page, corpus("nvidia/spaces-sm_80.ptx"));
  await showTab(page, "Overview");
  await page.getByLabel("Will it run on").fill(listing("NVIDIA GeForce RTX 4090"));
  await page.getByText("Built for sm_89").waitFor();
  assert.doesNotMatch(page.url(), /UUID/);
  await drop(page, join(scratch(context, { "gpus.txt": listing("Tesla T4") }), "gpus.txt"));
  await page.getByText("Not built for sm_75").waitFor();
});

pageTest("a shader is unchecked until a Vulkan device is dropped or pasted", async (page) => {
  const device = corpus("vulkan-devices/lavapipe-22.json");
  await open(page, corpus("verdicts/ray-query.spv"));
  await showTab(page, "Capabilities");
  await page.getByText("Unchecked: this code is not built for a particular GPU").waitFor();
  await drop(page, device);
  await page.getByText("It cannot run on llvmpipe").waitFor();
  await page.getByRole("button", { name: "Choose another GPU" }).click();
  await page.getByLabel("Will it run on").fill(readFileSync(device, "utf8"));
  await page.getByText("It cannot run on llvmpipe").waitFor();
});

pageTest("shaders are held against Vulkan's features and minimums", async (page) => {
  await open(page, corpus("capabilities/demanding.spv"), corpus("spirv/vulkan/matrices.spv"));
  await showTab(page, "Capabilities");
  const [push] = await cells(group(page, "Against Vulkan's minimums"));
  assert.deepEqual(push.slice(1, 4), ["maxPushConstantsSize", "132", "128"]);
  assert.match(push[5], /^demanding/);
  const halves = (await cells(group(page, "What the modules declare"))).find((row) => row[0] === "Float16");
  assert.match(halves.join("|"), /^Float16\|Vulkan\|shaderFloat16.*\|1\|demanding/);
});

pageTest("occupancy follows the block size and dynamic shared memory", async (page) => {
  await open(page, corpus("nvidia/resources-sm_80-cuda129.cubin"));
  await page.getByRole("searchbox").fill("dynamic_shared");
  await page.getByRole("heading", { name: "dynamic_shared" }).waitFor();
  await showTab(page, "Resources");
  await page.getByRole("strong").getByText("8 blocks per SM (100%)").waitFor();
  await page.getByLabel("Threads per block").fill("8x8");
  await page.getByLabel("Dynamic shared memory").fill("40k");
  await page.getByRole("strong").getByText("4 blocks per SM (13%), limited by shared memory.").waitFor();
  await page.getByLabel("Dynamic shared memory").fill("200k");
  await page.getByRole("strong").getByText("It cannot launch: it needs 204,800 bytes").waitFor();
});
