/**
 * What your own checks and measurements are written with. Export a suite from a module, and run it with
 * `clbench --suite ./mine.ts mine`.
 *
 * @example
 * ```ts
 * import { check, expectValues, needsExtension, suite } from "@acme/clbench/suite";
 *
 * export default suite("mine", [
 *   check("doubles", {
 *     description: "A buffer keeps the doubles that it was made with.",
 *     requires: (device) => needsExtension(device, "cl_khr_fp64"),
 *     run(t) {
 *       const given = Float64Array.of(1, 2, 3);
 *       const read = t.queue.read(t.context.createBuffer(given), new Float64Array(3));
 *       expectValues(t, "the buffer", given, read);
 *     },
 *   }),
 * ]);
 * ```
 *
 * @module
 */

// Declaring cases.
export { check, measure, suite } from "./runner/mod.ts";
export { tune, type TunedWorkload, type Tuning } from "./tools/tune/mod.ts";

export type {
  About,
  Awaitable,
  Axes,
  Calibration,
  Case,
  CheckBody,
  Declaration,
  Experiment,
  Fixture,
  MemoryBudget,
  Point,
  Random,
  Subcase,
  Suite,
  SuiteOptions,
  Workload,
} from "./runner/mod.ts";

// Built-ins as rows.
export {
  absolute,
  anything,
  exactly,
  type Expectation,
  oneOf,
  rounded,
  ulps,
} from "./suites/kit/numbers/accuracy.ts";
export { expression } from "./suites/kit/expression/mod.ts";
export {
  type AnyRow,
  type CodeContext,
  type InputValues,
  type OperandValue,
  type Row,
  row,
  type RowOptions,
} from "./suites/kit/expression/row.ts";
export type { Real, Rounding } from "./suites/kit/numbers/real.ts";
export type { Traits } from "./suites/kit/numbers/traits.ts";
export {
  FLOATS,
  type FloatType,
  INTEGERS,
  type IntegerType,
  type ScalarType,
  type TypeBase,
  TYPES,
  type Value,
} from "./suites/kit/numbers/types.ts";

// Comparing values.
export {
  expectClose,
  expectThat,
  expectValue,
  expectValues,
  type Tolerance,
} from "./suites/kit/checks/expect.ts";

// What a device may lack, for `requires`.
export {
  needsExtension,
  needsFeature,
  needsImages,
  needsOutOfOrder,
  needsSharedMemory,
  needsType,
} from "./suites/kit/device/requirements.ts";
export type {
  Accuracy,
  Chart,
  Json,
  Level,
  Metric,
  Mismatch,
  Series,
  Span,
} from "./base/result.ts";
