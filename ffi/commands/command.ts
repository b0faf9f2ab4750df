/** A command whose arguments have been checked, and that any queue can now enqueue. */
import { CL } from "../bindings/constants.ts";
import { OpenCLError, type OwnedHandle } from "../bindings/errors.ts";
import { type ExtensionSymbols, requireExtension } from "../bindings/extensions.ts";
import { opencl, requireSymbol, type Symbols } from "../bindings/library.ts";
import type { Platform } from "../devices/device.ts";
import type { Mapped } from "../objects/mapping.ts";

/** One call of a `clEnqueue…` function. */
export interface Command {
  call: string;
  /** Returns the status. The last three arguments are the same for every command. */
  enqueue(
    queue: Deno.PointerObject,
    count: number,
    waits: BufferSource | null,
    event: BufferSource | null,
  ): number;
  /** The arguments between the queue and the wait list, if a command buffer can record the call with them. */
  args?: readonly unknown[];
  /** The host memory that the command reads or writes. */
  host?: Uint8Array<ArrayBuffer>;
  /** Whether the command has ended by the time that the call returns. */
  blocks?: boolean;
}

/** A command that maps memory. */
export interface MapCommand extends Command {
  /** Describes the mapping, once the command has been enqueued. */
  mapped(): Mapped;
}

type EnqueueCall = keyof Symbols & `clEnqueue${string}`;

/** The arguments between the queue and the wait list. */
type OwnArguments<All> = All extends [unknown, ...infer Own, unknown, unknown, unknown] ? Own
  : never;

/** A call of a later version of OpenCL. The loader would jump through a null pointer for an older driver. */
export function requireVersionedSymbol<Call extends keyof Symbols>(
  device: { version: number },
  version: number,
  call: Call,
): NonNullable<Symbols[Call]> {
  if (device.version >= version) return requireSymbol(call);
  throw new OpenCLError(call, CL.INVALID_OPERATION, `: it needs OpenCL ${version.toFixed(1)}`);
}

/** The command that makes a call with these arguments. */
export function command<Call extends EnqueueCall>(
  call: Call,
  ...own: OwnArguments<Parameters<NonNullable<Symbols[Call]>>>
): Command {
  const enqueue = requireSymbol(call) as (...args: unknown[]) => number;
  return { call, args: own, enqueue: (queue, ...last) => enqueue(queue, ...own, ...last) };
}

/** The command that makes an extension's call with these arguments. */
export function extensionCommand<Call extends keyof ExtensionSymbols & `clEnqueue${string}`>(
  platform: Platform,
  call: Call,
  ...own: OwnArguments<Parameters<ExtensionSymbols[Call]>>
): Command {
  const enqueue = requireExtension(platform, call) as (...args: unknown[]) => number;
  return { call, enqueue: (queue, ...last) => enqueue(queue, ...own, ...last) };
}

/** The command of a call that returns a pointer, and takes a place for its status last. */
export function mapCommand(
  call: "clEnqueueMapBuffer" | "clEnqueueMapImage",
  own: readonly unknown[],
  describe: () => Omit<Mapped, "pointer">,
): MapCommand {
  const enqueue = opencl()[call] as (...args: unknown[]) => Deno.PointerValue;
  const status = new Int32Array(1);
  let pointer: Deno.PointerValue = null;
  return {
    call,
    enqueue(queue, ...last): number {
      pointer = enqueue(queue, ...own, ...last, status);
      return status[0];
    },
    mapped(): Mapped {
      if (!pointer) throw new OpenCLError(call, status[0], " together with a null pointer");
      return { pointer: pointer as OwnedHandle, ...describe() };
    },
  };
}
