/** What each command does: the call that enqueues it, and its effect on the model. */
import { CL, type Operand, type Variable } from "../../../ffi/mod.ts";
import { type Allocation, type EnqueueCall, list } from "./allocation.ts";
import { type Box, boxAt, gather, inBytes, rowsOf, scatter } from "./boxes.ts";
import { added } from "./kernels.ts";
import type { Lane } from "./lane.ts";
import { PIXEL_SIZE } from "./memory_kinds.ts";
import type { Layout, Place, Step, Triple } from "./sequence.ts";

/** A step's place, in memory that exists. */
export interface Side {
  memory: Allocation;
  place: Place;
  box: Box;
}

/** A step in one lane. It has the sides that its command declares. */
export interface Setting {
  lane: Lane;
  step: Step;
  source: Side;
  target: Side;
  /** For messages, such as `command 2`. */
  name: string;
  /** The seed of its data. */
  seed: number;
}

/** A command that is ready to be enqueued. */
export interface Effect {
  /** There is none for what the host does by itself. */
  call?: EnqueueCall;
  /** The variable for the address that a map returns. */
  result?: Variable;
  /** Does to the model what the command does to the memory. */
  apply?(): void;
  /** Reuses the arguments that the call must have copied. */
  afterCall?(): void;
  /** Uses the host memory that belongs to the command until its end. `when` says how the end has shown. */
  afterEnd?(when: string): void;
  /** Enqueues what must follow the command's end. */
  conclude?(): void;
}

/** Bytes on both sides of a region in a host array, which must not change. */
const MARGIN = 8;

const read = ({ memory, place, box }: Side): Uint8Array => gather(memory.model(place), box);
const write = ({ memory, place, box }: Side, bytes: Uint8Array): void =>
  scatter(bytes, memory.model(place), box);
const volumeOf = ({ size: [width, height, depth] }: Box): number => width * height * depth;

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

/** The address of each row of a region that the host can see. */
type RowAddress = (y: number, z: number) => Operand;

/** The host reads and writes the rows of a region, as far as the flags of a map allow. */
function access(
  { lane: { builder }, name, seed }: Setting,
  side: Side,
  flags: number,
  addressOf: RowAddress,
): Required<Pick<Effect, "apply" | "afterEnd">> {
  const [size] = side.box.size;
  const volume = volumeOf(side.box);
  const seen = flags & CL.MAP_READ ? builder.array("seen", volume) : undefined;
  const data = flags === CL.MAP_READ ? undefined : builder.array("data", volume, seed);
  // Unless the map invalidates the region, the first byte of each row must stay without being written.
  const kept = flags & CL.MAP_WRITE && size > 1 ? 1 : 0;
  return {
    apply(): void {
      const before = read(side);
      if (seen) builder.expectBytes(`what the host sees in ${name}`, seen, before);
      if (!data) return;
      write(side, builder.contentsOf(data).map((byte, n) => n % size < kept ? before[n] : byte));
    },
    afterEnd(): void {
      rowsOf(side.box).forEach(({ y, z }, n) => {
        const row = addressOf(y, z) as Extract<Operand, { plus: number }>;
        if (seen) builder.add({ do: "copy", to: { base: seen, plus: n * size }, from: row, size });
        if (!data) return;
        const to = { ...row, plus: row.plus + kept };
        const from = { base: data, plus: n * size + kept };
        builder.add({ do: "copy", to, from, size: size - kept });
      });
    },
  };
}

/** The calls that map and unmap a region, and where its rows then are. */
function mapping(
  { lane: { builder }, step: { region } }: Setting,
  { memory, place }: Side,
  flags: number,
): { map: EnqueueCall; unmap: EnqueueCall; result?: Variable; addressOf: RowAddress } {
  const [size] = region;
  const { family, image } = memory.kind;
  if (family === "svm") {
    const svm_ptr = memory.pointer(place);
    return {
      map: ["clEnqueueSVMMap", { flags, svm_ptr, size }],
      unmap: ["clEnqueueSVMUnmap", { svm_ptr }],
      addressOf: () => svm_ptr,
    };
  }
  const object = memory.object(place);
  const result = builder.scalar("void*", "mapped");
  const unmap: EnqueueCall = ["clEnqueueUnmapMemObject", { memobj: object, mapped_ptr: result }];
  if (!image) {
    const range = { buffer: object, map_flags: flags, offset: place.origin[0], size };
    const addressOf = (): Operand => ({ base: result, plus: 0 });
    return { map: ["clEnqueueMapBuffer", range], unmap, result, addressOf };
  }
  const [row, slice] = ["row_pitch", "slice_pitch"].map((stem) => builder.scalar("size_t", stem));
  return {
    map: ["clEnqueueMapImage", {
      image: object,
      map_flags: flags,
      origin: list(place.origin),
      region: list(region),
      image_row_pitch: { addressOf: row },
      image_slice_pitch: { addressOf: slice },
    }],
    unmap,
    result,
    // The layers of a 1D array are a slice apart.
    addressOf: (y, z) => ({
      base: result,
      plus: 0,
      pitches: [[y, image.type === "1Darray" ? slice : row], [z, slice]],
    }),
  };
}

export const map = (flags: number) => (setting: Setting): Effect => {
  const side = flags === CL.MAP_READ ? setting.source : setting.target;
  const { map, unmap, result, addressOf } = mapping(setting, side, flags);
  return {
    call: map,
    result,
    ...access(setting, side, flags, addressOf),
    conclude: () => setting.lane.enqueue(...unmap),
  };
};

/** The same call, made to block. */
export function blocking([name, args]: EnqueueCall): EnqueueCall {
  const kind = name.match(/Read|Write|Map/)?.[0].toLowerCase() ?? "copy";
  return [name, { ...args, [name.endsWith("INTEL") ? "blocking" : `blocking_${kind}`]: 1 }];
}

/** The unmap after a blocking map that has no event. */
export function unmap(setting: Setting): Effect {
  const flags = CL.MAP_READ | CL.MAP_WRITE;
  const { map, unmap, result, addressOf } = mapping(setting, setting.target, flags);
  const { apply, afterEnd } = access(setting, setting.target, flags, addressOf);
  setting.lane.enqueue(...blocking(map), { result });
  apply();
  afterEnd("");
  return { call: unmap };
}

/** The host uses memory through its address, once no command does. */
export function dereference(setting: Setting): Effect {
  const { lane, target } = setting;
  const pointer = target.memory.pointer(target.place);
  const { apply, afterEnd } = access(setting, target, CL.MAP_READ | CL.MAP_WRITE, () => pointer);
  lane.drain();
  apply();
  afterEnd("");
  return {};
}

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

/** The launch of a kernel on some sides and numbers, the last of which is changed once it is enqueued. */
function launching(
  { lane, step }: Setting,
  name: string,
  sides: readonly Side[],
  numbers: readonly number[],
  sizes: { global: number[]; local?: readonly number[]; offset?: number[] },
): Effect {
  // `commandbuffer/arguments` checks that a recorded launch keeps its arguments.
  const isRecorded = step.circumstances.includes("recorded");
  const kernel = lane.kernel(name, isRecorded);
  sides.forEach(({ memory, place }, n) => memory.pass(kernel, n, place));
  numbers.forEach((value, n) => lane.setNumber(kernel, sides.length + n, value));
  const last = sides.length + numbers.length - 1;
  return {
    call: ["clEnqueueNDRangeKernel", {
      kernel,
      work_dim: sizes.global.length,
      global_work_offset: sizes.offset && list(sizes.offset),
      global_work_size: list(sizes.global),
      local_work_size: sizes.local && list(sizes.local),
    }],
    afterCall: isRecorded ? undefined : () => lane.setNumber(kernel, last, numbers.at(-1)! + 1),
  };
}

/** A launch that changes each byte of a box, in groups of `local`, or in one dimension as the driver likes. */
export const add = (local?: readonly number[]) => (setting: Setting): Effect => {
  const { step: { region }, target, seed } = setting;
  const { rowPitch, slicePitch } = target.box;
  const value = seed % 256;
  const dimensions = local?.length ?? 1;
  const [global, offset] = [region, target.place.origin].map((each) => each.slice(0, dimensions));
  const [width, height] = region;
  const position = (n: number): Triple => [
    n % width,
    Math.floor(n / width) % height,
    Math.floor(n / width / height),
  ];
  const numbers = [rowPitch, slicePitch, value, local ? 1 : 0];
  return {
    ...launching(setting, "add", [target], numbers, { global, local, offset }),
    apply: () =>
      write(target, read(target).map((byte, n) => byte + added(value, position(n), region, local))),
  };
};

/** A launch that only reads one memory, and only writes another. */
export function move(setting: Setting): Effect {
  const { step: { region }, source, target, seed } = setting;
  const value = seed % 256;
  const [image] = [source, target].filter(({ memory }) => memory.kind.image);
  const linear = image === source ? target : source;
  const numbers = image
    ? [...image.place.origin.slice(0, 2), linear.box.start]
    : [source.box.start, target.box.start];
  const name = image ? image === source ? "load" : "store" : "move";
  const global = region.slice(0, image ? 2 : 1);
  return {
    ...launching(setting, name, [source, target], [...numbers, value], {
      global,
      local: global.map(() => 1),
    }),
    apply: () => write(target, read(source).map((byte) => byte + value)),
  };
}

/** A step's region in bytes. */
export const sizeOf = ({ command, region }: Step): Triple =>
  command.startsWith("images/") ? inBytes(region) : region;
