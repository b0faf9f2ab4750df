/** Kernels whose arithmetic a GPU does with carry flags, and that some driver has been seen to miscompile. */
import { type DirectedKernel, UNTOUCHED, untouched } from "../../kit/checks/directed_kernel.ts";
import { needsType } from "../../kit/device/requirements.ts";
import { times } from "../../kit/numbers/inputs.ts";

const ITEMS = 4;
const ONE_GROUP = { global: ITEMS, local: ITEMS };
const SMALL = [5, 23, 40, 60, 31, 7, 50, 12];

const highHalf = (a: number, b: number): number => Number(BigInt(a) * BigInt(b) >> 32n);

/** A sum of `uint`s that saturates, as programs write it without `add_sat`. */
const saturatingSum = (a: string, b: string): string => `(${a} + ${b} < ${a} ? ~0u : ${a} + ${b})`;

export const CARRY_KERNELS: Readonly<Record<string, DirectedKernel>> = {
  /** The same high half of a product is added several times. */
  sumOfHighHalves: {
    source: `
  kernel void k(global const uint *in, global int *out) {
    uint id = get_global_id(0);
    int2 a = convert_int2(vload2(0, in + id) % 61u) - 30;
    int2 sum = convert_int2(vload2(0, in + id + 3) % 61u) - 30;
    for (uint n = 0; n < 3; n++) sum = mul_hi(a, (int2)(-14)) + sum;
    vstore2(sum, id, out);
  }`,
    launch: () => ({
      args: { in: Uint32Array.from(SMALL), out: Int32Array.from(untouched(2 * ITEMS)) },
      expected: times(ITEMS, (id) => [id, id + 1]).flat()
        .map((n) => 3 * highHalf(SMALL[n] - 30, -14) + SMALL[n + 3] - 30),
      ...ONE_GROUP,
    }),
  },

  /** The one sum that overflows to exactly 0. A simulator's sample of inputs may lack it. */
  sumOfLeastLongs: {
    source: `
  kernel void k(global long *out) { *out = add_sat(*out, *out); }`,
    requires: (device) => needsType(device, "long"),
    launch: () => ({
      args: { out: Uint32Array.of(0, 2 ** 31) },
      expected: [0, 2 ** 31],
      global: 1,
    }),
  },

  /** A saturating difference of a product's high half and a small number, which may be zero. */
  differenceOfHighHalf: {
    source: `
  kernel void k(global const uint *in, global uint *out) {
    uint id = get_global_id(0);
    out[id] = sub_sat(mul_hi(in[id], in[id + 4]), in[id + 8]);
  }`,
    launch() {
      const left = [10, 20, 50, 90];
      const right = [0x80000000, 0x80000000, 0xc0000000, 0xf0000000];
      const less = [7, 7, 0, 7];
      return {
        args: { in: Uint32Array.of(...left, ...right, ...less), out: untouched(ITEMS) },
        expected: times(ITEMS, (id) => Math.max(0, highHalf(left[id], right[id]) - less[id])),
        ...ONE_GROUP,
      };
    },
  },

  /** A work-item returns from a loop at the first saturating sum that is odd. */
  branchOnSaturatingSum: {
    source: `
  kernel void k(global const uint *in, global uint *out) {
    uint id = get_global_id(0), x = in[id] % 4u;
    for (uint n = 0, end = in[id + 4] & 3; n < end; n++) {
      if (${saturatingSum("x", "n")} & 1) return;
    }
    out[id] = 7;
  }`,
    launch: () => ({
      args: { in: Uint32Array.of(0, 1, 2, 3, 3, 3, 1, 2), out: untouched(ITEMS) },
      expected: [UNTOUCHED, UNTOUCHED, 7, UNTOUCHED],
      ...ONE_GROUP,
    }),
  },

  /** The low bits of a saturating sum choose the element that is overwritten. */
  indexOfSaturatingSum: {
    source: `
  kernel void k(global const uint *restrict in, global ulong *restrict out) {
    size_t id = get_global_id(0);
    ulong array[4] = {${times(4, (n) => `in[id + ${n}] % 4u`).join(", ")}};
    array[${saturatingSum("(uint)get_local_id(0)", "17u")} & 3] = 9;
    ${times(4, (n) => `out[4 * id + ${n}] = array[${n}];`).join(" ")}
  }`,
    requires: (device) => needsType(device, "long"),
    launch: () => ({
      args: { in: Uint32Array.from(SMALL), out: untouched(2 * 4 * ITEMS) },
      expected: times(ITEMS, (id) => times(4, (n) => SMALL[id + n] % 4).with((id + 17) % 4, 9))
        .flat().flatMap((low) => [low, 0]),
      ...ONE_GROUP,
    }),
  },

  /** Saturating sums of a vector of three bytes, one of which is a constant. */
  saturatingSumOfBytes: {
    source: `
  kernel void k(global const uint *in, global uint *out) {
    uint id = get_global_id(0);
    uchar x = in[id];
    uchar3 v = convert_uchar3(vload3(0, in + id));
    if (get_local_size(0) & ${ITEMS}) {
      v = (uchar3)((uchar)20, x, x);
      for (uint n = 0; n < 2; n++) v = (uchar3)(v + (uchar3)1) < v ? ~(uchar3)0 : v + (uchar3)1;
    }
    v.x = x;
    vstore3(convert_uint3(v), id, out);
  }`,
    launch: () => ({
      args: { in: Uint32Array.from(SMALL), out: untouched(3 * ITEMS) },
      expected: SMALL.slice(0, ITEMS).flatMap((x) => [x, x + 2, x + 2]),
      ...ONE_GROUP,
    }),
  },
};
