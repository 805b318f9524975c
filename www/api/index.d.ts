import type { Comparison, Findings, Generations, RunsOn, SizeBreakdown, Sizes } from "./answers.js";
import type { Report } from "./report.js";

export type * from "./answers.js";
export type * from "./report.js";

/** One file. A string is a path, which only Node takes. It is read in ranges, and so can have any size. */
export type Input = ArrayBufferView | ArrayBuffer | Blob | string;

/** Gives the report of `kernscope --json`. No function throws for damage: that is in `diagnostics`. */
export function inspect(input: Input, options?: Options): Promise<Report>;

/** `gpu` is a product, a target, a tool's listing or the JSON of `vulkaninfo`. */
export function runsOn(gpu: "all", input: Input): Promise<Generations>;
export function runsOn(gpu: string, input: Input, options?: CheckOptions): Promise<RunsOn>;

export function findings(input: Input): Promise<Findings>;

/** It throws if either build has no GPU code. */
export function diff(oldBuild: Input, newBuild: Input, options?: CheckOptions): Promise<Comparison>;

export function size(input: Input, options?: { by?: SizeBreakdown }): Promise<Sizes>;

export interface Options {
  /** Read the instructions too, and give each kernel `code` or `code_unread`. */
  code?: boolean;
}

export interface CheckOptions {
  /** The text of an allow list. */
  allow?: string;
  /** Name every kernel, and sum up no template. */
  all?: boolean;
}
