// What the browser tests share. Import `test` from here: it fails a test whose page writes to the
// console, throws, or asks another origin for anything.

import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { expect, test as plainTest } from "@playwright/test";
import axe from "axe-core";

/** @import { FrameLocator, Locator, Page } from "@playwright/test" */

export { expect };

/**
 * A setting that `cargo xtask test` makes.
 * @param {string} name
 */
export function setting(name) {
  const value = process.env[`CUDAFIT_${name}`];
  if (!value) throw new Error(`CUDAFIT_${name} is not set: run \`cargo xtask test browser\``);
  return value;
}

/** The servers that the tests start. The site knows of none but its own. */
const SERVERS = ["SITE", "SITE_AT_ROOT", "HOST_PAGE_URL"].map((name) => new URL(setting(name)).origin);

export const test = plainTest.extend({
  // Only the tests of offline use want the service worker.
  serviceWorkers: "block",
  page: async ({ page }, use) => {
    /** @type {string[]} */
    const errors = [];
    page.on("console", (message) => {
      if (!message.text().includes("blocked by Playwright")) errors.push(`console: ${message.text()}`);
    });
    page.on("pageerror", (error) => errors.push(`thrown: ${error.message}`));
    page.context().on("request", (request) => {
      if (!SERVERS.includes(new URL(request.url()).origin)) errors.push(`requested: ${request.url()}`);
    });
    await use(page);
    expect(errors).toEqual([]);
  },
});

/**
 * Opens a relative URL such as `?view=packages`, and waits until all of it has loaded.
 * @param {Page} page
 * @param {string} url
 */
export async function open(page, url = "") {
  await page.goto(`./${url}`);
  await loaded(page);
}

/** @param {Page | FrameLocator} page */
export async function loaded(page) {
  await expect(page.locator("footer.page")).toBeAttached();
  await expect(page.locator("#loading")).toHaveCount(0);
  await expect(page.locator("[aria-busy]")).toHaveCount(0);
}

/**
 * Clicks the first Copy button inside `within`.
 * @param {Locator} within
 * @returns {Promise<string>} what is then on the clipboard
 */
export async function copy(within) {
  const button = within.locator("button.copy").first();
  await button.click();
  await expect(button).toHaveText("Copied");
  return within.page().evaluate(() => navigator.clipboard.readText());
}

/**
 * Checks the page as it stands: no axe violation in either theme, and no sideways scroll at 360 px.
 * @param {Page} page
 */
export async function expectAccessible(page) {
  const wide = page.viewportSize() ?? { width: 1280, height: 720 };
  await page.evaluate(axe.source);
  for (const colorScheme of /** @type {const} */ (["dark", "light"])) {
    await page.emulateMedia({ colorScheme });
    // Left to itself, axe would fetch the style sheets again.
    /** @type {axe.AxeResults} */
    const { violations } = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
    const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
    expect(found, `axe, in the ${colorScheme} theme`).toEqual([]);
  }
  await page.setViewportSize({ width: 360, height: 720 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth), "page width").toBe(360);
  await page.setViewportSize(wide);
}

/**
 * Runs the `cudafit` binary with `--json`.
 * @param {...string} args
 * @returns {Promise<any>} its answer, whatever its exit code
 */
export async function cudafit(...args) {
  /** @type {string} */
  const printed = await new Promise((resolve) => {
    execFile(setting("BINARY"), [...args, "--json"], (_, out) => resolve(out));
  });
  return JSON.parse(printed);
}

/** @param {string} name relative to core/tests/fixtures */
export const getFixturePath = (name) => fileURLToPath(new URL(`../../core/tests/fixtures/${name}`, import.meta.url));

/** @param {string} name */
export const readFixture = (name) => readFileSync(getFixturePath(name), "utf8");

/**
 * A file for `setInputFiles`.
 * @param {string} name
 * @param {string | Buffer} content
 */
export const createFile = (name, content) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
