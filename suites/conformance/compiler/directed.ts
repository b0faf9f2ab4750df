/** Kernels that some driver has been seen to miscompile. */
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import {
  type DirectedKernel,
  kernelSubcases,
  UNTOUCHED,
  untouched,
} from "../../kit/checks/directed_kernel.ts";
import { crossed, indices, times } from "../../kit/numbers/inputs.ts";

const SWITCH_LABELS = 120;
const MANY_TURNS = 66_000;

const KERNELS: Readonly<Record<string, DirectedKernel>> = {
  /** A negated value that lives across a barrier. */
  negationAcrossBarrier: {
    source: `
  kernel void k(global float4 *out) {
    float p = out[get_global_id(0)].x, m = out[get_global_id(0)].y, f = out[get_global_id(0)].z, old;
    old = p; p = fma(f, m, old); m = fma(-f, m, old);
    barrier(CLK_LOCAL_MEM_FENCE);
    old = p; p = fma(f, m, old); m = fma(-f, m, old);
    out[get_global_id(0)] = (float4)(p, m, 0, 0);
  }`,
    launch(items) {
      const inputs = times(items, (id) => [1 + id, 65 + id, 129 + id, 0]);
      const step = ([p, m, f]: number[]): number[] => [p + f * m, p - f * m, f];
      return {
        args: { out: Float32Array.from(inputs.flat()) },
        expected: inputs.flatMap((values) => [...step(step(values)).slice(0, 2), 0, 0]),
      };
    },
  },

  /** A value that was loaded from local memory, and is used after that memory has changed. */
  loadAcrossBarrier: {
    source: `
  kernel void k(global const uint *in, global uint *out) {
    local uint room[64];
    uint id = get_local_id(0);
    room[id] = in[id];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint kept = room[(id + 1) % get_local_size(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    room[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = kept;
  }`,
    launch(items, t) {
      const inputs = Uint32Array.from(times(items, t.random.uint32));
      return {
        args: { in: inputs, out: untouched(items) },
        expected: times(items, (id) => inputs[(id + 1) % items]),
      };
    },
  },

  /** A `return` that no work-item takes, in a branch that only some do. */
  guardedReturn: {
    source: `
  kernel void k(global int *out, global const int *in, int a, int b) {
    int id = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < a) { if (id >= b) return; out[id] = in[id]; }
    barrier(CLK_LOCAL_MEM_FENCE);
  }`,
    items: 8,
    launch: (items) => ({
      args: {
        out: Int32Array.from(untouched(items)),
        in: Int32Array.from(indices(items)),
        a: 2,
        b: 2,
      },
      expected: times(items, (id) => id < 2 ? id : UNTOUCHED),
    }),
  },

  /** A maximum of three values, of which one is negated. */
  negatedMaximum: {
    source: `
  kernel void k(global const int2 *in, global int *out) {
    int a = in[get_global_id(0)].x, b = in[get_global_id(0)].y;
    out[get_global_id(0)] = max(a < -b ? -b : a, b);
  }`,
    launch() {
      const inputs = crossed([[-30, 5, 30], [-19, 19]]);
      return {
        args: {
          in: Int32Array.from(inputs.flat()),
          out: Int32Array.from(untouched(inputs.length)),
        },
        expected: inputs.map(([a, b]) => Math.max(a, -b, b)),
        global: inputs.length,
      };
    },
  },

  /**
   * A vector `?:` on an equality, with a swizzle in one branch. That one lane is equal says nothing
   * about the lanes that the swizzle reads.
   */
  choiceOfSwizzle: {
    source: `
  kernel void k(global uint4 *out) { *out = (uint4)(2) == *out ? (uint4)(2) : (*out).s0311; }`,
    launch: () => ({
      args: { out: Uint32Array.of(5, 2, 6, 7) },
      expected: [5, 2, 2, 2],
      global: 1,
    }),
  },

  /** A private array that is written and read at computed indices. Each element names its work-item. */
  computedIndex: {
    source: `
  kernel void k(global const uint *in, global uint *out) {
    uint id = get_local_id(0), index = in[id], found = 0;
    uint array[4] = {4 * id, 4 * id + 1, 4 * id + 2, 4 * id + 3};
    array[index < 2] = 4 * id;
    for (uint n = 0; n <= index; n++) found = array[mul_hi(n, index) & 3];
    out[id] = found;
  }`,
    launch: (items) => ({
      args: { in: Uint32Array.from(times(items, (id) => id % 4)), out: untouched(items) },
      expected: times(items, (id) => 4 * id),
    }),
  },

  /** A switch on two bits, which an optimiser narrows to a type of that size. */
  narrowSwitch: {
    source: `
  kernel void k(global uint *out) {
    global uint *x = out + get_global_id(0);
    switch (*x & 3) {
      case 0: *x += 100; break;
      case 1: *x *= 3; break;
      case 2: *x *= *x; break;
      case 3: *x /= 2; break;
    }
  }`,
    launch: () => ({
      args: { out: Uint32Array.from(indices(8)) },
      expected: times(8, (x) => [x + 100, x * 3, x * x, x >> 1][x & 3]),
      global: 8,
    }),
  },

  /** C99 promises 1,023 labels. */
  longSwitch: {
    source: `
  kernel void k(global uint *out) {
    uint id = get_global_id(0);
    switch (id) {
      ${times(SWITCH_LABELS, (n) => `case ${n}: out[${n}] += id * ${n}; break;`).join("\n      ")}
    }
  }`,
    launch: () => ({
      args: { out: new Uint32Array(SWITCH_LABELS) },
      expected: times(SWITCH_LABELS, (n) => n * n),
      global: SWITCH_LABELS,
    }),
  },

  /** A loop of more turns than 16 bits can count. */
  longLoop: {
    source: `
  kernel void k(global uint *out, uint turns) { for (uint n = 0; n < turns; n++) *out = *out * 5 + n; }`,
    launch: () => ({
      args: { out: new Uint32Array(1), turns: MANY_TURNS },
      expected: [indices(MANY_TURNS).reduce((x, n) => Math.imul(x, 5) + n >>> 0, 0)],
      global: 1,
    }),
  },
};

/** A kernel without parameters. clbench builds with -cl-kernel-arg-info, which has nothing to record here. */
function noParameters(t: Fixture): void {
  t.queue.run(t.kernel("kernel void nothing() {}", "nothing"), [], { global: 1 });
}

export const directedSubcases =
  (): Subcase[] => [...kernelSubcases(KERNELS), { key: "noParameters", run: noParameters }];
