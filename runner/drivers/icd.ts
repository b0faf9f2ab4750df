/** The installed client drivers, as the loader finds them. */
import { existsSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { DIRECT_DRIVER } from "../../ffi/mod.ts";
import type { PlatformListing } from "../workers/protocol.ts";
import { registeredIcds, REGISTRY_PLACES } from "./registered.ts";

/** One driver's registration. */
export interface Icd {
  /** The file, variable or registry value that names it. */
  source: string;
  /** The library that it names. */
  library: string;
}

/** The list of libraries that the Khronos loader adds to its folder. ocl-icd does not read it. */
export const FILENAMES = "OCL_ICD_FILENAMES";

const IS_WINDOWS = Deno.build.os === "windows";

/** Whether {@linkcode isolate} keeps the loader. Without it, a driver can be tried, but not judged. */
export const ISOLATION_KEEPS_LOADER: boolean = !IS_WINDOWS;

function vendorsFolder(): string {
  return Deno.env.get("OPENCL_VENDOR_PATH") || "/etc/OpenCL/vendors";
}

/** The folder, file, library or registry keys that the loader takes its drivers from. */
export function vendorsPath(): string {
  if (IS_WINDOWS) return REGISTRY_PLACES;
  return Deno.env.get("OCL_ICD_VENDORS") || vendorsFolder();
}

function readIcd(source: string): Icd {
  try {
    // Only the line feed goes, as in the loader: a stray carriage return is part of the name to it.
    return { source, library: Deno.readTextFileSync(source).split("\n")[0] };
  } catch {
    return { source, library: "" };
  }
}

function inVendors(path: string): Icd[] {
  try {
    const names = Array.from(Deno.readDirSync(path), ({ name }) => name);
    return names.filter((name) => name.endsWith(".icd")).sort().map((n) => readIcd(join(path, n)));
  } catch {
    if (/\.so(\.|$)/.test(path)) return [{ source: "OCL_ICD_VENDORS", library: path }];
    if (!path.endsWith(".icd")) return [];
    // ocl-icd looks for a bare name in its folder first.
    const inFolder = join(vendorsFolder(), path);
    return [readIcd(basename(path) === path && existsSync(inFolder) ? inFolder : path)];
  }
}

/** Every registered driver. */
export function findIcds(): Icd[] {
  const named = (Deno.env.get(FILENAMES) ?? "").split(delimiter).filter(Boolean);
  const registered = IS_WINDOWS ? registeredIcds() : inVendors(vendorsPath());
  return [...named.map((library) => ({ source: FILENAMES, library })), ...registered];
}

/**
 * An environment in which a worker sees one driver alone, registered in the same way as before. It
 * lasts until it is disposed of.
 */
export function isolate(
  { source, library }: Icd,
): Disposable & { env: Record<string, string | undefined> } {
  using cleanup = new DisposableStack();
  if (!ISOLATION_KEEPS_LOADER) {
    return Object.assign(cleanup.move(), { env: { [DIRECT_DRIVER]: library } });
  }
  const folder = Deno.makeTempDirSync({ prefix: "clbench-" });
  cleanup.defer(() => Deno.removeSync(folder, { recursive: true }));
  const byVariable = source === FILENAMES;
  if (!byVariable) Deno.writeTextFileSync(join(folder, "only.icd"), `${library}\n`);
  // The loader that comes with CUDA joins folder and file name without a slash of its own.
  const env = { OCL_ICD_VENDORS: `${folder}/`, [FILENAMES]: byVariable ? library : undefined };
  return Object.assign(cleanup.move(), { env });
}

/** What is the same when one driver is registered twice, under two names of its library. */
export function platformKey({ name, version, devices }: PlatformListing): string {
  return JSON.stringify([name, version, devices.map((device) => device.name)]);
}
