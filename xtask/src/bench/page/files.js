// Times the Diagnose view with small and large files.

import { formatQuantile, libraryPath, openPage, paste, report } from "./support.js";

/** @import { Browser, Page } from "@playwright/test" */

const RUN_COUNT = 5;

/**
 * @param {string} name
 * @param {string} text
 */
const createFile = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

/**
 * Creates `count` distinct reports. Equal reports would be deduplicated.
 * @param {number} count
 */
function createNodeReports(count) {
  return Array.from({ length: count }, (_, node) => {
    const nodeReport = JSON.parse(report);
    nodeReport.driver.version.value = nodeReport.driver.version.value.replace(/\.\d+/, `.${100 + node}`);
    return createFile(`${node}.json`, JSON.stringify(nodeReport));
  });
}

/**
 * Runs in the page: measures the milliseconds from file selection until the verdict is laid out.
 * @returns {Promise<number>}
 */
function measureTimeToVerdict() {
  return new Promise((resolve) => {
    let start = 0;
    addEventListener("change", () => (start = performance.now()), { capture: true });
    new MutationObserver(() => {
      if (document.querySelector(".diagnose .headline")?.getBoundingClientRect()) resolve(performance.now() - start);
    }).observe(document, { childList: true, subtree: true });
  });
}

/**
 * Uses a new page for each run, so that every run includes the lazily loaded modules.
 * @param {Browser} browser
 * @param {string} name
 * @param {Parameters<Page["setInputFiles"]>[1]} files
 */
async function timeUpload(browser, name, files) {
  const times = [];
  while (times.length < RUN_COUNT) {
    const page = await openPage(browser, "view=diagnose&gpu=H100&driver=580");
    const [elapsed] = await Promise.all([page.evaluate(measureTimeToVerdict), page.setInputFiles("input[type=file]", files)]);
    times.push(elapsed);
    await page.close();
  }
  console.log(`${formatQuantile(times, 0.5)} ms  Diagnose: ${name}`);
}

/** @param {Browser} browser */
export async function benchmarkFiles(browser) {
  for (const count of [1, 10, 100]) {
    await timeUpload(browser, `paste × ${count}`, createFile("paste.txt", paste.repeat(count)));
  }
  for (const count of [1, 10, 100]) {
    await timeUpload(browser, `reports × ${count}`, createNodeReports(count));
  }
  if (libraryPath) await timeUpload(browser, "the library", libraryPath);
}
