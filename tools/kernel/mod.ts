/** `clbench kernel`: whether a user's kernel or the driver is at fault, and how fast the kernel is. */
import { formatPercent, formatValue } from "../../base/format.ts";
import { problemsIn, type Result } from "../../base/result.ts";
import type { ResultHeading } from "../../report/stored/conversion.ts";
import type { Report } from "../../report/stored/report.ts";
import type { Channel } from "../../runner/cases/channel.ts";
import type { Target } from "../../runner/drivers/discovery.ts";
import type { Installation } from "../../runner/installation.ts";
import type { PlannedTask } from "../../runner/planning/job.ts";
import { type OpenRun, openRun } from "../../runner/runs/run_cases.ts";
import { bugsTouching } from "../../suites/known/mod.ts";
import { suites } from "../../suites/mod.ts";
import { COMPARE, kernel, OBSERVE, TIME } from "./cases.ts";
import { consultOclgrind, observeOn, performTask } from "./evidence.ts";
import { type Judgement, KernelJudge } from "./judgement.ts";
import { dataDigests, kernelCommand, type KernelOptions, readKernelRequest } from "./options.ts";
import { type CheckedRequest, type KernelRequest, withoutComments } from "./request.ts";

const BANDWIDTH = "bandwidth/global/read";

/** A device's result, before it is given the kernel's name. */
type Conclusion = Omit<Result, keyof ResultHeading>;

/** Runs a case on the device that is being judged: one of the kernel's, or its bandwidth. */
type Perform = (which: Channel<CheckedRequest> | typeof BANDWIDTH) => Promise<Result>;

/** Shows the driver's fault by running `kernel/compare`, which gives the wrong values and the reproducer. */
async function blameDriver(perform: Perform): Promise<Conclusion> {
  const result = await perform(COMPARE);
  const [first, ...others] = problemsIn(result);
  if (!first) {
    return {
      outcome: "notrun",
      message:
        "the evidence does not decide whose fault it is: it went wrong once, and then no more",
      metrics: [],
    };
  }
  const cure = first.key === "unoptimised"
    ? "only with -cl-opt-disable"
    : others.length > 0
    ? "-cl-opt-disable does not cure it"
    : "-cl-opt-disable cures it";
  const message =
    `the driver is at fault, since Oclgrind finds no fault in the kernel: ${first.message}; ${cure}`;
  return {
    ...result,
    message,
    subcases: undefined,
    mismatches: first.mismatches,
    reproducer: first.reproducer,
  };
}

/** The kernel's time, beside the bandwidth of its device. */
async function timeKernel(perform: Perform, remark: string): Promise<Conclusion> {
  const timed = await perform(TIME);
  const [, throughput] = timed.metrics;
  if (!throughput) return timed.outcome === "pass" ? { ...timed, message: remark } : timed;
  const { metrics: [bandwidth] } = await perform(BANDWIDTH);
  if (!bandwidth) return { ...timed, message: remark };
  const share = `${formatPercent(throughput.value / bandwidth.value)} of the ${
    formatValue(bandwidth.value, "GB/s")
  } that the device can read`;
  return {
    ...timed,
    message: `${remark}. Its throughput is ${share}`,
    metrics: [...timed.metrics, { ...bandwidth, name: "bandwidth of the device" }],
  };
}

function conclude({ blame, message }: Judgement, perform: Perform): Promise<Conclusion> {
  if (blame === "driver") return blameDriver(perform);
  if (blame === "nobody") return timeKernel(perform, message);
  return Promise.resolve({
    outcome: blame === "kernel" ? "error" : "notrun",
    message,
    metrics: [],
  });
}

/** Observes the kernel on each device of a run, judges each, and returns one result for each. */
async function judgeDevices(
  installation: Installation,
  run: OpenRun,
  options: KernelOptions,
  request: KernelRequest,
): Promise<Result[]> {
  const findTask = (id: string, target: Target): PlannedTask =>
    run.tasks.find((task) => task.entry.id === id && task.target === target)!;
  const devices = [];
  for (const target of new Set(run.tasks.map(({ target }) => target))) {
    devices.push({ target, ...await observeOn(run, findTask(OBSERVE.caseId, target), request) });
  }
  const { seed, timeout, signal } = options;
  const oclgrind = await consultOclgrind(installation, { seed, timeout, signal }, request);
  const judge = new KernelJudge(request, oclgrind, devices.map(({ evidence }) => evidence));
  const [observation] = devices.flatMap(({ evidence }) => Object.values(evidence.builds));
  const name = `kernel/${observation?.name ?? "source"}`;
  const subject = { name, inputs: [request, await dataDigests(request)] };

  const results: Result[] = [];
  for (const { target, evidence, result: { seconds, repeat } } of devices) {
    const perform: Perform = (which) => {
      if (which === BANDWIDTH) return performTask(run, { ...findTask(which, target), subject });
      const { contents: reference } = oclgrind.reference ?? evidence.builds.optimised!;
      const task = { ...findTask(which.caseId, target), subject };
      return performTask(run, task, which.connect({ ...request, reference }));
    };
    const conclusion = await conclude(judge.judge(evidence), perform);
    const { identity } = target;
    const bugs = bugsTouching(identity, withoutComments(request.source));
    results.push({
      ...conclusion,
      id: subject.name,
      device: identity.id,
      seconds,
      repeat,
      bugs: bugs.length > 0 ? bugs : undefined,
    });
  }
  return results;
}

/** Checks a kernel on the selected devices. */
export async function checkKernelWith(
  installation: Installation,
  options: KernelOptions,
): Promise<Report> {
  const request = await readKernelRequest(options);
  const { device, seed, timeout, signal } = options;
  using cleanup = new DisposableStack();
  const repro = options.repro ?? Deno.makeTempDirSync({ prefix: "clbench-reproducers-" });
  cleanup.defer(() => {
    if (!options.repro && Deno.readDirSync(repro).next().done) Deno.removeSync(repro);
  });
  const job = { device, seed, timeout, signal, repro, command: kernelCommand(options) };
  await using run = await openRun(installation, {
    ...job,
    builtIn: [kernel, suites.bandwidth],
    patterns: ["kernel", BANDWIDTH],
  }, {});
  return {
    ...run.report,
    results: await judgeDevices(installation, run, options, request),
  };
}
