// The static site: the manual, hosted files, embedding and working offline.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { corpus, drop, open, pageTests, root, serveSite } from "./support.js";

const pageTest = pageTests();
const siteFiles = (ending) => readdirSync(join(root, "dist"), { recursive: true }).filter((name) => ending.test(name)).map((name) => join(root, "dist", name));
const withOfflineCache = { serviceWorkers: "allow" };
const shader = corpus("spirv/vulkan/layouts.spv");

/** Another origin on this machine, which serves one shader to anyone and counts its requests. */
async function otherHost(context) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.writeHead(200, { "access-control-allow-origin": "*", connection: "close" }).end(readFileSync(shader));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  context.after(() => server.close());
  return { host: `127.0.0.1:${server.address().port}`, requests };
}

test("the page and the JavaScript package run the same wasm, so the corpus tests of one hold for both", () => {
  const [ofPage, ...others] = siteFiles(/\.wasm$/);
  assert.deepEqual(others, []);
  assert.ok(readFileSync(ofPage).equals(readFileSync(join(root, "pkg/app_bg.wasm"))));
});

test("every link of the manual leads to a page and a heading", () => {
  for (const page of siteFiles(/^manual.*\.html$/)) {
    for (const [, path, heading] of readFileSync(page, "utf8").matchAll(/(?:href|src)="(?!https:)([^"#?]*)(?:#([^"]*))?"/g)) {
      const target = path ? join(dirname(page), path) : page;
      assert.ok(existsSync(target), `${page}: ${path}`);
      assert.ok(!heading || readFileSync(target, "utf8").includes(`id="${heading}"`), `${page}: ${path}#${heading}`);
    }
  }
});

pageTest("the viewer and the manual lead to each other, and the manual's examples are live", async (page) => {
  const [manual] = await Promise.all([page.waitForEvent("popup"), page.getByRole("link", { name: "Manual" }).click()]);
  await manual.getByRole("navigation").getByRole("link", { name: "Using the page" }).click();
  await manual.locator("iframe").scrollIntoViewIfNeeded();
  const example = manual.frameLocator("iframe");
  await example.locator(".cell", { hasText: "window.used" }).waitFor();
  assert.equal(await example.getByRole("grid").count(), 0, "only the one kernel shows");
  await manual.getByRole("link", { name: "Open the viewer" }).click();
  await manual.getByRole("button", { name: "Choose files" }).waitFor();
});

pageTest("only the second page opens another host's file, and it takes no local one", async (page, context, { site }) => {
  const { host, requests } = await otherHost(context);
  await page.goto(`${site.url}?url=http://${host}/a%2520b.spv#tab=metadata`);
  const onward = page.getByRole("link", { name: `Open the file from ${host}` });
  await onward.waitFor();
  assert.deepEqual(requests, []);

  await onward.click();
  await page.getByRole("button", { name: "Save module" }).waitFor();
  await page.getByText(`This file comes from ${host}`).waitFor();
  assert.equal(await page.locator("input[type=file]").count(), 0);
  await drop(page, corpus("amdhsa/containers/bundle.hipfb"));
  await page.getByRole("alert").filter({ hasText: "takes no files of yours" }).waitFor();
  assert.equal(await page.title(), "a b.spv · kernscope");
});

pageTest("a hosted file that is missing says so", async (page, context, { site, errors }) => {
  await page.goto(`${site.url}?url=samples/none.spv`);
  await page.getByRole("alert").filter({ hasText: "404" }).waitFor();
  errors.length = 0;
});

pageTest("after one visit the site loads with its server gone", async (page) => {
  const site = await serveSite();
  await page.goto(site.url);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  site.close();
  await page.reload();
  await page.getByRole("button", { name: "Choose files" }).waitFor();
  await open(page, shader);
  await page.getByText("Its offsets follow std140").waitFor();
  await page.goto(`${site.url}manual/docs/compare.html`);
  await page.getByRole("heading", { name: "Compare builds" }).waitFor();
}, withOfflineCache);

pageTest("a visit to the manual alone keeps the site for use offline", async (page) => {
  const site = await serveSite();
  await page.goto(`${site.url}manual/docs/compare.html`);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  site.close();
  await page.getByRole("navigation").getByRole("link", { name: "Using the page" }).click();
  await page.getByRole("heading", { name: "Using the page" }).waitFor();
}, withOfflineCache);
