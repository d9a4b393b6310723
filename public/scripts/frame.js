// The theme, and the messages to a page that embeds this one through embed.js.

export const isFramed = parent !== window;

/**
 * Applies the URL's `theme`, until the embedding page sends its own.
 * @param {import("./url-store.js").UrlStore} urlStore
 */
export function followTheme(urlStore) {
  const { dataset } = document.documentElement;
  /** @type {string | undefined} */
  let sent;
  const apply = () => {
    dataset.theme = sent ?? new URLSearchParams(location.search).get("theme") ?? "";
  };
  urlStore.subscribe(apply);
  addEventListener("message", ({ source, data }) => {
    if (source !== parent || !["light", "dark"].includes(data?.cudafitTheme)) return;
    sent = data.cudafitTheme;
    apply();
  });
  apply();
}

/** The height is the only data that the frame sends, so any origin may receive it. */
export function reportHeight() {
  document.documentElement.toggleAttribute("data-framed", true);
  let reportedHeight = 0;
  const report = () => {
    const height = Math.ceil(document.body.getBoundingClientRect().height);
    // The page is short while a view loads. Shrinking the frame for that would move the host page.
    if (height < reportedHeight && document.querySelector("[aria-busy]")) return;
    reportedHeight = height;
    parent.postMessage({ cudafitHeight: height }, "*");
  };
  new ResizeObserver(report).observe(document.body);
  new MutationObserver(report).observe(document.body, { subtree: true, attributeFilter: ["aria-busy"] });
}
