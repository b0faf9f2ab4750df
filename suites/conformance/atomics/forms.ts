/** The atomic operations, and the forms in which a device offers each. */
import type { Device } from "../../../ffi/mod.ts";
import type { Random } from "../../../runner/mod.ts";
import { needsFeature } from "../../kit/device/requirements.ts";
import { randomBits } from "../../kit/numbers/inputs.ts";
import type { IntegerType } from "../../kit/numbers/types.ts";

/**
 * An atomic operation: the value that it stores, and operands with which most operations change the
 * cell.
 */
export interface Operation {
  apply(old: bigint, operand: bigint): bigint;
  /** `share` goes from 0 to 1 over the operations on one cell. Default: any bits. */
  operand?(random: Random, type: IntegerType, share: number): bigint;
  /** Default: any bits. */
  initial?(type: IntegerType): bigint;
}

const oneBit = (random: Random, { bits }: IntegerType): bigint =>
  1n << BigInt(random.integer(0, bits - 1));

/** Somewhere near that share of the way through a type's values. */
const along = (random: Random, { min, max }: IntegerType, share: number): bigint =>
  min + (max - min) * BigInt(Math.floor(900 * share) + random.integer(0, 99)) / 1000n;

/** Few values, of which the high bits count too, so that many comparisons succeed. */
const few = (random: Random, { bits }: IntegerType): bigint =>
  BigInt(random.integer(0, 3)) << BigInt(bits - 2) | 5n;

/**
 * A compare-and-exchange expects its operand in the cell, and stores the operand plus this
 * increment.
 */
export const exchangeIncrement = ({ bits }: IntegerType): bigint => 1n << BigInt(bits - 2);

export const operationsOn = (type: IntegerType): Readonly<Record<string, Operation>> => ({
  add: { apply: (old, x) => old + x },
  sub: { apply: (old, x) => old - x },
  inc: { apply: (old) => old + 1n, initial: ({ max }) => max - 100n },
  dec: { apply: (old) => old - 1n, initial: ({ min }) => min + 100n },
  xchg: { apply: (_, x) => x },
  cmpxchg: {
    apply: (old, x) => old === x ? x + exchangeIncrement(type) : old,
    operand: few,
    initial: () => 5n,
  },
  min: {
    apply: (old, x) => x < old ? x : old,
    operand: (r, type, share) => along(r, type, 1 - share),
    initial: ({ max }) => max,
  },
  max: { apply: (old, x) => x > old ? x : old, operand: along, initial: ({ min }) => min },
  and: { apply: (old, x) => old & x, operand: (r, type) => ~oneBit(r, type), initial: () => -1n },
  or: { apply: (old, x) => old | x, operand: oneBit, initial: () => 0n },
  xor: { apply: (old, x) => old ^ x, operand: randomBits },
});

/** One way to write an operation on the cell `p` with the operand `x`. It sets `old`. */
export interface Form {
  key: string;
  operation: string;
  code: string;
  space: "global" | "local";
  /** Work-items of different groups may use the same cell. */
  spansGroups: boolean;
}

const SPACES = ["global", "local"] as const;

const hasOrder = (device: Device, order: string): boolean =>
  !needsFeature(device, `atomic_order_${order}`);

/** Only version 3.0 says whether atomics reach across devices. */
const hasScope = (device: Device, scope: "device" | "all_devices"): boolean =>
  device.version >= 3 ? !needsFeature(device, `atomic_scope_${scope}`) : scope === "device";

/** The functions of OpenCL C 1.x. Since 2.0 they need be atomic only within a work-group. */
export function legacyForms(device: Device, type: IntegerType): Form[] {
  const isLong = type.bits === 64;
  const names = Object.keys(operationsOn(type))
    .filter((name) =>
      !isLong || device.has("cl_khr_int64_extended_atomics") || !/^(min|max|and|x?or)$/.test(name)
    );
  const calls = names.flatMap((operation) => {
    const operands = { inc: "", dec: "", cmpxchg: ", x, NEXT(x)" }[operation] ?? ", x";
    return (isLong ? ["atom"] : ["atomic", "atom"]).map((prefix) => ({
      name: `${prefix}_${operation}`,
      operation,
      code: `old = ${prefix}_${operation}(p${operands});`,
    }));
  });
  return SPACES.flatMap((space) => {
    const ofFloat = {
      name: "atomic_xchg_float",
      operation: "xchg",
      code: `old = as_uint(atomic_xchg((volatile ${space} float *)p, as_float(x)));`,
    };
    const spansGroups = space === "global" && hasScope(device, "device");
    return [...calls, ...type.name === "uint" ? [ofFloat] : []]
      .map(({ name, operation, code }) => ({
        key: `${name}/${space}`,
        operation,
        code,
        space,
        spansGroups,
      }));
  });
}

/** The pairs of order and scope that a device claims. Unless the run is wide, each order has one scope. */
function orderings(device: Device, wide: boolean): [order: string, scope: string][] {
  const orders = [
    "relaxed",
    ...hasOrder(device, "acq_rel") ? ["acquire", "release", "acq_rel"] : [],
    ...hasOrder(device, "seq_cst") ? ["seq_cst"] : [],
  ];
  const scopes = [
    ...hasScope(device, "device") ? ["device"] : [],
    "work_group",
    ...hasScope(device, "all_devices") ? ["all_svm_devices"] : [],
  ];
  return orders.flatMap((order, n) =>
    (wide ? scopes : [scopes[n % scopes.length]]).map((scope): [string, string] => [order, scope])
  );
}

/** The functions of C11: with each ordering, and without one where the device has the default. */
export function c11Forms(device: Device, wide: boolean): Form[] {
  const hasDefault = hasOrder(device, "seq_cst") && hasScope(device, "device");
  const all = [...orderings(device, wide), ...hasDefault ? [undefined] : []];
  return SPACES.flatMap((space) =>
    all.flatMap((ordering) => {
      const [order, scope] = ordering ?? [];
      const call = (name: string, operands: string, failure: string = ""): string =>
        ordering
          ? `atomic_${name}_explicit(p, ${operands}, memory_order_${order}, ${failure}memory_scope_${scope})`
          : `atomic_${name}(p, ${operands})`;
      const compare = (kind: string): string =>
        call(`compare_exchange_${kind}`, "&old, NEXT(x)", "memory_order_relaxed, ");
      const codes = [
        ...["add", "sub", "min", "max", "and", "or", "xor"].map((
          name,
        ) => [`fetch_${name}`, name, `old = ${call(`fetch_${name}`, "x")};`]),
        ["exchange", "xchg", `old = ${call("exchange", "x")};`],
        // The returned flag must match what happened. If it does not, the old value is corrupted so
        // that the check fails.
        [
          "compare_exchange_strong",
          "cmpxchg",
          `old = x; bool done = ${compare("strong")}; if (done != (old == x)) old = 1;`,
        ],
        [
          "compare_exchange_weak",
          "cmpxchg",
          `old = x; while (!${compare("weak")} && old == x) continue;`,
        ],
      ];
      const spansGroups = space === "global" && scope !== "work_group";
      return codes.map(([name, operation, code]) => ({
        key: `${name}/${space}/${ordering?.join("/") ?? "default"}`,
        operation,
        code,
        space,
        spansGroups,
      }));
    })
  );
}
