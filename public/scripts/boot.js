// Starts the first wasm module, and loads the second when a part of the page needs it.

import { followTheme, isFramed, reportHeight } from "./frame.js";
import { ShardStore } from "./shard-store.js";
import { UrlStore } from "./url-store.js";

/** The state that the modules share. */
const host = { urlStore: new UrlStore(), shardStore: new ShardStore() };

/**
 * @typedef {object} Module the bindings of a program in app/src/bin/
 * @property {() => Promise<unknown>} default fetches the wasm and runs its `main`
 * @property {(sharedState: typeof host, baseShard: Uint8Array) => void} initialize
 * @property {(element: HTMLElement) => () => void} mount returns the unmount function; only in `views`
 */

/**
 * @param {"explore" | "views"} name
 * @returns {Promise<Module>}
 */
async function loadModule(name) {
  const instantiate = async () => {
    /** @type {Module} */
    const module = await import(`./${name}.js`);
    await module.default();
    return module;
  };
  const [module, baseShard] = await Promise.all([instantiate(), host.shardStore.fetch("base")]);
  module.initialize(host, baseShard);
  return module;
}

/** @type {Promise<[Module, unknown]> | undefined} */
let viewsDownload;

async function loadViews() {
  viewsDownload ??= Promise.all([loadModule("views"), loadStyles("styles/views.css")]);
  return (await viewsDownload)[0];
}

/** @param {string} path */
function loadStyles(path) {
  const href = new URL(path, import.meta.url).href;
  return new Promise((onload, onerror) => {
    const link = Object.assign(document.createElement("link"), { onload, onerror });
    document.head.append(Object.assign(link, { rel: "stylesheet", href }));
  });
}

/**
 * @param {string} message
 * @returns {HTMLElement} the message, with a Reload button
 */
function createErrorNotice(message) {
  const notice = Object.assign(document.createElement("p"), { className: "notice", role: "alert" });
  const reload = Object.assign(document.createElement("button"), { textContent: "Reload" });
  reload.addEventListener("click", () => location.reload());
  notice.append(message, " ", reload);
  return notice;
}

const LOAD_ERROR = "A file did not load. You may be offline, or the site has just been updated.";

/** `<on-demand data-part="…">` mounts a part of the `views` module. */
class OnDemand extends HTMLElement {
  /** @type {(() => void) | undefined} */
  #unmount;

  async connectedCallback() {
    this.ariaBusy = "true";
    try {
      const { mount } = await loadViews();
      if (this.isConnected) this.#unmount ??= mount(this);
    } catch {
      this.replaceChildren(createErrorNotice(LOAD_ERROR));
    }
    this.ariaBusy = null;
  }

  disconnectedCallback() {
    this.#unmount?.();
    this.#unmount = undefined;
  }
}

/** The service worker downloads the whole site for offline use, which an embed does not need. */
function registerServiceWorker() {
  if (isFramed) return;
  // It is refused in some private windows, and the site works without it.
  navigator.serviceWorker?.register("sw.js").catch(() => {});
}

/** A module cannot continue after a panic, so its answer would no longer match the fields. */
function showCrash(/** @type {unknown} */ error) {
  if (!(error instanceof Error) || error.name !== "RuntimeError") return;
  const message = "cudafit stopped with an internal error. Please report it, with the URL of this page.";
  document.querySelector("main")?.replaceChildren(createErrorNotice(message));
}

addEventListener("error", (event) => showCrash(event.error));
addEventListener("unhandledrejection", (event) => showCrash(event.reason));
customElements.define("on-demand", OnDemand);
followTheme(host.urlStore);
if (isFramed) reportHeight();

// A first visit shows the example, whose shards can download in parallel with the wasm.
const exampleShards = document.querySelector("#boot")?.getAttribute("data-example-shards")?.split(" ") ?? [];
if (!host.urlStore.url) for (const name of exampleShards) host.shardStore.prefetch(name);

const loading = document.querySelector("#loading");
try {
  await loadModule("explore");
  loading?.remove();
  requestAnimationFrame(() => setTimeout(registerServiceWorker));
} catch {
  const message = globalThis.WebAssembly
    ? LOAD_ERROR
    : "cudafit needs WebAssembly, which is disabled in this browser.";
  loading?.querySelector("[role=status]")?.replaceWith(createErrorNotice(message));
}
