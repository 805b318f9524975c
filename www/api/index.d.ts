/** Reads one file. Damage is not thrown: it is in the report's `diagnostics`. */
export function inspect(input: ArrayBufferView | ArrayBuffer | Blob): Promise<Report>;

export interface Report {
  schema: 1;
  modules: unknown[];
}
