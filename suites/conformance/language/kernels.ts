/** Constructs that only a kernel can hold, or that involve a barrier, and so need a program of their own. */
import { type DirectedKernel, untouched } from "../../kit/checks/directed_kernel.ts";
import { indices, times } from "../../kit/numbers/inputs.ts";

/** A kernel in which every eighth work-item runs `check`, which does nothing here, and then all meet at a barrier. */
const beforeBarrier = (check: string, helper: string = ""): DirectedKernel => ({
  source: `
  ${helper}
  kernel void k(global int *out) {
    local int base[2];
    if (get_local_id(0) % 8 == 0) {
      int x = out[get_global_id(0)];
      ${check}
      base[get_local_id(0) / 8] = x;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    out[get_global_id(0)] = base[get_local_id(0) / 8] + get_local_id(0) % 8;
  }`,
  items: 16,
  launch: (items) => ({
    args: { out: Int32Array.from(times(items, (id) => 100 * id)) },
    expected: times(items, (id) => 100 * (id - id % 8) + id % 8),
  }),
});

export const KERNELS: Readonly<Record<string, DirectedKernel>> = {
  /** Variables in local and in constant memory, of each kind of type, at the scope of a kernel. */
  variables: {
    source: `
  typedef struct { char tag; int3 lanes; } Item;
  kernel __attribute__((work_group_size_hint(4, 1, 1), vec_type_hint(int4))) void k(global int *out) {
    constant short table[][2] = {{1, 2}, {3, 4}};
    constant Item first = {5, (int3)(6, 7, 8)};
    constant char text[] = "abcd";
    local char flag;
    local Item items[4];
    local union { float f; uint bits; } cell;
    local uchar bytes[2][3] __attribute__((aligned(16)));
    local int *local shared;
    local int target;
    int id = get_local_id(0), other = get_local_size(0) - 1 - id;
    items[id] = first;
    items[id].lanes.y = table[id / 2][id % 2];
    bytes[id / 2][id % 2] = text[id];
    if (id == 0) flag = -1, cell.f = 1.0f, target = 9, shared = &target;
    barrier(CLK_LOCAL_MEM_FENCE);
    int8 all = (int8)(items[other].lanes.yz, items[other].tag, bytes[other / 2][other % 2], flag,
                      cell.bits, *shared, (uintptr_t)bytes % 16);
    vstore8(all, id, out);
  }`,
    items: 4,
    launch: (items) => ({
      args: { out: Int32Array.from(untouched(8 * items)) },
      expected: indices(items).reverse().flatMap((
        n,
      ) => [n + 1, 8, 5, 97 + n, -1, 0x3f800000, 9, 0]),
    }),
  },

  /** A kernel's parameters are variables: they can be arrays or qualified, and can change or have their address taken. */
  parameters: {
    source: `
  typedef global const int *Input;
  kernel void k(Input restrict in, global int out[], const int level, volatile int count, int other) {
    size_t id = get_global_id(0);
    int *p = &other;
    in += id;
    out += 2 * id;
    count += *in;
    *p += count;
    barrier(CLK_GLOBAL_MEM_FENCE);
    *out++ = level + count;
    *out = other;
  }`,
    items: 4,
    launch: (items) => ({
      args: {
        in: Int32Array.from(indices(items)),
        out: Int32Array.from(untouched(2 * items)),
        level: 70000,
        count: 10,
        other: 100,
      },
      expected: times(items, (id) => [70010 + id, 110 + id]).flat(),
    }),
  },

  /** Private aggregates, and pointers into them, that live across a barrier in a helper. */
  aggregatesAcrossBarrier: {
    source: `
  typedef struct { char tag; int words[3]; float2 pair; } State;
  int exchange(local int *room, int value) {
    room[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    return room[get_local_size(0) - 1 - get_local_id(0)];
  }
  kernel void k(global int *out) {
    local int room[4];
    int id = get_local_id(0), table[] = {10, 20, 30, 40};
    State s = {id, {1, 2, 3}, (float2)(id, 5)};
    int *word = s.words + id % 3;
    table[id]++;
    *word += exchange(room, 100 * id);
    vstore4((int4)(s.tag, s.words[id % 3], s.pair.x, table[id] + table[3 - id]), id, out);
  }`,
    items: 4,
    launch: (items) => ({
      args: { out: Int32Array.from(untouched(4 * items)) },
      expected: times(items, (id) => [id, id % 3 + 1 + 100 * (items - 1 - id), id, 51]).flat(),
    }),
  },

  loopNotEntered: beforeBarrier("while (x < 0) x += out[0] + 1;"),
  endlessLoopNotEntered: beforeBarrier(
    "insist(x >= 0);",
    "void insist(int holds) { if (!holds) for (;;) {} }",
  ),
};
