/** Running a kernel on devices and on Oclgrind, and gathering the evidence for its judge. */
import { formatNumber } from "../../base/format.ts";
import { InputError } from "../../base/input.ts";
import { problemsIn, type Result } from "../../base/result.ts";
import { NoDeviceError } from "../../ffi/mod.ts";
import { deviceLabel } from "../../report/stored/report.ts";
import type { Connection } from "../../runner/cases/channel.ts";
import { isolate } from "../../runner/drivers/icd.ts";
import { findOclgrind, parseKernelFaults } from "../../runner/drivers/oclgrind.ts";
import type { Installation } from "../../runner/installation.ts";
import type { JobOptions, PlannedTask } from "../../runner/planning/job.ts";
import { type OpenRun, openRun } from "../../runner/runs/run_cases.ts";
import { bugsTouching } from "../../suites/known/mod.ts";
import { kernel, OBSERVE } from "./cases.ts";
import type { DeviceEvidence, OclgrindEvidence } from "./judgement.ts";
import { type KernelRequest, withoutComments } from "./request.ts";

/** Beyond this many work-items Oclgrind would take minutes, so it runs only the first and the last group. */
const MOST_SIMULATED = 2 ** 18;

const NOT_INSTALLED =
  "Oclgrind is not installed. It would find races, bad accesses and unset values in the kernel, and give a reference for its results";

/** Runs one task, and returns its result. The worker is kept for further tasks. */
export async function performTask(
  run: OpenRun,
  task: PlannedTask,
  connection?: Connection,
): Promise<Result> {
  await run.perform([{ ...task, connection, last: false }]);
  return run.report.results[task.slot];
}

/** Runs a device's task `kernel/observe`. Throws an {@linkcode InputError} if the arguments do not fit the kernel. */
export async function observeOn(
  run: OpenRun,
  task: PlannedTask,
  request: KernelRequest,
): Promise<{ result: Result; evidence: DeviceEvidence }> {
  const builds: DeviceEvidence["builds"] = {};
  let badInput: string | undefined;
  let buildLog: string | undefined;
  const connection = OBSERVE.connect(request, (output) => {
    if (output.kind === "observation") builds[output.observation.build] = output.observation;
    if (output.kind === "badInput") badInput = output.message;
    if (output.kind === "buildError") buildLog = output.log;
  });
  const result = await performTask(run, { ...task, isPreliminary: true }, connection);
  if (badInput) throw new InputError(badInput);
  const { identity } = task.target;
  const [problem] = problemsIn(result);
  const evidence = {
    label: deviceLabel(identity),
    platform: identity.platform,
    builds,
    problem: problem &&
      { message: problem.message, buildLog, isCrash: /crash|timeout/.test(problem.outcome) },
  };
  return { result, evidence };
}

/** Oclgrind's log. Throws if the disk is full, since Oclgrind then drops its reports silently. */
function readLog(path: string): string {
  Deno.writeTextFileSync(path, "\n", { append: true });
  return Deno.readTextFileSync(path);
}

/** Runs the kernel on Oclgrind with its checks on. It is built unoptimised, since Oclgrind lacks instructions that its optimiser makes. */
export async function consultOclgrind(
  installation: Installation,
  options: JobOptions,
  request: KernelRequest,
): Promise<OclgrindEvidence> {
  const absent = { faults: [], hasBuilt: false, bugs: [] };
  const library = findOclgrind();
  if (!library) return { ...absent, limitation: NOT_INSTALLED };
  using alone = isolate({ source: "oclgrind", library });
  using cleanup = new DisposableStack();
  const log = cleanup.adopt(Deno.makeTempFileSync({ prefix: "clbench-" }), Deno.removeSync);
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
    const { evidence } = await observeOn(run, task, { ...request, isSimulated: true });
    const { builds, problem } = evidence;
    const limitation = problem
      ? `Oclgrind could not check the kernel: ${problem.message.split("\n")[0]}`
      : isPartial
      ? `Oclgrind has checked only the first and the last group, as it does beyond ${
        formatNumber(MOST_SIMULATED)
      } work-items`
      : undefined;
    return {
      faults: parseKernelFaults(readLog(log)),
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
