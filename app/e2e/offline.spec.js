// The service worker, against a host of the test's own that can fail and be redeployed.

import { once } from "node:events";
import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

import { test as plainTest } from "@playwright/test";

import { expect, loaded } from "./helpers.js";

/** @import { Page } from "@playwright/test" */
/** @import { ServerResponse } from "node:http" */
/** @import { AddressInfo } from "node:net" */

/**
 * @typedef {object} Host
 * @property {string} url
 * @property {string} directory the current deployment's; change it to deploy again
 * @property {(response: ServerResponse) => void} [failure] answers the paths that match `failingPaths`
 * @property {RegExp} failingPaths
 */

const BUILT_DIRECTORY = readdirSync("dist").find((name) => name.startsWith("app-")) ?? "";
/** @type {Record<string, string>} */
const CONTENT_TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm", ".svg": "image/svg+xml" };

/** @type {Record<string, (response: ServerResponse) => void>} */
const FAILURES = {
  "drops connections": (response) => response.destroy(),
  "answers 503": (response) => response.writeHead(503).end("Service Unavailable"),
  "never answers": () => {},
  "stalls after the headers": (response) => response.writeHead(200, { "Content-Type": "text/html" }).write("<!doctype html>"),
};

const test = plainTest.extend(/** @type {import("@playwright/test").Fixtures<{ host: Host }>} */ ({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern.
  host: async ({}, use) => {
    /** @type {Host} */
    const host = { url: "", directory: BUILT_DIRECTORY, failingPaths: /./ };
    const server = createServer(async (request, response) => {
      const path = new URL(request.url ?? "", host.url).pathname.slice(1) || "index.html";
      if (host.failure && host.failingPaths.test(path)) return host.failure(response);
      const isDropped = path.startsWith("app-") && !path.startsWith(`${host.directory}/`);
      const bytes = await readFile(join("dist", path.replace(host.directory, BUILT_DIRECTORY))).catch(() => undefined);
      if (!bytes || isDropped) return response.writeHead(404).end();
      response.writeHead(200, { "Content-Type": CONTENT_TYPES[extname(path)] ?? "text/plain", "Cache-Control": "no-store" });
      response.end(/\.html$|^sw\.js$/.test(path) ? String(bytes).replaceAll(BUILT_DIRECTORY, host.directory) : bytes);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    host.url = `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}/`;
    await use(host);
    server.close().closeAllConnections();
  },
}));

test.beforeEach(async ({ page, host }) => {
  await page.goto(host.url);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
});

/** @param {Page} page */
const listDirectoriesUsed = (page) =>
  page.evaluate(() => [...new Set(performance.getEntriesByType("resource").flatMap((entry) => entry.name.match(/app-\w+/) ?? []))]);

/**
 * @param {Page} page
 * @returns {Promise<string>} the state in which the installation of the host's worker ends
 */
const updateWorker = (page) =>
  page.evaluate(async () => {
    const registration = await navigator.serviceWorker.ready;
    await registration.update();
    const worker = registration.installing ?? registration.waiting;
    if (worker?.state === "installing") await new Promise((resolve) => worker.addEventListener("statechange", resolve));
    return worker?.state ?? "redundant";
  });

/**
 * @param {Page} page
 * @param {string} name
 */
async function expectViewOpens(page, name) {
  await page.getByRole("link", { name, exact: true }).click();
  await expect(page.locator("on-demand h2").first()).toBeAttached();
  await loaded(page);
  await expect(page.getByRole("alert")).toHaveCount(0);
}

for (const [name, failure] of Object.entries(FAILURES)) {
  test(`every view works after one visit, when the host ${name}`, async ({ page, host }) => {
    host.failure = failure;
    await page.goto(`${host.url}?gpu=T4`);
    await page.getByLabel("Framework", { exact: true }).selectOption("jax");
    await expect(page.locator(".headline")).toContainText("JAX");
    for (const view of ["Packages", "Releases", "Diagnose", "Set up"]) await expectViewOpens(page, view);
  });

  test(`the stored copy is used when the host ${name} for a new deployment's files`, async ({ page, host }) => {
    Object.assign(host, { directory: "app-new", failure, failingPaths: /\.wasm$/ });
    await page.reload();
    await expectViewOpens(page, "Releases");
    expect(await listDirectoriesUsed(page)).toEqual([BUILT_DIRECTORY]);
  });
}

test("an open page keeps its own files through a new deployment", async ({ page, host }) => {
  host.directory = "app-new";
  expect(await updateWorker(page)).toBe("installed");
  await expectViewOpens(page, "Releases");
  expect(await listDirectoriesUsed(page)).toEqual([BUILT_DIRECTORY]);
});

test("a new deployment works offline while the old worker still controls its page", async ({ page, host }) => {
  host.directory = "app-new";
  await page.reload();
  await loaded(page);
  expect(await updateWorker(page)).toBe("installed");
  host.failure = FAILURES["drops connections"];
  await expectViewOpens(page, "Releases");
  await page.reload();
  await expectViewOpens(page, "Packages");
  expect(await listDirectoriesUsed(page)).toEqual(["app-new"]);
});

test("a deployment that cannot be stored whole leaves the previous copy", async ({ page, host }) => {
  Object.assign(host, { directory: "app-new", failure: FAILURES["answers 503"], failingPaths: /views_bg/ });
  expect(await updateWorker(page)).toBe("redundant");
  host.failingPaths = /./;
  await page.reload();
  await expectViewOpens(page, "Releases");
  expect(await listDirectoriesUsed(page)).toEqual([BUILT_DIRECTORY]);
});

test("activation deletes the older copy, and no other project's cache", async ({ page, host }) => {
  await page.evaluate(() => caches.open("another project's"));
  host.directory = "app-new";
  expect(await updateWorker(page)).toBe("installed");
  // A page outside the worker's control lets the new worker activate.
  await expect(async () => {
    await page.goto("about:blank");
    await page.goto(`${host.url}icon.svg`);
    expect(await page.evaluate(() => caches.keys())).toEqual(["another project's", expect.stringMatching(/^cudafit /)]);
  }).toPass();
  host.failure = FAILURES["answers 503"];
  await page.goto(host.url);
  await expectViewOpens(page, "Releases");
  expect(await listDirectoriesUsed(page)).toEqual(["app-new"]);
});
