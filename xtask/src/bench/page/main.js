// Times the site in Chromium.

import { chromium } from "@playwright/test";

import { benchmarkFiles } from "./files.js";
import { benchmarkInteractions } from "./interactions.js";
import { benchmarkFirstAnswer } from "./load.js";
import { namePattern } from "./support.js";

const nameFilter = new RegExp(namePattern, "i");
const browser = await chromium.launch({ executablePath: process.env.CUDAFIT_BROWSER });
if (nameFilter.test("First answer")) await benchmarkFirstAnswer(browser);
await benchmarkInteractions(browser, nameFilter);
if (nameFilter.test("Diagnose")) await benchmarkFiles(browser);
await browser.close();
