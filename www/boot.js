// Starts the app. Trunk puts the hashed names of its files on this script's tag.
const { js = "", wasm = "" } = /** @type {HTMLElement} */ (document.querySelector("script[data-wasm]")).dataset;

try {
  if (typeof WebAssembly === "undefined" || typeof Worker === "undefined") {
    throw new Error("this browser has WebAssembly or web workers turned off");
  }
  const app = await import(js);
  await app.default({ module_or_path: wasm });
  // Without it the page only fails to load offline, so a refusal needs no words.
  navigator.serviceWorker?.register("offline.js").catch(() => {});
} catch (error) {
  const notice = document.createElement("p");
  notice.className = "notice error";
  notice.setAttribute("role", "alert");
  notice.textContent = `kernscope cannot start: ${error instanceof Error ? error.message : error}`;
  document.getElementById("app")?.append(notice);
}

export {};
