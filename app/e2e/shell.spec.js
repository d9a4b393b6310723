import { expect, expectAccessible, loaded, open, test } from "./helpers.js";

const VIEWS = ["Explore", "Packages", "Releases", "Diagnose", "Set up"];

test("one machine follows the user through every view, and Back retraces them", async ({ page }) => {
  await open(page, "?gpu=7.0&driver=580.65.06");
  const tabs = page.getByRole("navigation", { name: "Views" });
  for (const name of VIEWS) {
    await tabs.getByRole("link", { name }).click();
    await loaded(page);
    await expect(page).toHaveTitle(new RegExp(`^${name} · cudafit`));
    await expect(page.getByRole("combobox", { name: "Driver", exact: true })).toHaveValue("580.65.06");
    await expectAccessible(page);
  }
  for (const name of VIEWS.toReversed().slice(1)) {
    await page.goBack();
    await expect(tabs.locator("[aria-current]")).toHaveText(name);
  }
});

test("a run of typing is one step of the history", async ({ page }) => {
  await open(page, "?gpu=7.0&driver=535");
  const driver = page.getByRole("combobox", { name: "Driver", exact: true });
  await driver.fill("580");
  await expect(page).toHaveURL(/driver=580$/);
  await driver.pressSequentially(".65.06");
  await expect(page).toHaveURL(/driver=580.65.06$/);
  await page.goBack();
  await expect(driver).toHaveValue("535");
});

test("a field that came in the fragment stays out of the search", async ({ page }) => {
  await open(page, "?view=setup#gpu=7.0&driver=535");
  await page.getByRole("combobox", { name: "Driver", exact: true }).fill("580");
  await expect(page).toHaveURL(/\?view=setup#gpu=7.0&driver=580$/);
});

test("a CUDA version given as the driver is put right with one click", async ({ page }) => {
  await open(page, "?gpu=8.6&driver=12.2");
  await page.getByRole("alert").getByRole("button", { name: "535" }).click();
  await expect(page).toHaveURL(/driver=535$/);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("editing the driver removes the previous driver's CUDA version, which Undo restores", async ({ page }) => {
  await open(page, "?gpu=T4&driver=535&driver-cuda=12.2");
  await page.getByRole("combobox", { name: "Driver", exact: true }).fill("580");
  await expect(page).toHaveURL(/\?gpu=T4&driver=580$/);
  await expect(page.locator(".undo")).toContainText("Removed: CUDA version 12.2.");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(page).toHaveURL(/driver=535&driver-cuda=12.2$/);
  await expect(page.locator(".undo")).toBeEmpty();
});

for (const width of [360, 768, 1024, 1280]) {
  test(`each label under "Python and more" fits its field at ${width} px`, async ({ page }) => {
    await page.setViewportSize({ width, height: 720 });
    await open(page);
    await page.getByText("Python and more").click();
    const labels = page.locator(".machine details .field > span");
    await expect(labels).toHaveCount(8);
    const overflowing = await labels.evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.textContent));
    expect(overflowing).toEqual([]);
  });
}
