// The npm package, as someone who installs it meets it.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { corpus, kernscope, launchBrowser, root, samples, scratch, serveSite } from "./support.js";

const sample = corpus("nvidia/zstd.fatbin");

test("the packed package installs, reads a file in Node and in a browser, and has true types", async (context) => {
  const folder = scratch(context, { "package.json": '{ "type": "module" }', "index.html": "" });
  const run = (command, ...args) => execFileSync(command, args, { cwd: folder, encoding: "utf8" });
  // The wasm is built already.
  const archive = run("npm", "pack", "--silent", "--ignore-scripts", root).trim();
  run("npm", "install", "--offline", "--no-audit", "--silent", `./${archive}`);
  const expected = JSON.parse(kernscope("--json", sample));

  const program = `import { inspect } from "kernscope"; import { readFileSync } from "node:fs";
    console.log(JSON.stringify(await inspect(readFileSync(process.argv[1]))));`;
  assert.deepEqual(JSON.parse(run("node", "--input-type=module", "-e", program, sample)), expected);

  const [site, browser] = await Promise.all([serveSite(folder), launchBrowser()]);
  context.after(() => browser.close().then(site.close));
  const page = await browser.newPage();
  await page.goto(site.url);
  await page.setContent("<input type=file>");
  await page.locator("input").setInputFiles(sample);
  const inBrowser = (url) => import(url).then(({ inspect }) => inspect(document.querySelector("input").files[0]));
  assert.deepEqual(await page.evaluate(inBrowser, `${site.url}node_modules/kernscope/www/api/browser.js`), expected);

  // A key that the types lack is an error in an object literal.
  const builds = [corpus("builds/old.hipfb"), corpus("builds/new.hipfb")];
  const allowList = join(root, "tests/stored/allow-list-1.txt");
  const cut = join(folder, "cut");
  writeFileSync(cut, Buffer.concat([readFileSync(builds[0]), readFileSync(builds[1]).subarray(0, -100)]));
  const commands = {
    Report: [...samples(), cut].map((input) => ["--code", input]),
    Findings: [corpus(""), sample, cut].map((input) => ["findings", input]),
    Sizes: ["template", "target", "library", "module", "kernel", "duplicates"].map((by) => ["size", "--by", by, cut, sample]),
    RunsOn: ["RTX 4090", "MI300X", "dg2"].flatMap((gpu) => [corpus(""), sample, cut].map((input) => ["runs-on", gpu, input, "--all"])),
    Generations: [corpus(""), corpus("spirv/vulkan"), cut].map((input) => ["runs-on", "all", input]),
    Comparison: [builds, builds.toReversed(), [...builds, "--allow", allowList], [builds[1], cut]].map((args) => ["diff", ...args]),
  };
  const constants = Object.entries(commands).flatMap(([type, runs]) =>
    runs.map((args, index) => `export const a${type}${index}: kernscope.${type} = ${kernscope(...args, "--json")};`),
  );
  writeFileSync(join(folder, "reports.ts"), `import type * as kernscope from "kernscope";\n${constants.join("\n")}`);
  const check = spawnSync(join(root, "node_modules/.bin/tsc"), ["--noEmit", "--strict", "--module", "nodenext", "reports.ts"], { cwd: folder, encoding: "utf8" });
  assert.equal(check.status, 0, check.stdout.slice(0, 2000));
});
