/** The options of `clbench kernel`, checked before any driver is loaded. */
import { InputError } from "../../base/input.ts";
import type { RunOptions } from "../../runner/planning/options.ts";
import type { Launch } from "../judge/launch.ts";

/** Which kernel to check, and how to launch it. Each is the command line's option of a similar name. */
export interface KernelOptions extends Pick<RunOptions, "device" | "seed" | "timeout" | "signal"> {
  /** The path of the OpenCL C source, or of several that are joined in order. */
  file: string | readonly string[];
  /** Default: the only kernel of the file. */
  name?: string;
  /** The number of work-items, in one to three dimensions. */
  global: number | readonly number[];
  /** The size of a group. Default: the same on every device, if the kernel depends on it. */
  local?: number | readonly number[];
  /** The first global id. Default: 0. */
  offset?: number | readonly number[];
  /** By parameter: a value, or words for its length and its data, as `--arg` takes them. */
  args?: Readonly<Record<string, string | number | bigint | readonly number[]>>;
  /** By parameter: the path of a file with what its buffer or image must hold afterwards. */
  references?: Readonly<Record<string, string>>;
  /** Macros. */
  defines?: Readonly<Record<string, string | number>>;
  /** Options for the compiler. */
  flags?: string;
  /** How far a float may be off, as a fraction. Default: 1e-4, for a double 1e-10, and for a half 1e-2. */
  tolerance?: number;
  /** The folder for the reproducer of a driver's fault. Default: a new temporary one. */
  repro?: string;
  /** How long Oclgrind may run the launch: seconds, or text such as `2m`. A longer launch is sampled. Default: 20 s. */
  duration?: number | string;
  /** How long to reduce a kernel on which a driver is at fault, likewise. Default: not at all. */
  reduce?: number | string;
}

/** The sizes of a launch. */
export type Geometry = Pick<Launch, "global" | "local" | "offset">;

function checkedSizes(option: string, given: number | readonly number[], least: number): number[] {
  const sizes = [given].flat();
  if (
    sizes.length >= 1 && sizes.length <= 3 &&
    sizes.every((size) => Number.isSafeInteger(size) && size >= least)
  ) return sizes;
  throw new InputError(
    `--${option} needs one to three whole numbers${least ? " above 0" : ""}, such as 1024 or 64,64`,
  );
}

/** Throws an {@linkcode InputError} if the sizes do not fit each other. */
export function checkedGeometry(options: KernelOptions): Geometry {
  const global = checkedSizes("global", options.global, 1);
  const local = options.local === undefined ? undefined : checkedSizes("local", options.local, 1);
  const offset = options.offset === undefined
    ? undefined
    : checkedSizes("offset", options.offset, 0);
  if (local && (local.length !== global.length || global.some((size, n) => size % local[n]))) {
    throw new InputError(`--local ${local} does not divide --global ${global}`);
  }
  if (offset && offset.length !== global.length) {
    throw new InputError(`--offset ${offset} needs as many numbers as --global ${global}`);
  }
  return { global, local, offset };
}

/** The words after `clbench` that check the kernel again. */
export function kernelCommand(
  options: KernelOptions,
): string[] {
  const { file, name, global, local, offset, args = {}, references = {}, defines = {} } = options;
  const { flags, tolerance, duration } = options;
  const pairs = (values: object): string[] => Object.entries(values).map((pair) => pair.join("="));
  const values = {
    global: String(global),
    local: local && String(local),
    offset: offset && String(offset),
    arg: pairs(args),
    reference: pairs(references),
    define: pairs(defines),
    flags,
    tolerance,
    duration,
  };
  const words = Object.entries(values).flatMap(([option, value]) =>
    [value ?? []].flat().flatMap((each) => [`--${option}`, String(each)])
  );
  return ["kernel", ...[file].flat(), ...name ? [name] : [], ...words];
}
