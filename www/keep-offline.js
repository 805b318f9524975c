// Has the browser keep the site for use offline. The viewer and each page of the manual run this.
// Without it they only fail to load offline, so a refusal needs no words.
navigator.serviceWorker?.register(new URL("offline.js", import.meta.url)).catch(() => {});

export {};
