// What the page tells an application about a shader: ranges, strides, uniforms and specialised sizes.

import assert from "node:assert/strict";
import { cells, corpus, open, pageTests, showTab } from "./support.js";

const pageTest = pageTests();

pageTest("push constants show their range", async (page) => {
  await open(page, corpus("layouts/fade.spv"));
  await page.getByText("Its range for vkCmdPushConstants has offset 64 and size 8.").waitFor();
});

pageTest("a struct behind a pointer shows its stride", async (page) => {
  await open(page, corpus("layouts/lamps.spv"));
  await page.getByRole("button", { name: "Lamp_std430", exact: true }).click();
  await page.getByText("it has a stride of 32 bytes").waitFor();
});

pageTest("OpenGL's uniforms have their locations", async (page) => {
  await open(page, corpus("layouts/gl.spv"));
  await page.getByText("atomic counter at offset 4").waitFor();
  assert.deepEqual(await cells(page.getByRole("group", { name: "OpenGL uniforms" })), [
    ["3", "view", "mat4"],
    ["7", "fade", "float[2]"],
  ]);
});

pageTest("a size at the specialisation defaults says so", async (page) => {
  await open(page, corpus("layouts/tiles.spv"));
  await showTab(page, "Resources");
  const tile = page.locator(".tiles > div", { hasText: "4,200" });
  await tile.getByText("At the defaults of the specialisation constants").waitFor();
});
