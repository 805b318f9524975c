import type { Diagnostic } from "./report.js";

/** What went wrong while an input was read. */
export interface Reading {
  /** A part was damaged or passed over, so the answer is not about the whole input. */
  partial?: true;
  diagnostics?: Diagnostic[];
}

export type Verdict = "built" | "gaps" | "not_built" | "unchecked";

export interface RunsOn extends Reading {
  target: string;
  verdict: Verdict;
  headline: string;
  notes: string[];
  /** Whether the command's status would be 0. That holds for `unchecked` too. */
  passes: boolean;
  /** Only with an allow list. */
  allowed_gaps?: number;
  open_gaps?: number;
  libraries: Library[];
  /** The libraries that have code for other vendors only. */
  other_vendors: { path?: string; vendor: string }[];
}

/** The other counts add up to `kernels`. */
export interface Library {
  path?: string;
  verdict: Verdict;
  kernels: number;
  native: number;
  compiled_on_load: number;
  not_promised: number;
  stubs?: number;
  for_other_gpus: number;
  missing: number;
  cannot_launch: number;
  oldest_driver?: number;
  /** Why its verdict does not count. */
  set_aside?: string;
  groups?: {
    /** The key of its count. */
    status: string;
    kernels: number;
    reason: string;
    templates?: { template: string; kernels: number; names?: string[] }[];
  }[];
}

export interface Generations extends Reading {
  generations: { vendor: string; generation: string; targets: string[]; verdict: Verdict; detail: string }[];
  /** The whole input was read. No generation's verdict fails it. */
  passes: boolean;
  /** The code is for no one vendor. */
  verdict?: "unchecked";
}

export interface Findings extends Reading {
  modules: number;
  kernels: number;
  /** Worst first. */
  findings: Finding[];
  /** What could not be looked for. */
  notes: string[];
}

export interface Finding {
  kind: string;
  level: "fault" | "risk" | "cost" | "note";
  title: string;
  /** The term that lists its kernels. */
  filter: string;
  kernels: number;
  templates: number;
  /** The worst cases, each of another template. `name` is as stored. */
  examples: { name: string; title: string; text: string; target?: string }[];
}

export interface Comparison {
  /** Both builds were read whole, and nothing fails. */
  passes: boolean;
  old: Build;
  new: Build;
  /** The answer in a sentence or two. */
  verdict: string;
  regressions: number;
  paired: number;
  unchanged: number;
  not_compared: number;
  /** Worst first. */
  lines: ChangedLine[];
}

export interface Build extends Reading {
  /** Empty for bare bytes. */
  name: string;
  modules: number;
  kernels: number;
  compilers: string;
}

export interface ChangedLine {
  gate: "fails" | "passes" | "better";
  name: string;
  targets: string[];
  files: string[];
  /** How many kernels, targets or files the line sums up. */
  entries: number;
  regressions: number;
  changes: {
    kind: string;
    effect: "worse" | "neutral" | "better";
    fails: boolean;
    text: string;
    allowed?: true;
    old?: number;
    new?: number;
  }[];
}

export type SizeBreakdown = "template" | "target" | "library" | "module" | "kernel" | "duplicates";

export interface Sizes extends Reading {
  /** Absent for a report that does not record it. */
  input_bytes?: number;
  /** What the GPU code takes in the input as it is stored. */
  gpu_bytes: number;
  gpu_bytes_is_estimate: boolean;
  unpacked_bytes: number;
  by: SizeBreakdown;
  lines: { name: string; kernels: number; bytes: number; stored_bytes?: number }[];
}
