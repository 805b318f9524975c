// The main path in Firefox. Playwright drives only its own build of it, hence Puppeteer.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { corpus, eventually, kernscope, scratch, serveSite } from "./support.js";

const executablePath = process.env.FIREFOX;

test("Firefox opens, shows and exports a library", { skip: !executablePath && "Firefox is not installed" }, async (context) => {
  const downloads = scratch(context);
  const extraPrefsFirefox = { "browser.download.folderList": 2, "browser.download.dir": downloads };
  const [site, browser] = await Promise.all([serveSite(), puppeteer.launch({ browser: "firefox", executablePath, extraPrefsFirefox })]);
  context.after(() => browser.close().then(site.close));
  const page = await browser.newPage();
  const shows = (selector, text) => page.waitForSelector(`${selector}::-p-text(${JSON.stringify(text)})`);
  await page.setViewport({ width: 1440, height: 860 });
  await page.goto(site.url);

  const library = corpus("amdhsa/containers/libthree-bundles.so");
  await (await page.waitForSelector("input[type=file]")).uploadFile(library);
  await shows("[role=status]", "6 modules, 6 kernels");
  await page.type("[role=searchbox]", "double");
  await shows("h2", "scale<double>");
  await shows(".cell ", "grid_dims");
  await page.click("#tab-capabilities");
  await shows("[role=tabpanel] ", "HasMFMA");

  await (await shows("button", "Export JSON")).click();
  const saved = join(downloads, "libthree-bundles.so.json");
  await eventually(() => assert.equal(readFileSync(saved, "utf8"), kernscope("--json", library)));
});
