/** A launch as plain data: all that it takes to run one kernel once, on any driver. */
import { createHash } from "node:crypto";
import type { ImageFormat, ImageType, SamplerOptions, ScalarName } from "../../ffi/mod.ts";

/** OpenCL C that is compiled on its own. `#line` directives say which file each part came from. */
export interface Unit {
  source: string;
  /** Options for the compiler. */
  flags: string;
}

/** A program. One unit is built in one step; several are compiled and then linked. */
export type LaunchProgram =
  | { kind: "source"; units: Unit[]; linkFlags?: string }
  | {
    kind: "spirv";
    module: Uint8Array;
    flags: string;
    /** The bytes of specialisation constants, by their ids. */
    constants?: Record<number, Uint8Array>;
  };

/** Values that are spread evenly from `low` to `high` by a seed. A reproducer computes them rather than lists them. */
export interface SeededRange {
  type: ScalarName;
  seed: number;
  low: number;
  high: number;
}

/** The storage of one image, or of one buffer with all its sub-buffers. */
export interface LaunchMemory {
  /** The contents before the launch. An image's rows have no gaps. */
  bytes: Uint8Array;
  /** How `bytes` were made, if they are seeded values. */
  range?: SeededRange;
  /** It is shared virtual memory, into which an argument may point at any offset. */
  isShared?: boolean;
}

/** A range of one of the launch's memories. Several arguments may overlap. */
export interface BufferArgument {
  kind: "buffer";
  /** An index into {@linkcode Launch.memories}. */
  memory: number;
  /** In bytes. */
  offset: number;
  size: number;
  /** What it holds, where the parameter points to `void` or to bytes and the user has said more. */
  type?: ScalarName;
}

/** An image that fills one of the launch's memories. */
export interface ImageArgument {
  kind: "image";
  /** An index into {@linkcode Launch.memories}. */
  memory: number;
  type: ImageType;
  format: ImageFormat;
  /** Its size in pixels along each dimension of its type. */
  extent: number[];
}

/** What is passed for one parameter. */
export type LaunchArgument =
  | BufferArgument
  | ImageArgument
  | { kind: "value"; bytes: Uint8Array }
  | { kind: "local"; size: number }
  | { kind: "null" }
  | { kind: "sampler"; options: Required<Omit<SamplerOptions, "properties">> };

/** One kernel with its sizes and its arguments. */
export interface Launch {
  program: LaunchProgram;
  /** The kernel's name. */
  kernel: string;
  global: number[];
  /** Without it, the driver chooses the size of a group. */
  local?: number[];
  offset?: number[];
  args: LaunchArgument[];
  memories: LaunchMemory[];
}

/** The contents of each memory after a run. `null` stands for one that has not changed. */
export type Contents = (Uint8Array | null)[];

/** The product of some sizes. */
export const volumeOf = (sizes: readonly number[]): number => sizes.reduce((a, b) => a * b, 1);

/** A hash of all of a launch or of a program, in hexadecimal. */
export function digestOf(subject: Launch | LaunchProgram): string {
  const hash = createHash("sha256");
  const json = JSON.stringify(subject, (_, value) => {
    if (!(value instanceof Uint8Array)) return value;
    hash.update(value);
    return value.length;
  });
  return hash.update(json).digest("hex");
}

/** Frees arrays that nothing else uses, without waiting for the garbage collector. They are empty afterwards. */
export function discard(arrays: readonly (Uint8Array | null | undefined)[]): void {
  for (const array of arrays) if (array?.length) (array.buffer as ArrayBuffer).transfer(0);
}
