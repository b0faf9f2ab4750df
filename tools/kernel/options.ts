/** The options of `clbench kernel`, checked before any driver is loaded. */
import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { MiB } from "../../base/format.ts";
import { InputError } from "../../base/input.ts";
import { readText } from "../../report/stored/files.ts";
import type { RunOptions } from "../../runner/planning/options.ts";
import type { KernelRequest } from "./request.ts";

/** Which kernel to check, and how to launch it. Each is the command line's option of a similar name. */
export interface KernelOptions extends Pick<RunOptions, "device" | "seed" | "timeout" | "signal"> {
  /** The path of the OpenCL C source. */
  file: string;
  /** Default: the only kernel of the file. */
  name?: string;
  /** The number of work-items, in one to three dimensions. */
  global: number | readonly number[];
  /** The size of a group. Default: the same on every device, if the kernel depends on it. */
  local?: number | readonly number[];
  /** By parameter: a value, the number of elements of a buffer or a local array, or the path of a raw or `.npy` file. */
  args?: Readonly<Record<string, string | number | bigint | readonly number[]>>;
  /** Macros. */
  defines?: Readonly<Record<string, string | number>>;
  /** Options for the compiler. */
  flags?: string;
  /** How far a float may be off, as a fraction. Default: 1e-4, for a double 1e-10, and for a half 1e-2. */
  tolerance?: number;
  /** The folder for the reproducer of a driver's fault. Default: a new temporary one. */
  repro?: string;
}

const LARGEST_SOURCE = 4 * MiB;

function checkedSizes(option: string, given: number | readonly number[]): number[] {
  const sizes = [given].flat();
  if (
    sizes.length >= 1 && sizes.length <= 3 &&
    sizes.every((size) => Number.isSafeInteger(size) && size > 0)
  ) return sizes;
  throw new InputError(
    `--${option} needs one to three whole numbers above 0, such as 1024 or 64,64`,
  );
}

const asText = (values: KernelOptions["args"] = {}): Record<string, string> =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, String(value)]));

/** Reads the kernel's file. Throws an {@linkcode InputError} at the first thing that is wrong. */
export async function readKernelRequest(
  options: KernelOptions,
): Promise<KernelRequest> {
  const { file, name, tolerance, flags = "" } = options;
  const global = checkedSizes("global", options.global);
  const local = options.local === undefined ? undefined : checkedSizes("local", options.local);
  if (local && (local.length !== global.length || global.some((size, n) => size % local[n]))) {
    throw new InputError(`--local ${local} does not divide --global ${global}`);
  }
  if (tolerance !== undefined && !(tolerance >= 0 && tolerance < 1)) {
    throw new InputError(`--tolerance is a fraction from 0 to below 1, not ${tolerance}`);
  }
  const defines = asText(options.defines);
  const odd = Object.entries(defines).find(([macro, text]) =>
    !/^[a-z_]\w*$/i.test(macro) || /[\n\r\0]|\\$/.test(text)
  );
  if (odd) {
    throw new InputError(`--define needs a macro's name and one line, not "${odd.join("=")}"`);
  }
  const source = (await readText(file, LARGEST_SOURCE)).replace(/\r\n?/g, "\n");
  if (source.includes("\0")) {
    throw new InputError(`${file}: it is not UTF-8 text; save it as UTF-8`);
  }
  const folder = dirname(resolve(file));
  const include = /^\s*#\s*include/m.test(source)
    ? `-I ${/\s/.test(folder) ? `"${folder}"` : folder} `
    : "";
  return {
    source,
    name,
    global,
    local,
    args: asText(options.args),
    defines,
    flags: include + flags,
    tolerance,
  };
}

/** A digest of each file that an argument names, which tells apart two files of one name. */
export async function dataDigests({ args }: Pick<KernelRequest, "args">): Promise<string[]> {
  const paths = Object.values(args).map((text) => text.replace(/^@/, ""))
    .filter((path) => existsSync(path) && Deno.statSync(path).isFile);
  return await Promise.all(paths.map(async (path) => {
    const hash = createHash("sha256");
    for await (const chunk of createReadStream(path)) hash.update(chunk);
    return hash.digest("hex");
  }));
}

/** The words after `clbench` that check the kernel again. */
export function kernelCommand(
  { file, name, global, local, args = {}, defines = {}, flags, tolerance }: KernelOptions,
): string[] {
  const pairs = (values: object): string[] => Object.entries(values).map((pair) => pair.join("="));
  const values = {
    global: String(global),
    local: local && String(local),
    arg: pairs(args),
    define: pairs(defines),
    flags,
    tolerance,
  };
  const options = Object.entries(values).flatMap(([option, value]) =>
    [value ?? []].flat().flatMap((each) => [`--${option}`, String(each)])
  );
  return ["kernel", file, ...name ? [name] : [], ...options];
}
