// Every view, held to axe-core's rules in light and dark, and to the width of a phone.

import assert from "node:assert/strict";
import axe from "axe-core";
import { corpus, open, pageTests, showTab } from "./support.js";

const pageTest = pageTests();

async function check(page, view) {
  await page.waitForFunction(() => !document.querySelector("[aria-busy=true], [role=progressbar]"));
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of [["light", 1440], ["dark", 390]]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const { violations } = await page.evaluate(() => window.axe.run({ iframes: false, resultTypes: ["violations"] }));
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    assert.deepEqual(serious.map(({ id, nodes }) => `${view}, ${colorScheme}: ${id}: ${nodes[0].html.slice(0, 200)}`), []);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${view} is too wide for ${width}`);
  }
}

async function checkTabs(page, ...names) {
  for (const name of names) {
    await showTab(page, name);
    await check(page, name);
  }
}

pageTest("the views that need no file", async (page, context, { site }) => {
  await checkTabs(page, "Kernels", "Capabilities", "Compare", "Planners");
  await page.getByRole("tablist", { name: "Planners" }).getByRole("tab").last().click();
  await check(page, "the other planner");
  await page.goto(`${site.url}manual/docs/compare.html`);
  await check(page, "the manual");
});

pageTest("the views of a library", async (page) => {
  await open(page, corpus("builds/old.hipfb"), corpus("amdhsa/broken/truncated.hsaco"));
  await checkTabs(page, "Arguments", "Buffers", "Resources", "Metadata", "Overview", "Capabilities", "Compare");
  await page.getByRole("tabpanel").locator("input[type=file]").first().setInputFiles(corpus("builds/new.hipfb"));
  await page.getByRole("region", { name: "New" }).waitFor();
  await check(page, "a comparison");
});

pageTest("the views of a shader", async (page) => {
  await open(page, corpus("spirv/vulkan/layouts.spv"));
  await checkTabs(page, "Buffers", "Capabilities");
});
