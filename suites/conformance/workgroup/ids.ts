/** OpenCL C, "Work-Item Functions". */
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { roomFor } from "../../kit/checks/buffers.ts";
import { expectThat, expectValues, skipFor } from "../../kit/checks/expect.ts";
import { languageFlag } from "../../kit/device/opencl_c.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { TYPES } from "../../kit/numbers/types.ts";

/** One dimension, as a work-item sees it. One that the launch lacks has a size of 1. */
interface Axis {
  /** The work-item's place, from 0. */
  place: number;
  global: number;
  local: number;
  offset: number;
}

const groupId = ({ place, local }: Axis): number => Math.floor(place / local);
const sizeOfGroup = (axis: Axis): number =>
  Math.min(axis.local, axis.global - groupId(axis) * axis.local);

const FUNCTIONS: Readonly<Record<string, (axis: Axis) => number>> = {
  get_local_size: sizeOfGroup,
  get_global_size: ({ global }) => global,
  get_global_id: ({ place, offset }) => place + offset,
  get_global_offset: ({ offset }) => offset,
  get_local_id: ({ place, local }) => place % local,
  get_num_groups: ({ global, local }) => Math.ceil(global / local),
  get_group_id: groupId,
};

/** An expression, and its value for a work-item of a launch in a given number of dimensions. */
type Question = readonly [code: string, answer: (axes: Axis[], dimensions: number) => number];

const BEYOND: Axis = { place: 0, global: 1, local: 1, offset: 0 };

/** Dimensions in OpenCL C and their values: constants, and some that the compiler cannot know. */
type Dimensions = Readonly<Record<string, number>>;

const IN_RANGE: Dimensions = { 0: 0, 1: 1, 2: 2, one: 1 };
const OUT_OF_RANGE: Dimensions = { 3: 3, "one * 100": 100 };

const linear = (axes: Axis[], id: (axis: Axis) => number, size: (axis: Axis) => number): number =>
  axes.reduceRight((sum, axis) => sum * size(axis) + id(axis), 0);

function questionsAbout(dimensions: Dimensions, hasVersion2: boolean): Question[] {
  const functions = hasVersion2
    ? { ...FUNCTIONS, get_enqueued_local_size: ({ local }: Axis) => local }
    : FUNCTIONS;
  const ofEach = Object.entries(functions).flatMap(([name, answer]) =>
    Object.entries(dimensions).map(([code, dimension]): Question => [
      `${name}(${code})`,
      (axes) => answer(axes[dimension] ?? BEYOND),
    ])
  );
  return [...ofEach, ["get_work_dim()", (_, count) => count], ...hasVersion2 ? LINEAR_IDS : []];
}

const LINEAR_IDS: Question[] = [
  ["get_global_linear_id()", (axes) => linear(axes, ({ place }) => place, ({ global }) => global)],
  ["get_local_linear_id()", (axes) => linear(axes, FUNCTIONS.get_local_id, sizeOfGroup)],
];

/** A launch. Without `local`, the driver chooses. */
interface LaunchShape {
  global: number[];
  local?: number[];
  offset?: number[];
}

const product = (sizes: readonly number[]): number => sizes.reduce((a, b) => a * b, 1);

function checkShape(
  t: Fixture,
  dimensions: Dimensions,
  shapeFor: (largest: number) => LaunchShape,
): void {
  const flags = languageFlag(t.device);
  const questions = questionsAbout(dimensions, flags !== "");
  const source = `
  #define PLACE(d) (get_global_id(d) - get_global_offset(d))
  kernel void ids(global uint *out, uint one, uint count) {
    size_t item = PLACE(0) + get_global_size(0) * (PLACE(1) + get_global_size(1) * PLACE(2));
    if (item >= count) return;
    out += item * ${questions.length};
    ${questions.map(([code], n) => `out[${n}] = ${code};`).join("\n    ")}
  }`;
  const kernel = t.kernel(source, "ids", flags);
  const most = t.device.info("maxWorkItemSizes");
  const shape = shapeFor(Math.min(kernel.info("workGroupSize"), most[0]));
  const { global, local = [], offset = [] } = shape;
  const fits = product(local) <= kernel.info("workGroupSize") &&
    local.every((size, d) => size <= most[d]);
  skipFor(t, !fits && "the device's work-groups are smaller");

  const count = product(global);
  const out = roomFor(t, TYPES.uint, count * questions.length);
  t.queue.run(kernel, [out, 1, count], shape);
  const actual = t.queue.read(out, new Uint32Array(count * questions.length));
  // The first answers are the first work-item's local sizes.
  const sizes = shape.local ?? global.map((_, d) => actual[d]);
  const chosen = product(sizes);
  expectThat(t, "the size of a work-group", chosen, chosen >= 1, "at least 1");
  if (chosen > kernel.info("workGroupSize")) {
    t.warn(
      "the driver chooses work-groups that are larger than CL_KERNEL_WORK_GROUP_SIZE; " +
        "the specification does not say whether that limit binds the driver's own choice",
    );
  }
  const expected = times(count, (item) => {
    const axes = global.map((size, d) => ({
      place: Math.floor(item / product(global.slice(0, d))) % size,
      global: size,
      local: sizes[d],
      offset: offset[d] ?? 0,
    }));
    return questions.map(([, answer]) => answer(axes, global.length));
  }).flat();
  const place = (n: number): string =>
    `${questions[n % questions.length][0]} in work-item ${Math.floor(n / questions.length)}`;
  expectValues(t, "the answers", expected, actual, place);
}

const shapeSubcases = (shapes: Record<string, (largest: number) => LaunchShape>): Subcase[] =>
  Object.entries(shapes).map(([key, shapeFor]) => ({
    key,
    run: (t) => checkShape(t, IN_RANGE, shapeFor),
  }));

export const uniformSubcases = (): Subcase[] => [
  {
    key: "outOfRange",
    run: (t) => checkShape(t, OUT_OF_RANGE, () => ({ global: [6], local: [3], offset: [2] })),
  },
  ...shapeSubcases({
    "1D/odd": () => ({ global: [21], local: [7], offset: [1_000_003] }),
    "1D/largest": (largest) => ({ global: [2 * largest], local: [largest] }),
    "1D/chosen": () => ({ global: [1031] }),
    "2D/odd": () => ({ global: [15, 9], local: [5, 3], offset: [3, 70_001] }),
    "2D/chosen": () => ({ global: [24, 10], offset: [0, 1] }),
    "3D/odd": () => ({ global: [6, 4, 15], local: [3, 2, 5], offset: [5, 0, 11] }),
    "3D/single": () => ({ global: [2, 3, 5], local: [1, 1, 1] }),
  }),
];

export const nonUniformSubcases = (): Subcase[] =>
  shapeSubcases({
    "1D": () => ({ global: [37], local: [16], offset: [9] }),
    "1D/partial": () => ({ global: [5], local: [16] }),
    "2D": () => ({ global: [11, 7], local: [4, 3] }),
    "3D": () => ({ global: [5, 6, 7], local: [2, 4, 3], offset: [1, 2, 3] }),
  });
