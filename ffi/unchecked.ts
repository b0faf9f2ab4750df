/**
 * Calls that reach the driver with whatever they are given, for the suites that check its errors.
 * A wrong argument can crash the process. Nothing here is public.
 */
import { CL } from "./bindings/constants.ts";
import { checkStatus, type OwnedHandle } from "./bindings/errors.ts";
import { type ExtensionSymbols, requireExtension } from "./bindings/extensions.ts";
import { opencl, requireSymbol, type Symbols } from "./bindings/library.ts";
import { prototypeOf } from "./bindings/prototypes.ts";
import { EXTENSION_SYMBOLS, SYMBOLS } from "./bindings/symbols.ts";
import type { Queue } from "./commands/queue.ts";
import { stateOf } from "./commands/queue_state.ts";
import { Device, Platform } from "./devices/device.ts";
import { keepingSignalHandlers } from "./linux/signals.ts";
import type { Context } from "./objects/context.ts";
import { Event, UserEvent } from "./objects/event.ts";
import type { Buffer } from "./objects/memory.ts";
import { lifetimeOf, Resource } from "./objects/resource.ts";
import { Program } from "./programs/program.ts";
import type { PreparedCall } from "./threads/callbacks.ts";
import { addressOf as addressOfArgument } from "./values/addresses.ts";
import { cString } from "./values/host.ts";

export { fromSource as unbuiltProgram } from "./programs/building.ts";
export { disown } from "./objects/shared_memory.ts";

/** A core function or an extension's. */
export type CallName = keyof Symbols | keyof ExtensionSymbols;

/** The native types of every function. */
export const SIGNATURES: typeof SYMBOLS & typeof EXTENSION_SYMBOLS = {
  ...SYMBOLS,
  ...EXTENSION_SYMBOLS,
};

const isExtension = (call: CallName): call is keyof ExtensionSymbols =>
  Object.hasOwn(EXTENSION_SYMBOLS, call);

/** Whatever has a handle. */
export type Handled = Resource | Device | Platform;

/** An object stands for its handle, a string for a C string, and a list for an array of 64-bit words. */
export type Unchecked =
  | Handled
  | number
  | bigint
  | string
  | null
  | Deno.PointerObject
  | ArrayBufferView
  | readonly (Handled | ArrayBufferView | number | null)[];

/** A call's arguments, by name. */
export type Arguments = Readonly<Record<string, Unchecked>>;

/** The names of a call's parameters. */
export const parametersOf = (call: CallName): string[] =>
  prototypeOf(call).parameters.map(({ name }) => name);

const hasHandle = (value: unknown): value is Handled =>
  value instanceof Resource || value instanceof Device || value instanceof Platform;

/** Deno's pointers are objects without a prototype. */
const isPointer = (value: unknown): boolean =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === null;

function pointerTo(value: Handled | ArrayBufferView | number | bigint | null): Deno.PointerValue {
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
  if (type === "pointer") return isPointer(value) ? value : pointerTo(value as Handled | null);
  return /64|size/.test(type) ? BigInt.asUintN(64, BigInt(value as number)) : value;
}

/** The call that releases a creating call's result, by the start of the creating call's name. */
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
 * Makes a call and returns its status. Arguments go by their names in `cl.h`, and are zero if left out.
 * What the call makes is released at once. `clSVMAlloc` gives `CL_INVALID_VALUE` for a null pointer.
 * An extension's function needs its `platform`.
 */
export function statusOf(call: CallName, given: Arguments, platform?: Platform): number {
  const { status, made } = attempt(call, given, platform);
  if (made && call.endsWith("MemAllocINTEL")) {
    attempt("clMemFreeINTEL", { context: given.context, ptr: made }, platform);
  }
  const [, release] = RELEASES.find(([pattern]) => pattern.test(call)) ?? [];
  if (made && release) opencl()[release](made);
  return status;
}

/** Makes a call that must succeed. */
export function call(name: CallName, given: Arguments, platform?: Platform): void {
  checkStatus(name, statusOf(name, given, platform));
}

/** Enqueues a command that the typed layer has no event for, and returns that. */
export function enqueue(
  queue: Queue,
  call: keyof Symbols,
  given: Arguments,
  after: readonly Event[],
): Event {
  const event = new BigUint64Array(1);
  const waits = {
    num_events_in_wait_list: after.length,
    event_wait_list: after.length > 0 ? after : null,
  };
  checkStatus(call, statusOf(call, { command_queue: queue, ...given, ...waits, event }));
  for (const each of after) if (each instanceof UserEvent) stateOf(queue).noteAwaited(each);
  return new Event(
    Deno.UnsafePointer.create(event[0]) as OwnedHandle,
    queue.context,
    stateOf(queue),
  );
}

/** Maps a buffer to be read, and returns the address. Nothing unmaps it. */
export function mapWithoutUnmap(queue: Queue, buffer: Buffer): bigint {
  const given = {
    command_queue: queue,
    buffer,
    blocking_map: 1,
    map_flags: CL.MAP_READ,
    size: buffer.size,
  };
  const { status, made } = attempt("clEnqueueMapBuffer", given);
  checkStatus("clEnqueueMapBuffer", status);
  return addressIn(made);
}

/** A call's arguments in their order, as Deno takes them. */
export function argumentsFor(call: CallName, given: Arguments): unknown[] {
  const names = parametersOf(call);
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown) throw new TypeError(`${call} has no parameter ${unknown}`);
  return SIGNATURES[call].parameters.map((type, n) =>
    converted(type, given[names[n]] ?? (/buffer|pointer/.test(type) ? null : 0))
  );
}

/** A call to make inside a callback. Its objects must stay alive until then. */
export function prepare(call: keyof Symbols, given: Arguments): PreparedCall {
  requireSymbol(call);
  const values = argumentsFor(call, given);
  const args = values.map((value) =>
    typeof value === "object" ? addressOfArgument(value) : value as number | bigint
  );
  return { call, args, keeps: [given, values] };
}

/** Links programs, and returns the program that the driver gives even if that has failed. */
export function link(context: Context, given: Arguments): { status: number; program?: Program } {
  const { status, made } = attempt("clLinkProgram", { context, ...given });
  return { status, program: made ? new Program(made as OwnedHandle, context) : undefined };
}

type NativeFunction = (...args: unknown[]) => number | Deno.PointerValue;

/** The function itself. An extension's needs its `platform`. */
export const functionOf = (call: CallName, platform?: Platform): NativeFunction =>
  (isExtension(call) ? requireExtension(platform!, call) : requireSymbol(call)) as NativeFunction;

function attempt(
  call: CallName,
  given: Arguments,
  platform?: Platform,
): { status: number; made: Deno.PointerValue } {
  const { result } = SIGNATURES[call];
  const args = argumentsFor(call, given);
  const status = new Int32Array(1);
  const hasStatus = result === "pointer" && call !== "clSVMAlloc";
  const perform = functionOf(call, platform);
  const answer = keepingSignalHandlers(() => perform(...hasStatus ? args.with(-1, status) : args));
  if (typeof answer === "number") return { status: answer, made: null };
  return { status: hasStatus || answer ? status[0] : CL.INVALID_VALUE, made: answer };
}

/** Releases an object's handle without draining any queue, and without releasing its dependents. */
export function releaseAtOnce(resource: Resource): void {
  lifetimeOf(resource).giveBack();
}
