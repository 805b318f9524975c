// A dump beside a layout, shown as the values that the GPU will see.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { copy, corpus, drop, eventually, kernscope, open, openShare, pageTests, scratch, showTab, withClipboard } from "./support.js";

const pageTest = pageTests();
const launch = (name) => corpus(`dumps/launch/${name}`);
const hexOf = (name) => readFileSync(launch(name)).toString("hex");
const box = (page) => page.getByRole("region", { name: "My bytes" });
const row = (page, name) => page.locator(".fields tr").filter({ has: page.getByRole("button", { name, exact: true }) });
const shows = (locator, text) => eventually(async () => assert.equal(await locator.locator(".my-value").textContent(), text));
const cell = (page, label) => page.locator(".cell").filter({ has: page.getByText(label, { exact: true }) });

async function paste(page, text) {
  if (!(await box(page).count())) await page.getByRole("button", { name: "My bytes…" }).click();
  await box(page).getByLabel("Dump").fill(text);
}

pageTest("a pasted dump gives the cells and rows the values that the command gives", async (page) => {
  await open(page, launch("blend.hsaco"));
  await paste(page, hexOf("blend.bin"));
  await box(page).getByText("No hints.").waitFor();
  await shows(cell(page, "scale"), "0.1");
  await shows(cell(page, "p.wide, wrap"), "1000000, true");
  const { values } = JSON.parse(kernscope("values", "--json", launch("blend.hsaco"), "blend", launch("blend.bin")));
  for (const { name, value } of values) {
    await page.getByLabel("Go to offset").fill(name);
    await page.locator(".readout").getByText(` = ${value}`, { exact: true }).waitFor();
  }
  await shows(row(page, "shift"), "-33");
});

pageTest("a hint marks its cell, and leads to its row", async (page) => {
  await open(page, launch("blend.hsaco"));
  const bytes = readFileSync(launch("blend.bin"));
  bytes.writeDoubleLE(0.125, 0x18);
  await paste(page, bytes.toString("hex"));
  await row(page, "tail").getByText("it is the double 0.125").waitFor();
  assert.deepEqual(await page.locator(".cell.hinted .my-value").allTextContents(), ["0", "00 00 c0 3f"]);
  await box(page).getByRole("button", { name: "tail" }).click();
  await page.locator(".fields tr.chosen").getByText("tail").waitFor();
});

pageTest("each buffer keeps its own dump, and an open reading can be chosen", async (page) => {
  await open(page, launch("scene.spv"));
  await paste(page, "0000003f 000000c1");
  await box(page).getByRole("button", { name: "Read as bytes in memory order" }).click();
  await shows(row(page, "shift"), "0.5, -8");
  await page.getByRole("button", { name: "scene", exact: true }).click();
  await box(page).waitFor({ state: "hidden" });
  await paste(page, "00 01\n02 zz");
  await box(page).getByRole("alert").getByText("line 2: “zz” is not hex").waitFor();
  await paste(page, hexOf("scene.bin"));
  await shows(cell(page, "by_rows, row 2"), "12, 22");
  await showTab(page, "Overview");
  await showTab(page, "Kernels");
  await page.getByRole("button", { name: "push", exact: true }).click();
  await shows(row(page, "shift"), "0.5, -8");
  await open(page, launch("scene.spv"));
  await page.getByRole("button", { name: "My bytes…" }).click();
  assert.equal(await box(page).getByLabel("Dump").inputValue(), "");
});

pageTest("a dump that is dropped anywhere leaves the binary open, and a binary still opens", async (page, context) => {
  const folder = scratch(context, { "args.txt": "00 10 00 44 3a 7f 00 00\n", "short.bin": Buffer.alloc(8) });
  await open(page, launch("blend.hsaco"));
  await row(page, "out").waitFor();
  for (const [path, value] of [
    [launch("blend.bin"), "0x7f3a44000000"],
    [join(folder, "args.txt"), "0x7f3a44001000"],
    [join(folder, "short.bin"), "null"],
  ]) {
    await drop(page, path);
    await shows(row(page, "out"), value);
  }
  await box(page).locator("input[type=file]").setInputFiles(launch("blend.bin"));
  await shows(row(page, "n"), "-4096");
  await drop(page, launch("scene.spv"));
  await row(page, "shift").waitFor();
});

pageTest(
  "the bytes enter only the link that is asked to hold them",
  async (page) => {
    await open(page, launch("blend.hsaco"));
    await openShare(page);
    const before = await copy(page, "Copy link to this layout");
    const address = page.url();
    await paste(page, hexOf("blend.bin"));
    await shows(row(page, "n"), "-4096");
    assert.equal(page.url(), address);
    await openShare(page);
    assert.equal(await copy(page, "Copy link to this layout"), before);
    await openShare(page);
    const link = await copy(page, "Copy link with my bytes");
    await page.goto("about:blank");
    await page.goto(link);
    await shows(row(page, "n"), "-4096");
  },
  withClipboard,
);
