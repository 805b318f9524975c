// Starts the app. Trunk puts the hashed names of its files on this script's tag.
const { js = "", wasm = "" } = /** @type {HTMLElement} */ (document.querySelector("script[data-wasm]")).dataset;

/** @param {string} text */
function alertOf(text) {
  const notice = document.createElement("p");
  notice.className = "notice error";
  notice.setAttribute("role", "alert");
  notice.textContent = text;
  return notice;
}

/**
 * After a trap or a stack overflow the app answers no more, so its dead views give way to a notice.
 * @param {unknown} error
 */
function stopOn(error) {
  if (!(error instanceof WebAssembly.RuntimeError || error instanceof RangeError)) return;
  const notice = alertOf(`kernscope stopped, from lack of memory or a fault of ours (${error.message}). `);
  // Without the fragment, which may be what stopped it.
  notice.append(Object.assign(document.createElement("a"), { href: location.pathname, textContent: "Start again" }));
  document.body.replaceChildren(Object.assign(document.createElement("div"), { id: "app" }));
  document.getElementById("app")?.append(notice);
}

try {
  if (typeof WebAssembly === "undefined" || typeof Worker === "undefined") {
    throw new Error("this browser has WebAssembly or web workers turned off");
  }
  addEventListener("error", ({ error }) => stopOn(error));
  addEventListener("unhandledrejection", ({ reason }) => stopOn(reason));
  const app = await import(js);
  await app.default({ module_or_path: wasm });
  app.startPage();
  import("./keep-offline.js").catch(() => {});
} catch (error) {
  const cause = error instanceof Error ? error.message : error;
  document.getElementById("app")?.append(alertOf(`kernscope cannot start: ${cause}`));
}

export {};
