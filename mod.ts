/**
 * Conformance checks and verified benchmarks for OpenCL devices. As the main module this is the
 * command line. Importing it loads no driver and needs no permission.
 *
 * @example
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
import { checkOptions } from "./base/options.ts";
import { respectNohup } from "./cli/command.ts";
import type { Report } from "./report/stored/report.ts";
import { addTests, type TestOptions } from "./runner/adapters/tests.ts";
import type { Suite } from "./runner/cases/suite.ts";
import type { Installation } from "./runner/installation.ts";
import type { RunOptions } from "./runner/planning/options.ts";
import { type Run, startRun } from "./runner/runs/run.ts";
import { runCases } from "./runner/runs/run_cases.ts";
import { isUnservedWorker, serve } from "./runner/workers/worker.ts";
import { knownBugsOf } from "./suites/known/mod.ts";
import { suites } from "./suites/mod.ts";
import { burnJob, type BurnOptions } from "./tools/burn/mod.ts";
import { fuzzJob, type FuzzOptions } from "./tools/fuzz/mod.ts";
import { captureProgram, judgeCapture, replayCorpus } from "./tools/app/mod.ts";
import type { AppOptions } from "./tools/app/options.ts";
import { checkKernelWith } from "./tools/kernel/mod.ts";
import type { KernelOptions } from "./tools/kernel/options.ts";
import { TOOL_SUITES } from "./tools/mod.ts";

export * from "./opencl.ts";
export * from "./report.ts";
export * from "./suite.ts";

export { type SuiteName, suites } from "./suites/mod.ts";
export { type BenchOptions, registerBenches } from "./runner/adapters/benches.ts";
export type { AgainstOptions } from "./runner/against/options.ts";
export type { Selection } from "./runner/planning/selection.ts";
export type { CaseOptions } from "./runner/cases/settings.ts";
export type { AppOptions, BurnOptions, FuzzOptions, KernelOptions, Run, RunOptions, TestOptions };

const INSTALLATION: Installation = {
  // Workers start this module. Only here is its URL right in a checkout, on JSR and in a bundle alike.
  entry: import.meta.url,
  suites: Object.values(suites),
  knownBugsOf,
};

/**
 * Runs cases in worker processes, so that a driver's crash or hang costs one result.
 *
 * @param options The command line's options, and a signal that ends the run.
 * @returns The run. Await it for the report, or iterate over it for each result.
 * @throws {InputError} If an option or a file is wrong.
 * @throws {NoDeviceError} If there is no device, or none that `device` names.
 *
 * @example
 * ```ts
 * import { isUnexpected, run, toMarkdown } from "@acme/clbench";
 *
 * const report = await run({ patterns: ["queue/events"], signal: AbortSignal.timeout(60_000) });
 * if (report.results.some(isUnexpected)) console.log(toMarkdown(report));
 * ```
 */
export function run(options: RunOptions = {}): Run {
  checkOptions(options, {
    patterns: true,
    skip: true,
    shard: true,
    subcase: true,
    device: true,
    level: true,
    seed: true,
    wide: true,
    memory: true,
    timeout: true,
    jobs: true,
    suites: true,
    expect: true,
    failOn: true,
    limits: true,
    against: true,
    threshold: true,
    duration: true,
    resume: true,
    onlyFailed: true,
    repeat: true,
    failFast: true,
    repro: true,
    trace: true,
    wrap: true,
    signal: true,
  });
  return startRun(INSTALLATION, options);
}

/**
 * Loads devices with verified work, all at once, and reports their errors, their rates over time and
 * their health.
 *
 * @param options Which devices, for how long, and with how much memory.
 * @throws {InputError} If an option or a file is wrong.
 * @throws {NoDeviceError} If there is no device, or none that `device` names.
 *
 * @example
 * ```ts
 * import { burn, hasFailed } from "@acme/clbench";
 *
 * const report = await burn({ duration: "1s", memory: "8MiB" });
 * console.log(hasFailed(report) ? "faulty" : "sound");
 * ```
 */
export async function burn(options: BurnOptions = {}): Promise<Report> {
  checkOptions(options, {
    device: true,
    duration: true,
    memory: true,
    seed: true,
    timeout: true,
    failFast: true,
    limits: true,
    expect: true,
    failOn: true,
    signal: true,
  });
  return await runCases(INSTALLATION, burnJob(options), {});
}

/**
 * Runs generated kernels for a time, and reduces those that a driver gets wrong; or replays a corpus of them.
 *
 * @param options Which devices, for how long, and where findings are kept.
 * @returns One result for each device, with a failed subcase for each distinct finding.
 * @throws {InputError} If an option or a file is wrong.
 * @throws {NoDeviceError} If there is no device, or none that `device` names.
 *
 * @example
 * ```ts
 * import { fuzz } from "@acme/clbench";
 *
 * const { results: [{ subcases }] } = await fuzz({ duration: "1s", without: ["barriers"] });
 * for (const { key, message } of subcases?.failed ?? []) console.log(key, message);
 * ```
 */
export async function fuzz(options: FuzzOptions = {}): Promise<Report> {
  checkOptions(options, {
    target: true,
    device: true,
    duration: true,
    seed: true,
    timeout: true,
    jobs: true,
    shard: true,
    resume: true,
    expect: true,
    failOn: true,
    signal: true,
    corpus: true,
    replay: true,
    without: true,
  });
  return await runCases(INSTALLATION, await fuzzJob(options), {});
}

/**
 * Runs your own kernel on each selected device and on Oclgrind, and says whose fault a wrong result is.
 *
 * @param options The file, the launch, the arguments and the devices.
 * @returns One result for each device: `pass` with its time, `fail` if the driver is at fault, `error` if the
 * kernel is, or `notrun` if the evidence does not decide.
 * @throws {InputError} If the file or an argument is wrong or missing.
 * @throws {NoDeviceError} If there is no device, or none that `device` names.
 *
 * @example
 * ```ts
 * import { checkKernel } from "@acme/clbench";
 * import assert from "node:assert/strict";
 *
 * const file = await Deno.makeTempFile({ suffix: ".cl" });
 * await Deno.writeTextFile(file, "kernel void first(global int *x) { x[0] = get_global_id(0); }");
 * const { results } = await checkKernel({ file, global: 64 });
 * assert.match(results[0].message!, /data race/);
 * await Deno.remove(file);
 * ```
 */
export async function checkKernel(options: KernelOptions): Promise<Report> {
  checkOptions(options, {
    file: true,
    name: true,
    global: true,
    local: true,
    offset: true,
    args: true,
    references: true,
    defines: true,
    flags: true,
    tolerance: true,
    duration: true,
    reduce: true,
    repro: true,
    device: true,
    seed: true,
    timeout: true,
    signal: true,
  });
  return await checkKernelWith(INSTALLATION, options);
}

/**
 * Runs a program, captures its launches, and judges each as {@linkcode checkKernel} does; or replays a corpus of them.
 *
 * @param options The program or the corpus, and further devices.
 * @returns A result `app/kernels/…` for each launch on each device, and `app/process` for the program itself.
 * @throws {InputError} If an option is wrong, the program cannot be started, or the corpus is damaged.
 * @throws {NoDeviceError} If there is no device, or none that `device` names.
 *
 * @example
 * ```ts
 * import { checkApp } from "@acme/clbench";
 * import assert from "node:assert/strict";
 *
 * const { results } = await checkApp({ command: ["true"] });
 * assert.match(results[0].message!, /0 launches; nothing was checked/);
 * ```
 */
export async function checkApp(options: AppOptions): Promise<Report> {
  checkOptions(options, {
    ...{ command: true, launches: true, memory: true, corpus: true, replay: true },
    ...{ patterns: true, skip: true, shard: true, expect: true, failOn: true },
    ...{ tolerance: true, repro: true, duration: true, reduce: true },
    ...{ against: true, threshold: true },
    ...{ device: true, seed: true, timeout: true, signal: true },
  });
  if (options.replay) return await replayCorpus(INSTALLATION, options, {});
  using capture = await captureProgram(
    INSTALLATION,
    options,
    options.signal ?? new AbortController().signal,
    {},
  );
  return await judgeCapture(INSTALLATION, capture, options, {});
}

/**
 * Calls `Deno.test` for each case of a suite, built in or your own: `registerTests(suites.half)`. An
 * unexpected result fails its test; a skip or an expected failure shows as an ignored step.
 *
 * @param suite A built-in suite, or one of your own.
 * @param options The device, the inputs and the expectations.
 */
export function registerTests(suite: Suite, options: TestOptions = {}): void {
  addTests(INSTALLATION, suite, options);
}

if (isUnservedWorker()) {
  const serving = serve(
    { suites: [...INSTALLATION.suites, ...TOOL_SUITES], knownBugsOf },
    Deno.args[1],
  );
  // Bundled into a script, this module is not the main one, and the script must not go on. Alone,
  // it must finish evaluating, since a user's suite imports it.
  if (!import.meta.main) await serving;
} else if (import.meta.main) {
  respectNohup();
  import("./cli/main.ts").then(({ main }) => main(INSTALLATION, Deno.args)).then(Deno.exit);
}
