/** Kernels that some driver has been seen to miscompile. */
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import {
  type DirectedKernel,
  kernelSubcases,
  untouched,
} from "../../kit/checks/directed_kernel.ts";
import { needsType } from "../../kit/device/requirements.ts";
import { crossed, indices, times } from "../../kit/numbers/inputs.ts";
import { BARRIER_KERNELS } from "./directed_barriers.ts";
import { CARRY_KERNELS } from "./directed_carries.ts";
import { LOOKUP_KERNELS } from "./directed_lookups.ts";

const SWITCH_LABELS = 120;
const MANY_TURNS = 66_000;

/** A loop that only the first work-item leaves early, after an inner loop. */
const BREAK_AFTER_INNER_LOOP: DirectedKernel = {
  source: `
  kernel void k(global const uint *in, global uint *out) {
    size_t id = get_global_id(0);
    uint value = in[id], sum = 0;
    for (uint outer = 0; outer < 2; outer++) {
      for (uint inner = 0; inner < 2; inner++) sum += value;
      if (value & 1) break;
    }
    out[id] = sum;
  }`,
  items: 2,
  launch: (items) => ({
    args: { in: Uint32Array.of(1, 2), out: untouched(items) },
    expected: [2, 8].slice(0, items),
  }),
};

/** A function other than the kernel asks for the work-item's id. */
const ID_IN_HELPER: DirectedKernel = {
  source: `
  uint place(void) { return get_local_id(0); }
  kernel void k(global uint *out) { out[get_global_id(0)] = 100 + place(); }`,
  items: 2,
  launch: (items) => ({
    args: { out: untouched(items) },
    expected: times(items, (id) => 100 + id),
  }),
};

const KERNELS: Readonly<Record<string, DirectedKernel>> = {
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

  /** A maximum of two values from memory, of which one is complemented. */
  complementedMaximum: {
    source: `
  kernel void k(global const uint *in, global uint *out) {
    size_t id = get_global_id(0);
    out[id] = max(~in[id], in[id + 2]);
  }`,
    items: 2,
    launch: (items) => ({
      args: { in: Uint32Array.of(1, 2, 11, 12), out: untouched(items) },
      expected: [~1 >>> 0, ~2 >>> 0].slice(0, items),
    }),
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

  /** An `int` that is widened, and then compared with a `long` constant. */
  widenedComparison: {
    source: `
  kernel void k(global const int *in, global int *out) {
    long wide = in[get_global_id(0)];
    out[get_global_id(0)] = wide >= 90L;
  }`,
    requires: (device) => needsType(device, "long"),
    launch: () => ({
      args: { in: Int32Array.of(-5, 5, 95), out: Int32Array.from(untouched(3)) },
      expected: [0, 0, 1],
      global: 3,
    }),
  },

  /** A choice between a `char` and a negative constant. */
  choiceOfChar: {
    source: `
  kernel void k(global const int *in, global int *out) {
    char small = in[get_global_id(0)];
    small = small < 1 ? (char)-16 : small;
    out[get_global_id(0)] = small;
  }`,
    launch: () => ({
      args: { in: Int32Array.of(-5, 5), out: Int32Array.from(untouched(2)) },
      expected: [-16, 5],
      global: 2,
    }),
  },

  /** A choice between two ids, which an optimiser merges into one call with a variable dimension. */
  choiceOfId: {
    source: `
  kernel void k(global uint *out, uint axis) {
    out[get_global_id(0)] = 100 + (axis == 0 ? get_global_id(0) : get_global_id(1));
  }`,
    launch: () => ({ args: { out: untouched(2), axis: 0 }, expected: [100, 101], global: 2 }),
  },

  /** Vectors of three lanes, passed to a function that is not inlined. */
  callWithThreeLanes: {
    source: `
  __attribute__((noinline)) uint3 sum(uint3 a, uint3 b) { return a + b; }
  kernel void k(global const uint *in, global uint *out) {
    int id = get_global_id(0);
    uint3 result = sum(vload3(0, in + id) << 2, (uint3)(in[id + 1] % 100, 5, in[id]));
    out[4 * id] = in[id + 2] % 61;
    vstore3(result, 0, out + 4 * id + 1);
  }`,
    items: 16,
    launch: (items) => ({
      args: { in: Uint32Array.from(indices(items + 2)), out: untouched(4 * items) },
      expected: times(items, (id) => [id + 2, 5 * id + 1, 4 * id + 9, 5 * id + 8]).flat(),
    }),
  },

  /** A lane that is read before its vector changes, in a loop that work-items leave at different turns. */
  laneInLoop: {
    source: `
  kernel void k(global const int *in, global int *out) {
    int3 lanes = vload3(0, in);
    int last;
    uint n = 0, turns = get_local_id(0) & 3;
    do {
      last = 1 - lanes.s2;
      lanes += 1;
    } while (++n < turns);
    out[get_global_id(0)] = last;
  }`,
    items: 4,
    launch: (items) => ({
      args: { in: Int32Array.of(0, 0, 10), out: Int32Array.from(untouched(items)) },
      expected: times(items, (id) => -8 - Math.max(1, id)),
    }),
  },

  /** A value that is loaded in a loop which work-items leave at different turns. */
  loadInLoop: {
    source: `
  kernel void k(global const uint *in, global uint *out, global uint *cells) {
    uint id = get_global_id(0), last, n = 0, turns = in[id] & 3;
    do last = cells[id];
    while (++n < turns);
    out[id] = last;
  }`,
    items: 2,
    launch: (items) => ({
      args: { in: Uint32Array.of(3, 1), out: untouched(items), cells: Uint32Array.of(7, 7) },
      expected: times(items, () => 7),
    }),
  },

  /** An array of structs of vectors, of which one lane is read at a computed index. */
  laneOfStructInArray: {
    source: `
  kernel void k(global const uint *in, global long *out) {
    size_t id = get_global_id(0);
    uint index = in[id];
    uint2 kept = vload2(0, in + id + 2) % 4u;
    struct { uint2 p; uint2 q; } records[4];
    ${times(4, (n) => `records[${n}].p = vload2(0, in + id + ${6 + 2 * n});`).join(" ")}
    ${times(4, (n) => `records[${n}].q = vload2(0, in + id + ${16 + 2 * n}) % 100u;`).join(" ")}
    kept.s1 = records[index & 3].p.s1;
    vstore2(convert_long2(kept), 0, out + id * 10);
    ${
      times(4, (n) => `vstore2(convert_long2(records[${n}].q), 0, out + id * 10 + ${2 + 2 * n});`)
        .join("\n    ")
    }
  }`,
    requires: (device) => needsType(device, "long"),
    items: 2,
    launch: (items) => ({
      args: { in: Uint32Array.from(indices(26)), out: untouched(20 * items) },
      expected: times(items, (id) => [(id + 2) % 4, 3 * id + 7, ...times(8, (n) => id + 16 + n)])
        .flat().flatMap((low) => [low, 0]),
    }),
  },

  /** A volatile vector of three lanes, of which one is assigned after a loop that changes a float. */
  laneOfVolatileVector: {
    source: `
  kernel void k(global const uint *in, global long *out) {
    uint chosen = in[get_global_id(0)];
    int lane = (int)(in[get_global_id(0) + 192] % 61u) - 30;
    float next = (float)((int)(in[get_global_id(0) + 448] % 61u) - 30);
    float limit = (float)((int)(in[get_global_id(0) + 512] % 61u) - 30);
    int3 plain = convert_int3(vload3(0, in + get_global_id(0) + 576) % 61u) - 30;
    volatile int3 changing = convert_int3(vload3(0, in + get_global_id(0) + 768) % 61u) - 30;
    if (1u >= chosen) {
    } else {
      for (uint n = 0; n < 2; n++) {
        if ((float)(chosen & 63u) < limit) {
          plain.s0 = 1;
        } else {
          limit = next < 2.0f ? 1.0f : next;
        }
      }
      changing.s1 = lane;
    }
    vstore3(convert_long3(plain), 0, out + get_global_id(0) * 6);
    vstore3(convert_long3(changing), 0, out + get_global_id(0) * 6 + 3);
  }`,
    requires: (device) => needsType(device, "long"),
    launch(items) {
      const inputs = times(770 + items, (n) => n * n % 251);
      const small = (n: number): number => inputs[n] % 61 - 30;
      const lanes = (id: number): number[] => {
        const [plain, changing] = [576, 768].map((at) => times(3, (n) => small(id + at + n)));
        if (inputs[id] > 1) {
          const limits = [small(id + 512), Math.max(small(id + 448), 1)];
          if (limits.some((limit) => (inputs[id] & 63) < limit)) plain[0] = 1;
          changing[1] = small(id + 192);
        }
        return [...plain, ...changing];
      };
      return {
        args: { in: Uint32Array.from(inputs), out: Int32Array.from(untouched(12 * items)) },
        expected: times(items, lanes).flat().flatMap((low) => [low, low >> 31]),
      };
    },
  },

  /** An element that is copied within a private array, from an index that is the same in the whole group. */
  copyWithinArray: {
    source: `
  kernel void k(global const uint *in, global uint *out) {
    uint array[4] = {${times(4, (n) => `in[get_global_id(0) + ${n}] % 4u`).join(", ")}};
    array[1] = array[(uint)get_global_id(1) & 3];
    out[get_global_id(0)] = array[in[get_global_id(0)] & 3];
  }`,
    items: 8,
    launch: (items) => ({
      args: { in: Uint32Array.from(times(items + 3, (n) => n + 1)), out: untouched(items) },
      expected: times(items, (id) => [1, 0, 2, 0][id % 4]),
    }),
  },

  /** A volatile variable that a loop passes to a built-in twice. */
  volatileInLoop: {
    source: `
  kernel void k(global const int *in, global int *out) {
    int id = get_global_id(0), result = 0;
    volatile int own = in[id];
    for (uint n = 0; n < 2; n++) result = mad24(own, own, 100);
    out[id] = result;
  }`,
    items: 2,
    launch: (items) => ({
      args: { in: Int32Array.of(3, 5), out: Int32Array.from(untouched(items)) },
      expected: [109, 125].slice(0, items),
    }),
  },

  /** A variable whose address a function gets, after a loop and a branch that pass vectors to built-ins. */
  addressAfterLoop: {
    source: `
  __attribute__((noinline)) uint twice(uint *x) { return 2 * *x; }
  kernel void k(global const uint *in, global uint *out) {
    int id = get_global_id(0);
    uint own = in[id];
    uint4 lanes = vload4(0, in + id);
    for (uint n = 0; n < 2; n++) lanes = add_sat(lanes, (uint4)(1));
    if (id & 1) lanes = max(lanes, (uint4)(9));
    out[2 * id] = twice(&own);
    out[2 * id + 1] = lanes.w;
  }`,
    items: 2,
    launch: (items) => ({
      args: { in: Uint32Array.of(1, 2, 3, 4, 5), out: untouched(2 * items) },
      expected: [2, 6, 4, 9].slice(0, 2 * items),
    }),
  },

  breakAfterInnerLoop: BREAK_AFTER_INNER_LOOP,
  unoptimisedBreak: { ...BREAK_AFTER_INNER_LOOP, flags: "-cl-opt-disable" },
  idInHelper: ID_IN_HELPER,
  unoptimisedIdInHelper: { ...ID_IN_HELPER, flags: "-cl-opt-disable" },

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

  /** Two loops in a group of one work-item, whose bound would be huge if its input were 0. */
  loopsInSmallGroup: {
    source: `
  kernel void k(global const uint *in, global uint *out) {
    uint id = get_global_id(0), turns = in[id] - 1, x = 1;
    for (uint n = 0; n < turns; n++) x *= 3;
    for (uint n = 0; n < turns; n++) x *= 5;
    out[id] = x;
  }`,
    items: 1,
    launch: () => ({ args: { in: Uint32Array.of(3), out: untouched(1) }, expected: [225] }),
  },

  /** The remainder of a long and a constant has the sign of the long. */
  remainderOfLong: {
    source: `
  kernel void k(global const int *in, global int *out) {
    size_t id = get_global_id(0);
    out[id] = (long)in[id] % 8L;
  }`,
    requires: (device) => needsType(device, "long"),
    launch: () => ({
      args: { in: Int32Array.of(-20, -3, 20, -16), out: Int32Array.from(untouched(4)) },
      expected: [-4, -3, 4, 0],
      global: 4,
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

export const directedSubcases = (): Subcase[] => [
  ...kernelSubcases({ ...BARRIER_KERNELS, ...KERNELS, ...CARRY_KERNELS, ...LOOKUP_KERNELS }),
  {
    key: "noParameters",
    run: noParameters,
  },
];
