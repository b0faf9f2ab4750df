import { intercepted } from "./listeners.ts";
import { SYMBOLS } from "./symbols.ts";

/** The OpenCL C API as Deno binds it. Calls newer than 1.2 are `null` where the loader lacks them. */
export type Symbols = Deno.DynamicLibrary<typeof SYMBOLS>["symbols"];

/** There is no OpenCL library, or no device that fits the request. */
export class NoDeviceError extends Error {
  /** Always `"NoDeviceError"`. */
  override readonly name = "NoDeviceError";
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

const NONBLOCKING = {
  clBuildProgram: { ...SYMBOLS.clBuildProgram, nonblocking: true },
  clWaitForEvents: { ...SYMBOLS.clWaitForEvents, nonblocking: true },
} as const;

let nonblocking: Deno.DynamicLibrary<typeof NONBLOCKING>["symbols"] | undefined;

/** Calls that run on one of Deno's threads, so that the event loop goes on. */
export function offThread(): Deno.DynamicLibrary<typeof NONBLOCKING>["symbols"] {
  return nonblocking ??= intercepted(Deno.dlopen(libraryName(), NONBLOCKING).symbols);
}
