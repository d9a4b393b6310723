// The built site as files: their size, where they work, and what happens when they do not load.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { test as unguarded } from "@playwright/test";

import { expect, loaded, open, setting, test } from "./helpers.js";

/** Gzipped bytes for all of Explore, with the Builds grid and without the package tree. */
const SIZE_BUDGET = 400_000;
/** The files that only the package tree beside the answer needs. */
const TREE_FILES = /\/(views[._]|graphs\.zlib|conda\.zlib|wheels\.zlib)/;

/**
 * @param {import("@playwright/test").Page} page
 * @returns {string[]} the paths that `page` requests from now on, relative to the site
 */
function recordRequests(page) {
  /** @type {string[]} */
  const paths = [];
  page.on("request", (request) => paths.push(request.url().slice(setting("SITE").length).split("?")[0] || "index.html"));
  return paths;
}

/** @param {string[]} paths */
const listShards = (paths) => paths.flatMap((path) => path.match(/([\w-]+)\.zlib$/)?.[1] ?? []).toSorted();

/**
 * Opens `url` with the requests for TREE_FILES pending, and waits for the rest of the answer.
 * @param {import("@playwright/test").Page} page
 * @param {string} url
 */
async function openWithoutTree(page, url = "") {
  await page.route(TREE_FILES, () => {});
  await page.goto(`./${url}`);
  await expect(page.getByRole("region", { name: "Install", exact: true })).toBeVisible();
}

test("all of Explore stays within the size budget", async ({ page }) => {
  test.skip(Boolean(process.env.CUDAFIT_DEBUG), "the budget is for the optimised build");
  const paths = recordRequests(page);
  await openWithoutTree(page);
  await expect(page.getByRole("group", { name: "PyTorch builds" })).toBeVisible();
  const ownPaths = [...new Set(paths)].filter((path) => !TREE_FILES.test(path));
  const sizes = ownPaths.map((path) => gzipSync(readFileSync(join("dist", path))).length);
  const total = sizes.reduce((sum, size) => sum + size);
  console.log(`Explore loads ${total} gzipped bytes in ${sizes.length} files`);
  expect(total).toBeLessThanOrEqual(SIZE_BUDGET);
});

test("the answer needs one module, and each shard of its question once", async ({ page }) => {
  const paths = recordRequests(page);
  await openWithoutTree(page, "?gpu=H100&driver=580&framework=jax");
  await expect(page.getByRole("group", { name: "JAX builds" })).toBeVisible();
  expect(listShards(paths)).toEqual(["base", "graphs", "package-jax"]);
  await page.getByLabel("Framework", { exact: true }).selectOption("vllm");
  await expect(page.getByRole("group", { name: "vLLM builds" })).toBeVisible();
  expect(listShards(paths)).toEqual(["base", "graphs", "package-jax", "package-pytorch", "package-vllm"]);
});

test("the package tree loads only the repository of its installer", async ({ page }) => {
  const paths = recordRequests(page);
  await open(page, "?gpu=H100&driver=580&framework=jax&installer=pip");
  await expect(page.getByRole("tree")).toBeVisible();
  expect(listShards(paths)).toEqual(["base", "graphs", "package-jax", "wheels"]);
});

test("a first visit requests its shards without waiting for the wasm", async ({ page }) => {
  const paths = recordRequests(page);
  await page.route("**/explore_bg.wasm", () => {});
  await page.goto("./", { waitUntil: "commit" });
  await expect.poll(() => listShards(paths)).toEqual(["base", "package-pytorch"]);
});

test("the previous answer is hidden while a shard loads", async ({ page }) => {
  await open(page, "?gpu=H100&driver=580&framework=pytorch");
  /** @type {Promise<import("@playwright/test").Route>} */
  const heldRoute = new Promise((resolve) => page.route("**/package-jax.zlib", resolve));
  await page.getByLabel("Framework", { exact: true }).selectOption("jax");
  await expect(page.locator("[aria-busy]")).toHaveText("Loading…");
  await expect(page.getByRole("region", { name: "Answer" })).toBeHidden();
  await expect(page.getByRole("region", { name: "Builds" })).toBeHidden();
  await (await heldRoute).continue();
  await expect(page.locator(".headline")).toContainText("JAX");
});

test("the same files work at a domain's root", async ({ page }) => {
  await page.goto(setting("SITE_AT_ROOT"));
  await page.getByRole("link", { name: "Packages", exact: true }).first().click();
  await loaded(page);
  await expect(page.locator("on-demand h2").first()).toBeVisible();
});

test("the tables are published as JSON", async ({ request }) => {
  const index = await (await request.get("data/index.json")).json();
  expect(index.date).toBe(readFileSync("data/DATE", "utf8").trim());
  expect(index.tables).toContainEqual(expect.objectContaining({ path: "nvidia/drivers.json" }));
  const drivers = await (await request.get("data/nvidia/drivers.json")).json();
  expect(drivers).toContainEqual(expect.objectContaining({ branch: "535" }));
});

test("no view requests anything from another origin", async ({ page }) => {
  /** @type {Set<string>} */
  const origins = new Set();
  page.context().on("request", (request) => origins.add(new URL(request.url()).origin));
  for (const view of ["", "packages", "releases", "diagnose", "setup"]) {
    await open(page, `?view=${view}&gpu=T4&driver=535&framework=jax`);
    await page.locator("details.fold").evaluateAll((all) => all.forEach((fold) => fold.setAttribute("open", "")));
    await page.waitForLoadState("networkidle");
  }
  expect([...origins]).toEqual([new URL(setting("SITE")).origin]);
});

unguarded("the page's policy refuses other origins and inline scripts", async ({ page }) => {
  await open(page);
  const refused = await page.evaluate(async (other) => {
    document.head.append(Object.assign(document.createElement("script"), { text: "document.title = 'ran'" }));
    return fetch(other, { mode: "no-cors" }).then(() => false, () => true);
  }, setting("SITE_AT_ROOT"));
  expect(refused).toBe(true);
  await expect(page).not.toHaveTitle("ran");
});

// The browser itself logs a failed request, so these go without the guard on the console.
unguarded.describe("when something is missing", () => {
  unguarded.use({ serviceWorkers: "block" });

  /** @type {Record<string, (route: import("@playwright/test").Route) => Promise<void>>} */
  const SHARD_FAILURES = {
    "a dropped connection": (route) => route.abort(),
    "status 404": (route) => route.fulfill({ status: 404 }),
    "a login page": (route) => route.fulfill({ body: "<!doctype html>" }),
    "a truncated file": async (route) => route.fulfill({ body: (await (await route.fetch()).body()).subarray(0, -20) }),
  };

  for (const [name, failure] of Object.entries(SHARD_FAILURES)) {
    unguarded(`${name} for a package shard gives no answer until Retry`, async ({ page }) => {
      await open(page, "?gpu=H100&driver=580&framework=pytorch");
      await page.route("**/package-jax.zlib", failure);
      await page.getByLabel("And also").selectOption("jax");
      await expect(page.getByRole("alert")).toContainText("The catalog did not load");
      await expect(page.getByRole("region", { name: "Answer" })).toBeHidden();
      await page.unrouteAll();
      await page.getByRole("button", { name: "Retry" }).click();
      await expect(page.locator(".headline")).toContainText(/PyTorch .* and JAX/);
      await expect(page.getByRole("alert")).toHaveCount(0);
    });
  }

  unguarded("the answer stays while its package tree fails to load, and Retry recovers", async ({ page }) => {
    const heldRoute = new Promise((resolve) => page.route("**/wheels.zlib", resolve));
    await page.goto("?gpu=H100&driver=580&framework=pytorch&installer=pip");
    const tree = page.getByRole("region", { name: "Package tree" });
    const route = await heldRoute;
    await expect(tree).toContainText("Loading…");
    await route.abort();
    await expect(tree.getByRole("alert")).toContainText("The catalog did not load");
    await expect(page.getByRole("region", { name: "Install", exact: true })).toBeVisible();
    await page.unrouteAll();
    await tree.getByRole("button", { name: "Retry" }).click();
    await expect(tree.getByRole("tree")).toContainText("torch");
  });

  for (const [view, shard] of [["packages", "graphs"], ["releases", "releases"], ["diagnose", "package-cupy"], ["setup", "setup"]]) {
    unguarded(`the ${view} view waits for the shard ${shard}, and recovers`, async ({ page }) => {
      await page.route(`**/${shard}.zlib`, (route) => route.abort());
      await page.goto(`?view=${view}`);
      await expect(page.getByRole("alert")).toContainText("The catalog did not load");
      await expect(page.locator("on-demand h2")).toHaveCount(0);
      await page.unrouteAll();
      await page.getByRole("button", { name: "Retry" }).click();
      await expect(page.locator("on-demand h2").first()).toBeAttached();
    });
  }

  for (const file of ["explore_bg.wasm", "views_bg.wasm", "base.zlib"]) {
    unguarded(`the page says that ${file} did not load, and recovers`, async ({ page }) => {
      await page.route(`**/${file}`, (route) => route.abort());
      await page.goto("?view=releases");
      await expect(page.getByRole("alert")).toContainText("A file did not load");
      await page.unrouteAll();
      await page.getByRole("button", { name: "Reload" }).click();
      await expect(page.locator("on-demand h2").first()).toBeVisible();
    });
  }

  unguarded("the page says that it needs WebAssembly", async ({ page }) => {
    await page.addInitScript("delete globalThis.WebAssembly");
    await page.goto("./");
    await expect(page.getByRole("alert")).toContainText("needs WebAssembly");
  });
});
