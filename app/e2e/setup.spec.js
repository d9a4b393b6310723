import { copy, createFile, cudafit, expect, expectAccessible, open, test } from "./helpers.js";

const PROFILE = `version = 1 # internal comment
name = "<b>Ours</b>"
modules = ["cuda/12.4.1"]
notes = ["<img src=x> $(id)"]
[[partitions]]
name = "big"
gpus = ["A100"]
driver = "550"
`;

test("the toolkit guide follows its controls, and agrees with the binary", async ({ page }) => {
  await open(page, "?view=setup&gpu=RTX+4090&driver=580");
  await expect(page.locator(".headline")).toContainText("Keep driver 580");
  await page.getByRole("radio", { name: "Toolkit" }).check();
  await page.getByLabel("Distribution").selectOption("ubuntu24.04");
  await page.getByLabel("Method").focus();
  await page.getByLabel("Method").selectOption("local");
  await expect(page.getByLabel("Method")).toBeFocused();
  await page.getByRole("combobox", { name: "Toolkit" }).selectOption("12.9.1");

  const flags = "--driver 580 --distro ubuntu24.04 --method local --toolkit 12.9.1".split(" ");
  /** @type {{steps: {commands: string[]}[]}} */
  const { steps } = await cudafit("setup", "toolkit", "--gpu", "RTX 4090", ...flags);
  await expect(page.locator("[data-step] .command code")).toHaveText(steps.flatMap((step) => step.commands));
  expect(await copy(page.locator("[data-step=install]"))).toBe("sudo apt-get -y install cuda-toolkit-12-9");
  await expectAccessible(page);
});

test("a site and a partition set the machine and apply the site's rule", async ({ page }) => {
  await open(page, "?view=setup&guide=module");
  await page.getByRole("combobox", { name: "Site" }).selectOption("jean-zay");
  await expect(page.locator("[data-candidate]")).toHaveCount(14);
  await page.getByLabel("Partition").selectOption("gpu_p6");
  await expect(page.locator("[data-step=load]")).toContainText("module load arch/h100");
  await expect(page.locator('[data-candidate="cuda/11.8.0"] summary')).toContainText(/fails.*site rule/);
  await expectAccessible(page);
});

test("pasted modules are checked, and stay in the fragment", async ({ page }) => {
  await open(page, "?view=setup&guide=module&gpu=V100&driver=580");
  await page.getByLabel("Output of module avail").fill("--- /apps ---\nCUDA/12.4.0 (D)  CUDA/13.0.2  GCC/13.2.0");
  await expect(page.locator(".headline")).toContainText("Load CUDA/12.4.0");
  await expect(page.locator('[data-candidate="CUDA/13.0.2"] summary')).toContainText("fails");
  expect(new URL(page.url()).search).not.toContain("CUDA");
  await page.getByLabel("Output of module avail").fill("no such thing");
  await expect(page.getByRole("alert")).toContainText("no CUDA module");
  await expect(page.locator(".headline")).toContainText("Load CUDA/12.4.0");
});

test("reports give the modules, and each kind of node can be picked", async ({ page }) => {
  /** @type {(name: string, capability: string) => string} */
  const createReport = (name, capability) =>
    JSON.stringify({
      cudafit_report: 1,
      driver: { version: { value: "580.65.06" } },
      gpus: [{ name, compute_capability: capability }],
      modules: [{ name: "cuda/12.9.1" }, { name: "cuda/13.0.2" }],
    });
  await open(page, "?view=setup&guide=module");
  const reports = [createFile("a.json", createReport("Tesla V100", "7.0")), createFile("b.json", createReport("NVIDIA H100", "9.0"))];
  await page.getByLabel("Reports from the nodes").setInputFiles(reports);
  await expect(page.locator(".headline")).toContainText("Load cuda/12.9.1");
  await page.getByRole("button", { name: /H100 on 580/ }).click();
  await expect(page.locator(".headline")).toContainText("Load cuda/13.0.2");
  await page.getByRole("button", { name: "All nodes" }).click();
  await expect(page.locator(".headline")).toContainText("Load cuda/12.9.1");
});

test("a profile's text stays text, and an invalid one is rejected", async ({ page }) => {
  await open(page, "?view=setup&guide=module");
  await page.getByLabel("Or a profile file").setInputFiles(createFile("ours.toml", PROFILE));
  await expect(page.locator(".headline")).toContainText("Load cuda/12.4.1 for partition big");
  await expect(page.locator("[data-finding=site-note]")).toContainText("<b>Ours</b>: <img src=x> $(id)");
  expect(new URL(page.url()).search).not.toContain("Ours");
  expect(page.url()).not.toContain("internal");
  await page.getByLabel("Or a profile file").setInputFiles(createFile("bad.toml", PROFILE.replace("12.4.1", "12;id")));
  await expect(page.getByRole("alert")).toContainText("line 3");

  await open(page, "?view=setup&guide=module&gpu=A100&module=cuda/12.4;id");
  await expect(page.getByRole("alert")).toContainText("Cannot read module");
  await expect(page.locator(".setup .command")).toHaveCount(0);
});

test("the container guide gives a Dockerfile for the framework that is chosen in it", async ({ page }) => {
  await open(page, "?view=setup&guide=container&gpu=RTX+3090&driver=535.171.04");
  await page.getByLabel("Framework", { exact: true }).selectOption("pytorch");
  await page.getByLabel("Installer").selectOption("uv");
  await expect(page.locator("[data-step=dockerfile]")).toContainText("pyproject.toml");
  expect(await copy(page.locator("[data-step=dockerfile]"))).toMatch(/^FROM nvidia\/cuda:12\.2\.2-base-[^]*torch/);
  await expectAccessible(page);
});

test("a file of modules keeps the typed machine, and is listed as an input", async ({ page }) => {
  await open(page, "?view=setup&guide=module&gpu=V100&driver=580");
  await page.getByLabel("Reports from the nodes").setInputFiles(createFile("modules.txt", "--- /apps ---\nCUDA/12.4.0 (D)  CUDA/13.0.2"));
  await expect(page.locator(".headline")).toContainText("Load CUDA/12.4.0");
  await expect(page.getByRole("combobox", { name: "GPU", exact: true })).toHaveValue("V100");
  await expect(page.getByRole("combobox", { name: "Driver", exact: true })).toHaveValue("580");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Remove 1. Modules" }).click();
  await expect(page).toHaveURL(/gpu=V100&driver=580$/);
});

test("a site that replaces the typed machine can be undone", async ({ page }) => {
  await open(page, "?view=setup&guide=module&gpu=T4&driver=535");
  await page.getByRole("combobox", { name: "Site" }).selectOption("jean-zay");
  await expect(page.locator(".undo")).toContainText("GPU T4, driver 535");
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(page).toHaveURL(/guide=module&gpu=T4&driver=535$/);
});
