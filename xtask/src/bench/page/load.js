// Times the first answer with an empty cache, a throttled network and a throttled CPU.

import { formatQuantile, siteUrl, waitUntilLoaded } from "./support.js";

/** @import { Browser } from "@playwright/test" */

const RUN_COUNT = 5;
const SLOW_NETWORK = { offline: false, latency: 60, downloadThroughput: 9e6 / 8, uploadThroughput: 9e6 / 8 };

/** @param {Browser} browser */
export async function benchmarkFirstAnswer(browser) {
  const [times, bytes] = /** @type {number[][]} */ ([[], []]);
  while (times.length < RUN_COUNT) {
    const page = await browser.newPage();
    const devtools = await page.context().newCDPSession(page);
    await devtools.send("Network.emulateNetworkConditions", SLOW_NETWORK);
    await devtools.send("Emulation.setCPUThrottlingRate", { rate: 4 });
    await page.addInitScript(() => {
      new MutationObserver((_, observer) => {
        if (!document.querySelector("button.copy")) return;
        observer.disconnect();
        // The frame after the next one has been painted.
        requestAnimationFrame(() => setTimeout(() => performance.mark("answer")));
        performance.mark("built");
      }).observe(document, { childList: true, subtree: true });
    });
    await page.goto(siteUrl);
    await waitUntilLoaded(page);
    const [time, size] = await page.evaluate(() => {
      const [built, answer] = ["built", "answer"].map((name) => performance.getEntriesByName(name)[0].startTime);
      const files = /** @type {PerformanceResourceTiming[]} */ (["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type)));
      return [answer, files.filter((file) => file.responseEnd <= built).reduce((sum, file) => sum + file.encodedBodySize, 0)];
    });
    times.push(time);
    bytes.push(size);
    await page.close();
  }
  console.log(`${formatQuantile(times, 0.5)} ms  first answer, cold and throttled, after ${Math.max(...bytes)} bytes`);
}
