// The Diagnose view: files, links and pasted text.

import { writeFileSync } from "node:fs";
import { deflateSync } from "node:zlib";

import { copy, createFile, cudafit, expect, expectAccessible, getFixturePath, loaded, open, readFixture, test } from "./helpers.js";

/** @import { Page } from "@playwright/test" */

/** @param {string} json */
const formatLink = (json) => `?view=diagnose#report=${deflateSync(json).toString("base64url")}`;

const H100 = "reports/h100.json";
const PASCAL = "pastes/smi-r580-pascal.txt";
const NO_KERNEL_IMAGE = "CUDA error: no kernel image is available for execution on the device";

/** @param {Page} page */
const getPasteBox = (page) => page.getByLabel("Paste nvidia-smi");
/** @param {Page} page */
const getFilePicker = (page) => page.getByLabel("Open files");
/** @param {Page} page */
const getFindings = (page) => page.locator(".diagnose-answer [data-finding]");
/** @param {Page} page */
const getFragment = (page) => new URLSearchParams(new URL(page.url()).hash.slice(1));

test("an empty view explains how to get the probe", async ({ page }) => {
  await open(page, "?view=diagnose");
  await expect(page.locator(".diagnose-probe")).toContainText("cudafit probe -o report.json");
  await expect(getFindings(page)).toHaveCount(0);
  await expectAccessible(page);
});

test("a real report gives the command line's diagnosis, and never leaves the page", async ({ page }) => {
  await open(page, "?view=diagnose&gpu=GTX+1080&driver=470&gcc=15&msvc=19.40");
  /** @type {string[]} */
  const requests = [];
  page.context().on("request", (request) => {
    const headers = JSON.stringify(request.headers());
    requests.push(`${request.method()} ${request.url()} ${headers} ${request.postData() ?? ""}`);
  });
  await getFilePicker(page).setInputFiles(getFixturePath(H100));

  const expected = await cudafit("doctor", getFixturePath(H100));
  expect(expected.status).not.toBe("fails");
  await expect(page.locator(".diagnose-answer .headline")).toContainText(expected.summary);
  await expect(getFindings(page)).toContainText(expected.findings.map((/** @type {any} */ it) => it.message));
  await expect(page.locator(".diagnose-reports")).toContainText("580.178.04");
  await expectAccessible(page);

  await page.getByRole("link", { name: "See what to install" }).click();
  await expect(page.getByLabel("Driver", { exact: true })).toHaveValue("580.178.04");
  await page.reload();
  await loaded(page);
  expect(new URL(page.url()).search, "the typed value that the report lacks").toBe("?msvc=19.40");
  expect(requests.length).toBeGreaterThan(0);
  const packed = getFragment(page).get("report") ?? "no report";
  for (const request of requests) {
    expect(request).toMatch(/^GET /);
    for (const secret of [packed.slice(0, 24), "580.178", "H100", "report="]) expect(request).not.toContain(secret);
  }
  expect(await page.evaluate(() => localStorage.length + sessionStorage.length + document.cookie.length)).toBe(0);
});

test("a paste gets a repair to copy, and follows a correction", async ({ page }) => {
  await open(page, "?view=diagnose");
  await getPasteBox(page).fill(`${readFixture(PASCAL)}\ntorch 2.8.0+cu128\n${NO_KERNEL_IMAGE}`);
  await expect(getFindings(page).first()).toHaveAttribute("data-finding", "gpu-dropped");
  expect(await copy(getFindings(page).first())).toContain("pip install --force-reinstall torch==2.8.0+cu126");
  await expectAccessible(page);

  await getPasteBox(page).fill(`${readFixture(PASCAL)}\ntorch 2.8.0+cu126`);
  await expect(getFindings(page).first()).toHaveAttribute("data-finding", "runs");
  await expect(page.locator(".diagnose-reports .card")).toHaveCount(1);

  await page.getByLabel("Driver", { exact: true }).fill("470.82.01");
  await expect(getFindings(page).first()).toHaveAttribute("data-finding", "driver-too-old");
  expect(new URL(page.url()).search).toBe("?view=diagnose");
});

test("Explore reports a broken driver as the binary does, until its report is removed", async ({ page }) => {
  const report = JSON.parse(readFixture(H100));
  report.problems = [{ kind: "mismatch", message: "Driver/library version mismatch", from: "NVML" }];
  const saved = test.info().outputPath("report.json");
  writeFileSync(saved, JSON.stringify(report));
  await open(page, formatLink(JSON.stringify(report)));
  await page.getByRole("link", { name: "See what to install" }).click();

  const { plan } = await cudafit("advise", "--report", saved);
  expect(plan.findings[0].id).toBe("driver-library-mismatch");
  const answer = page.getByRole("region", { name: "Answer" });
  await expect(answer.locator(".headline")).toHaveAttribute("data-status", "fails");
  await expect(answer).toContainText(plan.findings[0].message);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Remove the report" }).click();
  await expect(answer.locator(".headline")).toHaveAttribute("data-status", "works");
});

test("an error alone is narrowed by the machine that was selected", async ({ page }) => {
  await open(page, "?view=diagnose&gpu=RTX+5080&driver=580");
  await getPasteBox(page).fill(NO_KERNEL_IMAGE);
  await expect(getFindings(page).first()).toHaveAttribute("data-finding", "gpu-too-new");
  await page.getByRole("button", { name: "Remove 1. Messages" }).click();
  await expect(getFindings(page)).toHaveCount(0);
  expect(page.url()).toMatch(/\?view=diagnose&gpu=RTX\+5080&driver=580$/);
});

test("a link fills in the machine, and Back leaves it in one step", async ({ page }) => {
  await open(page, "?view=releases");
  await open(page, formatLink(readFixture(H100)));
  await expect(page.getByLabel("Driver", { exact: true })).toHaveValue("580.178.04");
  await page.goBack();
  await expect(page).toHaveURL(/view=releases$/);
});

test("dropped reports are one cluster, and the next replaces them unless it is added", async ({ page }) => {
  await open(page, "?view=diagnose");
  const dataTransfer = await page.evaluateHandle((texts) => {
    const data = new DataTransfer();
    for (const content of texts) data.items.add(new File([content], "node.txt"));
    return data;
  }, [readFixture(H100), readFixture("pastes/smi-r535-with-nvcc.txt")]);
  await page.locator(".machine").dispatchEvent("drop", { dataTransfer });
  await expect(page.getByRole("link", { name: "See one plan for all 2 machines" })).toBeVisible();
  expect([getFragment(page).getAll("gpu").length, getFragment(page).get("driver")]).toEqual([2, "535.104.12"]);

  const utf16 = Buffer.from(`\ufeff${readFixture(PASCAL)}`, "utf16le");
  await getFilePicker(page).setInputFiles(createFile("from-powershell.txt", utf16));
  await expect(page.locator(".diagnose-reports .card")).toHaveCount(1);
  expect(getFragment(page).getAll("gpu")).toEqual(["NVIDIA GeForce GTX 1060 6GB"]);

  await page.getByLabel("Add the next as another node").check();
  await getFilePicker(page).setInputFiles(getFixturePath(H100));
  await expect(page.locator(".diagnose-reports .card")).toHaveCount(2);
});

test("what cannot be read is named, and leaves the machine as it was", async ({ page }) => {
  await open(page, formatLink(readFixture(H100)));
  await expect(getFindings(page).first()).toBeVisible();
  const before = page.url();
  for (const [content, cause] of [
    [readFixture(H100).slice(0, 900), "bad.json: The report is truncated"],
    ['{"cudafit_report": 99}', "from a newer cudafit"],
    ["x".repeat(3_000_000), "the limit is 2.0 MB"],
    ["It worked yesterday.", "Nothing in this text"],
  ]) {
    await getFilePicker(page).setInputFiles(createFile("bad.json", content ?? ""));
    await expect(page.getByRole("alert")).toContainText(cause ?? "");
    expect(page.url()).toBe(before);
  }
  await open(page, "?view=diagnose&gpu=T4#report=eJyrVsos");
  await expect(page.getByRole("alert")).toContainText("truncated or corrupt");
  expect(new URL(page.url()).search).toBe("?view=diagnose&gpu=T4");
});

test("markup in a link is rendered as text", async ({ page }) => {
  const markup = '<img src=x onerror="alert(1)">$(evil)';
  const report = {
    cudafit_report: 1,
    gpus: [{ name: markup, compute_capability: "6.1" }],
    driver: { version: { value: "570.133.07" } },
    environment: { manager: { value: markup } },
    packages: [{ name: "torch", version: `2.8.0+cu128${markup}`, installer: markup }],
    problems: [{ message: `${NO_KERNEL_IMAGE} ${markup}`, from: markup }],
  };
  await open(page, formatLink(JSON.stringify(report)));
  await expect(page.locator(".diagnose-reports")).toContainText(markup);
  await expect(page.locator(".diagnose img")).toHaveCount(0);
  expect(await copy(getFindings(page).first())).toMatch(/^pip install [\w =+.:/-]+$/);
});

test("the packages that were not checked are listed", async ({ page }) => {
  await open(page, "?view=diagnose&gpu=T4&driver=580");
  await getPasteBox(page).fill("Package Version\n------- -------\nacme-billing 1.0\nnumpy 2.1.0\ntorch 2.8.0+cu126");
  await page.getByText("Packages that were not checked: 2").click();
  await expect(page.locator(".diagnose-unchecked p")).toHaveText("numpy and 1 redacted name");
  await expectAccessible(page);
});
