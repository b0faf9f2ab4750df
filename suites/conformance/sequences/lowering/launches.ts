/** The kernels that sequences launch, and their launches. */
import type { Triple } from "../sequence.ts";
import { list } from "./allocation.ts";
import { type Effect, read, type Setting, type Side, write } from "./effect.ts";

/** Each takes its memories, and then numbers. `add` shows every id and size of its launch. `spin` keeps a queue busy. */
export const KERNELS = `
kernel void add(global uchar *bytes, uint row, uint slice, uint value, uint has_local) {
  for (uint d = 0; d < 3; d++) {
    value = value * 3 + get_global_size(d) + has_local * (get_local_id(d) + 2 * get_local_size(d));
  }
  bytes[get_global_id(0) + row * get_global_id(1) + slice * get_global_id(2)] += value + get_work_dim();
}
kernel void move(global const uchar *in, global uchar *out, uint from, uint to, uint value) {
  out[to + get_global_id(0)] = in[from + get_global_id(0)] + value;
}
kernel void spin(global uint *out, uint turns) {
  uint value = 1;
  for (uint turn = 0; turn < turns; turn++) value = (value ^ value >> 7) * value + turn;
  *out = value;
}
#ifdef __IMAGE_SUPPORT__
#define PIXEL (int2)(x + get_global_id(0), y + get_global_id(1))
#define INDEX (get_global_id(0) + get_global_size(0) * get_global_id(1))
kernel void load(read_only image2d_t in, global uchar *out, uint x, uint y, uint at, uint value) {
  vstore4(convert_uchar4(read_imageui(in, PIXEL) + value), INDEX, out + at);
}
kernel void store(global const uchar *in, write_only image2d_t out, uint x, uint y, uint at, uint value) {
  write_imageui(out, PIXEL, convert_uint4(vload4(INDEX, in + at) + (uchar)value));
}
#endif`;

/** What `add` adds for the work-item at `position` of a launch that has no offset. */
function added(
  value: number,
  position: readonly number[],
  global: readonly number[],
  local?: readonly number[],
): number {
  const term = (d: number): number => {
    const size = local?.[d] ?? 1;
    return global[d] + (local ? position[d] % size + 2 * size : 0);
  };
  return [0, 1, 2].reduce((sum, d) => sum * 3 + term(d), value) + (local?.length ?? 1);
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
  for (const [n, value] of lane.inOwnOrder([...numbers.entries()])) {
    lane.setNumber(kernel, sides.length + n, value);
  }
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
