/** Atomic loads, stores and flags; floats; generic pointers; and memory that the host changes too. */
import type { Device } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { valuesIn } from "../../kit/checks/buffers.ts";
import { expectThat, expectValue, expectValues, skipFor } from "../../kit/checks/expect.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { enable, languageFlag } from "../../kit/device/opencl_c.ts";
import { needsExtension, needsFeature, needsType } from "../../kit/device/requirements.ts";
import { indices, times } from "../../kit/numbers/inputs.ts";
import { encodeAll, type ScalarType, TYPES, type Value } from "../../kit/numbers/types.ts";

const GROUPS = 4;
const SPACES = ["global", "local"] as const;

/** The order and the scope that every device has. */
const WEAKEST = "memory_order_relaxed, memory_scope_work_group";

/** Code that all the work-items of a group run on one atomic cell `p`. It has an operand `x`, and sets `seen`. */
interface Contention {
  type: ScalarType;
  code: string;
  /** The cell's atomic type, if it is not that of `type`. */
  cell?: string;
  initial: Value;
  operand(id: number): Value;
  /** Checks one group, by its cell's last value and what each work-item has seen. */
  verify(t: Fixture, last: Value, seen: Value[], operands: Value[]): void;
  requires?(device: Device, space: string): string | false;
}

function printContention(
  { type: { name, bits }, cell = `atomic_${name}`, code }: Contention,
  space: string,
  isGeneric: boolean,
): string {
  const extensions = bits === 64
    ? ["base", "extended"].map((kind) =>
      `#pragma OPENCL EXTENSION cl_khr_int64_${kind}_atomics : enable`
    )
    : [];
  return `${[enable(name), ...extensions].join("\n")}
  kernel void contend(global ${name} *cells, global ${name} *values) {
    local ${name} own;
    global ${name} *cell = cells + get_group_id(0);
    if (get_local_id(0) == 0) own = *cell;
    barrier(CLK_LOCAL_MEM_FENCE);
    volatile ${isGeneric ? "" : space} ${cell} *p = (volatile ${space} ${cell} *)${
    space === "local" ? "&own" : "cell"
  };
    ${name} x = values[get_global_id(0)], seen = 0;
    ${code}
    values[get_global_id(0)] = seen;
    barrier(CLK_LOCAL_MEM_FENCE);
    ${space === "local" ? "if (get_local_id(0) == 0) *cell = own;" : ""}
  }`;
}

function checkContention(
  t: Fixture,
  contention: Contention,
  space: string,
  isGeneric: boolean,
): void {
  const { type, initial, operand, verify, requires } = contention;
  const needsWide = type.bits === 64 &&
    (needsExtension(t.device, "cl_khr_int64_base_atomics") ||
      needsExtension(t.device, "cl_khr_int64_extended_atomics"));
  skipFor(t, needsType(t.device, type.name) || needsWide || requires?.(t.device, space));
  const kernel = t.kernel(
    printContention(contention, space, isGeneric),
    "contend",
    `-w ${languageFlag(t.device)}`,
  );
  const local = groupSize(t, kernel, 64);
  const operands = times(local, operand);
  const cells = t.context.createBuffer(encodeAll(type, Array(GROUPS).fill(initial)));
  const values = t.context.createBuffer(encodeAll(type, times(GROUPS, () => operands).flat()));
  t.queue.run(kernel, [cells, values], { global: GROUPS * local, local });
  const seen = valuesIn(t, type, values);
  valuesIn(t, type, cells).forEach((last, group) =>
    verify(t, last, seen.slice(group * local, (group + 1) * local), operands)
  );
}

/** A subcase for each contention, in each address space. With `isGeneric`, through a generic pointer. */
export function contentionSubcases(
  table: Readonly<Record<string, Contention>>,
  isGeneric: boolean = false,
): Subcase[] {
  return Object.entries(table).flatMap(([name, contention]) =>
    SPACES.map((space) => ({
      key: `${name}/${space}`,
      run: (t: Fixture) => checkContention(t, contention, space, isGeneric),
    }))
  );
}

/** Each work-item stores a value whose bytes are all alike, and then loads. No load may be torn. */
function storeAndLoad(type: ScalarType): Contention {
  return {
    type,
    code: `atomic_store_explicit(p, x, ${WEAKEST}); seen = atomic_load_explicit(p, ${WEAKEST});`,
    initial: 0n,
    operand: (id) => BigInt.asUintN(type.bits, BigInt(id + 1) * 0x0101010101010101n),
    verify(t, last, seen, operands): void {
      for (const value of [last, ...seen]) {
        expectThat(t, "a loaded value", value, operands.includes(value), "one that was stored");
      }
    },
  };
}

/** A flag is cleared by one work-item, since its first bits say nothing. Then all set it. */
const flag: Contention = {
  type: TYPES.uint,
  cell: "atomic_flag",
  initial: 0n,
  operand: () => 0n,
  code: `if (get_local_id(0) == 0) atomic_flag_clear_explicit(p, ${WEAKEST});
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    seen = !atomic_flag_test_and_set_explicit(p, ${WEAKEST});
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (seen) atomic_flag_clear_explicit(p, ${WEAKEST});
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    seen += 100 * !atomic_flag_test_and_set_explicit(p, ${WEAKEST});`,
  verify: (t, _, seen) =>
    expectValue(
      t,
      "the winners of the first round, and 100 for each of the second",
      101n,
      (seen as bigint[]).reduce((a, b) => a + b),
    ),
};

export const LOADS_AND_STORES = {
  uint: storeAndLoad(TYPES.uint),
  ulong: storeAndLoad(TYPES.ulong),
};
export const FLAGS = { test_and_set: flag };

const ascending = (values: readonly Value[]): number[] => values.map(Number).sort((a, b) => a - b);

/** Each work-item adds 1, so each sees another count. */
const counting = (type: ScalarType, name: "add" | "sub"): Contention => ({
  type,
  code: `seen = atomic_fetch_${name}_explicit(p, x, ${WEAKEST});`,
  initial: type.kind === "float" ? 0 : 0n,
  operand: () => type.kind === "float" ? (name === "add" ? 1 : -1) : 1n,
  verify: (t, last, seen) =>
    expectValues(t, "the counts that were seen, and the last", indices(seen.length + 1), [
      ...ascending(seen),
      Number(last),
    ]),
});

function floatContentions(type: ScalarType): [string, Contention][] {
  const needs = (feature: string) => (device: Device, space: string): string | false =>
    needsExtension(device, "cl_ext_float_atomics") ||
    needsFeature(device, `ext_fp${type.bits}_${space}_atomic_${feature}`);
  const operand = (id: number): number => (id * 37 % 64 - 31) / 4;
  const extreme = (name: "min" | "max"): Contention => ({
    type,
    code: `seen = atomic_fetch_${name}_explicit(p, x, ${WEAKEST});`,
    initial: 0.125,
    operand,
    verify: (t, last, _, operands) =>
      expectValue(t, "the last value", Math[name](0.125, ...operands as number[]), last),
    requires: needs("min_max"),
  });
  const exchange: Contention = {
    type,
    code: `seen = atomic_exchange_explicit(p, x, ${WEAKEST});`,
    initial: 0.125,
    operand,
    verify: (t, last, seen, operands) =>
      expectValues(
        t,
        "the values that came out",
        ascending([0.125, ...operands]),
        ascending([last, ...seen]),
      ),
  };
  return Object.entries({
    exchange,
    add: { ...counting(type, "add"), requires: needs("add") },
    sub: { ...counting(type, "sub"), requires: needs("add") },
    min: extreme("min"),
    max: extreme("max"),
  }).map(([name, contention]) => [`${type.name}/${name}`, contention]);
}

/** The operations on floats; in a wide run, on doubles too. */
export const floatTable = ({ wide }: Fixture): Record<string, Contention> =>
  Object.fromEntries([TYPES.float, ...wide ? [TYPES.double] : []].flatMap(floatContentions));

export const THROUGH_GENERIC_POINTERS = {
  fetch_add: counting(TYPES.uint, "add"),
  load: storeAndLoad(TYPES.uint),
};

const SHARED_COUNT = `
  kernel void count(global atomic_uint *counter, uint turns) {
    for (uint n = 0; n < turns; n++) atomic_fetch_add_explicit(counter, 1, memory_order_relaxed, memory_scope_all_svm_devices);
  }`;

/** The reason to skip atomics between the host and a device. */
export const needsSharedAtomics = (device: Device): string | false =>
  device.sharedMemory !== "atomics"
    ? "the device has no atomics on shared memory"
    : needsFeature(device, "atomic_scope_all_devices");

/** The host adds to a counter for as long as a kernel does. */
export function checkSharedAtomics(t: Fixture): void {
  const items = 256;
  const turns = 1000;
  const memory = t.context.createSharedMemory(4, { atomics: true });
  const counter = new Uint32Array(memory.bytes.buffer).fill(0);
  const event = t.queue.run(t.kernel(SHARED_COUNT, "count", languageFlag(t.device)), [
    memory,
    turns,
  ], { global: items, event: true });
  let added = 0;
  do {
    for (let n = 0; n < 100; n++, added++) Atomics.add(counter, 0, 1);
  } while (!event.complete);
  event.wait();
  expectValue(
    t,
    "the count of both sides' additions",
    items * turns + added >>> 0,
    Atomics.load(counter, 0),
  );
}
