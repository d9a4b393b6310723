import { readFile } from "node:fs/promises";

import { copy, cudafit, expect, expectAccessible, loaded, open, test } from "./helpers.js";

/** @import { Page } from "@playwright/test" */

/**
 * @param {Page} page
 * @param {string} button
 * @returns {Promise<string>} the text of the file that the button saves
 */
async function downloadFile(page, button) {
  const started = page.waitForEvent("download");
  await page.getByRole("button", { name: button }).click();
  return readFile(await (await started).path(), "utf8");
}

test("a library's version leads to its releases, its guard and the binary's JSON", async ({ page }) => {
  await open(page, "?view=releases&sort=version");
  await page.getByLabel("Release, or component and version").fill("cusparse=11.6.0.120");
  await expect(page.getByRole("rowheader")).toHaveText(["11.4.2", "11.4.3", "11.4.4"]);

  const { guards } = await cudafit("components", "cusparse=11.6.0.120", "--guard");
  expect(await copy(page.locator(".releases-guard"))).toBe(guards[0].code);
  const saved = JSON.parse(await downloadFile(page, "Download JSON"));
  expect(saved).toEqual(await cudafit("components", "cusparse=11.6.0.120"));
  await expectAccessible(page);
});

test("the order survives a reload and reaches the CSV", async ({ page }) => {
  await open(page, "?view=releases&lookup=cusparse%3E%3D11.6,%3C11.6.0.120");
  await page.getByRole("button", { name: "cuSPARSE" }).click();
  await page.reload();
  await loaded(page);
  const order = ["11.4.0", "11.4.1", "11.3.1"];
  await expect(page.getByRole("rowheader")).toHaveText(order);
  const lines = (await downloadFile(page, "Download CSV")).trim().split("\n");
  expect(lines.map((line) => line.split(",")[0])).toEqual(["version", ...order]);
});

test("the CSV has the chosen columns", async ({ page }) => {
  await open(page, "?view=releases&columns=tools");
  const [header = ""] = (await downloadFile(page, "Download CSV")).split("\n");
  await expect(page.getByRole("columnheader")).toHaveCount(header.split(",").length);
  expect(header).toContain("nvcc");
  expect(header).not.toContain("cusparse");
});

test("a bare library version and an update's name are looked up", async ({ page }) => {
  await open(page, "?view=releases&sort=version&lookup=11.6.0.120");
  await expect(page.getByRole("rowheader")).toHaveText(["11.4.2", "11.4.3", "11.4.4"]);
  await page.getByLabel("Release, or component and version").fill("CUDA 12.4 Update 1");
  await expect(page.getByRole("rowheader")).toHaveText(["12.4.1"]);
});

test("the releases of a comparison are swapped", async ({ page }) => {
  await open(page, "?view=releases&tab=compare&old=11.8.0&new=12.0.0");
  await page.getByRole("button", { name: "Swap" }).click();
  await expect(page.getByLabel("From", { exact: true })).toHaveValue("12.0.0");
  await expect(page.getByLabel("To", { exact: true })).toHaveValue("11.8.0");
});

test("a term in Explore is defined without leaving the view", async ({ page }) => {
  await open(page, "?gpu=T4&driver=535");
  await page.getByRole("link", { name: "Toolkits" }).click();
  const definition = page.getByRole("group", { name: "Definition" });
  await expect(definition).toBeInViewport();
  await definition.getByRole("button", { name: "Close" }).click();
  await expect(page).toHaveURL(/\?gpu=T4&driver=535$/);
  await expect(page.getByRole("link", { name: "Toolkits" })).toBeFocused();
});

test("a mistyped component is corrected with one click", async ({ page }) => {
  await open(page, "?view=releases&lookup=cusprase%3D12.3.1.170");
  await page.getByRole("button", { name: "cusparse=12.3.1.170" }).click();
  await expect(page.getByRole("rowheader")).toHaveText(["12.4.1"]);
  await expect(page.locator(".releases-facts")).toContainText("sm_89 sm_90 sm_90a");
});

test("a comparison leads to the history of a function", async ({ page }) => {
  await open(page, "?view=releases&tab=compare&old=12.3");
  await page.getByLabel("To", { exact: true }).selectOption("12.4.0");
  await expect(page.getByRole("row", { name: /^cuSPARSE/ })).toHaveText(/12.2.0.103\s*12.3.0.142\s*changed/);
  await page.getByText(/^cuSPARSE: \d+ added/).click();
  await expectAccessible(page);
  await page.getByRole("link", { name: "cusparseSpMV_preprocess" }).click();
  await expect(page.locator(".releases .notice")).toContainText("added in cuSPARSE 12.3.0.142 (CUDA 12.4.0)");
  await expectAccessible(page);
});

test("a chart has a table, and reported counts show their caveat", async ({ page }) => {
  await open(page, "?view=releases&tab=symbols");
  const cusparse = page.getByRole("row", { name: /^12\.4\.1/ }).getByRole("cell").first();
  await expect(cusparse).toHaveText("424");
  await expect(page.getByRole("img", { name: /of cuSPARSE/ })).toContainText("CUDA 12.4.1: 424");
  await page.getByLabel("Measure", { exact: true }).selectOption("reported");
  await expect(cusparse).toHaveText("1278");
  await expect(page.locator(".releases .notice")).toContainText("three times too high");
  await expectAccessible(page);
});

test("a term opens its definition, by keyboard too", async ({ page }) => {
  await open(page, "?view=releases&lookup=12.4");
  await page.getByRole("link", { name: "cuFFT" }).press("Enter");
  const definition = page.getByRole("group", { name: "Definition" });
  await expect(definition).toBeFocused();
  await expect(definition).toContainText("Fourier");
  await expect(page.getByRole("radio", { name: "Versions" })).toBeChecked();
  await page.getByRole("radio", { name: "Glossary" }).check();
  await expect(page.getByRole("term").filter({ hasText: "Cubin" })).toBeVisible();
  await expectAccessible(page);
});

test("rows that stay on the page follow the columns, the lookup and the order", async ({ page }) => {
  const readRows = () => page.locator(".releases-table tr").allTextContents();
  await open(page, "?view=releases&lookup=cufft%3E%3D11&columns=tools&sort=date");
  const expected = await readRows();
  await open(page, "?view=releases");
  await page.getByRole("radio", { name: "Tools" }).check();
  await page.getByRole("button", { name: "Date" }).click();
  await page.getByLabel("Release, or component and version").fill("cufft>=11");
  await expect.poll(readRows).toEqual(expected);
});
