/** The sub-group functions of the extensions: rotations, vectors, clusters, and those for only some lanes. */
import { type Collective, type Collectives, OPERATIONS } from "../../kit/checks/collectives.ts";
import type { ScalarType, Value } from "../../kit/numbers/types.ts";

const CLUSTER = 4;

/** A call that needs sub-groups of at least a cluster's size. */
const inClusters = (code: string, result: Collective[1]): Collective => [
  `get_max_sub_group_size() >= ${CLUSTER} ? ${code} : 0`,
  (xs, lane, type, most, group) =>
    most >= CLUSTER ? result(xs, lane, type, most, group) : undefined,
];

const modulo = (value: number, size: number): number => (value % size + size) % size;

/** Rotations by distances that are no power of two, in both directions. */
export const ODD_ROTATIONS: Collectives = Object.fromEntries(
  [3, -1].flatMap((by): [string, Collective][] => [
    [`rotate/by=${by}`, [
      `sub_group_rotate(x, ${by})`,
      (xs, lane, _, most) => xs[modulo(lane + by, most)],
    ]],
    [
      `clustered/by=${by}`,
      inClusters(
        `sub_group_clustered_rotate(x, ${by}, ${CLUSTER})`,
        (xs, lane) => xs[lane - lane % CLUSTER + modulo(lane + by, CLUSTER)],
      ),
    ],
  ]),
);

/** The last lane of a vector, of which the others are 0. */
export const VECTOR_BROADCASTS: Collectives = Object.fromEntries(
  [2, 3, 4, 8, 16].map((width): [string, Collective] => {
    const last = `s${(width - 1).toString(16)}`;
    return [`width=${width}`, [
      `sub_group_broadcast((VECTOR(${width}))(${"0, ".repeat(width - 1)}x), lanes / 2).${last}`,
      (xs) => xs[xs.length >> 1],
    ]];
  }),
);

/** Two lanes in three make the call. */
const isActive = (lane: number): boolean => lane % 3 !== 0;

/** A call by the active lanes. `result` gets their values, and the caller's place among them. */
const amongActive = (
  code: string,
  result: (xs: Value[], place: number, type: ScalarType) => Value | boolean,
): Collective => [
  `lane % 3 != 0 ? ${code} : 0`,
  (xs, lane, type) =>
    isActive(lane)
      ? result(xs.filter((_, n) => isActive(n)), lane - Math.ceil(lane / 3), type)
      : undefined,
];

export const NON_UNIFORM_VOTES: Collectives = {
  elect: amongActive("sub_group_elect() != 0", (_, place) => place === 0),
  "all/true": amongActive("sub_group_non_uniform_all(lane % 3) != 0", () => true),
  "all/false": amongActive("sub_group_non_uniform_all(lane > 1) != 0", () => false),
  "any/true": amongActive("sub_group_non_uniform_any(lane == 1) != 0", () => true),
  "any/false": amongActive("sub_group_non_uniform_any(lane % 3 == 0) != 0", () => false),
  "all_equal/true": amongActive("sub_group_non_uniform_all_equal(lane % 3 == 0) != 0", () => true),
  "all_equal/values": amongActive(
    "sub_group_non_uniform_all_equal(x) != 0",
    (xs) => xs.every((x) => x === xs[0]),
  ),
};

/** An operation, its operand in OpenCL C and on the host, how it combines two, and the value that changes nothing. */
type Fold = [
  operand: string,
  of: (x: Value) => Value,
  combine: (a: Value, b: Value) => Value,
  identity: (type: ScalarType) => Value,
];

const onBits = (
  combine: (a: bigint, b: bigint) => bigint,
  identity: bigint,
): Fold => ["x", (x) => x, (a, b) => combine(a as bigint, b as bigint), () => identity];
const onTruths = (combine: (a: bigint, b: bigint) => bigint, identity: bigint): Fold => [
  "(x & 12) != 0",
  (x) => BigInt((BigInt(x) & 12n) !== 0n),
  (a, b) => combine(a as bigint, b as bigint),
  () => identity,
];

/** The operations for every type. */
const ARITHMETIC = Object.fromEntries(
  Object.entries(OPERATIONS).map((
    [name, rule],
  ): [string, Fold] => [name, ["x", (x) => x, ...rule]]),
);

/** Those for `uint`, whose products wrap. */
const ON_WORDS: Record<string, Fold> = {
  mul: onBits((a, b) => BigInt.asUintN(32, a * b), 1n),
  and: onBits((a, b) => a & b, -1n),
  or: onBits((a, b) => a | b, 0n),
  xor: onBits((a, b) => a ^ b, 0n),
  logical_and: onTruths((a, b) => a & b, 1n),
  logical_or: onTruths((a, b) => a | b, 0n),
  logical_xor: onTruths((a, b) => a ^ b, 0n),
};

const folded = ([, of, combine, identity]: Fold, xs: readonly Value[], type: ScalarType): Value =>
  xs.map(of).reduce(combine, identity(type));

/** A truth may be any value but 0. */
const call = (name: string, operands: string): string =>
  `${name}(${operands})${name.includes("logical") ? " != 0" : ""}`;

function nonUniformFolds(folds: Record<string, Fold>): Collectives {
  const ends = {
    reduce: () => Infinity,
    scan_inclusive: (place: number) => place + 1,
    scan_exclusive: (place: number) => place,
  };
  return Object.fromEntries(
    Object.entries(folds).flatMap(([name, fold]) =>
      Object.entries(ends).map(([form, end]) => [
        `${form}_${name}`,
        amongActive(call(`sub_group_non_uniform_${form}_${name}`, fold[0]), (xs, place, type) =>
          folded(fold, xs.slice(0, end(place)), type)),
      ])
    ),
  );
}

function clusteredFolds(folds: Record<string, Fold>): Collectives {
  return Object.fromEntries(
    Object.entries(folds).map(([name, fold]) => [
      name,
      inClusters(
        call(`sub_group_clustered_reduce_${name}`, `${fold[0]}, ${CLUSTER}`),
        (xs, lane, type) => {
          const first = lane - lane % CLUSTER;
          return folded(fold, xs.slice(first, first + CLUSTER), type);
        },
      ),
    ]),
  );
}

/** The reductions and scans of each family: those for every type, and those that are tried on `uint`. */
export const FOLDS = {
  nonUniform: [nonUniformFolds(ARITHMETIC), nonUniformFolds(ON_WORDS)],
  clustered: [clusteredFolds(ARITHMETIC), clusteredFolds(ON_WORDS)],
} as const;
