import { bindDriver, DIRECT_DRIVER } from "./direct_driver.ts";
import { intercepted } from "./listeners.ts";
import { SYMBOLS } from "./symbols.ts";

/** The OpenCL C API as Deno binds it. Calls newer than 1.2 are `null` where the loader lacks them. */
export type Symbols = Deno.DynamicLibrary<typeof SYMBOLS>["symbols"];

/** There is no OpenCL library, or no device that fits the request. */
export class NoDeviceError extends Error {
  /** Always `"NoDeviceError"`. */
  override readonly name = "NoDeviceError";
}

/** The loader is older than the driver, and lacks a call. That is no fault of the driver's. */
export class MissingCallError extends TypeError {
  override readonly name = "MissingCallError";
}

const SYSTEM_LIBRARIES: Record<string, string> = {
  darwin: "/System/Library/Frameworks/OpenCL.framework/OpenCL",
  windows: "OpenCL.dll",
};

/** The library that {@linkcode opencl} loads. */
export function libraryName(): string {
  return Deno.env.get("CLBENCH_LIBRARY") || (SYSTEM_LIBRARIES[Deno.build.os] ?? "libOpenCL.so.1");
}

// Never closed: drivers keep threads that would then run unmapped code.
let symbols: Symbols | undefined;

function load(): Symbols {
  const name = libraryName();
  const driver = Deno.env.get(DIRECT_DRIVER);
  if (driver) return bindDriver(driver) as Symbols;
  try {
    return intercepted(Deno.dlopen(name, SYMBOLS).symbols);
  } catch (cause) {
    if (cause instanceof Deno.errors.NotCapable) throw cause;
    throw new NoDeviceError(`cannot load ${name}: ${(cause as Error).message}`, { cause });
  }
}

/**
 * The raw symbols, for calls that the typed layer does not wrap. The library is loaded at the first
 * call. Nothing is checked here: a wrong argument can crash the process.
 *
 * @example
 * ```ts
 * import { openContext, opencl } from "@acme/clbench";
 *
 * using context = openContext();
 * using queue = context.createQueue();
 * const status = opencl().clEnqueueBarrierWithWaitList(queue.handle, 0, null, null);
 * ```
 */
export function opencl(): Symbols {
  return symbols ??= load();
}

/** Why a call cannot be made, if the loader lacks it. */
export function loaderLacks(call: keyof Symbols): string | false {
  return !opencl()[call] && `the OpenCL loader ${libraryName()} is too old to have ${call}`;
}

/** A call that is newer than OpenCL 1.2. Throws a {@linkcode MissingCallError} if the loader lacks it. */
export function requireSymbol<Call extends keyof Symbols>(call: Call): NonNullable<Symbols[Call]> {
  const lacking = loaderLacks(call);
  if (lacking) throw new MissingCallError(lacking);
  return opencl()[call]!;
}

const NONBLOCKING = {
  clBuildProgram: { ...SYMBOLS.clBuildProgram, nonblocking: true },
  clWaitForEvents: { ...SYMBOLS.clWaitForEvents, nonblocking: true },
} as const;

let nonblocking: Deno.DynamicLibrary<typeof NONBLOCKING>["symbols"] | undefined;

/** Calls that run on one of Deno's threads, so that the event loop goes on. */
export function offThread(): Deno.DynamicLibrary<typeof NONBLOCKING>["symbols"] {
  return nonblocking ??= intercepted(Deno.dlopen(libraryName(), NONBLOCKING).symbols);
}
