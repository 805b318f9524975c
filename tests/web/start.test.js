// The Start view's questions and samples, and what the page suggests for a file without GPU code.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { corpus, open, pageTests, root, scratch } from "./support.js";

const pageTest = pageTests();
const close = (page) => page.getByRole("button", { name: "Close the file" }).click();

pageTest("each question opens a sample on its answer, and closing it leads back", async (page) => {
  const answers = {
    "Will this wheel run on my GPU?": page.getByRole("list", { name: "NVIDIA generations" }),
    "Why does my struct read wrong?": page.getByText("color is at 16 on the GPU and at 12 on the host"),
    "What changed between two builds?": page.getByText(/\d+ regressions/).first(),
    "Do my shader stages agree?": page.getByRole("heading", { name: "The vertex and fragment shaders disagree" }),
    "Which byte is which argument?": page.getByRole("region", { name: "Arguments" }),
    "What limits my kernel’s occupancy?": page.getByRole("region", { name: "Occupancy" }).getByRole("strong").getByText("limited by VGPRs"),
    "Where do my constants live?": page.getByRole("group", { name: "Buffers" }),
  };
  const questions = page.getByRole("group", { name: "Questions" }).getByRole("button");
  assert.equal(await questions.count(), Object.keys(answers).length);
  for (const [question, answer] of Object.entries(answers)) {
    await questions.filter({ hasText: question }).click();
    await answer.waitFor();
    await close(page);
  }
});

pageTest("each vendor's samples open, those of buffers on Buffers", async (page) => {
  const samples = page.getByRole("group", { name: / samples$/ }).getByTitle("Open the sample");
  const titles = await samples.allTextContents();
  assert.ok(titles.length > 0);
  for (const title of titles) {
    await samples.getByText(title).click();
    await page.getByRole("region", { name: "Chosen kernel" }).locator(".cell").first().waitFor();
    await page.getByRole("tab", { name: /buffer/i.test(title) ? "Buffers" : "Arguments", selected: true }).waitFor();
    assert.equal(await page.getByRole("alert").count(), 0);
    await close(page);
  }
});

pageTest("a file without GPU code gets a next step that fits it", async (page, context) => {
  const folder = scratch(context, { empty: "", "kernel.cu": "__global__ void f() {}" });
  const cases = [
    [join(folder, "empty"), /is empty.*Check that the build or the download finished/],
    [join(root, "docs/images/arguments.png"), /image\/png.*Open a compiled GPU binary/],
    [corpus("host/blocks-gcc"), /a host program.*may be in another library/],
    [join(folder, "kernel.cu"), /compile it with nvcc -c or hipcc -c\. *$/],
  ];
  for (const [path, words] of cases) {
    await open(page, path);
    assert.match(await page.getByRole("alert").textContent(), words);
  }
});

pageTest("a cut file says that its table is only a part, and what to do", async (page, context) => {
  const cut = readFileSync(corpus("amdhsa/containers/libthree-bundles.so")).subarray(0, 30000);
  await open(page, join(scratch(context, { cut }), "cut"));
  assert.match(await page.getByRole("alert").textContent(), /only the part that could be read\. Download or copy the file again/);
  await page.getByRole("region", { name: "Arguments" }).waitFor();
});
