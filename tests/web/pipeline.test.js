// Whether a pipeline's stages agree: at a drop, on the Overview, and for shaders that the user picks.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { cells, copy, corpus, drop, kernscope, open, pageTests, scratch, showTab, withClipboard } from "./support.js";

const pageTest = pageTests();
const shaders = (name) => ["vert", "frag"].map((stage) => corpus(`pipelines/${name}/${stage}.spv`));
const bar = (page) => page.getByRole("region", { name: "Pipeline check" });
const verdict = (page, name) => page.getByRole("heading", { name });

pageTest("a drop of two stages is checked at once, as the command checks them", async (page) => {
  const expected = JSON.parse(kernscope("check-pipeline", "--json", ...shaders("tangled")));
  await open(page, ...shaders("tangled"));
  await bar(page).getByText(expected.headline).waitFor();
  assert.equal(await page.getByRole("button", { name: "Compare them as two builds" }).count(), 0);

  await showTab(page, "Overview");
  await page.getByRole("region", { name: "Findings" }).getByText("takes vec4 tangent").waitFor();
  assert.equal(await page.getByText("no fault").count(), 0);

  await bar(page).getByRole("link").click();
  await verdict(page, expected.headline).waitFor();
  const shown = await page.getByRole("group", { name: "Problems" }).locator("li p").allTextContents();
  assert.deepEqual(shown, expected.problems.map((problem) => problem.text));
});

pageTest(
  "the merged sets are shown and copied",
  async (page) => {
    await open(page, ...shaders("plain"));
    await showTab(page, "Pipeline");
    await verdict(page, "The vertex and fragment shaders agree.").waitFor();
    assert.deepEqual(await cells(page.getByRole("group", { name: "Descriptor sets" })), [
      ["0", "0", "uniform buffer", "1", "68", "vertex, fragment", "frame", ""],
      ["1", "0", "combined image sampler", "1", "", "fragment", "albedo", ""],
    ]);
    const table = await copy(page, "Copy as a table");
    assert.ok(table.includes("| 0 | 0 | uniform buffer | 1 | 68 | vertex, fragment | frame |\n"), table);
    assert.ok(table.includes("| 64 | 16 | fragment |\n"), table);
  },
  withClipboard,
);

pageTest("among many shaders the user picks, and Back undoes a pick", async (page, context) => {
  const files = ["plain", "tangled"].flatMap((name) =>
    ["vert", "frag"].map((stage) => [`${name}.${stage}.spv`, readFileSync(corpus(`pipelines/${name}/${stage}.spv`))]),
  );
  await open(page, scratch(context, Object.fromEntries(files)));
  await showTab(page, "Overview");
  await page.getByRole("link", { name: "choose a pipeline’s shaders" }).click();
  assert.equal(await bar(page).count(), 0);
  // The first pick brings the files of the same name.
  await page.getByLabel("vertex shader").selectOption({ index: 1 });
  await verdict(page, "shaders agree.").waitFor();
  await page.getByLabel("fragment shader").selectOption({ index: 2 });
  await verdict(page, "shaders disagree").waitFor();
  await page.goBack();
  await verdict(page, "shaders agree.").waitFor();
});

pageTest("one module's entry points are a pipeline, and nothing of it stays for the next file", async (page) => {
  await open(page, corpus("pipelines/one-module/all.spv"));
  await bar(page).getByText("disagree: 1 fault.").waitFor();
  await open(page, corpus("pipelines/plain/vert.spv"));
  await page.getByRole("grid", { name: "Kernels" }).waitFor();
  assert.equal(await bar(page).count(), 0);
  assert.equal(await page.getByRole("tab", { name: "Pipeline" }).count(), 0);
});

pageTest("a damaged stage gives no verdict", async (page, context) => {
  const folder = scratch(context, { "geom.spv": readFileSync(corpus("pipelines/geometry/geom.spv")).subarray(0, 200) });
  await open(page, ...shaders("plain"), `${folder}/geom.spv`);
  await bar(page).getByText("geom.spv could not be read in full").waitFor();
});

pageTest("the next file does not open on the Pipeline view", async (page) => {
  await open(page, ...shaders("plain"));
  await showTab(page, "Pipeline");
  await verdict(page, "shaders agree.").waitFor();
  await drop(page, corpus("layouts/apply.cubin"));
  await page.getByRole("grid", { name: "Kernels" }).getByText("apply").first().waitFor();
});
