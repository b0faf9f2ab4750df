/** The one hook for watching this process's use of OpenCL. Without a listener, no call is wrapped or slowed. */
import { addressOf, asBytes } from "../values/addresses.ts";
import { type CParameter, prototypeOf } from "./prototypes.ts";
import { EXTENSION_SYMBOLS } from "./symbols.ts";

/** An argument as a listener gets it: a number, a live view of an array's bytes, or any other pointer's address. */
export type CallArgument = number | bigint | Uint8Array | { address: bigint } | null;

/** A call that is about to be made. */
export interface Call {
  name: string;
  /** The C type that it returns. */
  resultType: string;
  parameters: readonly CParameter[];
  args: readonly CallArgument[];
  /** Its last parameter is `errcode_ret`. */
  storesStatus: boolean;
  isExtension: boolean;
}

/** How a call has ended. */
export interface CallResult {
  status: number;
  /** The handle or pointer that it has returned, if it returns one. NULL is 0. */
  address?: bigint;
}

/** Something that the host does outside the calls that a listener sees. */
export type HostEvent =
  /** An array is about to be passed to a call. Its elements have the C type `type`, or else the array's own. */
  | { kind: "array"; array: ArrayBufferView; type?: string }
  /** The host gets a view of mapped memory, or is about to lose it. */
  | { kind: "mapped" | "unmapping"; bytes: Uint8Array }
  /** The host gets a view of unified shared memory, which it then uses without any call. */
  | { kind: "usmExposed" }
  /** Standard output is captured between these two. */
  | { kind: "captureStart" }
  | { kind: "captureEnd"; text: string }
  /** A callback is made for the driver. */
  | { kind: "callback" }
  /** A helper thread is asked to make a call. */
  | { kind: "callOnThread"; name: string };

/** Watches calls and host events. */
export interface Listener {
  /** Runs before the call. The function that it returns runs after the call. */
  onCall(call: Call): (result: CallResult) => void;
  onHostEvent(event: HostEvent): void;
}

type NativeFunction = (...args: unknown[]) => unknown;

const listeners: Listener[] = [];

/** Adds a listener. Call this before the library is loaded. */
export function addListener(listener: Listener): void {
  listeners.push(listener);
}

/** Tells the listeners of a host event. */
export function notifyListeners(event: HostEvent): void {
  for (const listener of listeners) listener.onHostEvent(event);
}

function toCallArgument(value: unknown): CallArgument {
  if (typeof value !== "object" || value === null) return value as number | bigint | null;
  return asBytes(value) ?? { address: addressOf(value) };
}

function toCallResult({ args, storesStatus }: Call, returned: unknown): CallResult {
  if (typeof returned === "number") return { status: returned };
  const stored = storesStatus ? asBytes(args.at(-1)) : undefined;
  return {
    status: stored ? new Int32Array(stored.slice(0, 4).buffer)[0] : 0,
    address: typeof returned === "object" ? addressOf(returned) : undefined,
  };
}

function withListeners(name: string, native: NativeFunction): NativeFunction {
  return (...args) => {
    const { result: resultType, parameters } = prototypeOf(name);
    const call = {
      name,
      resultType,
      parameters,
      args: args.map(toCallArgument),
      storesStatus: parameters.at(-1)?.name === "errcode_ret",
      isExtension: Object.hasOwn(EXTENSION_SYMBOLS, name),
    };
    const afterwards = listeners.map((listener) => listener.onCall(call));
    const end = (returned: unknown): void =>
      afterwards.forEach((each) => each(toCallResult(call, returned)));
    const returned = native(...args);
    if (returned instanceof Promise) returned.then(end);
    else end(returned);
    return returned;
  };
}

/** The symbols, wrapped for the listeners if there are any. */
export function intercepted<Symbols extends object>(symbols: Symbols): Symbols {
  if (listeners.length === 0) return symbols;
  return Object.fromEntries(
    Object.entries(symbols).map(([name, native]) => [name, native && withListeners(name, native)]),
  ) as Symbols;
}

/** Whether any listener hears the calls. */
export const hasListeners = (): boolean => listeners.length > 0;
