/**
 * The functions that fetch another lane's value. Compilers lower a constant distance, a uniform one and one that
 * differs between lanes in different ways, so each is tried.
 */
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import {
  type Collective,
  type Collectives,
  collectiveSubcases,
} from "../../kit/checks/collectives.ts";
import type { ScalarType, Value } from "../../kit/numbers/types.ts";

/** The steps of a butterfly or a scan in a sub-group of up to 64. */
const POWERS_OF_TWO = [1, 2, 4, 8, 16, 32];

/** What a lane gets from a distance or a mask: `undefined` if the specification leaves that undefined. */
type Fetch = (xs: readonly Value[], lane: number, by: number, most: number) => Value | undefined;

/** A function at every distance, which is its work-group's id, and at each constant power of two. */
function atUniformDistances(name: string, call: (by: string) => string, fetch: Fetch): Collectives {
  const constants = POWERS_OF_TWO.map((by): [string, Collective] => [
    `${name}/by=${by}`,
    [call(String(by)), (xs, lane, _, most) => fetch(xs, lane, by, most)],
  ]);
  return {
    [`${name}/by=uniform`]: [
      call("group"),
      (xs, lane, _, most, group) => fetch(xs, lane, group, most),
    ],
    ...Object.fromEntries(constants),
  };
}

/** The same, and at distances that differ between the lanes. */
const atAllDistances = (name: string, call: (by: string) => string, fetch: Fetch): Collectives => ({
  ...atUniformDistances(name, call, fetch),
  [`${name}/by=varying`]: [
    call("(group + 3 * lane) % lanes"),
    (xs, lane, _, most, group) => fetch(xs, lane, (group + 3 * lane) % xs.length, most),
  ],
});

const shuffles = (prefix: string): Collectives => ({
  shuffle: [
    `${prefix}_shuffle(x, (5 * lane + group) % lanes)`,
    (xs, lane, _type, _most, group) => xs[(5 * lane + group) % xs.length],
  ],
  ...atAllDistances(
    "xor",
    (by) => `${prefix}_shuffle_xor(x, ${by})`,
    (xs, lane, by) => xs[lane ^ by],
  ),
});

export const SHUFFLES: Collectives = shuffles("sub_group");

export const RELATIVE_SHUFFLES: Collectives = {
  ...atAllDistances(
    "up",
    (by) => `sub_group_shuffle_up(x, ${by})`,
    (xs, lane, by) => xs[lane - by],
  ),
  ...atAllDistances(
    "down",
    (by) => `sub_group_shuffle_down(x, ${by})`,
    (xs, lane, by) => xs[lane + by],
  ),
};

export const ROTATIONS: Collectives = atUniformDistances(
  "rotate",
  (by) => `sub_group_rotate(x, ${by})`,
  (xs, lane, by, most) => xs[(lane + by) % most],
);

const negated = (x: Value | undefined): Value | undefined => x === undefined ? x : -x;

/** Past the end of a sub-group, Intel's relative shuffles go on into a second value, which is `-x` here. */
export const INTEL_SHUFFLES: Collectives = {
  ...shuffles("intel_sub_group"),
  ...atAllDistances(
    "up",
    (by) => `intel_sub_group_shuffle_up(-x, x, ${by})`,
    (xs, lane, by, most) => by <= lane ? xs[lane - by] : negated(xs[lane - by + most]),
  ),
  ...atAllDistances(
    "down",
    (by) => `intel_sub_group_shuffle_down(x, -x, ${by})`,
    (xs, lane, by, most) => lane + by < most ? xs[lane + by] : negated(xs[lane + by - most]),
  ),
};

/** The last lane of a vector, of which the others are 0. */
export const INTEL_VECTOR_SHUFFLES: Collectives = Object.fromEntries(
  [2, 3, 4, 8, 16].map((width): [string, Collective] => [`width=${width}`, [
    `intel_sub_group_shuffle((VECTOR(${width}))(${
      "0, ".repeat(width - 1)
    }x), (lane + group) % lanes).s${(width - 1).toString(16)}`,
    (xs, lane, _type, _most, group) => xs[(lane + group) % xs.length],
  ]]),
);

/** Subcases on 64 work-groups, each with a full sub-group of any size up to 64, and a partial one. */
export const shuffleSubcases = (
  t: Fixture,
  collectives: Collectives,
  types: readonly ScalarType[],
): Iterable<Subcase> =>
  collectiveSubcases(t, "sub_group", collectives, types, {
    groups: 64,
    shapes: t.wide ? [[1], [75], [128]] : [[75]],
  });
