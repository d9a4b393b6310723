// Pastes, files and typed fields are combined, and none is discarded without Undo.

import { inflateSync } from "node:zlib";

import { createFile, expect, expectAccessible, loaded, open, readFixture, test } from "./helpers.js";

/** @import { Page } from "@playwright/test" */

const PASCAL = readFixture("pastes/smi-r580-pascal.txt");
const H100 = readFixture("reports/h100.json");
const PIP_LIST = "Package Version\n------- -------\nnumpy   2.1.0\ntorch   2.8.0+cu128\n";
const ERROR = "RuntimeError: CUDA error: no kernel image is available for execution on the device";

/** @param {Page} page */
function getLocators(page) {
  return {
    pasteBox: page.getByLabel("Paste nvidia-smi"),
    picker: page.getByLabel("Open files"),
    titles: page.locator(".diagnose-reports h4"),
    gpu: page.getByRole("combobox", { name: "GPU", exact: true }),
    driver: page.getByLabel("Driver", { exact: true }),
    system: page.getByLabel("System", { exact: true }),
    notice: page.locator(".undo"),
    undo: page.getByRole("button", { name: "Undo" }),
  };
}

/** @param {Page} page */
async function leaveAndReturn(page) {
  for (const name of ["Releases", "Diagnose"]) {
    await page.getByRole("link", { name, exact: true }).click();
    await loaded(page);
  }
}

test("pastes that replace the text are combined, and each can be removed and restored", async ({ page }) => {
  await open(page, "?view=diagnose");
  const { pasteBox, titles, gpu, undo } = getLocators(page);
  for (const text of [PASCAL, PIP_LIST, "", ERROR]) await pasteBox.fill(text);
  await expect(titles).toHaveText(["1. GPU and driver", "2. Packages", "3. Messages"]);
  await expect(page.locator(".diagnose-answer [data-finding]").first()).toHaveAttribute("data-finding", "gpu-dropped");
  await expect(undo).toHaveCount(0);

  await page.getByRole("button", { name: "Remove 1." }).click();
  await expect(titles).toHaveText(["1. Packages", "2. Messages"]);
  await expect(gpu).toHaveValue("");
  await expectAccessible(page);
  await undo.click();
  await expect(titles).toHaveCount(3);
  await expect(gpu).toHaveValue(/GTX 1060/);
});

test("a paste from the clipboard over the whole text keeps the earlier error", async ({ page }) => {
  await open(page, "?view=diagnose");
  const { pasteBox, titles } = getLocators(page);
  for (const text of [ERROR, "RuntimeError: CUDA error: out of memory"]) {
    await page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await pasteBox.press("ControlOrMeta+A");
    await pasteBox.press("ControlOrMeta+V");
  }
  await expect(titles).toHaveText(["1. Messages", "2. Messages"]);
});

test("appending text updates its input and keeps corrections", async ({ page }) => {
  await open(page, "?view=diagnose");
  const { pasteBox, titles, system, driver } = getLocators(page);
  await pasteBox.fill(PASCAL);
  await expect(titles).toHaveCount(1);
  await driver.fill("581.29");
  await system.selectOption("wsl");
  await pasteBox.press("ControlOrMeta+End");
  await page.keyboard.insertText(`\n${PIP_LIST}`);
  await expect(titles).toHaveText(["1. GPU, driver and packages"]);
  await pasteBox.fill(`${await pasteBox.inputValue()}\n${ERROR}`);
  await expect(titles).toHaveText(["1. GPU, driver, packages and messages"]);
  await expect(system).toHaveValue("wsl");
  await expect(driver).toHaveValue("581.29");
});

test("a file of modules keeps the typed machine", async ({ page }) => {
  await open(page, "?view=diagnose&gpu=V100&driver=535");
  const { picker, titles } = getLocators(page);
  await picker.setInputFiles(createFile("modules.txt", readFixture("pastes/module-avail-lmod.txt")));
  await expect(titles).toHaveText(["1. Modules"]);
  await expect(page).toHaveURL(/gpu=V100&driver=535#report=[\w-]+$/);
});

test("a machine that replaces typed values or earlier inputs names them, and can be undone", async ({ page }) => {
  await open(page, "?view=diagnose&gpu=T4&driver=470&python=3.11");
  const { pasteBox, picker, titles, gpu, notice, undo } = getLocators(page);
  await pasteBox.fill(PASCAL);
  await expect(notice).toContainText("Removed: GPU T4, driver 470.");
  await picker.setInputFiles(createFile("report.json", H100));
  await expect(notice).toContainText("Removed: 1 earlier input, Python 3.11.");
  await undo.click();
  await expect(titles).toHaveText(["1. GPU and driver"]);
  await expect(gpu).toHaveValue(/GTX 1060/);
  expect(new URL(page.url()).search).toBe("?view=diagnose&python=3.11");
});

test("a corrected driver does not keep the CUDA version that was read with the old one", async ({ page }) => {
  await open(page, "?view=diagnose");
  const { pasteBox, driver } = getLocators(page);
  await pasteBox.fill(PASCAL.replace(/CUDA Version: 13\.0/, "CUDA Version: 13.1"));
  await expect(page.locator(".filled")).toContainText("13.1");
  await driver.fill("535.171.04");
  await expect(page.locator(".filled")).toBeEmpty();
});

test("the text, the node option and a cleared field survive leaving the view", async ({ page }) => {
  await open(page, "?view=diagnose");
  const { pasteBox, picker, titles, gpu, driver } = getLocators(page);
  await pasteBox.fill(PASCAL);
  await page.getByLabel("Add the next as another node").check();
  await driver.fill("");
  await gpu.fill("");
  await leaveAndReturn(page);
  await expect(pasteBox).toHaveValue(PASCAL);
  await expect(page.getByLabel("Add the next as another node")).toBeChecked();
  await expect(driver).toHaveValue("");
  await picker.setInputFiles(createFile("report.json", H100));
  await expect(titles).toHaveCount(2);
});

test("each of several files is read, inspected or named in an error", async ({ page }) => {
  await open(page, "?view=diagnose");
  const { picker, titles } = getLocators(page);
  await picker.setInputFiles([
    createFile("cut.json", H100.slice(0, 900)),
    createFile("smi.txt", PASCAL),
    createFile("notes.txt", "It worked yesterday."),
    createFile("pip.txt", PIP_LIST),
  ]);
  await expect(page.getByRole("alert")).toContainText(["cut.json: ", "notes.txt: "]);
  await expect(titles).toHaveText(["1. GPU and driver", "2. Packages"]);
});

test("no private path of a paste or file reaches the URL", async ({ page }) => {
  const text = `${PASCAL}
PyTorch version: 2.8.0+cu126
LD_LIBRARY_PATH=/home/exampleuser/private-project/lib:/usr/local/cuda/lib64
CUDA_HOME=/home/exampleuser/cuda`;
  const expectRedacted = async () => {
    await expect(getLocators(page).titles).toHaveCount(1);
    const packed = new URLSearchParams(new URL(page.url()).hash.slice(1)).get("report") ?? "";
    const json = String(inflateSync(Buffer.from(packed, "base64url")));
    expect(json).toContain("GTX 1060");
    expect(json).not.toMatch(/exampleuser|private-project/);
  };
  await open(page, "?view=diagnose");
  await getLocators(page).pasteBox.fill(text);
  await expectRedacted();
  await getLocators(page).pasteBox.press("ControlOrMeta+End");
  await page.keyboard.insertText(`\n${ERROR}`);
  await expect(getLocators(page).titles).toHaveText([/messages/]);

  await open(page, "?view=setup&guide=module");
  await page.getByLabel("Reports from the nodes").setInputFiles(createFile("node.txt", text));
  await expectRedacted();
});
