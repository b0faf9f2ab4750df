/** Barriers and local memory. Each kernel passes values among a group's work-items. */
import type { Argument } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { roomFor } from "../../kit/checks/buffers.ts";
import { expectValues, skipFor } from "../../kit/checks/expect.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { needsLocalMemory } from "../../kit/device/requirements.ts";
import { indices, times } from "../../kit/numbers/inputs.ts";
import { TYPES } from "../../kit/numbers/types.ts";

const GROUPS = 5;
const LARGEST = 256;

/** A kernel's body, which turns its `x` into the result, and the same for a whole group on the host. */
interface Exchange {
  body: string;
  model(xs: number[], group: number): number[];
}

const rotated = (xs: number[], by: number): number[] =>
  xs.map((_, id) => xs[(id + by) % xs.length]);
const mixed = (xs: number[], others: number[]): number[] =>
  xs.map((x, id) => Math.imul(x, 3) + others[id] >>> 0);
const passed = (xs: number[], by: number): number[] => mixed(xs, rotated(xs, by));
const repeated = (
  count: number,
  xs: number[],
  step: (xs: number[], turn: number) => number[],
): number[] => indices(count).reduce(step, xs);

const PRELUDE = `
  #define PASS(room, by, fence) \\
    room[id] = x; barrier(fence); x = x * 3 + room[(id + (by)) % size]; barrier(fence)

  uint pass_in_function(local uint *room, uint x, uint by) {
    uint id = get_local_id(0), size = get_local_size(0);
    PASS(room, by, CLK_LOCAL_MEM_FENCE);
    return x;
  }`;

export const BARRIERS: Readonly<Record<string, Exchange>> = {
  straight: {
    body: "PASS(first, 1, CLK_LOCAL_MEM_FENCE); PASS(first, size / 2 + 1, CLK_LOCAL_MEM_FENCE);",
    model: (xs) => passed(passed(xs, 1), (xs.length >> 1) + 1),
  },
  global_fence: {
    body: "global uint *room = out + group * size; PASS(room, size - 1, CLK_GLOBAL_MEM_FENCE);",
    model: (xs) => passed(xs, xs.length - 1),
  },
  loop: {
    body:
      "for (uint turn = 0; turn < group; turn++) { PASS(first, 33 * turn + 1, CLK_LOCAL_MEM_FENCE); }",
    model: (xs, group) => repeated(group, xs, (xs, turn) => passed(xs, 33 * turn + 1)),
  },
  nested_loops: {
    body: `for (uint outer = 0; outer < 3; outer++) {
      for (uint inner = 0;; inner++) {
        PASS(first, inner + 1, CLK_LOCAL_MEM_FENCE);
        if (inner == outer) break;
      }
      for (uint own = 0; own < id % 4; own++) x += own;
    }`,
    model: (xs) =>
      repeated(
        3,
        xs,
        (xs, outer) =>
          repeated(outer + 1, xs, (xs, inner) => passed(xs, inner + 1)).map((x, id) =>
            x + [0, 0, 1, 3][id % 4] >>> 0
          ),
      ),
  },
  branch: {
    body: `if (group % 3 == 0) { PASS(first, 1, CLK_LOCAL_MEM_FENCE); }
    else if (group % 3 == 1) { PASS(first, 2, CLK_LOCAL_MEM_FENCE); x = ~x; }`,
    model: (xs, group) => [passed(xs, 1), passed(xs, 2).map((x) => ~x >>> 0), xs][group % 3],
  },
  function: {
    body: "x = pass_in_function(first, pass_in_function(first, x, 5), 40);",
    model: (xs) => passed(passed(xs, 5), 40),
  },
  reduction: {
    body: `first[id] = x;
    for (uint gap = 1; gap < size; gap *= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id % (2 * gap) == 0 && id + gap < size) first[id] += first[id + gap];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    x = first[0];`,
    model: (xs) => xs.map(() => xs.reduce((sum, x) => sum + x >>> 0)),
  },
};

/**
 * If local arrays overlapped, or were shared between groups, some of these values would be
 * overwritten.
 */
const apart = (declarations: string, a: string, b: string): Exchange => ({
  body: `${declarations}
    ${a}[id] = x;
    ${b}[id] = x >> 24;
    barrier(CLK_LOCAL_MEM_FENCE);
    x = ${a}[(id + 1) % size] * 3 + ${b}[(id + 2) % size];`,
  model: (xs) => mixed(rotated(xs, 1), rotated(xs, 2).map((x) => x >>> 24)),
});

export const LOCAL_MEMORY: Readonly<Record<string, Exchange>> = {
  arguments: apart("", "first", "second"),
  variables: apart(
    `local uchar bytes[${LARGEST + 1}]; local uint words[${LARGEST}];`,
    "words",
    "bytes",
  ),
  both: apart(`local uint words[${LARGEST}];`, "words", "second"),
};

function checkExchange(
  t: Fixture,
  all: Readonly<Record<string, Exchange>>,
  name: string,
  wanted: number,
): void {
  const kernels = Object.entries(all).map(([name, { body }]) => `
  kernel void ${name}_kernel(global const uint *in, global uint *out, local uchar *second, local uint *first) {
    uint id = get_local_id(0), size = get_local_size(0), group = get_group_id(0);
    uint x = in[get_global_id(0)];
    ${body}
    out[get_global_id(0)] = x;
  }`);
  const kernel = t.kernel([PRELUDE, ...kernels].join("\n"), `${name}_kernel`);
  const size = Math.min(wanted, groupSize(t, kernel, LARGEST));
  skipFor(t, needsLocalMemory(t.device, kernel.info("localMemSize") + 5 * size));
  const groups = times(GROUPS, () => times(size, () => t.random.uint32()));
  const out = roomFor(t, TYPES.uint, GROUPS * size);
  const args: Argument[] = [t.context.createBuffer(Uint32Array.from(groups.flat())), out, {
    local: size,
  }, { local: 4 * size }];
  t.queue.run(kernel, args, { global: GROUPS * size, local: size });
  const actual = t.queue.read(out, new Uint32Array(GROUPS * size));
  const place = (n: number): string =>
    `that of work-item ${n % size} of group ${Math.floor(n / size)}`;
  expectValues(t, "the results", groups.flatMap(all[name].model), actual, place);
}

/** Each exchange in groups of an odd size and, in a wide run, of more sizes. */
export function exchangeSubcases(
  { wide }: Fixture,
  all: Readonly<Record<string, Exchange>>,
): Subcase[] {
  return Object.keys(all).flatMap((name) =>
    (wide ? [1, 7, 64, 199, LARGEST] : [199]).map((size) => ({
      key: `${name}/size=${size}`,
      run: (t: Fixture) => checkExchange(t, all, name, size),
    }))
  );
}
