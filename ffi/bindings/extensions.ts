/** Extension functions. Each platform has its own, which the loader does not export. */
import type { Platform } from "../devices/device.ts";
import { intercepted } from "../tracing/interception.ts";
import { opencl } from "./library.ts";
import { EXTENSION_SYMBOLS } from "./symbols.ts";

/**
 * The extension functions as Deno binds them.
 * @internal
 */
export type ExtensionSymbols = Deno.DynamicLibrary<typeof EXTENSION_SYMBOLS>["symbols"];

/** A platform's extension function, if it has it. Calls of it appear in a trace. */
export function extensionFunction<Name extends keyof ExtensionSymbols>(
  platform: Platform,
  name: Name,
): ExtensionSymbols[Name] | undefined {
  const text = new TextEncoder().encode(`${name}\0`);
  const address = opencl().clGetExtensionFunctionAddressForPlatform(platform.handle, text);
  if (!address) return undefined;
  const pointer = new Deno.UnsafeFnPointer<Deno.ForeignFunction>(
    address as Deno.PointerObject<Deno.ForeignFunction>,
    EXTENSION_SYMBOLS[name],
  );
  return intercepted({ [name]: pointer.call.bind(pointer) })[name] as ExtensionSymbols[Name];
}
