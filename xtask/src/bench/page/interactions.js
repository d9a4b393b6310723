// Times navigation, keystrokes and clicks in each view.

import { deflateSync } from "node:zlib";

import { formatQuantile, openPage, paste, report } from "./support.js";

/** @import { Browser } from "@playwright/test" */
/** @typedef {{ kind: "navigate" | "type" | "click", selector: string, values: string[], observationMs?: number }} Actions */

const ACTION_COUNT = 40;

const MACHINES = ["RTX 3090&driver=535", "V100&driver=580", "RTX 5090&driver=570", "T4&driver=470", "H100&driver=580",
  "GTX 1060&driver=581.29&platform=win-64", "B200&driver=620", "K80&driver=470"].map((rest) => `gpu=${rest}`);
const CLUSTERS = ["V100&gpu=A100&gpu=H100&driver=580", "T4&gpu=L4&gpu=A100&driver=535", "A100&gpu=H100&gpu=B200&driver=595"]
  .map((rest) => `gpu=${rest}&installer=pip`);
const FIVE_FRAMEWORKS = "framework=torch&framework=jax&framework=cupy&framework=onnxruntime&framework=numba";
const INCOMPATIBLE_FRAMEWORKS = FIVE_FRAMEWORKS.replace("torch", "torch==2.4").replace("jax", "jax==0.6");

/**
 * Cycles through the queries that consist of `prefix` and one of `suffixes`.
 * @param {string} prefix
 * @param {string[]} suffixes
 * @returns {[string, Actions]}
 */
function cycleQueries(prefix, suffixes) {
  const values = Array.from({ length: ACTION_COUNT }, (_, step) => prefix + suffixes[(step + 1) % suffixes.length]);
  return [prefix + suffixes[0], { kind: "navigate", selector: "body", values }];
}

/**
 * @param {string} selector
 * @param {string[]} texts
 * @returns {Actions}
 */
function createKeystrokes(selector, texts) {
  const values = texts.flatMap((text) => [...text].map((_, length) => text.slice(0, length + 1)));
  return { kind: "type", selector, values };
}

const FRAMEWORKS = ["torch", "tensorflow", "jax", "cupy", "onnxruntime", "rapids", "tensorrt", "pycuda", "cupynumeric", "numba",
  "vllm", "triton", "flash-attn", "xformers", "bitsandbytes"];
/** A sequence of queries with five frameworks. Each step changes a framework, the cluster or the installer. */
const QUERY_SEQUENCE = Array.from({ length: ACTION_COUNT }, (_, step) => {
  const countChanges = (/** @type {number} */ offset) => Math.floor((step + 6 - offset) / 7);
  const frameworks = [0, 1, 2, 3, 4].map((index) => `framework=${FRAMEWORKS[3 * index + (countChanges(index) % 3)]}`);
  return `${frameworks.join("&")}&${CLUSTERS[countChanges(5) % 3]}&installer=${countChanges(6) % 2 ? "pip" : "mamba"}`;
});
const REPORT_FRAGMENT = `#report=${deflateSync(report).toString("base64url")}&`;
const PASTES = Array.from({ length: ACTION_COUNT }, (_, step) => paste.replaceAll(/580\.\d+/g, `580.${100 + step}`));
const ROW_INDICES = Array.from({ length: ACTION_COUNT }, (_, step) => String(step * 7 + 1));

/**
 * The initial query and the actions of each benchmark.
 * @type {Record<string, [string, Actions]>}
 */
const BENCHMARKS = {
  "A keystroke in GPU search": [MACHINES[0], createKeystrokes("[role=combobox]", ["rtx 4070 ti super", "a100-sxm4-80gb", "quadro p2000"])],
  "Explore: the machine": cycleQueries("framework=torch&", MACHINES),
  "Explore: the framework": cycleQueries(`${MACHINES[4]}&framework=`, ["torch", "tensorflow", "jax", "cupy", "onnxruntime", "rapids", "vllm", "numba"]),
  "Explore: five frameworks on three GPUs": cycleQueries(`${FIVE_FRAMEWORKS}&`, CLUSTERS),
  "Explore: five incompatible frameworks": cycleQueries(`${INCOMPATIBLE_FRAMEWORKS}&`, CLUSTERS),
  "Explore: all frameworks, five at a time": cycleQueries("", QUERY_SEQUENCE),
  "Explore: the machine, with a report": cycleQueries(`framework=torch${REPORT_FRAGMENT}`, MACHINES),
  "Packages: a node opens or closes": ["view=packages", { kind: "click", selector: "[role=treeitem][aria-expanded]", values: ROW_INDICES }],
  "Packages: a keystroke in search": ["view=packages", createKeystrokes("#package-search", ["libcublas-dev", "profiler", "compute sanitizer", "cudnnn"])],
  "Packages: the release": cycleQueries("view=packages&tree=cuda-toolkit=", ["12.9.1", "12.6.0", "13.1", "12.4", "12.0"]),
  "Packages: the order of the list": cycleQueries("view=packages&show=list&order=", ["-size", "name", "-total", "size"]),
  "Releases: the lookup": cycleQueries("view=releases&lookup=", ["", "12", "12.4", "cublas>=12.4", "cusparse=11.6.0.120"]),
  "Releases: the order": cycleQueries("view=releases&sort=", ["-version", "date", "-cublas", "cufft"]),
  "Releases: a function": cycleQueries("view=releases&symbol=", ["cusparseSpMV_preprocess", "cublasGemmEx", "cudaMallocAsync", "cufftPlan1d", "cublasGem"]),
  "Releases: a comparison": cycleQueries("view=releases&tab=compare&new=13.0&old=", ["12.9", "11.8", "12.4", "12.0"]),
  // A paste is parsed after a debounce delay, so it is measured as a later task.
  "Diagnose: a paste": ["view=diagnose", { kind: "type", selector: "textarea", values: PASTES, observationMs: 300 }],
  "Diagnose: the machine, with a report": cycleQueries(`view=diagnose${REPORT_FRAGMENT}`, MACHINES),
  "Set up: the machine": cycleQueries("view=setup&", MACHINES),
  "Set up: the guide": cycleQueries(`view=setup&${MACHINES[0]}&guide=`, ["driver", "toolkit", "build", "module", "container"]),
};

/**
 * Runs in the page. For each action: how long its scripts take, the time until its result is laid
 * out, and the longest task after that, such as painting or the Builds grid.
 * @param {Actions} actions
 */
async function timeActions({ kind, selector, values, observationMs = 100 }) {
  const channel = new MessageChannel();
  const waitForNextTask = () => new Promise((resolve) => {
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(null);
  });
  const times = [];
  for (const value of values) {
    await new Promise((resolve) => setTimeout(() => requestAnimationFrame(() => setTimeout(resolve)), 30));
    const candidates = /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll(selector));
    const element = candidates[kind === "click" ? Number(value) % candidates.length : 0];
    const start = performance.now();
    if (kind === "navigate") {
      history.replaceState(null, "", `?${value}`);
      dispatchEvent(new PopStateEvent("popstate"));
    } else if (kind === "type") {
      element.focus();
      element.value = value;
      element.dispatchEvent(new Event("input", { bubbles: true }));
    } else {
      element.click();
    }
    // Leptos renders in microtasks, and each can queue another.
    for (let iteration = 0; iteration < 50; iteration++) await Promise.resolve();
    const script = performance.now() - start;
    document.body.getBoundingClientRect();
    const layout = performance.now() - start;
    let longestTask = 0;
    for (let last = start + layout; last < start + layout + observationMs; last = performance.now()) {
      await waitForNextTask();
      longestTask = Math.max(longestTask, performance.now() - last);
    }
    times.push({ script, layout, longestTask });
  }
  return times;
}

/**
 * @param {Browser} browser
 * @param {RegExp} nameFilter
 */
export async function benchmarkInteractions(browser, nameFilter) {
  console.log("     Script         Layout         Later task     (ms: median, 95th percentile)");
  for (const [name, [query, actions]] of Object.entries(BENCHMARKS).filter(([name]) => nameFilter.test(name))) {
    const page = await openPage(browser, query);
    const times = await page.evaluate(timeActions, actions);
    const columns = /** @type {const} */ (["script", "layout", "longestTask"]).map((column) => times.map((time) => time[column]));
    console.log(`${columns.map((column) => formatQuantile(column, 0.5) + formatQuantile(column, 0.95)).join("  ")}  ${name}`);
    await page.close();
  }
}
