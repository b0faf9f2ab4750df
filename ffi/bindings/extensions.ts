/** Extension functions. Each platform has its own, which the loader does not export. */
import type { Platform } from "../devices/device.ts";
import { CL } from "./constants.ts";
import { OpenCLError } from "./errors.ts";
import { opencl } from "./library.ts";
import { intercepted } from "./listeners.ts";
import { prototypeOf } from "./prototypes.ts";
import { EXTENSION_SYMBOLS } from "./symbols.ts";

/**
 * The extension functions as Deno binds them.
 * @internal
 */
export type ExtensionSymbols = Deno.DynamicLibrary<typeof EXTENSION_SYMBOLS>["symbols"];

/** A platform's extension function, as data that another thread can bind. */
export interface Extension {
  address: bigint;
  definition: Deno.ForeignFunction;
  /** The index of a parameter that the platform's version does not have yet, or -1. */
  dropped: number;
}

/** Looks up an extension function, or returns `undefined` if the platform lacks it. */
export function findExtension(
  platform: Platform,
  name: keyof ExtensionSymbols,
  without?: string,
): Extension | undefined {
  const text = new TextEncoder().encode(`${name}\0`);
  const pointer = opencl().clGetExtensionFunctionAddressForPlatform(platform.handle, text);
  if (!pointer) return undefined;
  return {
    address: Deno.UnsafePointer.value(pointer),
    definition: EXTENSION_SYMBOLS[name],
    dropped: prototypeOf(name).parameters.findIndex((parameter) => parameter.name === without),
  };
}

/**
 * Binds an extension function, or returns `undefined` if the platform lacks it. Its calls are traced.
 *
 * @param without A parameter that the platform's version of the function does not have yet. Its argument is dropped.
 */
export function extensionFunction<Name extends keyof ExtensionSymbols>(
  platform: Platform,
  name: Name,
  without?: string,
): ExtensionSymbols[Name] | undefined {
  const found = findExtension(platform, name, without);
  if (!found) return undefined;
  const { address, definition: { parameters, result }, dropped } = found;
  const kept = <T>(list: readonly T[]): T[] => list.filter((_, n) => n !== dropped);
  const pointer = new Deno.UnsafeFnPointer<Deno.ForeignFunction>(
    Deno.UnsafePointer.create<Deno.ForeignFunction>(address)!,
    { parameters: kept<Deno.NativeType>(parameters), result },
  );
  const call = pointer.call.bind(pointer) as (...args: unknown[]) => unknown;
  return intercepted({
    [name]: without ? (...args: unknown[]) => call(...kept(args)) : call,
  })[name] as ExtensionSymbols[Name];
}

const lookedUp = new WeakMap<Platform, Partial<ExtensionSymbols>>();

/** An extension function, which is looked up only once. Throws if the platform lacks it. */
export function requireExtension<Name extends keyof ExtensionSymbols>(
  platform: Platform,
  name: Name,
): ExtensionSymbols[Name] {
  if (!lookedUp.has(platform)) lookedUp.set(platform, {});
  const found = lookedUp.get(platform)![name] ??= extensionFunction(platform, name);
  if (!found) throw new OpenCLError(name, CL.INVALID_OPERATION, ": the platform does not have it");
  return found as ExtensionSymbols[Name];
}
