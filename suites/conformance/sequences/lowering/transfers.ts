/** The commands that move bytes or memory: reads, writes, fills, copies, migrations and frees. */
import { CL, type Operand } from "../../../../ffi/mod.ts";
import { boxAt, gather, scatter } from "../boxes.ts";
import { PIXEL_SIZE } from "../memory_kinds.ts";
import type { Layout } from "../sequence.ts";
import { type EnqueueCall, list } from "./allocation.ts";
import { type Effect, read, type Setting, type Side, volumeOf, write } from "./effect.ts";

/** Bytes on both sides of a region in a host array, which must not change. */
const MARGIN = 8;

/** The arguments of a layout, whose names begin with `prefix`. */
const layoutArguments = (
  prefix: string,
  { origin, pitches }: Layout,
): Record<string, Operand | undefined> => ({
  [`${prefix}_origin`]: list(origin),
  [`${prefix}_row_pitch`]: pitches?.[0],
  [`${prefix}_slice_pitch`]: pitches?.[1],
});

export function transfer(direction: "Read" | "Write", setting: Setting): Effect {
  const { lane: { builder }, step: { host, region }, name, seed } = setting;
  const side = direction === "Read" ? setting.source : setting.target;
  const box = boxAt(host ?? { origin: [MARGIN, 0, 0] }, side.box.size);
  const array = builder.array(direction === "Read" ? "result" : "data", box.end + MARGIN, seed);
  const contents = builder.contentsOf(array);
  const call: EnqueueCall = host
    ? [`clEnqueue${direction}BufferRect`, {
      buffer: side.memory.object(side.place),
      ...layoutArguments("buffer", side.place),
      ...layoutArguments("host", host),
      region: list(region),
      ptr: array,
    }]
    : side.memory.transfer(direction, side.place, region, { base: array, plus: MARGIN });
  if (direction === "Write") {
    return {
      call,
      apply: () => write(side, gather(contents, box)),
      afterEnd: () => builder.add({ do: "clear", to: array, size: array.length! }),
    };
  }
  return {
    call,
    apply(): void {
      scatter(read(side), contents, box);
      builder.expectBytes(`the array of ${name}`, array, contents);
    },
    afterEnd: (when) =>
      builder.expectBytes(`the array of ${name} ${when}`, builder.snapshot(array), contents),
  };
}

export function fill({ lane: { builder }, step, target, seed }: Setting): Effect {
  const size = target.memory.kind.image ? PIXEL_SIZE : step.pattern!;
  const pattern = builder.array("pattern", size, seed);
  const bytes = builder.contentsOf(pattern);
  return {
    call: target.memory.fill(target.place, step.region, pattern),
    apply: () => write(target, new Uint8Array(volumeOf(target.box)).map((_, n) => bytes[n % size])),
    afterCall: target.memory.kind.image
      ? undefined
      : () => builder.add({ do: "clear", to: pattern, size }),
  };
}

function copyCall(
  { step: { region }, source, target }: Setting,
  isRectangle: boolean,
): EnqueueCall {
  const [from, to] = [source, target].map(({ memory }) => memory.kind.family);
  const [size] = region;
  if (from === "svm" || from === "usm") {
    const [dst, src] = [target, source].map(({ memory, place }) => memory.pointer(place));
    return source.memory.memcpy(dst, src, size);
  }
  const argumentsOf = (prefix: string, { memory, place }: Side): EnqueueCall[1] =>
    memory.kind.image
      ? { [`${prefix}_image`]: memory.object(place), [`${prefix}_origin`]: list(place.origin) }
      : {
        [`${prefix}_buffer`]: memory.object(place),
        ...isRectangle ? layoutArguments(prefix, place) : { [`${prefix}_offset`]: place.origin[0] },
      };
  const sides = { ...argumentsOf("src", source), ...argumentsOf("dst", target) };
  if (from === "buffers" && to === "buffers" && !isRectangle) {
    return ["clEnqueueCopyBuffer", { ...sides, size }];
  }
  const name = from === to
    ? isRectangle ? "BufferRect" : "Image"
    : from === "images"
    ? "ImageToBuffer"
    : "BufferToImage";
  return [`clEnqueueCopy${name}`, { ...sides, region: list(region) }];
}

export const copy = (isRectangle: boolean) => (setting: Setting): Effect => ({
  call: copyCall(setting, isRectangle),
  apply: () => write(setting.target, read(setting.source)),
});

export function migrate({ step: { region: [size], seed }, source }: Setting): Effect {
  const { memory, place } = source;
  const { family } = memory.kind;
  // Before version 1.2 of the extension, USM could only be migrated with a flag.
  const flags = family === "usm" || seed % 2 ? CL.MIGRATE_MEM_OBJECT_HOST : 0;
  if (family === "usm") {
    return { call: ["clEnqueueMigrateMemINTEL", { ptr: memory.pointer(place), size, flags }] };
  }
  if (family === "svm") {
    const ranges = { svm_pointers: { list: [memory.pointer(place)] }, sizes: list([size]) };
    return { call: ["clEnqueueSVMMigrateMem", { num_svm_pointers: 1, ...ranges, flags }] };
  }
  const mem_objects = { list: [memory.object(place)] };
  return { call: ["clEnqueueMigrateMemObjects", { num_mem_objects: 1, mem_objects, flags }] };
}

export function free({ source: { memory } }: Setting): Effect {
  memory.readBack();
  return { call: memory.enqueuedFree() };
}
