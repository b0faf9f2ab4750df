/** Commands that are recorded once and replayed many times (`cl_khr_command_buffer`). */
import { checkOptions } from "../../base/options.ts";
import { CL } from "../bindings/constants.ts";
import { checkStatus, created, OpenCLError } from "../bindings/errors.ts";
import { extensionFunction, type ExtensionSymbols } from "../bindings/extensions.ts";
import type { Device } from "../devices/device.ts";
import { assertSameContext, ContextResource } from "../objects/context_resource.ts";
import { addresses } from "../objects/lifetime.ts";
import { Buffer } from "../objects/memory.ts";
import { lifetimeOf, Resource } from "../objects/resource.ts";
import type { Argument } from "../programs/arguments.ts";
import { bindArguments, type Kernel } from "../programs/kernel.ts";
import { whole } from "../values/bounds.ts";
import { sizes } from "../values/host.ts";
import * as buffers from "./buffer_commands.ts";
import type { Command } from "./command.ts";
import type {
  BufferRange,
  CommandOptions,
  CopyOptions,
  LaunchOptions,
  RectangleCopyOptions,
} from "./command_options.ts";
import type { Queue } from "./queue.ts";
import type { QueueState } from "./queue_state.ts";

const EXTENSION = "cl_khr_command_buffer";

/** The extension's version as major, minor and patch, if the device has it. */
export function commandBufferVersion(device: Device): number[] | undefined {
  if (device.version < 3) return undefined;
  return device.info("extensionsWithVersion").find(({ name }) => name === EXTENSION)?.version.split(
    ".",
  ).map(Number);
}

/** Whether a call got its list of properties only with version 0.9.5 of the extension. */
export const hasLateProperties = (call: string): boolean => /^clCommand(?!NDRange)/.test(call);

/** The parameter of a call that the device's version of the extension does not have yet, if there is one. */
export function parameterMissingFrom(device: Device, call: string): string | undefined {
  if (!hasLateProperties(call)) return undefined;
  const [major, minor, patch] = commandBufferVersion(device)!;
  return major > 0 || minor > 9 || patch >= 5 ? undefined : "properties";
}

function required<Name extends keyof ExtensionSymbols>(
  device: Device,
  call: Name,
  without?: string,
): ExtensionSymbols[Name] {
  const found = extensionFunction(device.platform, call, without);
  if (!found) throw new OpenCLError(call, CL.INVALID_OPERATION, ": the platform does not have it");
  return found;
}

/** The command that replays a command buffer on a queue. The first call ends the recording. */
export let replayCommand: (commands: CommandBuffer, queue: Queue) => Command;

/** Commands that run in the order of their recording, each time that {@linkcode Queue.replay} is called. */
export class CommandBuffer extends ContextResource {
  readonly #queue: Queue;
  readonly #enqueue: ExtensionSymbols["clEnqueueCommandBufferKHR"];
  /** The resources that the recorded commands use. */
  readonly #uses = new Set<Resource>();
  /** The sync point of the last recorded command. */
  #last: Uint32Array<ArrayBuffer> | null = null;
  #isFinal = false;

  static {
    replayCommand = (commands, queue) => commands.#replayCommand(queue);
  }

  /** Made by {@linkcode Queue.createCommandBuffer}. */
  constructor(state: QueueState) {
    const { queue } = state;
    const { device, context } = queue;
    const call = "clCreateCommandBufferKHR";
    if (!commandBufferVersion(device)) {
      throw new OpenCLError(call, CL.INVALID_OPERATION, `: the device lacks ${EXTENSION}`);
    }
    super(
      created(call, (status) => required(device, call)(1, addresses(queue.handle), null, status)),
      null,
      context,
      queue,
    );
    this.#queue = queue;
    this.#enqueue = required(device, "clEnqueueCommandBufferKHR");
    lifetimeOf(this).onRelease = () => {
      const release = "clReleaseCommandBufferKHR";
      state.drainForRelease();
      checkStatus(release, required(device, release)(this.handle));
    };
  }

  /** Records the launch of a kernel. Every replay uses the arguments that are given here. */
  run(
    kernel: Kernel,
    args: readonly Argument[],
    options: Pick<LaunchOptions, "global" | "local" | "offset">,
  ): void {
    checkOptions(options, { global: true, local: true, offset: true });
    const { length } = [options.global].flat();
    const shape = (["offset", "global", "local"] as const).map((name) => {
      const list = options[name] === undefined ? undefined : [options[name]].flat();
      if (list && list.length !== length) {
        throw new RangeError(`global and ${name} must have the same number of dimensions`);
      }
      return list ? sizes(list.map((size) => whole(name, size, name === "offset" ? 0 : 1))) : null;
    });
    const handle = bindArguments(kernel, args, lifetimeOf(this).root);
    this.#record("clCommandNDRangeKernelKHR", [
      handle,
      whole("the length of global", length, 1, 3),
      ...shape,
    ], [kernel, ...args]);
  }

  /** Records a {@linkcode Queue.fill} of a buffer. */
  fill(buffer: Buffer, pattern: ArrayBufferView, options?: BufferRange): void {
    checkOptions(options, { offset: true, size: true });
    this.#recordCommand(buffers.fill(this.context, buffer, pattern, options), [buffer]);
  }

  /** Records a {@linkcode Queue.copy} between buffers. */
  copy(source: Buffer, target: Buffer, options?: Omit<CopyOptions, keyof CommandOptions>): void {
    checkOptions(options, { offset: true, size: true, targetOffset: true });
    this.#recordCommand(buffers.copy(this.context, source, target, options), [source, target]);
  }

  /** Records a {@linkcode Queue.copyRect}. */
  copyRect(
    source: Buffer,
    target: Buffer,
    options: Omit<RectangleCopyOptions, keyof CommandOptions>,
  ): void {
    checkOptions(options, { region: true, source: true, target: true });
    this.#recordCommand(buffers.copyRect(this.context, source, target, options), [source, target]);
  }

  #replayCommand(queue: Queue): Command {
    if (queue !== this.#queue) {
      throw new TypeError("a command buffer is replayed on the queue that made it");
    }
    for (const used of this.#uses) {
      if (used.released) {
        throw new TypeError(`a ${used.constructor.name} of the command buffer has been released`);
      }
    }
    const finalize = "clFinalizeCommandBufferKHR";
    if (!this.#isFinal) checkStatus(finalize, required(queue.device, finalize)(this.handle));
    this.#isFinal = true;
    return {
      call: "clEnqueueCommandBufferKHR",
      enqueue: (_, ...waits) => this.#enqueue(0, null, this.handle, ...waits),
    };
  }

  #recordCommand({ call, args }: Command, used: readonly Buffer[]): void {
    for (const buffer of used) assertSameContext(this.context, buffer, Buffer);
    this.#record(`${call.replace("Enqueue", "Command")}KHR` as keyof ExtensionSymbols, args!, used);
  }

  #record(call: keyof ExtensionSymbols, args: readonly unknown[], used: readonly unknown[]): void {
    if (this.#isFinal) {
      throw new TypeError("a command buffer takes no more commands once it has been replayed");
    }
    const { device } = this.#queue;
    const record = required(device, call, parameterMissingFrom(device, call)) as (
      ...args: unknown[]
    ) => number;
    const point = new Uint32Array(1);
    // Early versions do not say that an in-order queue orders recorded commands, so each waits for the last.
    checkStatus(
      call,
      record(this.handle, null, null, ...args, this.#last ? 1 : 0, this.#last, point, null),
    );
    this.#last = point;
    for (const each of used) if (each instanceof Resource) this.#uses.add(each);
  }
}
