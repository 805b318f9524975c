// Intel's payloads on the grid, and the planner that predicts them.

import assert from "node:assert/strict";
import { corpus, open, pageTests, showTab } from "./support.js";

const pageTest = pageTests();
const region = (page, name) => page.getByRole("region", { name, exact: true });
const row = (page, text) => region(page, "Predicted").getByRole("row").filter({ hasText: text });

pageTest("a zebin's payload is marked, and agrees with the prediction from its own SPIR-V", async (page) => {
  await open(page, corpus("intel/structs.bmg.26.zebin"));
  await region(page, "Arguments").getByText("GRF +1; end of the inline data").waitFor();
  await page.getByRole("link", { name: "Compare with a prediction" }).click();
  await region(page, "Built for bmg").waitFor();
  await page.getByRole("link", { name: "Those of the built kernel" }).click();
  await page.getByText("The prediction agrees").waitFor();
  await page.getByLabel("Compiler").selectOption("1");
  await page.getByText("The prediction differs").waitFor();
  await page.goBack();
  await page.getByText("The prediction agrees").waitFor();
  assert.equal(await page.getByLabel("Compiler").inputValue(), "2");
});

pageTest("a SPIR-V kernel starts from the implicit arguments that its code uses", async (page) => {
  await open(page, corpus("intel/predict-mixed.spv"));
  await page.getByRole("gridcell", { name: /^sizes/ }).click();
  await page.getByRole("heading", { name: /^sizes/ }).waitFor();
  await page.getByRole("link", { name: "Predict Intel’s payload" }).click();
  await row(page, "DATA_PARAMETER_WORK_DIMENSIONS").waitFor();
  await page.getByRole("checkbox", { name: "WORK_DIM", exact: true }).uncheck();
  await row(page, "DATA_PARAMETER_WORK_DIMENSIONS").waitFor({ state: "detached" });
});

pageTest("a signature is built without a file, and kept in the link", async (page) => {
  await showTab(page, "Planners");
  await showTab(page, "Intel payload");
  await page.getByRole("button", { name: "Add an argument" }).click();
  await page.getByLabel("Type of argument 4").fill("float5");
  assert.match(await page.getByRole("alert").innerText(), /not a scalar or vector type/);
  await page.getByLabel("Type of argument 4").fill("long4");
  await page.getByLabel("Argument order", { exact: true }).selectOption("curbe");
  await page.reload();
  await row(page, "long4").waitFor();
  await page.getByText("No real file confirms the CURBE order").first().waitFor();
});
