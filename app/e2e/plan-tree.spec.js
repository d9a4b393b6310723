// The tree of the install command, in Explore and in Packages.

import { cudafit, expect, expectAccessible, getFixturePath, loaded, open, test } from "./helpers.js";

/** @import { Page } from "@playwright/test" */

const PYTORCH = "gpu=H100&driver=580&framework=pytorch%3D%3D2.9.0";
const PYTORCH_FLAGS = ["--gpu", "H100", "--driver", "580", "--framework", "pytorch==2.9.0"];

/**
 * The first row of the tree that shows a package.
 * @param {Page} page
 * @param {string} name
 */
const getRow = (page, name) => page.getByRole("treeitem", { name: new RegExp(`^${name} `) }).first();

/** @param {Page} page */
const getHeadline = (page) => page.locator(".headline");

/**
 * Expects the List panel to have the packages that `cudafit tree` gives for `flags`.
 * @param {Page} page
 * @param {string[]} flags
 */
async function expectPackagesOfBinary(page, flags) {
  /** @type {{packages: {name: string}[]}} */
  const { packages } = await cudafit("tree", ...flags);
  const readNames = async () => (await page.getByRole("rowheader").allTextContents()).sort();
  await expect.poll(readNames).toEqual(packages.map(({ name }) => name).sort());
}

test("a first visit shows the tree beside the answer, and Packages opens on the same tree", async ({ page }) => {
  await open(page);
  const tree = page.getByRole("region", { name: "Package tree" });
  await expect(tree.getByRole("treeitem").first()).toHaveAttribute("aria-expanded", "true");
  await expect(tree.getByRole("treeitem").nth(1)).toBeInViewport();
  await expect(getRow(page, "cuda-toolkit")).toHaveCount(0);
  const totals = await tree.getByText(/^\d+ packages, .*B to download$/).innerText();
  await expectAccessible(page);
  await tree.getByRole("link", { name: "Details, sizes and comparisons" }).click();
  await expect(getHeadline(page)).toContainText(totals);
  await expect(page).toHaveURL(/\?view=packages$/);
  await expectAccessible(page);
});

test("the tree in Explore follows the installer, and is absent without a command", async ({ page }) => {
  await open(page, `?${PYTORCH}`);
  await page.getByRole("radiogroup", { name: "Installer" }).getByRole("radio", { name: "pip" }).check();
  await expect(getRow(page, "nvidia-cublas-cu12")).toBeVisible();
  await expect(getRow(page, "libtorch")).toHaveCount(0);
  await page.getByRole("combobox", { name: "Driver", exact: true }).fill("390");
  await expect(page.getByRole("region", { name: "Package tree" })).toHaveCount(0);
  await page.getByRole("link", { name: "Packages", exact: true }).click();
  await expect(page.getByText("There is no install command")).toBeVisible();
  await expect(page.getByRole("tree")).toHaveCount(0);
});

test("the list has the binary's packages for each installer", async ({ page }) => {
  await open(page, `?view=packages&show=list&${PYTORCH}&framework=cupy`);
  for (const installer of ["mamba", "pip"]) {
    await page.getByLabel("Installer").selectOption(installer);
    await expectPackagesOfBinary(page, [...PYTORCH_FLAGS, "--framework", "cupy", "--installer", installer]);
  }
});

test("the tree uses a probe report", async ({ page }) => {
  const reportPath = getFixturePath("reports/h100.json");
  await open(page, "?view=diagnose&framework=jax&installer=pip&show=list");
  await page.getByLabel("Open files").setInputFiles(reportPath);
  await expect(page).toHaveURL(/#.*report=/);
  await page.getByRole("link", { name: "Explore", exact: true }).click();
  await expect(getRow(page, "jax")).toBeVisible();
  await page.getByRole("link", { name: "Packages", exact: true }).click();
  await page.reload();
  await loaded(page);
  await expectPackagesOfBinary(page, ["--report", reportPath, "--framework", "jax", "--installer", "pip"]);
});

test("the details say why a package is there, in which range, and what pins it", async ({ page }) => {
  await open(page, `?view=packages&${PYTORCH}&installer=pip`);
  await page.getByLabel("Find a package").fill("cublas");
  await page.getByLabel("Find a package").press("Enter");
  const details = page.getByRole("region", { name: "Package details" });
  await expect(details.getByRole("heading", { level: 3 })).toHaveText("nvidia-cublas-cu12");
  await expect(details.locator(".pkg-path").first()).toHaveText("torchnvidia-cublas-cu12");
  await expect(details.getByRole("list", { name: "Needed by" })).toContainText(/torch\s*==12\./);
  await expect(details).toContainText(/Removing it saves\s*\d+/);
  await expect(details).toContainText(/The command's torch==2\.9\S* pins it/);
  await expectAccessible(page);
});

test("an old driver gets its own toolkit, and a package can be chosen instead", async ({ page }) => {
  await open(page, "?view=packages&gpu=T4&driver=470");
  await expect(getHeadline(page)).toContainText("CUDA 11.4");
  await page.getByLabel("Package", { exact: true }).selectOption("cudatoolkit");
  await expect(getHeadline(page)).toContainText("cudatoolkit=11.4");
  await page.getByRole("link", { name: "Show the tree of your install command" }).click();
  await expect(page).toHaveURL(/\?view=packages&gpu=T4&driver=470$/);
  await expect(page.getByLabel("Package", { exact: true })).toHaveValue("");
});

test("a plan is compared with another installer and another version", async ({ page }) => {
  await open(page, `?view=packages&show=compare&${PYTORCH}&installer=pip`);
  const headline = page.getByRole("heading", { level: 3 });
  await expect(headline).toHaveText(/^From PyTorch 2\.9.* with mamba to PyTorch 2\.9.* with pip/);
  await expect(page.getByRole("table", { name: "by kind" })).toContainText(/Total.*GB.*GB/);
  await expectAccessible(page);
  await page.getByLabel("From", { exact: true }).selectOption("pytorch==2.10.0");
  await page.getByRole("button", { name: "Swap" }).click();
  await expect(headline).toHaveText(/^From PyTorch 2\.9.* to PyTorch 2\.10\.0/);
  await expect(page.getByRole("table", { name: "Changed" })).toContainText("2.9.0 → 2.10.0");
});

test("links without a tree still select a toolkit's release and needs", async ({ page }) => {
  await open(page, "?view=packages&show=compare&against=cuda-toolkit%3D12.4.1");
  await expect(page.getByRole("heading", { level: 3 })).toContainText("From cuda-toolkit=12.4.1 to cuda-toolkit=12.2.2");
  await open(page, "?view=packages&show=only&only=nvcc");
  await expect(page.getByRole("region", { name: "The smallest install" })).toContainText("cuda-version=12.2");
});

test("estimates are marked, and so are the percentages of an estimated total", async ({ page }) => {
  await open(page, "?view=packages&gpu=T4&driver=560&platform=win-64");
  await expect(getHeadline(page)).toContainText("≈");
  await expect(page.getByRole("tree")).toContainText("estimated");
  await page.getByRole("radio", { name: "Sizes" }).check();
  await expect(page.getByText("Percentages are shares of an estimated total")).toBeVisible();
  await expectAccessible(page);
});
