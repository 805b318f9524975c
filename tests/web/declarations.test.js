// Pasting declarations: checking them, and naming a stripped kernel's bytes after them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { copy, corpus, drop, kernscope, open, openShare, pageTests, showTab, withClipboard } from "./support.js";

const pageTest = pageTests();
const cubin = corpus("layouts/apply.cubin");
const source = corpus("layouts/src/apply.cu");

async function openCheck(page) {
  await page.getByRole("button", { name: "Check my struct…" }).click();
  return page.getByRole("region", { name: "Check my struct" });
}

async function chooseKernel(page, name) {
  await page.getByRole("searchbox").fill(name);
  await page.getByRole("heading", { name }).waitFor();
}

pageTest("pasted text is checked as it is typed, for either ABI", async (page) => {
  await open(page, corpus("amdhsa/debug/kernels-dwarf5-gfx90a.hsaco"));
  await chooseKernel(page, "saxpy");
  const check = await openCheck(page);
  const field = check.getByLabel("C or C++ declarations");
  const text = "struct SaxpyArgs {\n  index_t n; float a; const float *x; float *y; };";
  await field.fill(text);
  await check.getByRole("alert").getByText("line 2: the type index_t is not known").waitFor();
  await field.fill(`typedef long index_t;\n${text}`);
  await check.getByText("SaxpyArgs does not match").waitFor();
  await check.getByLabel("Lay out for").selectOption("msvc");
  await check.getByText("SaxpyArgs matches the kernel's arguments.").waitFor();
  assert.doesNotMatch(page.url(), /index_t|SaxpyArgs/);
});

pageTest("a pasted source names the bytes, and is not checked against itself", async (page) => {
  await open(page, cubin);
  await chooseKernel(page, "apply");
  await page.getByRole("button", { name: "Paste your declarations" }).click();
  await page.getByLabel("C or C++ declarations").fill(readFileSync(source, "utf8"));
  await page.getByLabel("Go to offset").fill("p.dir.y");
  await page.getByText("0x2c is p.dir.y").waitFor();
  await page.getByText("The names are yours, from the signature of apply.").waitFor();
  const { comparisons } = JSON.parse(kernscope("check-struct", "--json", cubin, "apply", source));
  assert.equal(await page.locator(".verdict.unchecked strong").textContent(), comparisons[0].headline);

  await showTab(page, "Resources");
  await showTab(page, "Arguments");
  await page.getByText("0x2c is p.dir.y").waitFor();
  await open(page, corpus("layouts/sun.spv"));
  await page.getByRole("heading", { name: "main" }).waitFor();
  assert.equal(await page.getByText("your text").count(), 0);
});

pageTest("the values and the findings speak of the user's names", async (page) => {
  await open(page, corpus("dumps/launch/blend-stripped.hsaco"));
  const check = await openCheck(page);
  await check.locator("input[type=file]").setInputFiles(corpus("dumps/src/launch.hip"));
  await page.getByRole("group", { name: "Findings" }).getByText("never reads unused").waitFor({ state: "attached" });
  await page.getByRole("button", { name: "My bytes…" }).click();
  await page.getByLabel("Dump", { exact: true }).fill(`${"00 ".repeat(20)}00 00 20 40`);
  await page.getByRole("row", { name: /scale.*2\.5/ }).waitFor();
});

pageTest("of two structs that fit, the user chooses one", async (page) => {
  await open(page, cubin);
  await chooseKernel(page, "apply");
  const check = await openCheck(page);
  await check.getByLabel("C or C++ declarations").fill("struct A { float4 rows[5]; }; struct B { int4 cells[5]; };");
  await page.getByText("A and B fit alike").waitFor();
  await check.getByLabel("Host struct").selectOption("B");
  await page.getByLabel("Go to offset").fill("cells[1]");
  await page.getByText("0x20 is arg 1.cells[1]").waitFor();
});

pageTest("a chosen header goes into the field, and names a stripped shader's blocks", async (page) => {
  await open(page, corpus("declarations/scene-stripped.spv"));
  const check = await openCheck(page);
  await check.locator("input[type=file]").setInputFiles(corpus("declarations/scene.h"));
  await page.getByText("The names are yours, from render::Renderer::pushed").waitFor();
  assert.match(await check.getByLabel("C or C++ declarations").inputValue(), /MAX_LIGHTS/);
  await page.getByRole("button", { name: "uniform", exact: true }).click();
  await page.getByLabel("Go to offset").fill("lights[1].range");
  await page.getByText("0x6c is lights[1].range").waitFor();
});

pageTest("a Triton kernel has the names in its IR", async (page) => {
  await open(page, ...["cubin", "json", "ttir"].map((ending) => corpus(`triton/cache/double-sm_86/double.${ending}`)));
  await page.getByText("arguments from Triton's IR").waitFor();
  await page.getByLabel("Go to offset").fill("count");
  await page.getByText("0x10 is count").waitFor();
});

pageTest("a header and a dump that are dropped anywhere leave the binary open, with the values in view", async (page) => {
  await open(page, corpus("declarations/gather-gfx90a.hsaco"));
  await page.getByRole("button", { name: "Check my struct…" }).waitFor();
  await drop(page, corpus("declarations/src/gather.hip"));
  await page.getByText("The names are yours").waitFor();
  const check = page.getByRole("region", { name: "Check my struct" });
  await check.getByText("Both sides, member by member").waitFor();
  await page.getByRole("button", { name: "My bytes…" }).click();
  await check.waitFor({ state: "hidden" });
  await page.getByLabel("Dump", { exact: true }).fill(`${"00 ".repeat(32)}00 00 20 40`);
  const value = await page.locator(".cell").getByText("2.5", { exact: true }).boundingBox();
  assert.ok(value.y + value.height < page.viewportSize().height);
  await drop(page, corpus("dumps/src/params.h"));
  await check.waitFor();
  assert.match(await check.getByLabel("C or C++ declarations").inputValue(), /struct Vec3/);
});

for (const [binary, header, name] of [
  ["gather-gfx90a.hsaco", "src/gather.hip", "from the signature"],
  ["scene-stripped.spv", "scene.h", "render::Renderer::pushed"],
]) {
  pageTest(
    `the names for ${binary} enter only the link that is asked to hold them`,
    async (page) => {
      const link = async (label) => {
        await openShare(page);
        return copy(page, label);
      };
      await open(page, corpus(`declarations/${binary}`));
      const before = await link("Copy link to this layout");
      await drop(page, corpus(`declarations/${header}`));
      await page.getByText("The names are yours").waitFor();
      assert.equal(await link("Copy link to this layout"), before);
      const withNames = await link("Copy link with my names");
      await page.goto("about:blank");
      await page.goto(withNames);
      await page.getByText(name).waitFor();
    },
    withClipboard,
  );
}
