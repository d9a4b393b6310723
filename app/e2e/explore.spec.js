import { readFileSync } from "node:fs";

import { copy, cudafit, expect, expectAccessible, getFixturePath, loaded, open, test } from "./helpers.js";

/** @import { Page } from "@playwright/test" */

/** @param {Page} page */
function getParts(page) {
  const answer = page.getByRole("region", { name: "Answer" });
  return {
    answer,
    headline: answer.locator(".headline"),
    install: answer.getByRole("region", { name: "Install", exact: true }),
    gpu: page.getByRole("combobox", { name: "GPU", exact: true }),
    driver: page.getByRole("combobox", { name: "Driver", exact: true }),
    framework: page.getByLabel("Framework", { exact: true }),
  };
}

test("the example's other values end with the first entry", async ({ page }) => {
  await open(page);
  const { headline, driver, gpu, framework } = getParts(page);
  await expect(headline).toContainText("PyTorch");
  await expect(page.getByText("This is an example.")).toBeVisible();
  await gpu.fill("H100");
  await expect(page).toHaveURL(/\?gpu=H100$/);
  await expect(page.getByText("This is an example.")).toBeHidden();
  await expect(driver).toHaveValue("");
  await expect(framework).toHaveValue("");
  await page.getByRole("button", { name: "Embed this" }).click();
  await expect(page.locator(".embed .command").first()).toContainText('<cudafit-explorer gpu="H100">');

  await page.goBack();
  await driver.fill("580.65.06");
  await expect(page).toHaveURL(/\?driver=580.65.06$/);

  await page.goBack();
  await framework.selectOption("jax");
  await expect(page).toHaveURL(/\?framework=jax$/);

  await page.goBack();
  await page.getByRole("button", { name: "start empty" }).click();
  await expect(gpu).toHaveValue("");
  await expect(headline).toHaveAttribute("data-status", "limited");
});

test("a typed value counts as entered even if it equals the example's", async ({ page }) => {
  await open(page);
  await getParts(page).gpu.fill("3090");
  await page.getByRole("option", { name: "GeForce RTX 3090 Ampere" }).click();
  await getParts(page).driver.fill("580");
  await expect(page).toHaveURL(/\?gpu=GeForce\+RTX\+3090&driver=580$/);
});

test("the example's framework does not reach Set up", async ({ page }) => {
  const { headline } = await cudafit("setup", "toolkit", "--gpu", "RTX 3090", "--driver", "535.171.04");
  await open(page);
  await page.getByRole("link", { name: "Set up", exact: true }).click();
  await page.getByRole("radio", { name: "Toolkit" }).check();
  await expect(getParts(page).framework).toHaveValue("");
  await expect(page.locator(".headline")).toContainText(headline);
});

test("Tab takes the highlighted GPU", async ({ page }) => {
  await open(page, "?driver=580");
  await getParts(page).gpu.fill("rtx 50");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  const highlighted = await page.locator("li[aria-selected=true]").evaluate((option) => option.firstChild?.textContent);
  await page.keyboard.press("Tab");
  await expect(getParts(page).gpu).not.toBeFocused();
  await expect.poll(() => new URL(page.url()).searchParams.get("gpu")).toBe(highlighted);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 640 }, hasTouch: true });

  for (const name of ["Builds", "Toolkits"]) {
    test(`a tapped tile of ${name} shows its reasons in the viewport`, async ({ page }) => {
      await open(page, "?gpu=RTX+3090&driver=535&framework=pytorch&installer=pip");
      const section = page.getByRole("region", { name, exact: true });
      const tile = section.getByRole("radio", { name: /CUDA/ }).first();
      await tile.evaluate((element) => element.scrollIntoView({ block: "end" }));
      await tile.tap();
      await expect(section.locator(".card > :first-child")).toBeInViewport({ ratio: 0.9 });
    });
  }
});

test("choose, read, copy, reload the link and go Back", async ({ page }) => {
  await open(page, "?framework=pytorch");
  const { headline, install, gpu, driver, framework } = getParts(page);
  await gpu.fill("1080 t");
  await page.getByRole("option", { name: "GeForce GTX 1080 Ti" }).click();
  await driver.fill("580.65.06");
  await driver.press("Enter");
  await framework.selectOption({ label: "None: the toolkit alone" });
  await page.getByLabel("With cuDNN").check();

  await expect(headline).toContainText("CUDA 12.9");
  await expect(page.getByRole("radio", { name: "CUDA 12.9: works, recommended" })).toBeAttached();
  await expect(page.getByRole("radio", { name: "CUDA 13.0: fails" })).toBeAttached();
  const command = await copy(install);
  expect(command).toMatch(/^mamba create -n \S+ -c conda-forge --override-channels cuda-toolkit=12\.9 .*cudnn.*9\.10/);

  await page.reload();
  await loaded(page);
  await expect(gpu).toHaveValue("GeForce GTX 1080 Ti");
  expect(await copy(install)).toBe(command);

  await page.goBack();
  await expect(page.getByLabel("With cuDNN")).not.toBeChecked();
  await page.goBack();
  await expect(framework).toHaveValue("pytorch");
  await expect(headline).toContainText("PyTorch");
});

for (const search of [
  "gpu=RTX+3090&driver=535.171.04&python=3.12",
  "gpu=GTX+1060&driver=580.88&platform=win-64&framework=pytorch&installer=pip",
  "gpu=V100&gpu=H100&driver=580.65.06&framework=pytorch&framework=jax&installer=uv",
  "gpu=V100&driver=580.65.06&framework=pytorch==2.4.1&framework=jax==0.6.2&installer=pip",
]) {
  test(`the page and the binary agree on ${search}`, async ({ page }) => {
    const flags = [...new URLSearchParams(search)].flatMap(([name, value]) => [`--${name}`, value]);
    /** @type {{ plan: { status: string, headline: string, commands: string[], findings: { message: string }[] }, toolkits: { version: string, status: string }[] }} */
    const { plan, toolkits } = await cudafit("advise", ...flags);
    await open(page, `?${search}`);
    const { answer, headline, install } = getParts(page);
    await expect(headline).toHaveAttribute("data-status", plan.status);
    await expect(headline).toContainText(plan.headline);
    await expect(install.locator("code")).toHaveText(plan.commands);
    for (const { message } of plan.findings) await expect(answer).toContainText(message);
    const tiles = page.getByRole("region", { name: "Toolkits" }).getByRole("radio");
    const shown = await tiles.evaluateAll((all) => all.map((tile) => tile.ariaLabel?.split(",")[0]));
    expect(shown.toReversed()).toEqual(toolkits.map(({ version, status }) => `CUDA ${version}: ${status}`));
  });
}

test.describe("with a probe report", () => {
  const REPORT_PATH = getFixturePath("reports/h100.json");
  const PYTHON = String(JSON.parse(readFileSync(REPORT_PATH, "utf8")).environment.python.value);

  /**
   * Opens the report in Diagnose, and returns to Explore.
   * @param {Page} page
   * @param {string} search
   */
  async function addReport(page, search) {
    await open(page, `?view=diagnose&${search}`);
    await page.getByLabel("Open files").setInputFiles(REPORT_PATH);
    await expect(page.locator(".filled")).toContainText(`Python ${PYTHON}`);
    await page.getByRole("link", { name: "Explore", exact: true }).click();
  }

  /**
   * @param {Page} page
   * @param {...string} flags
   * @returns {Promise<string>} the commands, which the page and the binary both give
   */
  async function expectBinaryPlan(page, ...flags) {
    const { plan } = await cudafit("advise", "--report", REPORT_PATH, "--framework", "pytorch", ...flags);
    await expect(getParts(page).headline).toContainText(plan.headline);
    await expect(getParts(page).install.locator("code")).toHaveText(plan.commands);
    return plan.commands.join("\n");
  }

  test("a reported Python constrains pip, but not a new conda environment", async ({ page }) => {
    await addReport(page, "framework=pytorch");
    expect(await expectBinaryPlan(page)).not.toContain(`python=${PYTHON}`);
    await page.reload();
    await expectBinaryPlan(page);
    await page.getByRole("radiogroup", { name: "Installer" }).getByRole("radio", { name: "uv" }).check();
    await expectBinaryPlan(page, "--installer", "uv");
  });

  test("a Python that was typed before the report constrains conda", async ({ page }) => {
    await addReport(page, `framework=pytorch&python=${PYTHON}`);
    expect(await expectBinaryPlan(page, "--python", PYTHON)).toContain(`python=${PYTHON}`);
  });

  test("a Python that is typed after the report constrains conda, even if it is the same", async ({ page }) => {
    await addReport(page, "framework=pytorch");
    await page.getByText("Python and more").click();
    for (const python of ["3.11", PYTHON]) {
      await page.getByLabel("Python", { exact: true }).fill(python);
      expect(await expectBinaryPlan(page, "--python", python)).toContain(`python=${python}`);
    }
  });

  test("a cleared driver is not taken from the report again", async ({ page }) => {
    await addReport(page, "framework=pytorch");
    await expect(getParts(page).headline).toHaveAttribute("data-status", "works");
    await getParts(page).driver.fill("");
    await expect(getParts(page).answer.locator("[data-finding=missing-input]").first()).toBeVisible();
  });
});

test("an unknown site profile is one error, with no answer", async ({ page }) => {
  await open(page, "?gpu=H100&driver=580&site-profile=jean-zy");
  await expect(page.getByRole("alert")).toHaveText([/jean-zy/]);
  await expect(getParts(page).answer).toBeHidden();
  await page.getByRole("button", { name: "jean-zay" }).click();
  await expect(getParts(page).headline).toBeVisible();
});

test("GPUs are searched, added and removed by keyboard", async ({ page }) => {
  await open(page, "?gpu=V100&driver=580.65.06");
  await page.getByRole("button", { name: "Add a GPU" }).press("Enter");
  await expect(page.getByRole("combobox", { name: "GPU 2" })).toBeFocused();
  await page.keyboard.type("rtx 5090");
  await page.keyboard.press("ArrowDown");
  await expect(page.getByRole("option", { selected: true }).first()).toContainText("Blackwell 12.0");
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/gpu=V100&gpu=GeForce\+RTX\+5090&/);
  await page.getByRole("button", { name: "Remove GPU 1" }).press("Enter");
  await expect(getParts(page).gpu).toHaveValue("GeForce RTX 5090");
});

test("typos get the nearest matches", async ({ page }) => {
  await open(page, "?gpu=GeForse+RTX+3090&driver=535&framework=pytroch");
  await expectAccessible(page);
  await page.getByRole("button", { name: "GeForce RTX 3090", exact: true }).click();
  await page.getByRole("button", { name: "pytorch", exact: true }).click();
  await expect(getParts(page).headline).toHaveAttribute("data-status", "works");
});

test("frameworks are added and pinned, and the plan is saved as a file", async ({ page }) => {
  await open(page, "?gpu=H100&driver=580.65.06&framework=torch");
  await page.getByLabel("And also").selectOption("jax");
  await page.getByLabel("PyTorch version").selectOption({ label: "2.8.0" });
  await page.getByRole("radio", { name: "uv" }).check();
  await expect(getParts(page).headline).toContainText(/PyTorch 2\.8\.0 and JAX/);
  await page.getByLabel("As a file").check();
  const saving = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download" }).click();
  const saved = await saving;
  expect(saved.suggestedFilename()).toBe("pyproject.toml");
  expect(readFileSync(await saved.path(), "utf8")).toContain("torch==2.8.0");
});

test("a tile gives its reasons, and a build can be put into the plan", async ({ page }) => {
  await open(page, "?gpu=RTX+5090&driver=570.86.16&framework=pytorch&installer=pip");
  await page.getByRole("radio", { name: "CUDA 12.9: limited" }).check();
  await page.keyboard.press("ArrowLeft");
  await expect(page.getByRole("region", { name: "Toolkits" }).locator("[data-finding=driver-too-old]")).toBeVisible();

  const builds = page.getByRole("region", { name: "Builds" });
  await builds.getByRole("radio", { name: "PyTorch 2.8.0 (CUDA 12.6): fails" }).check();
  await expect(builds.locator("[data-finding=gpu-too-new]")).toBeVisible();
  await builds.getByRole("radio", { name: "PyTorch 2.8.0 (CUDA 12.8): works" }).check();
  expect(await copy(builds)).toContain("torch==2.8.0");
  await expectAccessible(page);
  await builds.getByRole("link", { name: "Use this build" }).click();
  await expect(getParts(page).headline).toContainText("PyTorch 2.8.0 with CUDA 12.8");
});

test("the table of GPUs opens below the answer", async ({ page }) => {
  await open(page, "?gpu=RTX+3090&driver=535.171.04");
  await page.getByText("GPUs by architecture").click();
  await page.getByRole("row").filter({ hasText: "Hopper" }).getByText("Hopper").click();
  await expectAccessible(page);
  await page.getByRole("button", { name: "H200 NVL" }).click();
  await expect(getParts(page).gpu).toHaveValue("H200 NVL");
});

test("text from a link reaches no command and makes no markup", async ({ page }) => {
  const text = '<b id="made">$(echo word)';
  for (const name of ["gpu", "driver", "framework", "toolkit", "python", "installer", "build", "view"]) {
    const search = new URLSearchParams("gpu=T4&driver=535&framework=jax");
    search.set(name, name === "framework" ? `jax==${text}` : text);
    await open(page, `?${search}`);
    await expect(page.locator("#made")).toHaveCount(0);
    await expect(page.locator(".command", { hasText: "echo word" })).toHaveCount(0);
    await expect(page.locator(".problem, .headline").first()).toBeVisible();
  }
});

test("a site's rule holds in Explore", async ({ page }) => {
  await open(page, "?site-profile=jean-zay&partition=gpu_p6&driver=580&toolkit=11.8");
  const answer = page.getByRole("region", { name: "Answer" });
  await expect(answer.locator(".headline")).toHaveAttribute("data-status", "fails");
  await expect(answer.locator("[data-finding=site-rule]")).toContainText("CUDA 12.0 or later");
  await page.getByLabel("CUDA", { exact: true }).selectOption("12.4");
  await expect(answer.locator(".headline")).toHaveAttribute("data-status", "works");
});

test("the tiles of every table follow the machine as a new page would show them", async ({ page }) => {
  const frameworks = "framework=torch&framework=cupy&installer=pip";
  const tiles = () => page.locator(".builds .pick").evaluateAll((all) => all.map((tile) => tile.getAttribute("title")));
  await open(page, `?gpu=V100&driver=535&${frameworks}`);
  const expected = await tiles();
  await open(page, `?gpu=V100&driver=580&platform=win-64&${frameworks}`);
  await page.getByLabel("System", { exact: true }).selectOption("linux-64");
  await page.getByRole("combobox", { name: "Driver", exact: true }).fill("535");
  await expect.poll(tiles).toEqual(expected);
});
