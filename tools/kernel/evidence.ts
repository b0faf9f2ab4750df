/** Running a kernel on devices and on Oclgrind, and gathering what they did. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { formatNumber } from "../../base/format.ts";
import { InputError } from "../../base/input.ts";
import { problemsIn, type Result } from "../../base/result.ts";
import { type DeviceIdentity, NoDeviceError } from "../../ffi/mod.ts";
import { deviceLabel } from "../../report/stored/report.ts";
import { isolate } from "../../runner/drivers/icd.ts";
import { findOclgrind, parseKernelFaults } from "../../runner/drivers/oclgrind.ts";
import type { Installation } from "../../runner/installation.ts";
import type { JobOptions, PlannedTask } from "../../runner/planning/job.ts";
import { type OpenRun, openRun } from "../../runner/runs/run_cases.ts";
import { bugsTouching } from "../../suites/known/mod.ts";
import { kernel } from "./cases.ts";
import type { DeviceEvidence, FinishedBuild, OclgrindEvidence } from "./judgement.ts";
import {
  type Build,
  BUILDS,
  type KernelRequest,
  observationFiles,
  withoutComments,
} from "./request.ts";

/** Beyond this many work-items Oclgrind would take minutes, so it runs only the first and the last group. */
const MOST_SIMULATED = 2 ** 18;

const NOT_INSTALLED =
  "Oclgrind is not installed. It would find races, bad accesses and unset values in the kernel, and give a reference for its results";

/** Runs one task with some parameters, and returns its result. */
export async function performWith(
  run: OpenRun,
  task: PlannedTask,
  parameters: KernelRequest,
): Promise<Result> {
  await run.perform([{
    ...task,
    parameters,
    last: false,
    isPreliminary: task.entry.id === "kernel/observe",
  }]);
  const result = run.report.results[task.slot];
  if (result.details?.badInput) throw new InputError(String(result.details.badInput));
  return result;
}

function readBuild(prefix: string, build: Build): FinishedBuild | undefined {
  const { summary, contents, nudged } = observationFiles(prefix, build);
  if (!existsSync(summary)) return undefined;
  return {
    ...JSON.parse(Deno.readTextFileSync(summary)),
    contents: Deno.readFileSync(contents),
    nudged: existsSync(nudged) ? Deno.readFileSync(nudged) : undefined,
  };
}

/** What a device has done, from the result of `kernel/observe` and the files that begin with `prefix`. */
export function readEvidence(
  device: DeviceIdentity,
  result: Result,
  prefix: string,
): DeviceEvidence {
  const [problem] = problemsIn(result);
  return {
    label: deviceLabel(device),
    platform: device.platform,
    builds: Object.fromEntries(
      BUILDS.map((build) => [build, readBuild(prefix, build)]).filter(([, found]) => found),
    ),
    problem: problem && {
      message: problem.message,
      buildLog: result.details?.buildLog as string | undefined,
      isCrash: /crash|timeout/.test(problem.outcome),
    },
  };
}

/** Runs the kernel on Oclgrind with its checks on. It is built unoptimised, since Oclgrind lacks instructions that its optimiser makes. */
export async function consultOclgrind(
  installation: Installation,
  options: JobOptions,
  request: KernelRequest,
  folder: string,
): Promise<OclgrindEvidence> {
  const absent = { faults: [], hasBuilt: false, bugs: [] };
  const library = findOclgrind();
  if (!library) return { ...absent, limitation: NOT_INSTALLED };
  using alone = isolate({ source: "oclgrind", library });
  const log = join(folder, "oclgrind.log");
  const isPartial = request.global.reduce((product, side) => product * side) > MOST_SIMULATED;
  const env = {
    ...alone.env,
    CLBENCH_LIBRARY: undefined,
    OCLGRIND_LOG: log,
    OCLGRIND_DATA_RACES: "1",
    OCLGRIND_UNINITIALIZED: "1",
    OCLGRIND_QUICK: isPartial ? "1" : undefined,
    OCLGRIND_GLOBAL_MEM_SIZE: String(2 ** 32),
    OCLGRIND_LOCAL_MEM_SIZE: String(2 ** 20),
  };
  try {
    await using run = await openRun(installation, {
      ...options,
      builtIn: [kernel],
      patterns: ["kernel/observe/unoptimised"],
      device: "all",
      env,
    }, {});
    const [task] = run.tasks;
    const result = await performWith(run, task, { ...request, isSimulated: true });
    const { builds, problem } = readEvidence(task.target.identity, result, request.files);
    const limitation = problem
      ? `Oclgrind could not check the kernel: ${problem.message.split("\n")[0]}`
      : isPartial
      ? `Oclgrind has checked only the first and the last group, as it does beyond ${
        formatNumber(MOST_SIMULATED)
      } work-items`
      : undefined;
    return {
      faults: existsSync(log) ? parseKernelFaults(Deno.readTextFileSync(log)) : [],
      reference: limitation ? undefined : builds.unoptimised,
      limitation,
      hasBuilt: problem?.buildLog === undefined,
      bugs: bugsTouching(task.target.identity, withoutComments(request.source)).map(({ id }) => id),
    };
  } catch (error) {
    if (!(error instanceof NoDeviceError)) throw error;
    return { ...absent, limitation: "Oclgrind is installed, but does not load" };
  }
}
