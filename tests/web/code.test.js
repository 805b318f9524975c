// What the code reads and uses: in the layouts, the table, the Overview and a verdict.

import assert from "node:assert/strict";
import { join } from "node:path";
import { cells, corpus, eventually, open, pageTests, scratch, showTab } from "./support.js";

const pageTest = pageTests();
const table = (page) => page.getByRole("grid", { name: "Kernels" });
const detail = (page) => page.getByRole("region", { name: "Chosen kernel" });
const hopper = corpus("code/nvidia/hopper-sm_90a.cubin");

/** Types a filter, and waits until the table has these names. */
async function filterTo(page, filter, expected) {
  await page.getByRole("searchbox").fill(filter);
  await eventually(async () => assert.deepEqual((await cells(table(page))).map(([name]) => name).sort(), expected));
}

pageTest("arguments that are never read are hollow, and say so", async (page) => {
  await open(page, corpus("code/nvidia/unused-sm_120.cubin"));
  await filterTo(page, "unused_parameter", ["unused_parameter"]);
  await eventually(async () => assert.deepEqual(await detail(page).locator(".cell.never-read").allTextContents(), ["arg 1", "arg 3"]));
  assert.equal(await detail(page).locator(".use-legend").textContent(), "12 read12 never read");
  assert.equal(await detail(page).getByRole("row").filter({ hasText: "never read" }).count(), 2);
});

pageTest("an indexed argument may be read, with the reason", async (page) => {
  await open(page, corpus("code/amd/assembly-gfx942.hsaco"));
  await filterTo(page, "unbounded_in_a_loop", ["unbounded_in_a_loop"]);
  await detail(page).getByRole("heading", { name: "unbounded_in_a_loop" }).waitFor();
  assert.equal(await detail(page).locator(".cell.never-read").count(), 0);
  await open(page, corpus("code/nvidia/indexed-sm_100.cubin"));
  await detail(page).locator(".use-legend", { hasText: /may be read.+\./ }).waitFor();
});

pageTest("a shader's dead push constants are marked", async (page) => {
  await open(page, corpus("code/spirv/members.spv"));
  await showTab(page, "Buffers");
  const hollow = detail(page).locator(".layout").first().locator(".cell.never-read");
  await eventually(async () => assert.deepEqual(await hollow.allTextContents(), ["unused_flags", "unused_gain"]));
});

pageTest("a kernel says what it uses, and which GPU lacks that", async (page) => {
  await open(page, hopper);
  await filterTo(page, "uses:tma", ["bulk_store", "tensor_load"]);
  await filterTo(page, "uses:tma bulk_store", ["bulk_store"]);
  await detail(page).getByRole("link", { name: /bulk copy \(TMA\).* \(1\)/ }).click();
  await detail(page).getByText(/It uses bulk copy \(TMA\).*, which the .+ lacks\./).waitFor();
});

pageTest("the Overview counts the kernels that use tensor cores, and the table marks them", async (page) => {
  await open(page, hopper);
  await showTab(page, "Overview");
  await page.getByRole("region", { name: "What its code uses" }).getByRole("link", { name: "6 kernels" }).click();
  await eventually(async () => assert.deepEqual((await cells(table(page))).map(([, uses]) => uses), Array(6).fill("tensor")));
});

pageTest("stubs are marked, and counted apart in a verdict that they do not fail", async (page) => {
  await open(page, corpus("code/stubs/stubs-sm_75.cubin"));
  await filterTo(page, "is:stub with", ["stub_with_call", "stub_with_stack"]);
  await detail(page).getByRole("link", { name: "sm_75 stub" }).waitFor();
  await showTab(page, "Capabilities");
  await page.getByLabel("Will it run on").fill("T4");
  await page.getByText("Built for sm_75: 6 of 12 kernels have native code; 6 of 12 kernels are stubs.").waitFor();
});

pageTest("code that is not read is named", async (page) => {
  await open(page, corpus("intel/basic.skl.22.zebin"));
  await table(page).getByRole("gridcell", { name: "not read" }).first().waitFor();
  await showTab(page, "Overview");
  await page.getByText("is not read, so stubs and unread bytes are not looked for").waitFor();
});

pageTest("reading the code can be stopped, and started again", async (page, context) => {
  const body = "add.f64 %fd1, %fd1, %fd1;\n".repeat(1_000_000);
  const folder = scratch(context, { "long.ptx": `.version 8.0\n.target sm_80\n.entry sum() {\n${body}ret;\n}\n` });
  // A click from outside the page could come after the reading has ended.
  await page.evaluate(() => {
    const observer = new MutationObserver(() => {
      const stop = document.querySelector(".code-sign button");
      if (stop) observer.disconnect();
      stop?.click();
    });
    observer.observe(document.body, { childList: true, subtree: true });
  });
  await open(page, join(folder, "long.ptx"));
  await showTab(page, "Kernels");
  await page.getByRole("searchbox").fill("uses:fp64");
  await page.getByText("The code has not been read.").waitFor();
  await page.getByRole("button", { name: "Read the code" }).click();
  await filterTo(page, "uses:fp64", ["sum"]);
});

pageTest("a kernel opens on a build that works, and its targets are in order", async (page, context) => {
  const build = (target, body) => `.version 8.0\n.target ${target}\n.entry fill(.param .u64 out) {\n${body}ret;\n}\n`;
  const store = "ld.param.u64 %rd1, [out]; st.global.u32 [%rd1], 1;\n";
  await open(page, scratch(context, { "a.ptx": build("sm_90", store), "b.ptx": build("sm_75", ""), "c.ptx": build("sm_80", "") }));
  await showTab(page, "Kernels");
  const chips = detail(page).locator("a.chip");
  await eventually(async () => assert.deepEqual(await chips.allTextContents(), ["sm_75 PTX stub", "sm_80 PTX stub", "sm_90 PTX"]));
  await open(page, scratch(context, { "a.ptx": build("sm_75", ""), "b.ptx": build("sm_90", store) }));
  await showTab(page, "Kernels");
  await detail(page).locator('a.chip[aria-current="true"]', { hasText: "sm_90" }).waitFor();
});
