// Untrusted links: their values stay text, and a link past a limit is refused.

import { expect, open, test } from "./helpers.js";

const MACHINE = ["gpu", "driver", "driver-cuda", "jetpack", "platform", "python", "glibc", "gcc", "msvc", "cudnn", "compat"];
const REQUEST = ["framework", "toolkit", "installer"];
const SITE = ["site-profile", "partition", "report"];
const EVERYWHERE = [...MACHINE, "lock", "theme"];

/** Each part of the site, with the names that it reads. */
const PARTS = {
  "file=1": [...REQUEST, ...SITE, "why", "build", "from"],
  "view=packages": ["tree", "node", "show"],
  "view=packages&show=only&only=cublas": ["tree", "only"],
  "view=packages&show=compare": ["against", "order", "swap", ...REQUEST],
  "view=releases": ["lookup", "sort", "columns", "symbol", "term", "tab"],
  "view=releases&tab=compare": ["old", "new", "measure"],
  "view=diagnose": SITE,
  "view=setup&guide=driver": ["distro", "method", "guide"],
  "view=setup&guide=toolkit": ["distro", "method", "toolkit", "shell"],
  "view=setup&guide=build": ["toolkit", "shell"],
  "view=setup&guide=module": [...SITE, "module", "toolkit"],
  "view=setup&guide=container": [...REQUEST, "distro", "image"],
};

/** @type {Record<string, string>} valid values, to which each payload is appended */
const VALID_VALUES = { gpu: "A100", driver: "580", framework: "torch==2.8", toolkit: "12.6", python: "3.12", gcc: "13.", cudnn: "9.10+",
  tree: "cuda-toolkit=12.9", lookup: "cublas>=12.4", symbol: "cublasGemmEx", module: "cuda/12.4", distro: "ubuntu24.04" };
/** Each contains the marker `injected`. */
const PAYLOADS = ["<injected-tag>", "\"'><injected-tag>", "$(injected)", "`injected`", ";injected", "\ninjected", " --injected"];

/**
 * Runs in the page.
 * @param {string[]} searches
 * @returns {Promise<string[]>} those that made markup, or reached a command, a file or a link elsewhere
 */
async function findInjections(searches) {
  const found = [];
  for (const search of searches) {
    history.replaceState(null, "", `?${search}`);
    dispatchEvent(new PopStateEvent("popstate"));
    do await new Promise((resolve) => setTimeout(resolve));
    while (document.querySelector("[aria-busy]"));
    const copied = [...document.querySelectorAll(".command code, .file code")].map((code) => code.textContent);
    const externalLinks = [...document.links].filter((link) => link.origin !== location.origin).map((link) => link.href);
    if (document.querySelector("injected-tag") || /injected/i.test([...copied, ...externalLinks].join())) found.push(search);
  }
  return found;
}

for (const [part, names] of Object.entries(PARTS)) {
  test(`a link's text stays text in ${part}`, async ({ page }) => {
    const start = `${part}&gpu=H100&driver=580${part.includes("file") ? "&framework=cupy" : ""}`;
    await open(page, `?${start}`);
    const searches = [...EVERYWHERE, ...names].flatMap((name) => {
      const validValue = VALID_VALUES[name] ?? "";
      // A module's plain name does belong in `module load`.
      const values = [...PAYLOADS, name === "module" ? "" : "injected"].map((text) => validValue + text);
      return values.map((value) => `${start}&${new URLSearchParams({ [name]: value })}`);
    });
    expect(await page.evaluate(findInjections, searches)).toEqual([]);
  });
}

test("a link past a limit is refused, and the fields still work", async ({ page }) => {
  for (const fragment of [`gpu=${"A".repeat(2_000_000)}`, "a=1&".repeat(2_001)]) {
    await open(page, `?framework=torch#${fragment}`);
    await expect(page.getByRole("alert")).toContainText("at most 2000 values and 2 MB in a link");
    await expect(page.locator("button.copy")).toHaveCount(0);
    await page.getByRole("combobox", { name: "Driver", exact: true }).fill("580");
    await expect(page).toHaveURL(/\?driver=580$/);
    await expect(page.getByRole("alert")).toHaveCount(0);
  }
});
