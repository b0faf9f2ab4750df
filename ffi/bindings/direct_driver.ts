/**
 * One driver without the loader. The loader of Windows always loads every registered driver, so this is
 * the only way there to try one alone. The loader's own checks of null handles are missing.
 */
import { cString } from "../values/host.ts";
import { CL } from "./constants.ts";
import { DISPATCH_TABLE } from "./declarations.ts";
import { SYMBOLS } from "./symbols.ts";

/** The environment variable that names the driver's library. */
export const DIRECT_DRIVER = "CLBENCH_DIRECT_DRIVER";

type NativeFunction = (...args: unknown[]) => unknown;

const POINTER_BYTES = 8;

function bind(address: Deno.PointerValue, name: keyof typeof SYMBOLS): NativeFunction {
  if (!address) throw new Error(`the driver lacks ${name}`);
  const native = new Deno.UnsafeFnPointer<Deno.ForeignFunction>(
    address as Deno.PointerObject<Deno.ForeignFunction>,
    SYMBOLS[name],
  );
  return native.call.bind(native) as NativeFunction;
}

/** The calls of a driver, from the dispatch table that each of its objects points to (`cl_khr_icd`). */
export function bindDriver(library: string): Record<string, NativeFunction> {
  const { clGetExtensionFunctionAddress } = Deno.dlopen(library, {
    clGetExtensionFunctionAddress: { parameters: ["buffer"], result: "pointer" },
  }).symbols;
  const clGetPlatformIDs = bind(
    clGetExtensionFunctionAddress(cString("clIcdGetPlatformIDsKHR")),
    "clGetPlatformIDs",
  );
  const first = new BigUint64Array(1);
  if (clGetPlatformIDs(1, first, new Uint32Array(1)) !== CL.SUCCESS || !first[0]) {
    return { clGetPlatformIDs: () => CL.PLATFORM_NOT_FOUND_KHR };
  }
  const table = new Deno.UnsafePointerView(
    new Deno.UnsafePointerView(Deno.UnsafePointer.create(first[0])!).getPointer()!,
  );
  // An entry is read only when it is called, since an older driver's table is shorter.
  const calls = Object.keys(SYMBOLS).filter((name) => DISPATCH_TABLE.includes(name)).map((name) => {
    const entry = (): Deno.PointerValue =>
      table.getPointer(POINTER_BYTES * DISPATCH_TABLE.indexOf(name));
    return [name, (...args: unknown[]) => bind(entry(), name as keyof typeof SYMBOLS)(...args)];
  });
  return { ...Object.fromEntries(calls), clGetPlatformIDs };
}
