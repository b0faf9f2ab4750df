/**
 * Conformance checks and verified benchmarks for OpenCL devices. As the main module this is the
 * command line. Importing it loads no driver and needs no permission.
 *
 * ```ts
 * import { run } from "@acme/clbench";
 *
 * for await (const { id, outcome, metrics } of run({ patterns: ["latency/launch"] })) {
 *   console.log(id, outcome, metrics[0]?.value);
 * }
 * ```
 *
 * @module
 */
import { warnOfUnknownOptions } from "./base/options.ts";
import { BURN_OPTIONS, burnJob, type BurnOptions } from "./library/burn.ts";
import type { RunOptions } from "./library/options.ts";
import { type Run, startRun } from "./library/run.ts";
import { runCases } from "./library/run_cases.ts";
import { addTests, type TestOptions } from "./library/tests.ts";
import type { Report } from "./report/report.ts";
import type { Suite } from "./runner/cases/suite.ts";
import { isUnservedWorker, serve } from "./runner/workers/worker.ts";
import { knownBugsOf } from "./suites/known/mod.ts";
import { suites, TIMED_SUITES } from "./suites/mod.ts";

// OpenCL, typed.
export {
  adoptContext,
  adoptDevice,
  BuildError,
  CL,
  NoDeviceError,
  opencl,
  OpenCLError,
  openContext,
  pageAligned,
  platforms,
  struct,
} from "./ffi/mod.ts";
export type {
  Access,
  Adopted,
  Argument,
  Buffer,
  BufferOptions,
  BufferRange,
  BuildOptions,
  CommandOptions,
  CompileOptions,
  Context,
  ContextResource,
  CopyOptions,
  Device,
  DeviceIdentity,
  DeviceType,
  Event,
  Image,
  ImageBufferOptions,
  ImageCopyOptions,
  ImageFormat,
  ImageMapOptions,
  ImageOptions,
  ImageRegion,
  ImageTransferOptions,
  ImageType,
  Kernel,
  LaunchOptions,
  MapAccess,
  MapOptions,
  Mapping,
  Member,
  Members,
  MemberValue,
  Memory,
  MigrateOptions,
  Only,
  Platform,
  Profile,
  Program,
  Properties,
  Queue,
  QueueOptions,
  Recorded,
  RectangleCopyOptions,
  RectangleOptions,
  RectanglePlace,
  Resource,
  Sampler,
  SamplerOptions,
  ScalarName,
  SharedMemory,
  SharedMemoryOptions,
  Struct,
  SubBufferOptions,
  SubDevice,
  Symbols,
  TransferOptions,
  UserEvent,
} from "./ffi/mod.ts";

// Declaring cases, and what comes of them.
export { check, measure, suite, tune } from "./runner/mod.ts";
export { expectClose, type Tolerance } from "./suites/kit/checks/expect.ts";
export type {
  Accuracy,
  Awaitable,
  Axes,
  BugNote,
  Calibration,
  Case,
  Chart,
  CheckBody,
  Declaration,
  Experiment,
  FailedSubcase,
  FailureData,
  FailureKind,
  Fixture,
  Health,
  Json,
  Level,
  MemoryBudget,
  Metric,
  Mismatch,
  Outcome,
  Point,
  Random,
  Result,
  Series,
  Span,
  Subcase,
  Subcases,
  Suite,
  SuiteOptions,
  Workload,
} from "./runner/mod.ts";
export { type SuiteName, suites } from "./suites/mod.ts";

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

// Running them.
export { type BenchOptions, registerBenches } from "./library/benches.ts";
export { InputError } from "./base/input.ts";
export type { Selection } from "./runner/cases/selection.ts";
export type { CaseOptions } from "./runner/cases/settings.ts";
export type { BurnOptions, Run, RunOptions, TestOptions };

// Reports.
export { toBenchmarkAction } from "./report/formats/benchmark_action.ts";
export {
  type Change,
  compare,
  type CompareOptions,
  type Comparison,
  type Difference,
} from "./report/compare/compare.ts";
export { toCsv } from "./report/formats/csv.ts";
export { readReport } from "./report/files.ts";
export { toHtml } from "./report/html/page.ts";
export { parseReport, toJson } from "./report/json.ts";
export { toJunit } from "./report/formats/junit.ts";
export { withLimits } from "./report/limits/check.ts";
export { parseLimits } from "./report/limits/parse.ts";
export { toLimits } from "./report/limits/write.ts";
export { toPrometheus } from "./report/formats/prometheus.ts";
export { toMarkdown } from "./report/formats/markdown.ts";
export { merge } from "./report/merge.ts";
export {
  hasFailed,
  type Host,
  isUnexpected,
  type Limit,
  type NodeFinding,
  type Report,
  type ReportDevice,
  type Shard,
} from "./report/report.ts";
export { missingShards } from "./report/shards.ts";

// Workers start this module. Only here is its URL right in a checkout, on JSR and in a bundle alike.
const ENTRY = import.meta.url;

/**
 * Runs cases in worker processes, so that a driver's crash or hang costs one result. Rejects with an
 * {@linkcode InputError} or a {@linkcode NoDeviceError} if the run cannot begin.
 *
 * ```ts
 * import { isUnexpected, run, toMarkdown } from "@acme/clbench";
 *
 * const report = await run({ patterns: ["queue/events"], signal: AbortSignal.timeout(60_000) });
 * if (report.results.some(isUnexpected)) console.log(toMarkdown(report));
 * ```
 */
export function run(options: RunOptions = {}): Run {
  return startRun(ENTRY, options);
}

/**
 * Loads devices with verified work, all at once, and reports their errors, their rates over time and
 * their health. Rejects like {@linkcode run}.
 */
export async function burn(options: BurnOptions = {}): Promise<Report> {
  warnOfUnknownOptions("burn", options, BURN_OPTIONS);
  return await runCases(ENTRY, burnJob(options), {});
}

/**
 * Calls `Deno.test` for each case of a suite, built in or your own: `registerTests(suites.half)`. An
 * unexpected result fails its test; a skip or an expected failure shows as an ignored step.
 */
export function registerTests(suite: Suite, options: TestOptions = {}): void {
  addTests(ENTRY, suite, options);
}

if (isUnservedWorker()) {
  const serving = serve(
    { suites: [...Object.values(suites), ...TIMED_SUITES], knownBugsOf },
    Deno.args[1],
  );
  // Bundled into a script, this module is not the main one, and the script must not go on. Alone,
  // it must finish evaluating, since a user's suite imports it.
  if (!import.meta.main) await serving;
} else if (import.meta.main) {
  import("./cli/main.ts").then(({ main }) => main(ENTRY, Deno.args)).then(Deno.exit);
}
