// Defines <cudafit-explorer>, which shows cudafit in another site's page: see docs/embedding.md.
// It is a classic script, because a module from another origin would need CORS headers.

(() => {
  const TAG = "cudafit-explorer";
  if (customElements.get(TAG)) return;

  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  const site = new URL(".", script.src);

  /** Attributes that become URL parameters. Those in LIST_ATTRIBUTES are comma-separated. */
  const SCALAR_ATTRIBUTES = ["view", "driver", "platform", "python", "toolkit", "installer", "site-profile", "lock"];
  const LIST_ATTRIBUTES = ["gpu", "framework"];

  const styles = new CSSStyleSheet();
  styles.replaceSync(`
    :host { display: block; margin: 1em 0; }
    :host([hidden]) { display: none; }
    div { overflow: hidden; border: 1px solid #8886; border-radius: 6px; }
    iframe { display: block; width: 100%; height: 40rem; border: 0; }
  `);

  /**
   * Light text means a dark page, however the page switches its theme.
   * @param {Element} element
   */
  function detectTheme(element) {
    // A canvas turns any CSS colour into plain RGB.
    const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
    if (!canvas) return "light";
    canvas.fillStyle = getComputedStyle(element).color;
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue] = canvas.getImageData(0, 0, 1, 1).data;
    return 0.3 * red + 0.59 * green + 0.11 * blue > 140 ? "dark" : "light";
  }

  class Explorer extends HTMLElement {
    static observedAttributes = [...SCALAR_ATTRIBUTES, ...LIST_ATTRIBUTES, "query", "site-profile-src", "theme"];

    // The shadow tree keeps our styles and the page's apart.
    #container = document.createElement("div");
    /** @type {HTMLIFrameElement | undefined} */
    #frame;
    /** @type {AbortController | undefined} */
    #connection;

    constructor() {
      super();
      const shadow = this.attachShadow({ mode: "open" });
      shadow.adoptedStyleSheets = [styles];
      shadow.append(this.#container);
    }

    connectedCallback() {
      this.#connection = new AbortController();
      const { signal } = this.#connection;
      addEventListener("message", (event) => this.#handleMessage(event), { signal });

      const sendTheme = () => this.#sendTheme();
      matchMedia("(prefers-color-scheme: dark)").addEventListener("change", sendTheme, { signal });
      addEventListener("transitionend", sendTheme, { signal });
      const observer = new MutationObserver(sendTheme);
      for (const root of [document.documentElement, document.body]) {
        observer.observe(root, { attributes: true });
      }
      signal.addEventListener("abort", () => observer.disconnect());
      this.#load();
    }

    disconnectedCallback() {
      this.#connection?.abort();
      this.#connection = undefined;
    }

    /** @param {string} name */
    attributeChangedCallback(name) {
      if (!this.#connection) return;
      if (name === "theme") this.#sendTheme();
      else this.#load();
    }

    /** Always creates a new frame, since a new URL for the old one would add a history entry. */
    async #load() {
      const frame = Object.assign(document.createElement("iframe"), {
        title: this.title || "cudafit, the CUDA compatibility explorer",
        allow: "clipboard-write",
        referrerPolicy: "no-referrer",
      });
      this.#frame = frame;
      const content = await this.#buildUrl().then(
        (src) => Object.assign(frame, { src }),
        (/** @type {Error} */ error) => `cudafit cannot read its site profile: ${error.message}`,
      );
      if (this.#frame === frame) this.#container.replaceChildren(content);
    }

    async #buildUrl() {
      const search = new URLSearchParams(this.getAttribute("query") ?? "");
      for (const name of [...SCALAR_ATTRIBUTES, ...LIST_ATTRIBUTES]) {
        const value = this.getAttribute(name)?.trim();
        if (!value) continue;
        for (const item of LIST_ATTRIBUTES.includes(name) ? value.split(",") : [value]) {
          search.append(name, item.trim());
        }
      }
      search.set("theme", this.#getTheme());
      return `${site}?${search}${await this.#fetchProfileFragment()}`;
    }

    /** The page fetches its own profile, and passes it in the fragment. */
    async #fetchProfileFragment() {
      const source = this.getAttribute("site-profile-src");
      if (!source) return "";
      const response = await fetch(source);
      if (!response.ok) throw new Error(`${source} returned ${response.status}`);
      return `#${new URLSearchParams({ "site-profile": await response.text() })}`;
    }

    #getTheme() {
      const theme = this.getAttribute("theme");
      return theme === "light" || theme === "dark" ? theme : detectTheme(this);
    }

    #sendTheme() {
      // Until its first message, the frame may still hold a blank page of another origin.
      if (!this.#frame?.style.height) return;
      this.#frame.contentWindow?.postMessage({ cudafitTheme: this.#getTheme() }, site.origin);
    }

    /** @param {MessageEvent} event */
    #handleMessage({ source, origin, data }) {
      const frame = this.#frame;
      if (!frame || source !== frame.contentWindow || origin !== site.origin) return;
      if (!(data?.cudafitHeight > 0)) return;
      const isFirst = !frame.style.height;
      const before = frame.getBoundingClientRect();
      frame.style.height = `${Number(data.cudafitHeight)}px`;
      // A frame that shrinks while the reader uses its lower part would leave the viewport.
      const isInUse = this.shadowRoot?.activeElement === frame && before.top < 0 && before.bottom > 0;
      const bottom = before.top + Number(data.cudafitHeight);
      if (isInUse && bottom < Math.min(before.bottom, innerHeight / 2)) frame.scrollIntoView({ block: "nearest" });
      if (isFirst) this.#sendTheme();
    }
  }

  customElements.define(TAG, Explorer);
})();
