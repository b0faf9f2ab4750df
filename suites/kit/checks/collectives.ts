/** Functions that all the work-items of a work-group, or of a sub-group, call together. */
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { groupSize } from "../device/launch_sizes.ts";
import { enable, enableSubGroups, languageFlag } from "../device/opencl_c.ts";
import { needsType } from "../device/requirements.ts";
import { indices, times } from "../numbers/inputs.ts";
import { encodeAll, FLOATS, type ScalarType, TYPES, type Value } from "../numbers/types.ts";
import { roomFor, shared, valuesIn } from "./buffers.ts";
import { expectValues, skipFor } from "./expect.ts";

/**
 * A collective call on the value `x`, and the result that one lane expects given every lane's value. `most` is the size of a full sub-group,
 * and `group` the id of the work-group.
 */
export type Collective = readonly [
  code: string,
  result: (
    xs: readonly Value[],
    lane: number,
    type: ScalarType,
    most: number,
    group: number,
  ) => Value | boolean | undefined,
];

/** Collectives by name. Their code may use `lane`, `lanes` for the size of the group, `group`, and `VECTOR(n)` for a vector type of `x`. */
export type Collectives = Readonly<Record<string, Collective>>;

/** The prefix of the functions' names: work-group or sub-group. */
export type Scope = "work_group" | "sub_group";

/** The types that the functions take without an extension. */
const COLLECTIVE_TYPES: readonly ScalarType[] = [
  TYPES.int,
  TYPES.uint,
  TYPES.long,
  TYPES.ulong,
  ...FLOATS,
];

/** How values are combined, and the value that changes nothing. */
export const OPERATIONS: Record<
  string,
  [combine: (a: Value, b: Value) => Value, identity: (type: ScalarType) => Value]
> = {
  add: [(a, b) => (a as number) + (b as number), ({ kind }) => kind === "float" ? 0 : 0n],
  min: [(a, b) => a < b ? a : b, (type) => type.kind === "float" ? Infinity : type.max],
  max: [(a, b) => a > b ? a : b, (type) => type.kind === "float" ? -Infinity : type.min],
};

/** The votes, the broadcast, the reductions and the scans that both scopes have. */
export function coreCollectives(scope: Scope): Collectives {
  const vote = (
    name: string,
    test: string,
    holds: (lane: number, lanes: number) => boolean,
  ): Collective => [
    `${scope}_${name}(${test}) != 0`,
    (xs) => xs[name === "all" ? "every" : "some"]((_, lane) => holds(lane, xs.length)),
  ];
  const folds = Object.entries(OPERATIONS).flatMap(([name, [combine, identity]]) =>
    Object.entries({
      reduce: () => Infinity,
      scan_inclusive: (lane: number) => lane + 1,
      scan_exclusive: (lane: number) => lane,
    })
      .map(([form, end]): [string, Collective] => [
        `${form}_${name}`,
        [
          `${scope}_${form}_${name}(x)`,
          (xs, lane, type) => xs.slice(0, end(lane)).reduce(combine, identity(type)),
        ],
      ])
  );
  return {
    "all/true": vote("all", "lane + 2", () => true),
    "all/ones": vote("all", "lane < lanes", () => true),
    "all/false": vote("all", "lane + 1 < lanes", (lane, lanes) => lane + 1 < lanes),
    "any/true": vote("any", "lane + 1 == lanes ? 2 : 0", (lane, lanes) => lane + 1 === lanes),
    "any/false": vote("any", "lane >= lanes", () => false),
    broadcast: [`${scope}_broadcast(x, lanes / 2)`, (xs) => xs[xs.length >> 1]],
    ...Object.fromEntries(folds),
  };
}

/** Sums of these are exact in any order, and never overflow. */
function smallValue(t: Fixture, type: ScalarType): Value {
  if (type.kind === "float") return t.random.integer(-9, 9) || 1;
  const bits = BigInt(Math.max(0, type.bits - 19));
  return type.wrap(BigInt(t.random.integer(type.signed ? -1000 : 0, 1000)) << bits | 1n);
}

/** How the work-groups of a launch are made, where not in the usual way. */
export interface GroupOptions {
  /** Their sides, in place of the sizes that the run takes. */
  shapes?: readonly (readonly number[])[];
  /** Their number. Default: 3. */
  groups?: number;
  /** An attribute of the kernel, and its part of the subcases' keys. */
  attribute?: [code: string, label: string];
}

/** The outputs of a launch. For each work-item, `peers` has the inputs of its sub-group or work-group, by lane. */
interface Results {
  outputs: Value[];
  lanes: number[];
  workGroups: number[];
  peers: Value[][];
  most: number;
}

function launch(
  t: Fixture,
  scope: Scope,
  type: ScalarType,
  collectives: Collectives,
  wanted: readonly number[],
  groupCount: number,
  attribute: string,
): Results {
  const [group, lane, lanes, most] = scope === "work_group"
    ? ["0", "get_local_id(0)", "get_local_size(0)", "0"]
    : [
      "get_sub_group_id()",
      "get_sub_group_local_id()",
      "get_sub_group_size()",
      "get_max_sub_group_size()",
    ];
  const calls = Object.values(collectives).map(([code], n) =>
    `out[${n} * items + item] = ${code};`
  );
  const source = `${scope === "sub_group" ? enableSubGroups(t.device) : ""}${enable(type.name)}
  #define VECTOR(n) ${type.name}##n
  ${attribute} kernel void collect(global const ${type.name} *in, global ${type.name} *out, global uint4 *places) {
    uint items = get_global_size(0) * get_global_size(1) * get_global_size(2);
    uint item = get_global_id(0) + get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2));
    uint lane = ${lane}, lanes = ${lanes}, group = get_group_id(0);
    ${type.name} x = in[item];
    places[item] = (uint4)(group * 1000 + ${group}, lane, ${most}, group);
    ${calls.join("\n    ")}
  }`;
  const kernel = t.kernel(source, "collect", `-w ${languageFlag(t.device)}`);
  const largest = groupSize(t, kernel, 256);
  const local = wanted.length > 1 ? wanted : [Math.min(wanted[0], largest)];
  const size = local.reduce((a, b) => a * b);
  skipFor(t, size > largest && `its groups cannot have ${size} work-items`);
  const global = groupCount * size;
  const inputs = times(global, () => smallValue(t, type));
  const out = roomFor(t, type, global * calls.length);
  const places = roomFor(t, TYPES.uint, 4 * global);
  t.queue.run(kernel, [t.context.createBuffer(encodeAll(type, inputs)), out, places], {
    global: local.with(0, groupCount * local[0]),
    local,
  });
  const words = valuesIn(t, TYPES.uint, places).map(Number);
  const items = indices(global).sort((a, b) => words[4 * a + 1] - words[4 * b + 1]);
  const groups = Map.groupBy(items, (item) => words[4 * item]);
  const inputsOf = new Map(
    Array.from(groups, ([id, members]) => [id, members.map((item) => inputs[item])]),
  );
  return {
    outputs: valuesIn(t, type, out),
    most: words[2],
    lanes: times(global, (item) => words[4 * item + 1]),
    workGroups: times(global, (item) => words[4 * item + 3]),
    peers: times(global, (item) => inputsOf.get(words[4 * item])!),
  };
}

/** A subcase for each function and type. The work-groups have an odd size, so the last sub-group is partial. */
export function* collectiveSubcases(
  t: Fixture,
  scope: Scope,
  collectives: Collectives,
  types: readonly ScalarType[] = COLLECTIVE_TYPES,
  {
    shapes = t.wide ? [[1], [43], [128]] : [[43]],
    groups = 3,
    attribute: [attribute, label] = ["", ""],
  }: GroupOptions = {},
): Generator<Subcase> {
  for (const type of types.filter(({ name }) => !needsType(t.device, name))) {
    for (const shape of shapes) {
      const results = shared((t) => launch(t, scope, type, collectives, shape, groups, attribute));
      for (const [index, [name, [code, result]]] of Object.entries(collectives).entries()) {
        yield {
          key: [name, type.name, `size=${shape.join("x")}`, label].filter(Boolean).join("/"),
          run(t): void {
            const { outputs, lanes, workGroups, peers, most } = results(t);
            const expected = peers.map((xs, item) => {
              const value = result(xs, lanes[item], type, most, workGroups[item]);
              if (value === undefined) return undefined;
              return type.kind === "float" ? Number(value) : type.wrap(BigInt(value));
            });
            skipFor(
              t,
              expected.every((value) => value === undefined) &&
                "the result is undefined in every lane",
            );
            // A zero's sign depends on the order of a sum.
            const actual = outputs.slice(index * peers.length, (index + 1) * peers.length).map((
              value,
            ) => value === 0 ? 0 : value);
            expectValues(
              t,
              code,
              expected,
              actual,
              (item) => `that of work-item ${item}, lane ${lanes[item]},`,
            );
          },
        };
      }
    }
  }
}
