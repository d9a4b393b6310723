// The explorer in other people's pages, served from a second origin.

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { copy, expect, expectAccessible, getFixturePath, loaded, open, setting, test } from "./helpers.js";

/** @import { Page } from "@playwright/test" */

const SCRIPT = `<script src="${setting("SITE")}embed.js" defer></script>`;

/**
 * Writes a file of the second origin.
 * @param {string} path
 * @param {string} text
 * @returns {string} its directory
 */
function writeHostFile(path, text) {
  const file = join(setting("HOST_PAGE_DIRECTORY"), path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return dirname(file);
}

/**
 * @param {Page} page
 * @param {string} name
 * @param {string} body
 */
async function openHostPage(page, name, body) {
  writeHostFile(`${name}/index.html`, `<!doctype html><title>Host</title><body>${body}`);
  await page.goto(`${setting("HOST_PAGE_URL")}${name}/`);
}

/**
 * What "Embed this" offers for a URL.
 * @param {Page} page
 * @param {string} url
 * @param {string[]} locks
 */
async function copySnippets(page, url, locks = []) {
  await open(page, url);
  await page.getByRole("button", { name: "Embed this" }).click();
  const panel = page.getByRole("region", { name: "Embed this view" });
  for (const name of locks) await panel.getByRole("checkbox", { name }).check();
  const offered = panel.locator(".command");
  return { element: await copy(offered.first()), frame: await copy(offered.last()) };
}

test.beforeAll(() => writeHostFile("favicon.ico", ""));

/** @type {Record<string, (blocks: string[]) => void>} Each builds NAME/site/ around blocks of HTML. */
const GENERATORS = {
  MkDocs(blocks) {
    writeHostFile("MkDocs/docs/index.md", `# Install\n\n${blocks.join("\n\nBetween.\n\n")}\n`);
    const config = "site_name: Library\ntheme: { name: readthedocs, highlightjs: false }\nplugins: []\n";
    execFileSync(setting("MKDOCS"), ["build", "--quiet"], { cwd: writeHostFile("MkDocs/mkdocs.yml", config) });
  },
  Sphinx(blocks) {
    const raw = blocks.map((block) => `.. raw:: html\n\n${block.replace(/^/gm, "   ")}\n`);
    const cwd = writeHostFile("Sphinx/index.rst", `Install\n=======\n\n${raw.join("\nBetween.\n\n")}`);
    execFileSync(setting("SPHINX"), ["--quiet", "--isolated", ".", "site"], { cwd });
  },
};

for (const [name, generate] of Object.entries(GENERATORS)) {
  test(`two explorers work in a page built by ${name}`, async ({ page }) => {
    const jax = await copySnippets(page, "?framework=jax&installer=pip", ["View", "Frameworks"]);
    const torch = await copySnippets(page, "?gpu=V100&gpu=H100&driver=580.65.06&framework=pytorch");
    generate([jax.element, torch.element]);
    await page.goto(`${setting("HOST_PAGE_URL")}${name}/site/`);
    const frames = page.locator("cudafit-explorer iframe");
    const [first, second] = [frames.first().contentFrame(), frames.last().contentFrame()];
    await loaded(first);
    await loaded(second);
    expect(await page.evaluate(() => scrollY)).toBe(0);
    const steps = await page.evaluate(() => history.length);

    await expect(first.getByRole("navigation")).toHaveCount(0);
    await expect(first.getByLabel("JAX version")).toBeDisabled();
    await first.getByRole("combobox", { name: "GPU", exact: true }).fill("H100");
    await first.getByLabel("Driver", { exact: true }).fill("580.65.06");
    await expect(first.locator(".headline")).toHaveAttribute("data-status", "works");
    expect(await copy(first.getByRole("region", { name: "Install", exact: true }))).toMatch(/pip install .*jax/);
    await expect(second.getByRole("combobox", { name: "GPU 2" })).toHaveValue("H100");

    await second.getByRole("link", { name: "Set up", exact: true }).click();
    await loaded(second);
    for (const frame of [first, second]) {
      const getHeightDifference = () => Math.abs(document.body.getBoundingClientRect().height - innerHeight);
      await expect.poll(() => frame.locator("body").evaluate(getHeightDifference)).toBeLessThan(2);
    }
    expect(await page.evaluate(() => history.length)).toBe(steps);
  });
}

test("a frame follows the page's theme unless it is given one", async ({ page }) => {
  const explorers = '<cudafit-explorer></cudafit-explorer><cudafit-explorer theme="light"></cudafit-explorer>';
  await openHostPage(page, "theme", `<style>.night { color: oklch(0.9 0 0) }</style>${SCRIPT}${explorers}`);
  const root = (/** @type {number} */ index) => page.locator("iframe").nth(index).contentFrame().locator("html");
  await expect(root(0)).toHaveCSS("color-scheme", "light");
  await page.evaluate(() => document.body.classList.add("night"));
  await expect(root(0)).toHaveCSS("color-scheme", "dark");
  await expect(root(1)).toHaveCSS("color-scheme", "light");
});

test("a site profile, bundled or the page's own, fills in the machine", async ({ page }) => {
  writeHostFile("profile/ours.toml", 'version = 1 # internal comment\nname = "Ours"\n[[partitions]]\nname = "gpu"\ngpus = ["L40S"]\n');
  const explorers = [
    '<cudafit-explorer site-profile="perlmutter" lock="gpu,site-profile"></cudafit-explorer>',
    '<cudafit-explorer site-profile-src="ours.toml"></cudafit-explorer>',
  ];
  await openHostPage(page, "profile", SCRIPT + explorers.join(""));
  const gpu = (/** @type {number} */ index) =>
    page.locator("iframe").nth(index).contentFrame().getByRole("combobox", { name: "GPU", exact: true });
  await expect(gpu(0)).toHaveValue("A100");
  await expect(gpu(0)).toBeDisabled();
  await expect(gpu(1)).toHaveValue("L40S");
  const link = page.locator("iframe").last().contentFrame().getByRole("link", { name: "Open in cudafit" });
  expect(await link.getAttribute("href")).toMatch(/^(?!.*internal).*Ours/);
});

test("the plain frame shows the same view, and copies", async ({ page }) => {
  const { frame } = await copySnippets(page, "?gpu=RTX+3090&driver=535.171.04");
  await openHostPage(page, "plain", frame);
  const install = page.locator("iframe").contentFrame().getByRole("region", { name: "Install", exact: true });
  expect(await copy(install)).toContain("cuda-toolkit=12.2");
});

test("a snippet holds nothing of the fragment, and no markup from the link", async ({ page }) => {
  const markup = '"><b>{{ x }}';
  const url = `?${new URLSearchParams({ gpu: markup, onclick: "x" })}#driver=535.171.04`;
  const { element, frame } = await copySnippets(page, url);
  await expectAccessible(page);
  expect(element + frame).not.toContain("535.171.04");
  await openHostPage(page, "markup", element);
  const explorer = page.locator("cudafit-explorer");
  expect(await explorer.evaluate((node) => node.getAttributeNames())).toEqual(["gpu", "query"]);
  await expect(explorer).toHaveAttribute("gpu", markup);
});

test("the published manual embeds the explorer", async ({ page }) => {
  await page.goto("docs/embedding.html");
  await expect(page.locator("iframe").contentFrame().locator(".headline")).toContainText("JAX");
  await expectAccessible(page);
});

test("a framework that is locked on the example survives the reader's edits", async ({ page }) => {
  const { element } = await copySnippets(page, "", ["Frameworks"]);
  expect(element).toContain('<cudafit-explorer framework="pytorch" lock="framework">');
  await openHostPage(page, "locked", `${element}<cudafit-explorer lock="framework"></cudafit-explorer>`);
  for (const index of [0, 1]) {
    const frame = page.locator("iframe").nth(index).contentFrame();
    await frame.getByRole("combobox", { name: "GPU", exact: true }).fill("H100");
    await frame.getByLabel("Driver", { exact: true }).fill("580.65.06");
    await expect(frame.locator(".headline")).toHaveAttribute("data-status", "works");
    await expect(frame.locator(".headline")).toContainText("PyTorch");
  }
});

test("a link low in a frame leaves the new view in the viewport", async ({ page }) => {
  const explorer = '<cudafit-explorer gpu="T4" driver="535" framework="pytorch"></cudafit-explorer>';
  await openHostPage(page, "low-link", `${SCRIPT}<p style="height: 900px"></p>${explorer}<p style="height: 3000px"></p>`);
  const frame = page.locator("iframe").contentFrame();
  await page.locator("iframe").scrollIntoViewIfNeeded();
  await loaded(frame);
  const link = frame.getByRole("link", { name: "Toolkits", exact: true });
  await link.evaluate((element) => element.scrollIntoView());
  await page.evaluate(() => addEventListener("message", ({ data }) => (document.title += ` ${data.cudafitHeight}`)));
  await link.click();
  await expect(frame.getByRole("group", { name: "Definition" })).toBeInViewport();
  const heights = (await page.title()).split(" ").slice(1).map(Number);
  expect(heights.filter((height) => height < 500)).toEqual([]);
});

test("a frame that shrinks under the reader stays in the viewport", async ({ page }) => {
  await openHostPage(page, "shrink", `${SCRIPT}<cudafit-explorer view="diagnose"></cudafit-explorer><p style="height: 3000px"></p>`);
  const frame = page.locator("iframe").contentFrame();
  await frame.getByLabel("Open files").setInputFiles(getFixturePath("reports/h100.json"));
  const remove = frame.getByRole("button", { name: "Remove 1." });
  await remove.evaluate((element) => element.scrollIntoView());
  await remove.click();
  await expect(frame.getByLabel("Paste nvidia-smi")).toBeInViewport();
});
