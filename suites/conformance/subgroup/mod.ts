/** OpenCL C, "Sub-Group Functions". */
import type { Device } from "../../../ffi/mod.ts";
import { check, type Fixture, type Subcase, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { roomFor } from "../../kit/checks/buffers.ts";
import {
  type Collective,
  type Collectives,
  collectiveSubcases,
  coreCollectives,
  type GroupOptions,
} from "../../kit/checks/collectives.ts";
import { expectThat, expectValue, expectValues } from "../../kit/checks/expect.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { enableSubGroups, languageFlag } from "../../kit/device/opencl_c.ts";
import { needsExtension, needsFeature, needsPromoted } from "../../kit/device/requirements.ts";
import { indices, times } from "../../kit/numbers/inputs.ts";
import { type ScalarType, TYPES, type Value } from "../../kit/numbers/types.ts";
import { intelSubGroups, openclC } from "../../kit/specification.ts";
import { blockSubcases } from "./blocks.ts";
import { FOLDS, NON_UNIFORM_VOTES, ODD_ROTATIONS, VECTOR_BROADCASTS } from "./extensions.ts";
import {
  INTEL_SHUFFLES,
  INTEL_VECTOR_SHUFFLES,
  RELATIVE_SHUFFLES,
  ROTATIONS,
  SHUFFLES,
  shuffleSubcases,
} from "./shuffles.ts";

const IDS = `
  kernel void ids(global uint8 *out, local uint *room) {
    uint id = get_sub_group_id(), lane = get_sub_group_local_id(), size = get_sub_group_size();
    local uint *own = room + id * get_max_sub_group_size();
    own[lane] = get_local_id(0);
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = (uint8)(id, lane, size, get_max_sub_group_size(), get_num_sub_groups(),
                                    get_enqueued_num_sub_groups(), own[(lane + 1) % size], 0);
  }`;

/** The driver may divide a work-group as it likes, but all must agree on how. */
function checkIds(t: Fixture, wanted: number): void {
  const kernel = t.kernel(enableSubGroups(t.device) + IDS, "ids", languageFlag(t.device));
  const local = Math.min(wanted, groupSize(t, kernel, 256));
  const most = kernel.subGroupInfo("maxSubGroupSize", [local]);
  const count = kernel.subGroupInfo("subGroupCount", [local]);
  const out = roomFor(t, TYPES.uint, 8 * local);
  t.queue.run(kernel, [out, { local: 4 * (most * count + local) }], { global: local, local });
  const words = t.queue.read(out, new Uint32Array(8 * local));
  const items = times(local, (item) => {
    const [id, lane, size, max, groups, enqueued, next] = words.subarray(8 * item);
    return { item, id, lane, size, counts: [max, groups, enqueued], next };
  });
  const groups = Map.groupBy(
    items.toSorted((a, b) => a.id - b.id || a.lane - b.lane),
    ({ id }) => id,
  );
  expectValue(t, "the sub-groups' ids", indices(count), [...groups.keys()]);
  for (const [id, members] of groups) {
    const { length } = members;
    expectThat(t, `the size of sub-group ${id}`, length, length <= most, `at most ${most}`);
    expectValue(
      t,
      `the lanes of sub-group ${id}`,
      members.map((_, lane) => lane),
      members.map(({ lane }) => lane),
    );
    expectValues(
      t,
      "get_sub_group_size",
      members.map(() => members.length),
      members.map(({ size }) => size),
    );
    const neighbours = members.map((_, lane) => members[(lane + 1) % members.length].item);
    expectValues(
      t,
      "what a sub-group's barrier has passed on",
      neighbours,
      members.map(({ next }) => next),
    );
  }
  for (const { counts } of items) {
    expectValue(
      t,
      "the largest size, and both numbers, of sub-groups",
      [most, count, count],
      counts,
    );
  }
}

const isSet = (x: Value): boolean => (BigInt(x) >> 13n & 1n) === 1n;
const BALLOT = "sub_group_ballot(x >> 13 & 1)";

/** The first 32 lanes as bits. */
const ballotBits = (lanes: number, holds: (lane: number) => boolean): bigint =>
  times(Math.min(lanes, 32), (lane) => BigInt(holds(lane)) << BigInt(lane)).reduce((a, b) => a | b);
const countSet = (xs: readonly Value[]): number => xs.filter(isSet).length;
const found = (lane: number): number | undefined => lane < 0 ? undefined : lane;

/** A mask, cut down to the lanes that this sub-group has. */
const mask = (name: string, holds: (bit: number, lane: number) => boolean): Collective => [
  `get_sub_group_${name}_mask().x & (lanes < 32 ? (1u << lanes) - 1 : ~0u)`,
  (xs, lane) => ballotBits(xs.length, (bit) => holds(bit, lane)),
];

const BALLOTS: Collectives = {
  ballot: [`${BALLOT}.x`, (xs) => ballotBits(xs.length, (lane) => isSet(xs[lane]))],
  inverse_ballot: [`sub_group_inverse_ballot(${BALLOT}) != 0`, (xs, lane) => isSet(xs[lane])],
  bit_extract: [
    `sub_group_ballot_bit_extract(${BALLOT}, lanes - 1 - lane) != 0`,
    (xs, lane) => isSet(xs.at(-1 - lane)!),
  ],
  bit_count: [`sub_group_ballot_bit_count(${BALLOT})`, countSet],
  inclusive_scan: [
    `sub_group_ballot_inclusive_scan(${BALLOT})`,
    (xs, lane) => countSet(xs.slice(0, lane + 1)),
  ],
  exclusive_scan: [
    `sub_group_ballot_exclusive_scan(${BALLOT})`,
    (xs, lane) => countSet(xs.slice(0, lane)),
  ],
  find_lsb: [`sub_group_ballot_find_lsb(${BALLOT})`, (xs) => found(xs.findIndex(isSet))],
  find_msb: [`sub_group_ballot_find_msb(${BALLOT})`, (xs) => found(xs.findLastIndex(isSet))],
  broadcast_first: ["sub_group_broadcast_first(x)", (xs) => xs[0]],
  non_uniform_broadcast: ["sub_group_non_uniform_broadcast(x, lanes - 1)", (xs) => xs.at(-1)],
  eq_mask: mask("eq", (bit, lane) => bit === lane),
  ge_mask: mask("ge", (bit, lane) => bit >= lane),
  gt_mask: mask("gt", (bit, lane) => bit > lane),
  le_mask: mask("le", (bit, lane) => bit <= lane),
  lt_mask: mask("lt", (bit, lane) => bit < lane),
};

const needs = (extension?: string) => (device: Device): string | false =>
  needsFeature(device, "subgroups") ||
  (!!extension && needsExtension(device, extension));

const needsCore = (extension: string) => (device: Device): string | false =>
  needsFeature(device, "subgroups") || needsPromoted(device, extension);

const { char, uchar, short, ushort, int, uint, long, ulong, float, double, half } = TYPES;

/** What matrix kernels use most. */
const REDUCTION_AND_BROADCAST: Collectives = Object.fromEntries(
  Object.entries(coreCollectives("sub_group")).filter(([name]) =>
    /^(reduce_add|scan_inclusive_add|broadcast)$/.test(name)
  ),
);

/** Some types; in a wide run, all. */
const typesFor = ({ wide }: Fixture, ...some: ScalarType[]): ScalarType[] =>
  wide ? Object.values(TYPES) : some;

/** A kernel that requires a size of sub-group gets it. */
function* requiredSizeSubcases(t: Fixture): Generator<Subcase> {
  const sizes = t.device.info("subGroupSizesIntel").filter((size) =>
    [4, 8, 16, 32, 64].includes(size)
  );
  for (const size of t.wide ? sizes : sizes.slice(-2)) {
    const attribute: GroupOptions["attribute"] = [
      `__attribute__((intel_reqd_sub_group_size(${size})))`,
      `required=${size}`,
    ];
    yield* collectiveSubcases(
      t,
      "sub_group",
      { ...REDUCTION_AND_BROADCAST, size: ["get_max_sub_group_size()", () => size] },
      [float],
      { attribute, shapes: [[128], [70]] },
    );
  }
}

function* foldSubcases(t: Fixture, [forAll, forWords]: readonly Collectives[]): Generator<Subcase> {
  yield* collectiveSubcases(t, "sub_group", forAll, typesFor(t, int, float));
  yield* collectiveSubcases(t, "sub_group", forWords, [uint]);
}

export const subgroup: Suite = builtInSuite("subgroup", [
  check("ids", {
    description: "Sub-group ids and sizes agree with each other and with what the host is told.",
    specification: openclC("sub-group-functions"),
    requires: needs(),
    subcases: () =>
      [1, 43, 128].map((size) => ({ key: `size=${size}`, run: (t) => checkIds(t, size) })),
  }),
  check("collectives", {
    description: "Sub-group broadcasts, votes, reductions and scans give the right values.",
    specification: openclC("sub-group-functions"),
    requires: needs(),
    subcases: (t) => collectiveSubcases(t, "sub_group", coreCollectives("sub_group")),
  }),
  check("ballot", {
    description: "The ballot functions give the right bits.",
    specification: openclC("sub-group-ballot-functions"),
    requires: needs("cl_khr_subgroup_ballot"),
    subcases: (t) => collectiveSubcases(t, "sub_group", BALLOTS, [TYPES.uint]),
  }),
  check("shuffle", {
    description: "sub_group_shuffle and its xor form fetch the right lane.",
    specification: openclC("cl_khr_subgroup_shuffle"),
    requires: needsCore("cl_khr_subgroup_shuffle"),
    subcases: (t) => shuffleSubcases(t, SHUFFLES, Object.values(TYPES)),
  }),
  check("shuffleRelative", {
    description: "sub_group_shuffle_up and its down form fetch the right lane.",
    specification: openclC("cl_khr_subgroup_shuffle_relative"),
    requires: needsCore("cl_khr_subgroup_shuffle_relative"),
    subcases: (t) => shuffleSubcases(t, RELATIVE_SHUFFLES, Object.values(TYPES)),
  }),
  check("rotate", {
    description: "sub_group_rotate and its clustered form fetch the right lane.",
    specification: openclC("sub-group-rotate-functions"),
    requires: needsCore("cl_khr_subgroup_rotate"),
    subcases: (t) =>
      shuffleSubcases(t, { ...ROTATIONS, ...ODD_ROTATIONS }, typesFor(t, uchar, int, float)),
  }),
  check("narrowTypes", {
    description: "Sub-group broadcasts, reductions and scans are right for 8- and 16-bit integers.",
    specification: openclC("cl_khr_subgroup_extended_types"),
    requires: needsCore("cl_khr_subgroup_extended_types"),
    subcases: (t) =>
      collectiveSubcases(t, "sub_group", coreCollectives("sub_group"), [
        char,
        uchar,
        short,
        ushort,
      ]),
  }),
  check("vectors", {
    description: "sub_group_broadcast passes on vectors of each width.",
    specification: openclC("cl_khr_subgroup_extended_types"),
    requires: needsCore("cl_khr_subgroup_extended_types"),
    subcases: (t) =>
      collectiveSubcases(t, "sub_group", VECTOR_BROADCASTS, typesFor(t, ushort, uint, float, half)),
  }),
  check("shapes", {
    description: "Sub-groups work in groups of two and three dimensions.",
    specification: openclC("sub-group-functions"),
    requires: needs(),
    subcases: (t) =>
      collectiveSubcases(t, "sub_group", REDUCTION_AND_BROADCAST, [float], {
        shapes: [[16, 4], [5, 3, 2]],
      }),
  }),
  check("requiredSize", {
    description:
      "A kernel gets the size of sub-group that it requires, and its functions work at that size.",
    specification:
      "https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_required_subgroup_size.html",
    requires: needs("cl_intel_required_subgroup_size"),
    subcases: requiredSizeSubcases,
  }),
  check("intelShuffle", {
    description: "The shuffles of cl_intel_subgroups fetch the right lane of the right value.",
    specification: intelSubGroups("_new_opencl_c_functions"),
    requires: needs("cl_intel_subgroups"),
    *subcases(t): Generator<Subcase> {
      yield* shuffleSubcases(
        t,
        INTEL_SHUFFLES,
        t.wide ? [int, uint, long, ulong, float, double, half] : [uint, long, float],
      );
      yield* shuffleSubcases(t, INTEL_VECTOR_SHUFFLES, t.wide ? [int, uint, float] : [float]);
    },
  }),
  check("blocks", {
    description: "Block reads and writes give each lane its own elements of a buffer or an image.",
    specification: intelSubGroups("_new_opencl_c_functions"),
    requires: needs("cl_intel_subgroups"),
    subcases: blockSubcases,
  }),
  check("nonUniformVote", {
    description: "Elections and votes count only the lanes that take part.",
    specification: openclC("cl_khr_subgroup_non_uniform_vote"),
    requires: needs("cl_khr_subgroup_non_uniform_vote"),
    subcases: (t) => collectiveSubcases(t, "sub_group", NON_UNIFORM_VOTES, typesFor(t, uint)),
  }),
  check("nonUniformArithmetic", {
    description: "Reductions and scans count only the lanes that take part.",
    specification: openclC("cl_khr_subgroup_non_uniform_arithmetic"),
    requires: needs("cl_khr_subgroup_non_uniform_arithmetic"),
    subcases: (t) => foldSubcases(t, FOLDS.nonUniform),
  }),
  check("clustered", {
    description: "A clustered reduction counts the lanes of its own cluster.",
    specification: openclC("sub-group-clustered-reduction-functions"),
    requires: needs("cl_khr_subgroup_clustered_reduce"),
    subcases: (t) => foldSubcases(t, FOLDS.clustered),
  }),
]);
