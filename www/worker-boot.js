
// Follows wasm-bindgen's script in each worker. The first message is the compiled module; the rest are jobs.
self.onmessage = ({ data: module }) => {
  initSync({ module });
  self.onmessage = ({ data }) => serve(data);
};
