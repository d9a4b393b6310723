// Downloads each shard of the catalog once, for all wasm modules.

export class ShardStore {
  /** @type {Map<string, Promise<Uint8Array>>} */
  #downloads = new Map();

  /**
   * A call after a failure downloads the shard again.
   * @param {string} name
   * @returns {Promise<Uint8Array>} the decompressed shard
   */
  fetch(name) {
    let download = this.#downloads.get(name);
    if (!download) {
      download = downloadShard(name);
      this.#downloads.set(name, download);
      download.catch(() => this.#downloads.delete(name));
    }
    return download;
  }

  /** @param {string} name a shard that `fetch` will be called for, which reports any failure */
  prefetch(name) {
    void this.fetch(name);
  }
}

/**
 * Rejects a truncated or damaged file, since the zlib format ends with a checksum.
 * @param {string} name
 */
async function downloadShard(name) {
  const response = await fetch(new URL(`catalog/${name}.zlib`, import.meta.url));
  if (!response.ok || !response.body) throw new Error(`${response.url} returned ${response.status}`);
  const decompressed = new Response(response.body.pipeThrough(new DecompressionStream("deflate")));
  return new Uint8Array(await decompressed.arrayBuffer());
}
