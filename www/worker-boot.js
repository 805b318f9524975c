
// Follows wasm-bindgen's script in each worker. The first message is the compiled module; the rest are jobs.
self.onmessage = ({ data: module }) => {
  wasm_bindgen.initSync({ module });
  self.onmessage = ({ data }) => wasm_bindgen.serve(data);
};
