// The kernel table, the tabs of one kernel, and the Overview.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cells, corpus, download, drop, eventually, kernscope, open, pageTests, scratch, showTab } from "./support.js";

const pageTest = pageTests();
const library = corpus("amdhsa/containers/libthree-bundles.so");
const table = (page) => page.getByRole("grid", { name: "Kernels" });
const detail = (page) => page.getByRole("region", { name: "Chosen kernel" });
const names = async (page) => (await cells(table(page))).map(([name]) => name);
const hasNames = (page, expected) => eventually(async () => assert.deepEqual(await names(page), expected));
const shows = (page, name) => detail(page).getByRole("heading", { name, level: 2 }).waitFor();
const fields = (page) => cells(detail(page).locator("table.fields"));

pageTest("targets fold into one row, which filters and sorts", async (page) => {
  await open(page, library);
  await hasNames(page, ["fill", "scale<float>", "scale<double>"]);
  await shows(page, "fill");

  await page.getByRole("columnheader", { name: "VGPRs" }).click();
  await hasNames(page, ["scale<double>", "scale<float>", "fill"]);
  await page.keyboard.press("/");
  await page.keyboard.type("_Z5scaleIf target:gfx90a");
  await hasNames(page, ["scale<float>"]);
  assert.ok((await cells(table(page)))[0].includes("gfx90a:xnack-"));
  await shows(page, "scale<float>");

  await page.getByRole("searchbox").first().fill("vgrps>1");
  await page.getByText('there is no filter "vgrps"').waitFor();
});

pageTest("Back, Forward and a reopened link keep the view and the selection", async (page) => {
  await open(page, library);
  await table(page).getByText("scale<double>").click();
  await shows(page, "scale<double>");
  await detail(page).getByRole("link", { name: "gfx90a:xnack-" }).click();
  await showTab(page, "Metadata");
  await detail(page).getByText(".hip_fatbin > bundle 3 > gfx90a:xnack-").waitFor();
  await page.goBack();
  await page.getByRole("region", { name: "Arguments" }).waitFor();
  await page.goForward();
  await page.reload();
  await showTab(page, "Kernels");
  await open(page, library);
  await shows(page, "scale<double>");
  await detail(page).getByText(".hip_fatbin > bundle 3 > gfx90a:xnack-").waitFor();
});

pageTest("a name that is demangled late reaches the heading", async (page, context) => {
  await page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    const released = new Promise((release) => (window.release = release));
    Worker.prototype.postMessage = async function (order) {
      // Only the job that demangles the name holds it.
      if (order.job && new TextDecoder().decode(order.job).includes("_Z4lateIfEvv")) await released;
      post.call(this, order);
    };
  });
  await drop(page, join(scratch(context, { ptx: ".version 8.0\n.target sm_80\n.entry _Z4lateIfEvv() {}\n" }), "ptx"));
  await shows(page, "_Z4lateIfEvv");
  await page.evaluate(() => window.release());
  await shows(page, "late<float>");
});

pageTest("only the rows in view exist, and the keyboard reaches the last", async (page, context) => {
  const shader = readFileSync(corpus("spirv/vulkan/matrices.spv"));
  await open(page, join(scratch(context, { many: Buffer.concat([Buffer.of(1), ...Array(3000).fill(shader)]) }), "many"));
  assert.equal(await table(page).getAttribute("aria-rowcount"), "3001");
  assert.ok((await names(page)).length < 100);
  await table(page).press("End");
  const last = `at 0x${(1 + 2999 * shader.length).toString(16)} main`;
  await shows(page, last);
  const [row, view] = [await table(page).getByRole("row", { selected: true }).boundingBox(), await table(page).boundingBox()];
  assert.ok(row.y >= view.y && row.y + row.height <= view.y + view.height + 1);
});

pageTest("the arguments' bytes add up, and the grid and table are linked", async (page) => {
  await open(page, corpus("amdhsa/scale-v5-gfx940.hsaco"));
  const layout = page.getByRole("region", { name: "Arguments" });
  assert.match(await layout.locator(".toolbar").textContent(), /280 bytes20 declared:valuepointer50 hidden4 padding206 reserved/);
  const hidden = (await fields(page)).find((row) => row.includes("hidden_group_size_x"));
  assert.deepEqual(hidden.slice(0, 2), ["0x24", "2"]);
  assert.match(hidden.at(-1), /launcher must fill/);

  await layout.locator(".cell", { hasText: "grid_dims" }).click();
  assert.match(await layout.locator("tr.chosen").textContent(), /hidden_grid_dims/);
  await layout.getByRole("button", { name: "hidden_remainder_y" }).hover();
  assert.equal(await layout.locator(".cell.hovered").textContent(), "remainder_y");
  await layout.getByLabel("Go to offset").fill("0x41");
  await layout.getByText("0x41 is byte 1 of hidden_global_offset_x").waitFor();
});

pageTest("a shader opens on its buffers, with the rule behind each gap", async (page) => {
  await open(page, corpus("spirv/vulkan/layouts.spv"));
  const [first, gap, second] = await fields(page);
  assert.deepEqual([first.slice(0, 4), second.slice(0, 4)], [["0x00", "4", "a", "float"], ["0x10", "12", "b", "vec3"]]);
  assert.match(gap.at(-1), /std140 aligns a vec3 to 16/);
  await detail(page).getByRole("button", { name: "tight" }).click();
  await eventually(async () => assert.deepEqual((await fields(page))[1].slice(0, 3), ["0x04", "12", "b"]));
  assert.equal((await cells(page.getByRole("group", { name: "Descriptor sets" }))).length, 3);
  await showTab(page, "Arguments");
  await page.getByText("Shaders take no arguments").waitFor();
});

pageTest("an OpenCL kernel says that the driver places its arguments", async (page) => {
  await open(page, corpus("spirv/opencl/structs.llvm15.spv"));
  await page.getByText("the driver places the arguments").waitFor();
  assert.deepEqual((await fields(page))[0].slice(0, 4), ["+0x00", "12", "t", "Tail"]);
});

pageTest("a layout that depends on the target is flagged", async (page) => {
  await open(page, corpus("nvidia/hopper-sm_90a-cuda132.cubin"), corpus("nvidia/hopper-sm_103a-cuda132.cubin"));
  await table(page).getByTitle("The argument layout differs between targets").first().click();
  await detail(page).getByRole("group", { name: "Findings" }).locator("summary").click();
  await page.getByText("other offsets or sizes on sm_90a").waitFor();
  await showTab(page, "Resources");
  assert.deepEqual((await cells(page.getByRole("group", { name: "On each target" }))).map(([target]) => target), ["sm_103a", "sm_90a"]);
});

pageTest("a faulty cast is flagged, and the repaired module can be saved", async (page) => {
  await open(page, corpus("spirv/repair/local.spv"));
  assert.deepEqual((await download(page, "Save repaired module")).bytes, readFileSync(corpus("spirv/repair/local.repaired.spv")));
});

pageTest("metadata can be edited, and a wrong edit is refused by its key", async (page, context) => {
  const original = corpus("amdhsa/args-v5-gfx1100.hsaco");
  await open(page, original);
  await showTab(page, "Metadata");
  await page.getByRole("button", { name: "Edit metadata" }).click();
  assert.deepEqual((await download(page, "Save edited module")).bytes, readFileSync(original));

  const editor = page.getByLabel("Metadata as JSON");
  const notes = JSON.parse(await editor.inputValue());
  notes[0]["amdhsa.kernels"][0][".vgpr_count"] = "many";
  await editor.fill(JSON.stringify(notes));
  await page.getByRole("button", { name: "Save edited module" }).click();
  await page.getByRole("alert").filter({ hasText: ".vgpr_count" }).waitFor();

  notes[0]["amdhsa.kernels"][0][".vgpr_count"] = 3;
  await editor.fill(JSON.stringify(notes));
  const edited = join(scratch(context, { edited: (await download(page, "Save edited module")).bytes }), "edited");
  assert.deepEqual(JSON.parse(kernscope("metadata", edited)), notes);
});

pageTest("the Overview leads down to a compressed module, which can be saved", async (page, context) => {
  await open(page, corpus("amdhsa/containers/ccob3-zstd.hipfb"));
  await showTab(page, "Overview");
  await page.locator(".tree").getByRole("link").last().click();
  await showTab(page, "Metadata");
  const saved = join(scratch(context, { saved: (await download(page, "Save module")).bytes }), "saved");
  const [alone, inside] = [saved, corpus("amdhsa/containers/ccob3-zstd.hipfb")].map((path) => JSON.parse(kernscope("--json", path)).modules.at(-1));
  assert.deepEqual([alone.target, alone.kernels], [inside.target, inside.kernels]);
});
