// A rebuilt file, and two builds that are dropped together, lead to their comparison.

import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { corpus, drop, open, pageTests, scratch } from "./support.js";

const pageTest = pageTests();
const oldBuild = readFileSync(corpus("builds/old.hipfb"));
const newBuild = readFileSync(corpus("builds/new.hipfb"));
const offer = (page) => page.getByRole("region", { name: "Offer to compare" });

async function acceptAndCheckSides(page) {
  await offer(page).getByRole("button", { name: "Compare" }).click();
  await checkSides(page);
}

/** The kernel `ninth` has 48 bytes of arguments in the old build, and 52 in the new. */
async function checkSides(page) {
  await page.getByRole("region", { name: "Old:" }).getByText("48 bytes").first().waitFor();
  await page.getByRole("region", { name: "New:" }).getByText("52 bytes").first().waitFor();
  assert.equal(await offer(page).count(), 0);
}

/** Opens the input, and leaves the page the time that it takes to copy a small one. */
async function openAndLinger(page, path) {
  await open(page, path);
  await page.waitForTimeout(1500);
}

for (const kind of ["file", "folder"]) {
  pageTest(`a ${kind} that was rebuilt in place is compared with the one before`, async (page, context) => {
    const folder = scratch(context, { "lib.hipfb": oldBuild });
    const input = kind === "file" ? join(folder, "lib.hipfb") : folder;
    await openAndLinger(page, input);
    await page.getByRole("searchbox").fill("ninth");
    writeFileSync(join(folder, "lib.hipfb"), newBuild);
    await drop(page, input);
    await offer(page).getByText("This is another build of").waitFor();
    assert.equal(await page.getByRole("searchbox").inputValue(), "ninth");
    await acceptAndCheckSides(page);
  });
}

pageTest("a large file that was overwritten says how to compare it next time", async (page, context, { errors }) => {
  const path = join(scratch(context, { large: oldBuild }), "large");
  truncateSync(path, 65e6);
  await open(page, path);
  writeFileSync(path, newBuild);
  await drop(page, path);
  await offer(page).getByText("use Export JSON before you rebuild").waitFor();
  assert.equal(await offer(page).getByRole("button", { name: "Compare" }).count(), 0);
  errors.length = 0;
});

pageTest("two files that are dropped together are compared, the older as the old build", async (page, context) => {
  const folder = scratch(context, { a: newBuild, b: oldBuild });
  utimesSync(join(folder, "b"), 1000, 1000);
  await open(page, join(folder, "a"), join(folder, "b"));
  await acceptAndCheckSides(page);
});

pageTest("so are two folders, and two files of one name", async (page, context) => {
  const folder = scratch(context);
  const builds = [join(folder, "v1"), join(folder, "v2")];
  for (const [index, build] of builds.entries()) {
    mkdirSync(build);
    writeFileSync(join(build, "lib.hipfb"), [oldBuild, newBuild][index]);
  }
  utimesSync(join(builds[0], "lib.hipfb"), 1000, 1000);
  for (const paths of [builds, builds.map((build) => join(build, "lib.hipfb"))]) {
    await open(page, ...paths);
    await acceptAndCheckSides(page);
  }
});

pageTest("two builds that are given to the Compare view are its two sides", async (page, context) => {
  const folder = scratch(context, { a: oldBuild, b: newBuild });
  await open(page, corpus("spirv/vulkan/layouts.spv"));
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.getByRole("button", { name: "Compare with" }).click()]);
  await chooser.setFiles([join(folder, "a"), join(folder, "b")]);
  await checkSides(page);
});

pageTest("nothing is offered for the same file again, or for two files of which one has no code", async (page, context) => {
  const folder = scratch(context, { "notes.md": "notes" });
  cpSync(corpus("builds/old.hipfb"), join(folder, "lib"));
  await open(page, join(folder, "lib"));
  await drop(page, join(folder, "lib"));
  await page.waitForTimeout(1000);
  assert.equal(await offer(page).count(), 0);
  await open(page, join(folder, "lib"), join(folder, "notes.md"));
  assert.equal(await offer(page).count(), 0);
});
