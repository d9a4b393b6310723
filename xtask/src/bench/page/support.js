// Helpers that the page benchmarks share.

import { readFileSync } from "node:fs";

/** @import { Browser, Page } from "@playwright/test" */

/** The arguments from `cargo xtask bench page`. */
export const [siteUrl, namePattern, pastePath, reportPath, libraryPath] = process.argv.slice(2);
export const [paste, report] = [pastePath, reportPath].map((file) => readFileSync(file, "utf8"));

/**
 * Formats a quantile of `times` as a fixed-width column.
 * @param {number[]} times in milliseconds
 * @param {number} quantile such as 0.95
 */
export function formatQuantile(times, quantile) {
  return times.toSorted((a, b) => a - b)[Math.ceil(quantile * times.length) - 1].toFixed(1).padStart(7);
}

/** @param {Page} page */
export async function waitUntilLoaded(page) {
  await page.locator("footer.page").waitFor();
  await page.locator("#loading, [aria-busy]").first().waitFor({ state: "detached" });
}

/**
 * Opens a page with an empty cache, and waits until it has loaded.
 * @param {Browser} browser
 * @param {string} query
 */
export async function openPage(browser, query) {
  const page = await browser.newPage({ serviceWorkers: "block" });
  await page.goto(`${siteUrl}?${query}`);
  await waitUntilLoaded(page);
  return page;
}
