// Passes each message to the wasm module that inspects binaries, once it has loaded.

/** @type {Promise<{ handle(message: unknown): void }>} */
const started = import(new URL("inspect.js", import.meta.url).href).then(async (module) => {
  await module.default();
  return module;
});

addEventListener("message", (event) => {
  // An error that is reported reaches the page as the worker's `error` event.
  started.then(({ handle }) => handle(event.data)).catch(reportError);
});
