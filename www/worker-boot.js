
// Follows wasm-bindgen's script in each worker. The first message is the compiled module; the rest are jobs.
self.onmessage = ({ data: module }) => {
  initSync({ module });
  self.onmessage = ({ data }) => serve(data);
};
// So a failure reaches the page as the worker's error event.
self.onunhandledrejection = (event) => {
  event.preventDefault();
  reportError(event.reason);
};
