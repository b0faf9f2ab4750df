/** `clbench kernel`: whether a user's kernel or the driver is at fault, and how fast the kernel is. */
import { join } from "node:path";
import { formatPercent, formatValue } from "../../base/format.ts";
import { type Findings, problemsIn, type Result } from "../../base/result.ts";
import type { Report } from "../../report/stored/report.ts";
import type { Installation } from "../../runner/installation.ts";
import type { PlannedTask } from "../../runner/planning/job.ts";
import { type OpenRun, openRun } from "../../runner/runs/run_cases.ts";
import { bugsTouching } from "../../suites/known/mod.ts";
import { suites } from "../../suites/mod.ts";
import { kernel } from "./cases.ts";
import { consultOclgrind, performWith, readEvidence } from "./evidence.ts";
import { type Judgement, KernelJudge } from "./judgement.ts";
import { dataDigests, kernelCommand, type KernelOptions, readKernelRequest } from "./options.ts";
import { type KernelRequest, observationFiles, withoutComments } from "./request.ts";

const BANDWIDTH = "bandwidth/global/read";

/** Runs one of a device's cases. */
type Perform = (id: string) => Promise<Result>;

/** The comparison with the reference, which has the wrong values and the reproducer. */
async function blameDriver(perform: Perform): Promise<Findings> {
  const result = await perform("kernel/compare");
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
async function timeKernel(perform: Perform, remark: string): Promise<Findings> {
  const timed = await perform("kernel/time");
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

function conclude({ blame, message }: Judgement, perform: Perform): Promise<Findings> {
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
  given: Omit<KernelRequest, "files">,
  folder: string,
): Promise<Result[]> {
  const devices = [...Map.groupBy(run.tasks, ({ target }) => target)].map((
    [{ identity }, tasks],
    index,
  ) => ({
    identity,
    request: { ...given, files: join(folder, `device${index}`) },
    task: (id: string): PlannedTask => tasks.find(({ entry }) => entry.id === id)!,
  }));
  const observed: Result[] = [];
  for (const { task, request } of devices) {
    observed.push(await performWith(run, task("kernel/observe"), request));
  }
  const evidence = devices.map(({ identity, request }, n) =>
    readEvidence(identity, observed[n], request.files)
  );
  const simulated = { ...given, files: join(folder, "oclgrind") };
  const { seed, timeout, signal } = options;
  const oclgrind = await consultOclgrind(
    installation,
    { seed, timeout, signal },
    simulated,
    folder,
  );
  const judge = new KernelJudge(given, oclgrind, evidence);
  const name = evidence.flatMap(({ builds }) => Object.values(builds)).at(0)?.name ?? "source";
  const subject = { name: `kernel/${name}`, inputs: [given, dataDigests(given)] };

  const results: Result[] = [];
  for (const [n, { identity, request, task }] of devices.entries()) {
    const { contents: reference } = oclgrind.reference
      ? observationFiles(simulated.files, "unoptimised")
      : observationFiles(request.files, "optimised");
    const findings = await conclude(
      judge.judge(evidence[n]),
      (id) => performWith(run, { ...task(id), subject }, { ...request, reference }),
    );
    const bugs = bugsTouching(identity, withoutComments(given.source));
    const { seconds, repeat } = observed[n];
    results.push({
      ...findings,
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
  await using cleanup = new AsyncDisposableStack();
  const folder = cleanup.adopt(
    Deno.makeTempDirSync({ prefix: "clbench-" }),
    (path) => Deno.remove(path, { recursive: true }),
  );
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
    results: await judgeDevices(installation, run, options, request, folder),
  };
}
