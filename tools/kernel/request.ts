/** What the cases of `clbench kernel` are given, and what they send back. */
import type { ScalarName } from "../../ffi/mod.ts";

/** A user's kernel and its launch. */
export interface KernelRequest {
  source: string;
  /** Default: the only kernel of the source. */
  name?: string;
  global: number[];
  local?: number[];
  /** The text of each `--arg`, by the parameter's name. */
  args: Record<string, string>;
  defines: Record<string, string>;
  flags: string;
  tolerance?: number;
  /** Oclgrind runs the kernel: only once, and without guard cells, which would hide bad accesses. */
  isSimulated?: boolean;
}

/** A request whose right results are known. */
export interface CheckedRequest extends KernelRequest {
  /** The contents that the buffers must have after the launch. */
  reference: Uint8Array;
}

/** Where one buffer lies in the joined contents of all buffers. */
export interface BufferLayout {
  name: string;
  type: ScalarName;
  /** The lanes of each element. */
  lanes: number;
  /** In bytes. */
  offset: number;
  size: number;
}

/** A kernel is built twice: with optimisation, and with `-cl-opt-disable`. */
export const BUILDS = ["optimised", "unoptimised"] as const;

/** One of {@linkcode BUILDS}. */
export type Build = typeof BUILDS[number];

/** What one build of the kernel has computed on one device. */
export interface Observation {
  build: Build;
  /** The kernel's name. */
  name: string;
  buffers: BufferLayout[];
  /** The joined contents of all buffers after the first run. */
  contents: Uint8Array;
  /** The contents after a run on inputs that were an ulp or two off, if the kernel has floats. */
  nudged?: Uint8Array;
  /** The name of a buffer whose guard cells the kernel has overwritten. */
  overrun?: string;
  /** The runs gave different results. */
  isUnsteady: boolean;
}

/** What `kernel/observe` sends for each build, unless the driver crashes or refuses a call. */
export type ObserveOutput =
  | { kind: "observation"; observation: Observation }
  | { kind: "badInput"; message: string }
  | { kind: "buildError"; log: string };

/** Source without its comments. */
export const withoutComments = (source: string): string =>
  source.replace(/\/\/.*|\/\*[^]*?\*\//g, " ");
