/** The commands on buffers and on shared memory. Each checks its options and its bounds. */
import { checkOptions } from "../../base/options.ts";
import { CL } from "../bindings/constants.ts";
import type { OwnedHandle } from "../bindings/errors.ts";
import { hasExtensionVersion } from "../devices/device.ts";
import type { Context } from "../objects/context.ts";
import { assertSameContext, type ContextResource } from "../objects/context_resource.ts";
import { addresses } from "../objects/lifetime.ts";
import { Buffer, Memory } from "../objects/memory.ts";
import { disown, SharedMemory } from "../objects/shared_memory.ts";
import { checkRange, hostBytes, whole } from "../values/bounds.ts";
import { sizes } from "../values/host.ts";
import {
  type Command,
  command,
  extensionCommand,
  type MapCommand,
  mapCommand,
  requireVersionedSymbol,
} from "./command.ts";
import {
  type BufferRange,
  type CommandOptions,
  type CopyOptions,
  mapFlags,
  type MapOptions,
  type MigrateOptions,
  type RectangleCopyOptions,
  type RectangleOptions,
  type RectanglePlace,
  type TransferOptions,
} from "./command_options.ts";

type Linear = Buffer | SharedMemory;
type Direction = "Read" | "Write";

/** Checked bytes of a buffer. For shared memory, `handle` points at the first of them. */
interface Range {
  handle: Deno.PointerObject;
  offset: bigint;
  size: bigint;
  isShared: boolean;
  isUsm: boolean;
}

/** Checks a range, which by default reaches to the end. */
export function checkedRange(
  context: Context,
  memory: Linear,
  offset: number = 0,
  size?: number,
): Range {
  const isShared = memory instanceof SharedMemory;
  const { handle, size: limit } = assertSameContext<Linear>(
    context,
    memory,
    isShared ? SharedMemory : Buffer,
  );
  const length = size ?? limit - whole("offset", offset, 0, limit - 1);
  checkRange(offset, length, limit);
  return {
    handle: isShared ? Deno.UnsafePointer.offset(handle, offset)! : handle,
    offset: BigInt(offset),
    size: BigInt(length),
    isShared,
    isUsm: isShared && memory.usm !== undefined,
  };
}

/** A copy that involves SVM or USM. Their calls take the same arguments. */
function copyShared(
  { device }: Context,
  isUsm: boolean,
  ...args: [blocks: number, to: Deno.PointerValue, from: Deno.PointerValue, size: bigint]
): Command {
  return isUsm
    ? extensionCommand(device.platform, "clEnqueueMemcpyINTEL", ...args)
    : command("clEnqueueSVMMemcpy", ...args);
}

export function transfer(
  context: Context,
  direction: Direction,
  blocks: boolean,
  memory: Linear,
  data: ArrayBufferView,
  options?: TransferOptions & CommandOptions,
): Command {
  const call = `clEnqueue${direction}Buffer` as const;
  checkOptions(options, { offset: true, after: true, event: !blocks });
  const host = hostBytes(data);
  const { handle, offset, size, isShared, isUsm } = checkedRange(
    context,
    memory,
    options?.offset,
    host.length,
  );
  if (!isShared) {
    return { ...command(call, handle, Number(blocks), offset, size, host), host, blocks };
  }
  const pointer = Deno.UnsafePointer.of(host);
  const [to, from] = direction === "Read" ? [pointer, handle] : [handle, pointer];
  return { ...copyShared(context, isUsm, Number(blocks), to, from, size), host, blocks };
}

export function fill(
  context: Context,
  memory: Linear,
  pattern: ArrayBufferView,
  options?: BufferRange & CommandOptions,
): Command {
  checkOptions(options, { offset: true, size: true, after: true, event: true });
  const { handle, offset, size, isShared, isUsm } = checkedRange(
    context,
    memory,
    options?.offset,
    options?.size,
  );
  const bytes = hostBytes(pattern);
  const length = BigInt(bytes.length);
  if (isUsm) {
    const { platform } = context.device;
    return extensionCommand(platform, "clEnqueueMemFillINTEL", handle, bytes, length, size);
  }
  return isShared
    ? command("clEnqueueSVMMemFill", handle, bytes, length, size)
    : command("clEnqueueFillBuffer", handle, bytes, length, offset, size);
}

export function copy(
  context: Context,
  source: Linear,
  target: Linear,
  options?: CopyOptions,
): Command {
  checkOptions(options, { offset: true, size: true, targetOffset: true, after: true, event: true });
  const from = checkedRange(context, source, options?.offset, options?.size);
  const to = checkedRange(context, target, options?.targetOffset, Number(from.size));
  if (from.isShared !== to.isShared || from.isUsm !== to.isUsm) {
    throw new TypeError("a copy is between two buffers, two pieces of SVM, or two pieces of USM");
  }
  return from.isShared
    ? copyShared(context, from.isUsm, CL.NON_BLOCKING, to.handle, from.handle, from.size)
    : command("clEnqueueCopyBuffer", from.handle, to.handle, from.offset, to.offset, from.size);
}

export function map(
  context: Context,
  blocks: boolean,
  memory: Linear,
  options: MapOptions,
): MapCommand {
  checkOptions(options, { offset: true, size: true, access: true, after: true });
  const { handle, offset, size, isShared, isUsm } = checkedRange(
    context,
    memory,
    options.offset,
    options.size,
  );
  if (isUsm) throw new TypeError("USM cannot be mapped; use its bytes, or read or write it");
  const flags = mapFlags(options.access);
  const mapped = { memory, size: Number(size), rowPitch: 0, slicePitch: 0 };
  if (!isShared) {
    return mapCommand(
      "clEnqueueMapBuffer",
      [handle, Number(blocks), flags, offset, size],
      () => mapped,
    );
  }
  return {
    ...command("clEnqueueSVMMap", Number(blocks), flags, handle, size),
    mapped: () => ({ ...mapped, pointer: handle as OwnedHandle }),
  };
}

function migrateUsm(
  { device }: Context,
  memories: readonly SharedMemory[],
  flags: bigint,
): Command {
  const [{ handle, size, usm }, ...others] = memories;
  if (usm !== "shared" || others.length > 0) {
    throw new TypeError("a migration of USM takes one shared allocation");
  }
  // A migration is a hint. Before version 1.2 of the extension, the call has no flags for a plain move to the device.
  if (flags === 0n && !hasExtensionVersion(device, "cl_intel_unified_shared_memory", 1, 2)) {
    return command("clEnqueueMarkerWithWaitList");
  }
  return extensionCommand(device.platform, "clEnqueueMigrateMemINTEL", handle, BigInt(size), flags);
}

export function migrate(
  context: Context,
  objects: readonly Memory[] | readonly SharedMemory[],
  options?: MigrateOptions,
): Command {
  checkOptions(options, { toHost: true, discard: true, after: true, event: true });
  const isShared = objects[0] instanceof SharedMemory;
  const list = addresses(
    ...objects.map((object) =>
      assertSameContext<ContextResource>(context, object, isShared ? SharedMemory : Memory).handle
    ),
  );
  const flags = (options?.toHost ? CL.MIGRATE_MEM_OBJECT_HOST : 0) |
    (options?.discard ? CL.MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED : 0);
  if (!isShared) return command("clEnqueueMigrateMemObjects", objects.length, list, BigInt(flags));
  const memories = objects as readonly SharedMemory[];
  if (memories.some(({ usm }) => usm)) return migrateUsm(context, memories, BigInt(flags));
  requireVersionedSymbol(context.device, 2.1, "clEnqueueSVMMigrateMem");
  const lengths = sizes(memories.map(({ size }) => size));
  return command("clEnqueueSVMMigrateMem", objects.length, list, lengths, BigInt(flags));
}

export function free(
  context: Context,
  memories: readonly SharedMemory[],
  options?: CommandOptions,
): Command {
  checkOptions(options, { after: true, event: true });
  if (memories.some((memory) => assertSameContext(context, memory, SharedMemory).usm)) {
    throw new TypeError("a queue cannot free USM; release it");
  }
  const list = addresses(...memories.map(disown));
  return command("clEnqueueSVMFree", memories.length, list, null, null);
}

/** Three whole numbers, of which the last two may be left out. */
function triple(what: string, values: readonly number[], least: number): number[] {
  whole(`the length of ${what}`, values?.length, 1, 3);
  return [0, 1, 2].map((axis) => whole(what, values[axis] ?? least, least));
}

/** Checks that a region at some place lies within `limit` bytes. Returns the place as the driver takes it. */
function placed(
  [width, height, depth]: number[],
  place: RectanglePlace = {},
  limit: number,
): { origin: BufferSource; pitches: [bigint, bigint] } {
  checkOptions(place, { origin: true, rowPitch: true, slicePitch: true });
  const [x, y, z] = triple("origin", place.origin ?? [0], 0);
  const row = whole("rowPitch", place.rowPitch ?? width, width);
  const slice = whole("slicePitch", place.slicePitch ?? row * height, row * height);
  checkRange(x + y * row + z * slice, width + (height - 1) * row + (depth - 1) * slice, limit);
  return {
    origin: sizes([x, y, z]),
    pitches: [BigInt(place.rowPitch ?? 0), BigInt(place.slicePitch ?? 0)],
  };
}

export function transferRect(
  context: Context,
  direction: Direction,
  blocks: boolean,
  buffer: Buffer,
  data: ArrayBufferView,
  options: RectangleOptions & CommandOptions,
): Command {
  const call = `clEnqueue${direction}BufferRect` as const;
  checkOptions(options, { region: true, buffer: true, host: true, after: true, event: !blocks });
  const { handle, size } = assertSameContext(context, buffer, Buffer);
  const host = hostBytes(data);
  const region = triple("region", options.region, 1);
  const there = placed(region, options.buffer, size);
  const here = placed(region, options.host, host.length);
  const shape = [
    there.origin,
    here.origin,
    sizes(region),
    ...there.pitches,
    ...here.pitches,
  ] as const;
  return { ...command(call, handle, Number(blocks), ...shape, host), host, blocks };
}

export function copyRect(
  context: Context,
  source: Buffer,
  target: Buffer,
  options: RectangleCopyOptions,
): Command {
  checkOptions(options, { region: true, source: true, target: true, after: true, event: true });
  const region = triple("region", options.region, 1);
  const from = placed(region, options.source, assertSameContext(context, source, Buffer).size);
  const to = placed(region, options.target, assertSameContext(context, target, Buffer).size);
  const shape = [from.origin, to.origin, sizes(region), ...from.pitches, ...to.pitches] as const;
  return command("clEnqueueCopyBufferRect", source.handle, target.handle, ...shape);
}
