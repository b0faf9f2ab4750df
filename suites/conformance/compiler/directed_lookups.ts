/** Kernels that look a value up in a table or an image, and that some driver has been seen to miscompile. */
import { CL } from "../../../ffi/mod.ts";
import { type DirectedKernel, untouched } from "../../kit/checks/directed_kernel.ts";
import { needsImages, needsType } from "../../kit/device/requirements.ts";
import { indices, times } from "../../kit/numbers/inputs.ts";

const ITEMS = 4;
const ONE_GROUP = { global: ITEMS, local: ITEMS };
const LONGS = [-13, -17, 1, 9];
const SIDE = 8;

export const LOOKUP_KERNELS: Readonly<Record<string, DirectedKernel>> = {
  /** An array literal of constant longs, at a computed index. */
  literalOfLongs: {
    source: `
  kernel void k(global const uint *in, global long *out) {
    size_t id = get_global_id(0);
    out[id] = ((long[]){${LONGS.map((value) => `${value}L`).join(", ")}})[in[id] & 3];
  }`,
    requires: (device) => needsType(device, "long"),
    launch: () => ({
      args: { in: Uint32Array.from(indices(ITEMS)), out: Int32Array.from(untouched(2 * ITEMS)) },
      expected: LONGS.flatMap((value) => [value, value >> 31]),
      ...ONE_GROUP,
    }),
  },

  /** An array literal of vectors, all but one of them constant, at a computed index. */
  literalOfVectors: {
    source: `
  kernel void k(global const uint *in, global uint *out) {
    size_t id = get_global_id(0);
    uint2 last = vload2(0, in + id) % 100u;
    vstore2(((uint2[]){(uint2)(1u), (uint2)(2u), (uint2)(3922836431u), last})[in[id] & 3], id, out);
  }`,
    launch: () => ({
      args: { in: Uint32Array.from(indices(ITEMS + 1)), out: untouched(2 * ITEMS) },
      expected: [1, 1, 2, 2, 3922836431, 3922836431, 3, 4],
      ...ONE_GROUP,
    }),
  },

  /** A function that is not inlined compares two arguments, which are the same variable. */
  equalArguments: {
    source: `
  constant uint table[] = {82, 68, 70, 92};
  __attribute__((noinline)) uint choose(uint a, uint b, uint c) { return a < b ? c : a; }
  kernel void k(global const uint *in, global long *out) {
    uint value = in[get_global_id(0) + 256], other = in[get_global_id(0) + 320];
    uint n = 0, end = (uint)get_group_id(0) & 3;
    do value = choose(n, n, table[(454428038u << n | 454428038u >> -n) & 3]);
    while (++n < end);
    out[get_global_id(0) * 2] = value;
    out[get_global_id(0) * 2 + 1] = other;
  }`,
    requires: (device) => needsType(device, "long"),
    launch: () => ({
      args: { in: new Uint32Array(320 + ITEMS).fill(5), out: untouched(4 * ITEMS) },
      expected: times(ITEMS, () => [0, 0, 5, 0]).flat(),
      ...ONE_GROUP,
    }),
  },

  /** The low bits of a difference that saturates give a pixel's row. */
  rowOfSaturatingDifference: {
    source: `
  constant sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
  kernel void k(global const uint *in, global uint *out, read_only image2d_t picture) {
    uint id = get_global_id(0), small = in[id] % 4u;
    int2 place = (int2)(in[id + 4] & 15, (76828u > small ? 76828u - small : 0u) & 7) - 2;
    out[id] = read_imageui(picture, sampler, place).x;
  }`,
    requires: needsImages,
    launch(_, t) {
      const format = { order: CL.RGBA, dataType: CL.UNSIGNED_INT32 };
      const picture = t.context.createImage({ type: "2D", format, width: SIDE, height: SIDE });
      t.queue.writeImage(picture, Uint32Array.from(times(4 * SIDE * SIDE, (n) => 100 + (n >> 2))));
      return {
        args: { in: Uint32Array.of(0, 1, 2, 3, 2, 2, 2, 2), out: untouched(ITEMS), picture },
        // The last row is -1, where the border is.
        expected: [100 + 2 * SIDE, 100 + SIDE, 100, 0],
        ...ONE_GROUP,
      };
    },
  },
};
