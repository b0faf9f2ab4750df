/** The installed client drivers, as the loader on Linux finds them. */
import { join } from "node:path";
import type { PlatformListing } from "../workers/protocol.ts";

/** One driver's registration. */
export interface Icd {
  /** The file or variable that names it. */
  source: string;
  /** The library that it names. */
  library: string;
}

/** The folder, file or library that the loader takes its drivers from. */
export function vendorsPath(): string {
  return Deno.env.get("OCL_ICD_VENDORS") || Deno.env.get("OPENCL_VENDOR_PATH") ||
    "/etc/OpenCL/vendors";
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
    if (path.endsWith(".icd")) return [readIcd(path)];
    return /\.so(\.|$)/.test(path) ? [{ source: "OCL_ICD_VENDORS", library: path }] : [];
  }
}

/** Every registered driver. */
export function findIcds(): Icd[] {
  const named = (Deno.env.get("OCL_ICD_FILENAMES") ?? "").split(":").filter(Boolean);
  return [
    ...named.map((library) => ({ source: "OCL_ICD_FILENAMES", library })),
    ...inVendors(vendorsPath()),
  ];
}

/** An environment in which the loader sees one driver alone. It lasts until it is disposed of. */
export function isolate(
  { library }: Icd,
): Disposable & { env: Record<string, string | undefined> } {
  const folder = Deno.makeTempDirSync({ prefix: "clbench-" });
  Deno.writeTextFileSync(join(folder, "only.icd"), `${library}\n`);
  return {
    // The loader that comes with CUDA joins folder and file name without a slash of its own.
    env: { OCL_ICD_VENDORS: `${folder}/`, OCL_ICD_FILENAMES: undefined },
    [Symbol.dispose]: () => Deno.removeSync(folder, { recursive: true }),
  };
}

/** What is the same when one driver is registered twice, under two names of its library. */
export function platformKey({ name, version, devices }: PlatformListing): string {
  return JSON.stringify([name, version, devices.map((device) => device.name)]);
}
