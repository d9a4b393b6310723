// Stores whole deployments, so that the site works offline and while its host fails.
//
// Each installation has a cache of its own, which is complete once it holds index.html. Any worker
// serves from all of them, because a page from a new deployment can be controlled by an old worker.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

/** @type {{ directory: string, files: string[] }} `cargo xtask site` fills this in. */
const DEPLOYMENT = { directory: "app", files: [] };

/** Milliseconds to wait for the host before a stored file is used. */
const NETWORK_TIMEOUT = 3000;
const INDEX = "index.html";
/** A path in a deployment's directory. The content of such a file never changes. */
const IMMUTABLE_PATH = /\bapp-\w+\/[\w./-]+/g;

const { scope } = worker.registration;
// All the projects of one owner on GitHub Pages share an origin, and with it their caches.
const PREFIX = `cudafit ${scope} `;

/** @param {string} file */
const isImmutable = (file) => file.startsWith("app-");

/** @returns {Promise<string[]>} this site's cache names, newest first */
async function listCacheNames() {
  return (await caches.keys()).filter((name) => name.startsWith(PREFIX)).reverse();
}

/**
 * @param {string} file
 * @returns {Promise<Response | undefined>} its copy in the newest complete cache that has one
 */
async function findStored(file) {
  for (const cacheName of await listCacheNames()) {
    const response = await caches.match(file, { cacheName });
    if (response && (await caches.match(INDEX, { cacheName }))) return response;
  }
}

async function storeDeployment() {
  const cacheName = PREFIX + crypto.randomUUID();
  const cache = await caches.open(cacheName);
  try {
    const others = DEPLOYMENT.files.filter((file) => file !== INDEX);
    await cache.addAll(others.map((file) => new Request(file, { cache: isImmutable(file) ? "default" : "no-cache" })));
    const index = await fetch(INDEX, { cache: "no-cache" });
    const html = await index.text();
    if (!index.ok || !html.includes(DEPLOYMENT.directory)) {
      throw new Error(`${INDEX} does not belong to the deployment ${DEPLOYMENT.directory}`);
    }
    // A new response, because one that was redirected cannot answer a navigation.
    await cache.put(INDEX, new Response(html, { headers: { "Content-Type": "text/html; charset=utf-8" } }));
  } catch (error) {
    await caches.delete(cacheName);
    throw error;
  }
}

/** Keeps the newest complete cache, and any later one that another worker is still filling. */
async function deleteOlderCaches() {
  let hasComplete = false;
  for (const cacheName of await listCacheNames()) {
    if (hasComplete) await caches.delete(cacheName);
    else hasComplete = Boolean(await caches.match(INDEX, { cacheName }));
  }
}

/**
 * Rejects unless the host delivers all of `request`, and every deployment file that it refers to.
 * @param {Request} request
 * @param {AbortSignal} signal
 */
async function fetchWithDependencies(request, signal) {
  const response = await fetch(request, { cache: "no-cache", signal });
  if (response.status >= 500) throw new Error(`${request.url} returned ${response.status}`);
  const paths = (await response.clone().text()).match(IMMUTABLE_PATH) ?? [];
  await Promise.all(paths.map(async (path) => {
    if (await findStored(path)) return;
    const dependency = await fetch(path, { signal });
    if (!dependency.ok) throw new Error(`${path} returned ${dependency.status}`);
    await dependency.blob();
  }));
  return response;
}

/**
 * An immutable file comes from the cache first. Any other comes from the network first.
 * @param {FetchEvent} event
 * @param {string} file
 */
async function respond(event, file) {
  const stored = await findStored(file);
  if (!stored) {
    // Another project on this origin may have deleted the caches.
    if (file === INDEX) event.waitUntil(storeDeployment().catch(() => {}));
    return fetch(event.request);
  }
  if (isImmutable(file)) return stored;
  const controller = new AbortController();
  const timeout = setTimeout(() => controller.abort(), NETWORK_TIMEOUT);
  return fetchWithDependencies(event.request, controller.signal)
    .catch(() => stored)
    .finally(() => clearTimeout(timeout));
}

worker.addEventListener("install", (event) => event.waitUntil(storeDeployment()));
// A worker activates once the pages of the previous one have closed, so no page needs an older cache.
worker.addEventListener("activate", (event) => event.waitUntil(deleteOlderCaches().then(() => worker.clients.claim())));
worker.addEventListener("fetch", (event) => {
  const [url] = event.request.url.split(/[?#]/);
  const file = url.slice(scope.length) || INDEX;
  if (url.startsWith(scope) && (isImmutable(file) || DEPLOYMENT.files.includes(file))) {
    event.respondWith(respond(event, file));
  }
});
