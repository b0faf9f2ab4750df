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

/**
 * Looks up an extension function, or returns `undefined` if the platform lacks it. Its calls are traced.
 *
 * @param without A parameter that the platform's version of the function does not have yet. Its argument is dropped.
 */
export function extensionFunction<Name extends keyof ExtensionSymbols>(
  platform: Platform,
  name: Name,
  without?: string,
): ExtensionSymbols[Name] | undefined {
  const text = new TextEncoder().encode(`${name}\0`);
  const address = opencl().clGetExtensionFunctionAddressForPlatform(platform.handle, text);
  if (!address) return undefined;
  const dropped = prototypeOf(name).parameters.findIndex((parameter) => parameter.name === without);
  const kept = <T>(list: readonly T[]): T[] => list.filter((_, n) => n !== dropped);
  const { parameters, result } = EXTENSION_SYMBOLS[name];
  const pointer = new Deno.UnsafeFnPointer<Deno.ForeignFunction>(
    address as Deno.PointerObject<Deno.ForeignFunction>,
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
