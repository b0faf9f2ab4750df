/** What the cases of `clbench kernel` are given, and what they hand back through files. */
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
  /** What the paths of this device's files begin with. */
  files: string;
  /** The file with the buffers that count as right. */
  reference?: string;
  /** It is Oclgrind that runs it: once, and without guard cells, which would hide bad accesses. */
  isSimulated?: boolean;
}

/** One buffer among the contents of them all. */
export interface BufferLayout {
  name: string;
  type: ScalarName;
  /** The lanes of each element. */
  lanes: number;
  /** Its place, in bytes. */
  offset: number;
  size: number;
}

/** With optimisation and without. */
export const BUILDS = ["optimised", "unoptimised"] as const;

/** One of {@linkcode BUILDS}. */
export type Build = typeof BUILDS[number];

/** What a device has done with one build. The contents of its buffers are in a file beside this. */
export interface KernelObservation {
  name: string;
  buffers: BufferLayout[];
  /** The size of its groups, unless the driver chose it. */
  local?: number[];
  /** The buffer beside which it has written, if it has. */
  overrun?: string;
  /** Its runs have not all given the same. */
  isUnsteady: boolean;
}

/** The files of an observation. `nudged` has the contents after a run on inputs that are an ulp or two off. */
export function observationFiles(
  prefix: string,
  build: Build,
): { summary: string; contents: string; nudged: string } {
  return {
    summary: `${prefix}-${build}.json`,
    contents: `${prefix}-${build}.bin`,
    nudged: `${prefix}-${build}-nudged.bin`,
  };
}

/** Source without its comments. */
export const withoutComments = (source: string): string =>
  source.replace(/\/\/.*|\/\*[^]*?\*\//g, " ");
