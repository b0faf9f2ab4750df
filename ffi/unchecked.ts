/**
 * Calls that reach the driver with whatever they are given, for the suites that check its errors.
 * A wrong argument can crash the process. Nothing here is public.
 */
import { CL } from "./constants.ts";
import { Device, Platform } from "./device.ts";
import { cString } from "./host.ts";
import { opencl, type Symbols } from "./library.ts";
import { Resource } from "./resource.ts";
import { keepingSignalHandlers } from "./signals.ts";
import { SYMBOLS } from "./symbols.ts";

export { fromSource as unbuiltProgram } from "./building.ts";

/** Whatever has a handle. */
export type Handled = Resource | Device | Platform;

/** An object stands for its handle, a string for a C string, and a list for an array of 64-bit words. */
export type Unchecked =
  | Handled
  | number
  | string
  | null
  | ArrayBufferView
  | readonly (Handled | ArrayBufferView | number | null)[];

const hasHandle = (value: unknown): value is Handled =>
  value instanceof Resource || value instanceof Device || value instanceof Platform;

function pointerTo(value: Handled | ArrayBufferView | number | null): Deno.PointerValue {
  if (hasHandle(value)) return value.handle;
  if (ArrayBuffer.isView(value)) return Deno.UnsafePointer.of(value as BufferSource);
  return Deno.UnsafePointer.create(BigInt.asUintN(64, BigInt(value ?? 0)));
}

/** The address of an object's handle or of an array's bytes. */
export function addressOf(value: Handled | ArrayBufferView | number | null): bigint {
  return Deno.UnsafePointer.value(pointerTo(value));
}

/** The address in a query's answer. */
export function addressIn(answer: Deno.PointerValue): bigint {
  return Deno.UnsafePointer.value(answer);
}

function converted(type: string, value: Unchecked): unknown {
  if (typeof value === "string") return cString(value);
  if (Array.isArray(value)) return BigUint64Array.from(value, addressOf);
  if (type === "pointer") return pointerTo(value as Handled | null);
  return /64|size/.test(type) ? BigInt.asUintN(64, BigInt(value as number)) : value;
}

/** How to give back what a call has made, by the start of its name. */
const RELEASES = [
  [/^clCreateContext/, "clReleaseContext"],
  [/^clCreateCommandQueue/, "clReleaseCommandQueue"],
  [/^clCreate(Buffer|SubBuffer|Image|Pipe)/, "clReleaseMemObject"],
  [/^clCreateSampler/, "clReleaseSampler"],
  [/^cl(Create|Link)Program/, "clReleaseProgram"],
  [/^cl(Create|Clone)Kernel/, "clReleaseKernel"],
  [/^clCreateUserEvent/, "clReleaseEvent"],
] as const;

/**
 * Makes a call and returns its status. Arguments that are left out at the end are zero. What the call
 * makes is released at once; `clSVMAlloc`, which has no status, gives `CL_INVALID_VALUE` for null.
 */
export function statusOf(call: keyof Symbols, ...given: Unchecked[]): number {
  const { parameters, result } = SYMBOLS[call];
  const args = parameters.map((type, n) =>
    converted(type, given[n] ?? (/buffer|pointer/.test(type) ? null : 0))
  );
  const status = new Int32Array(1);
  const hasStatus = result === "pointer" && call !== "clSVMAlloc";
  const perform = opencl()[call] as (...args: unknown[]) => number | Deno.PointerValue;
  const answer = keepingSignalHandlers(() => perform(...hasStatus ? args.with(-1, status) : args));
  if (typeof answer === "number") return answer;
  if (!hasStatus) return answer ? CL.SUCCESS : CL.INVALID_VALUE;
  const [, release] = RELEASES.find(([pattern]) => pattern.test(call)) ?? [];
  if (answer && release) opencl()[release](answer);
  return status[0];
}
