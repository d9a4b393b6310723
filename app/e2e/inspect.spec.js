// The panel that inspects a wheel or library, inside the Diagnose view.

import { readFile } from "node:fs/promises";

import { cudafit, expect, expectAccessible, getFixturePath, open, test } from "./helpers.js";

const WHEEL = getFixturePath("binaries/demo-1.0-py3-none-any.whl");

test("a wheel's verdict matches the command line, and updates with the machine", async ({ page }) => {
  await open(page, "?view=diagnose&gpu=H100&driver=580");
  await page.locator("input[type=file]").first().setInputFiles(WHEEL);
  const panel = page.locator(".inspect");
  const answer = await cudafit("inspect", WHEEL, "--gpu", "H100", "--driver", "580");
  await expect(panel.locator(".headline")).toHaveAttribute("data-status", "fails");
  await expect(panel).toContainText(answer.findings[0].message);
  await expect(panel.locator("tbody tr")).toHaveText(/demo\/uneven\.so.*sm_75\s\(3\), sm_80\s\(3\)/);
  await expectAccessible(page);

  const gpu = page.getByRole("combobox", { name: "GPU" }).first();
  await gpu.fill("A100");
  await gpu.press("Enter");
  await expect(panel.locator(".headline")).toHaveAttribute("data-status", "works");

  await panel.getByRole("button", { name: "Close" }).click();
  await expect(panel).toBeHidden();
});

test("a truncated wheel is unknown, and its name is escaped", async ({ page }) => {
  await open(page, "?view=diagnose&gpu=H100&driver=580");
  const name = "<img src=x onerror=alert(1)>.whl";
  const buffer = (await readFile(WHEEL)).subarray(0, 2000);
  await page.locator("input[type=file]").first().setInputFiles({ name, mimeType: "application/zip", buffer });
  const panel = page.locator(".inspect");
  await expect(panel.locator(".headline")).toHaveAttribute("data-status", "unknown");
  await expect(panel.locator("[data-finding=unreadable]")).toContainText(`${name}: it is truncated`);
});

test("every binary is inspected, and persists after leaving the view", async ({ page }) => {
  await open(page, "?view=diagnose&gpu=H100&driver=580");
  await page.getByLabel("Open files").setInputFiles([WHEEL, getFixturePath("binaries/ptx.so")]);
  await expect(page.locator(".inspect .headline")).toHaveCount(2);
  await expectAccessible(page);
  await page.getByRole("link", { name: "Explore", exact: true }).click();
  await expect(page.locator(".inspect")).toHaveCount(0);
  await page.getByRole("link", { name: "Diagnose", exact: true }).click();
  await expect(page.locator(".inspect h3")).toHaveText([/demo-1.0/, /ptx.so/]);
  await expect(page.locator(".inspect .headline")).toHaveCount(2);
  await page.getByRole("button", { name: "Close" }).first().click();
  await expect(page.locator(".inspect h3")).toHaveText([/ptx.so/]);
});
