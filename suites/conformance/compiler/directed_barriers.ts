/** Kernels with barriers that some driver has been seen to miscompile. */
import { type DirectedKernel, UNTOUCHED, untouched } from "../../kit/checks/directed_kernel.ts";
import { needsFeature, needsVersion } from "../../kit/device/requirements.ts";
import { indices, times } from "../../kit/numbers/inputs.ts";

export const BARRIER_KERNELS: Readonly<Record<string, DirectedKernel>> = {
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

  /** Some work-items jump out of two loops, after the last barrier that the loops reach. */
  gotoAfterBarrier: {
    source: `
  kernel void k(global uint *out) {
    uint id = get_local_id(0), result = 1;
    for (uint outer = 0; outer < 2; outer++) {
      for (uint inner = 0; inner < outer; inner++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id & 1) goto end;
      }
    }
    result = 2;
    end: out[id] = result;
  }`,
    items: 2,
    launch: (items) => ({
      args: { out: untouched(items) },
      expected: times(items, (id) => 2 - id % 2),
    }),
  },

  /** A volatile variable that lives across a barrier, and a branch after that. */
  volatileAcrossBarrier: {
    source: `
  kernel void k(global const int *in, global int *out) {
    int id = get_global_id(0), odd = in[id] & 1;
    int3 lanes = vload3(0, in + id);
    volatile int kept = in[id];
    kept = 100;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (odd) lanes = max((int3)(1), (int3)(1));
    vstore3(lanes, 0, out + 4 * id);
    out[4 * id + 3] = kept;
  }`,
    items: 2,
    launch: (items) => ({
      args: { in: Int32Array.from(indices(items + 2)), out: Int32Array.from(untouched(4 * items)) },
      expected: times(items, (id) => [...id % 2 ? [1, 1, 1] : [id, id + 1, id + 2], 100])
        .flat(),
    }),
  },

  /** One case of a uniform switch has a barrier, and a lane of a wide vector is read after it. */
  laneAfterSwitch: {
    source: `
  kernel void k(global const uint *in, global int *out, uint taken) {
    int id = get_global_id(0), result = in[id + 1];
    uint kept = in[id];
    int16 lanes = convert_int16(vload16(0, in + id) % 61u) - 30;
    switch ((uint)get_local_size(2) & 3) {
      case 0:
      case 1: barrier(CLK_LOCAL_MEM_FENCE); break;
      case 2: kept = 1; break;
    }
    if (taken & 1) result = (1 & lanes.s2) + ((1 ^ lanes.s2) >> 1);
    out[2 * id] = kept;
    out[2 * id + 1] = result;
  }`,
    items: 2,
    launch: (items) => ({
      args: {
        in: Uint32Array.from(times(items + 15, (n) => 40 + n)),
        out: Int32Array.from(untouched(2 * items)),
        taken: 1,
      },
      expected: [40, 6, 41, 7].slice(0, 2 * items),
    }),
  },

  /** A case of a uniform switch falls through into one that has a barrier. */
  fallIntoBarrier: {
    source: `
  kernel void k(global uint *out) {
    uint id = get_global_id(0), result = id;
    volatile uint changing = 0;
    switch (get_num_groups(0) & 3) {
      case 0: changing = 1;
      case 1: barrier(CLK_LOCAL_MEM_FENCE); break;
      case 2: result = 1; break;
    }
    out[id] = result;
  }`,
    items: 2,
    launch: (items) => ({ args: { out: untouched(items) }, expected: indices(items) }),
  },

  /** A pointer to one of two private variables, which changes in a loop that has a barrier. */
  pointerAcrossBarrier: {
    source: `
  kernel void k(global const uint *in, global uint *out, uint turns) {
    uint id = get_global_id(0), first = in[id], second = 7 + in[id];
    uint *chosen = &first;
    for (uint n = 0; n < turns; n++) {
      chosen = &second;
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    *chosen = 1;
    out[id] = second;
  }`,
    items: 2,
    launch: (items) => ({
      args: { in: Uint32Array.from(indices(items)), out: untouched(items), turns: 0 },
      expected: times(items, (id) => 7 + id),
    }),
  },

  /** A barrier that the group does not reach, in a group that is one work-item wide. */
  untakenBarrier: {
    source: `
  kernel void k(global uint *out) {
    uint id = get_global_id(1), before = out[id];
    if (get_group_id(1) & 1) barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = before + 1;
  }`,
    items: 4,
    launch: (items) => ({
      args: { out: new Uint32Array(items) },
      expected: times(items, () => 1),
      global: [1, items],
      local: [1, items],
    }),
  },

  /** A uniform branch with a barrier on one side, and a change to a variable on the other. */
  valueBesideBarrier: {
    source: `
  kernel void k(global const uint *in, global uint *out, uint waits) {
    uint id = get_global_id(0), value = in[id] % 61;
    if (waits & 1) barrier(CLK_LOCAL_MEM_FENCE);
    else value = value != 0;
    out[id] = value;
  }`,
    items: 4,
    launch: (items) => ({
      args: { in: Uint32Array.from(indices(items)), out: untouched(items), waits: 0 },
      expected: times(items, (id) => Math.min(id, 1)),
    }),
  },

  /** Two nested loops after a barrier, neither of which takes a turn. */
  emptyLoopsAfterBarrier: {
    source: `
  kernel void k(global uint *out, uint turns) {
    uint id = get_global_id(0), result = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint outer = 0; outer < (get_local_size(0) & 3); outer++) {
      for (uint inner = 0; inner < turns; inner++) result = sub_sat(1, 1);
    }
    out[id] = result;
  }`,
    items: 8,
    launch: (items) => ({ args: { out: untouched(items), turns: 0 }, expected: indices(items) }),
  },

  /** A loop that only some work-items enter, between loops that all of them do. It has no barrier, but PoCL adds some. */
  divergentLoopAmongUniform: {
    source: `
  kernel void k(global const int *in, global int *out, uint taken) {
    int id = get_local_id(0), first = in[id], second = in[id];
    uint turns = in[id] & 3;
    if (taken & 1) {
      for (uint n = 0; n < 2; n++) first = -first;
      for (uint n = 0; n < turns; n++) if (id & 1) first = 1;
    }
    for (uint n = 0; n < 2; n++) if (!(id & 1)) second = 1;
    out[2 * id] = first;
    out[2 * id + 1] = second;
  }`,
    items: 2,
    launch: (items) => ({
      args: { in: Int32Array.of(4, 5), out: Int32Array.from(untouched(2 * items)), taken: 1 },
      expected: [4, 1, 1, 5].slice(0, 2 * items),
    }),
  },

  /** A loop that is bounded by the counter of a `do` loop, which the work-items leave at different turns. */
  loopInDivergentLoop: {
    source: `
  kernel void k(global const uint *in, global uint *out) {
    uint id = get_global_id(0), turns = in[id] & 3, outer = 0;
    do {
      for (uint inner = 0; inner < (outer & 3); inner++) out[id] = out[id] == 1 ? 1 : 13;
    } while (++outer < turns);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[2 + id] = 1;
  }`,
    items: 2,
    launch: (items) => ({
      args: { in: Uint32Array.of(1, 2), out: untouched(4) },
      expected: [UNTOUCHED, 13].slice(0, items),
    }),
  },

  /** A partly initialised private array that lives across a barrier, and is then written at a computed index. */
  partlyInitialisedArray: {
    source: `
  typedef struct { uint index, value; } record;
  kernel void k(global const uint *in, global uint *out) {
    uint id = get_global_id(0);
    record records[4] = {{in[id], in[id] % 61u}, {in[id + 1], in[id + 1] % 61u}};
    barrier(CLK_LOCAL_MEM_FENCE);
    records[records[0].index & 3].value = 100;
    ${times(4, (n) => `out[4 * id + ${n}] = records[${n}].value;`).join("\n    ")}
  }`,
    items: 8,
    launch: (items) => ({
      args: { in: Uint32Array.from(indices(items + 1)), out: untouched(4 * items) },
      expected: times(items, (id) => [id, id + 1, 0, 0].with(id % 4, 100)).flat(),
    }),
  },

  /** A sub-group function, built without optimisation. */
  unoptimisedSubGroup: {
    source: `
  kernel void k(global uint *out) {
    uint sum = sub_group_reduce_add(1u);
    if (get_sub_group_local_id() == 0) atomic_add(out, sum);
  }`,
    flags: "-cl-std=CL3.0 -cl-opt-disable",
    requires: (device) => needsVersion(device, 3) || needsFeature(device, "subgroups"),
    items: 2,
    launch: (items) => ({ args: { out: Uint32Array.of(0) }, expected: [items] }),
  },
};
