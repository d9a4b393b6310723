// The page's URL, which the wasm modules and the theme share.

import { isFramed } from "./frame.js";

/** @typedef {(url: string, historyState: unknown, isTraversal: boolean) => void} Listener */

export class UrlStore {
  /** The current `?search#fragment`. */
  url = location.search + location.hash;
  /** @type {unknown} */
  historyState = history.state;
  /** @type {Listener[]} */
  #listeners = [];

  constructor() {
    addEventListener("popstate", () => this.#update(location.search + location.hash, history.state, true));
  }

  /** @param {Listener} listener called after each change; `isTraversal` is true for Back and Forward */
  subscribe(listener) {
    this.#listeners.push(listener);
  }

  /**
   * @param {string} url the new `?search#fragment`
   * @param {unknown} historyState
   * @param {boolean} addsEntry false replaces the current history entry
   */
  navigate(url, historyState, addsEntry) {
    try {
      // A frame's entries would be added to the history of the embedding page.
      history[addsEntry && !isFramed ? "pushState" : "replaceState"](historyState, "", `./${url}`);
    } catch {
      // Safari limits the rate of these calls. The page then continues with an older URL in its bar.
    }
    this.#update(url, historyState, false);
  }

  /** @type {Listener} */
  #update(url, historyState, isTraversal) {
    Object.assign(this, { url, historyState });
    for (const listener of this.#listeners) listener(url, historyState, isTraversal);
  }
}
