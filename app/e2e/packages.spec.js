import { copy, cudafit, expect, expectAccessible, loaded, open, test } from "./helpers.js";

/** @import { Page } from "@playwright/test" */

const TOOLKIT = "?view=packages&tree=cuda-toolkit%3D12.9.1";

/**
 * The first row of the tree that shows a package.
 * @param {Page} page
 * @param {string} name
 */
const getRow = (page, name) => page.getByRole("treeitem", { name: new RegExp(`^${name} `) }).first();

/** @param {Page} page */
const getDetails = (page) => page.getByRole("region", { name: "Package details" });

test("the tree expands and collapses by keyboard and by mouse", async ({ page }) => {
  await open(page, TOOLKIT);
  await getRow(page, "cuda-toolkit").focus();
  for (const key of ["ArrowDown", "ArrowRight", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await expect(getRow(page, "cuda-visual-tools")).toBeFocused();
  await expect(getRow(page, "nsight-compute")).toHaveAttribute("aria-level", "4");
  await expect(page.getByRole("navigation", { name: "Breadcrumbs" }).getByRole("button")).toHaveText([
    "cuda-toolkit",
    "cuda-tools",
    "cuda-visual-tools",
  ]);
  for (const key of ["ArrowLeft", "ArrowLeft", "ArrowLeft"]) await page.keyboard.press(key);
  await expect(getRow(page, "cuda-tools")).toBeFocused();
  await expect(getRow(page, "cuda-visual-tools")).toHaveCount(0);

  await getRow(page, "cuda-compiler").click();
  await expect(getRow(page, "c-compiler")).toBeVisible();
  await page.getByLabel("Hide system libraries").check();
  await expect(getRow(page, "c-compiler")).toHaveCount(0);
  await expectAccessible(page);
  await getRow(page, "cuda-compiler").locator(".pkg-toggle").click();
  await expect(getRow(page, "cuda-nvcc")).toHaveCount(0);
});

test("a click on an expanded row shows its details and keeps it expanded", async ({ page }) => {
  await open(page, `${TOOLKIT}&node=cuda-tools`);
  await getRow(page, "cuda-toolkit").click();
  await expect(getDetails(page).getByRole("heading", { level: 3 })).toHaveText("cuda-toolkit");
  await expect(getRow(page, "cuda-toolkit")).toHaveAttribute("aria-expanded", "true");
});

test("a search leads to a package, whose URL can be reloaded", async ({ page }) => {
  await open(page, TOOLKIT);
  const search = page.getByLabel("Find a package");
  await search.fill("cuBLAS");
  await search.press("Enter");
  await page.reload();
  await loaded(page);
  await expect(getRow(page, "libcublas")).toHaveAttribute("aria-selected", "true");
  await expect(getDetails(page)).toContainText("12.9.1.4");
  await expect(getDetails(page)).toContainText("Why is this here?");
  await getDetails(page).getByRole("list", { name: "Needed by" }).getByRole("button", { name: "libcusolver" }).click();
  await expect(getDetails(page).getByRole("heading", { level: 3 })).toHaveText("libcusolver");
  await page.goBack();
  await expect(getDetails(page).getByRole("heading", { level: 3 })).toHaveText("libcublas");

  await search.fill("cudnn");
  await expectAccessible(page);
  await page.getByRole("list", { name: "Search results" }).getByRole("button").first().click();
  await expect(page.getByLabel("Package", { exact: true })).toHaveValue("cudnn");
});

for (const name of ["pytorch", "cudatoolkit"]) {
  test(`a search finds the root ${name}`, async ({ page }) => {
    await open(page, TOOLKIT);
    await page.getByLabel("Find a package").fill(name);
    await page.getByLabel("Find a package").press("Enter");
    await expect(page.getByLabel("Package", { exact: true })).toHaveValue(name);
    await expect(getRow(page, name)).toBeVisible();
  });
}

test("the list has the binary's packages, and the chart starts with its largest", async ({ page }) => {
  /** @type {{packages: {name: string, size: number}[]}} */
  const { packages } = await cudafit("tree", "cuda-toolkit=12.9.1");
  await open(page, `${TOOLKIT}&show=list&order=name`);
  await expect(page.getByRole("rowheader")).toHaveText(packages.map(({ name }) => name).sort());
  await expectAccessible(page);
  await page.getByRole("radio", { name: "Sizes" }).check();
  const [largest] = packages.toSorted((a, b) => b.size - a.size).map(({ name }) => name);
  await expect(page.getByRole("table", { name: "by package" }).getByRole("rowheader").first()).toHaveText(`${largest}`);
  await expectAccessible(page);
});

test("checked needs give the binary's command", async ({ page }) => {
  await open(page, `${TOOLKIT}&show=only`);
  for (const need of ["nvcc", "cuBLAS headers", "Nsight Compute profiler"]) {
    await page.getByRole("checkbox", { name: need, exact: true }).check();
  }
  const install = page.getByRole("region", { name: "The smallest install" });
  await expect(install).toContainText("less than cuda-toolkit");
  const { command } = await cudafit("tree", "12.9.1", "--only", "nvcc,cublas,nsight-compute");
  expect(await copy(install)).toBe(command);
  await page.getByLabel("Driver", { exact: true }).fill("470");
  await expect(install.locator('[data-finding="driver-too-old"]')).toBeVisible();
  await expectAccessible(page);
});

test("a list of needs in a link is checked, and a typo in it is corrected", async ({ page }) => {
  await open(page, `${TOOLKIT}&show=only&only=nvcc,cublsa`);
  await page.getByRole("alert").getByRole("button", { name: "nvcc,cublas", exact: true }).click();
  await expect(page.getByRole("checkbox", { name: "cuBLAS headers" })).toBeChecked();
  await page.getByRole("checkbox", { name: "nvcc", exact: true }).uncheck();
  await expect(page).toHaveURL(/&only=cublas$/);
});

test("on a phone, the smallest install is on screen and no version wraps", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 720 });
  await open(page, `${TOOLKIT}&show=only`);
  await page.getByRole("checkbox", { name: "nvcc", exact: true }).check();
  await expect(page.getByRole("region", { name: "The smallest install" }).getByRole("heading", { level: 3 })).toBeInViewport();
  for (const panel of ["tree&node=libcublas", "list"]) {
    await open(page, `${TOOLKIT}&show=${panel}`);
    const lineCounts = await page.locator(".pkg-version").evaluateAll((all) => all.map((it) => it.getClientRects().length));
    expect(new Set(lineCounts)).toEqual(new Set([1]));
  }
});

test("two releases are compared, in either direction", async ({ page }) => {
  await open(page, "?view=packages&tree=cuda-toolkit%3D13.1.1&show=compare");
  await page.getByLabel("From", { exact: true }).selectOption("cuda-toolkit=12.9.1");
  await expect(page.getByRole("table", { name: "Removed" })).toContainText("cuda-nvvp");
  await expect(page.getByRole("table", { name: "Changed" })).toContainText("12.9.86 → 13.1.115");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Swap" }).click();
  await expect(page.getByLabel("To", { exact: true })).toHaveValue("cuda-toolkit=12.9.1");
  await expect(page.getByRole("table", { name: "Added" })).toContainText("cuda-nvvp");
});

test("a framework's environment opens, and a typo is corrected with one click", async ({ page }) => {
  await open(page, "?view=packages&tree=cuda-tookit%3D12.4");
  await page.getByRole("alert").getByRole("button", { name: "cuda-toolkit=12.4" }).click();
  await expect(page.getByLabel("Release", { exact: true })).toHaveValue("cuda-toolkit=12.4.1");
  await page.getByLabel("Package", { exact: true }).selectOption("pytorch");
  await expect(getRow(page, "libtorch")).toBeVisible();
});

test("a toolkit that the machine cannot run has a warning", async ({ page }) => {
  await open(page, `${TOOLKIT}&gpu=T4&driver=470`);
  await expect(page.locator('[data-finding="driver-too-old"]')).toBeVisible();
});

test("the tree follows the machine's platform", async ({ page }) => {
  await open(page, "?view=packages&tree=cuda-libraries%3D12.6.0&platform=win-64");
  await expect(getRow(page, "libcublas")).toContainText("12.6.0.22");
  await expect(getRow(page, "libcufile")).toHaveCount(0);
  await expectAccessible(page);
});
