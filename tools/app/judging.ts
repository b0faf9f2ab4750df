/** Judging stored launches on a lab's devices, for a program that has just run and for a replay alike. */
import { formatFew } from "../../base/format.ts";
import type { Metric, Result } from "../../base/result.ts";
import { APP_KERNELS } from "../../report/analysis/app.ts";
import { toResult } from "../../report/stored/conversion.ts";
import type { Subject } from "../../runner/against/mod.ts";
import type { Target } from "../../runner/drivers/discovery.ts";
import { type Suite, suite } from "../../runner/mod.ts";
import { kernelNamesOf, recordOfBuild } from "../judge/build.ts";
import { type Observation, TIME } from "../judge/cases.ts";
import { ParsedProgram } from "../judge/front_end/mod.ts";
import type { Lab } from "../judge/lab.ts";
import type { Launch, LaunchArgument, LaunchProgram } from "../judge/launch.ts";
import { Judge, type Ruling } from "../judge/mod.ts";
import type { Parameter } from "../judge/parameter.ts";
import { resultOf } from "../judge/result.ts";
import { taskFor } from "../judge/workers.ts";
import type { Captured } from "./capture/programs.ts";
import type { Blobs } from "./corpus/blobs.ts";
import { loadLaunch, type StoredLaunch } from "./corpus/stored_launch.ts";
import { findDifferenceInProgram } from "./difference.ts";

/** One launch, and where it is judged. */
export interface AppCase {
  id: string;
  captured: Captured<StoredLaunch>;
  targets: readonly Target[];
  /** The device on which the program has just run it. */
  usedTarget?: Target;
  /** That device did not take it there either. */
  wasRefused?: boolean;
}

/** Says what each C program holds, in the lines that tell where the reproducers are. */
const withPrivacyNote = (reproducer: string | undefined, contents: string): string | undefined =>
  reproducer?.replace(/\.c \(.*/g, `$&. It holds the program's ${contents}`);

export const idOfLaunch = (key: string): string => `${APP_KERNELS}/${key}`;

/** A suite that only gives each id its place in a report. Its cases never reach a worker. */
export const placesFor = (ids: readonly string[]): Suite =>
  suite("app", ids.map((id) => ({ id: id.slice("app/".length) })));

/** A program passes a null pointer as no value or as zeros, and only the parameter tells that from local memory or a number. */
function resolveArgument(
  argument: LaunchArgument,
  parameter: Parameter,
): LaunchArgument | undefined {
  const isNull = argument.kind === "local" ||
    (argument.kind === "value" && !argument.bytes.some(Boolean));
  if (parameter.kind === "buffer" && (isNull || argument.kind === "null")) return { kind: "null" };
  return argument.kind === parameter.kind ? argument : undefined;
}

async function resolveArguments(
  lab: Lab,
  target: Target,
  launch: Launch,
): Promise<Captured<Launch>> {
  const described = await lab.traitsOf(target);
  const parsed = !described.problem && launch.program.kind === "source" &&
    await lab.frontEndFor(described.output)?.parse(launch.program.units);
  if (!(parsed instanceof ParsedProgram) || !parsed.kernelNames.includes(launch.kernel)) {
    return launch;
  }
  const { parameters } = parsed.factsOf(launch.kernel);
  if (parameters.length !== launch.args.length) {
    return { obstacle: "clang finds other parameters than the driver did" };
  }
  const args = parameters.map((parameter, n) => resolveArgument(launch.args[n], parameter));
  const unknown = parameters[args.indexOf(undefined)];
  return unknown
    ? {
      obstacle:
        `${unknown.declaration} is an object that has been released, or that an extension has made`,
    }
    : { ...launch, args: args as LaunchArgument[] };
}

/** Judges launches one after another, and puts each result into the lab's report. */
export class AppJudge {
  readonly #lab: Lab;
  readonly #blobs: Blobs;
  /** Each device and program whose build has been timed. A worker keeps it for further launches. */
  readonly #timedBuilds = new Set<string>();
  /** The milliseconds that each launch takes on the device that the program used, by its id. */
  readonly times: Map<string, number> = new Map();
  /** Under `--against`, the launches that are right on a device and on its baseline. */
  readonly subjects: Subject[] = [];

  constructor(lab: Lab, blobs: Blobs) {
    this.#lab = lab;
    this.#blobs = blobs;
  }

  #buildTime(target: Target, { program }: StoredLaunch, { buildSeconds }: Ruling): Metric[] {
    const key = JSON.stringify([target.identity.id, program]);
    if (buildSeconds === undefined || this.#timedBuilds.has(key)) return [];
    this.#timedBuilds.add(key);
    const value = 1000 * buildSeconds;
    // It is one sample, and drivers keep what they have built.
    return [{
      name: "build time",
      unit: "ms",
      better: "lower",
      value,
      samples: [value],
      settled: false,
    }];
  }

  /** Judges a launch that is right on a device on its baseline too. Returns why they cannot be compared, if so. */
  async #addSubject(
    { id, captured }: AppCase,
    target: Target,
    judge: Judge,
    { args }: Launch,
    own: Observation,
  ): Promise<string[] | undefined> {
    const { baselines, tasks } = this.#lab.run;
    if (!baselines) return undefined;
    const { judgement } = await judge.rule(baselines.of.get(target)!);
    if (judgement.blame !== "nobody" || !judgement.observation) {
      const why = judgement.blame === "driver" ? "its driver is at fault" : judgement.message;
      return [`not compared with the baseline: ${why}`];
    }
    const results = [...own.results, ...judgement.observation.results];
    const changed = [...results[0].keys()].filter((memory) => results.every((all) => all[memory]));
    this.subjects.push({
      planned: tasks.find((task) => task.target === target && task.entry.id === id)!,
      figures: ["time"],
      // The contents of a whole corpus need not fit the memory.
      task: () => {
        const { launch } = loadLaunch(this.#blobs, captured as StoredLaunch);
        return taskFor(target, TIME, { launch: { ...launch, args }, changed });
      },
    });
  }

  #unjudged(id: string, target: Target, obstacle: string): Promise<Result> {
    const judgement = {
      blame: "undecided" as const,
      message: `it cannot be captured: ${obstacle}`,
    };
    return resultOf(this.#lab, target, id, performance.now(), { judgement });
  }

  async *#resultsOf(appCase: AppCase): AsyncGenerator<Result> {
    const { id, captured, targets, usedTarget, wasRefused } = appCase;
    const lab = this.#lab;
    const { launch: given, recorded } = "obstacle" in captured
      ? { launch: captured, recorded: undefined }
      : loadLaunch(this.#blobs, captured);
    const launch = "obstacle" in given
      ? given
      : await resolveArguments(lab, usedTarget ?? targets[0], given);
    if ("obstacle" in launch) {
      for (const target of targets) yield await this.#unjudged(id, target, launch.obstacle);
      return;
    }
    const judge = new Judge(lab, launch, { recorded });
    for (const target of targets) {
      const start = performance.now();
      const ruling = await judge.rule(target);
      const { judgement } = ruling;
      const isUsed = target === usedTarget;
      const difference = isUsed && recorded &&
        await findDifferenceInProgram(ruling, launch, recorded.contents);
      const message =
        `${difference}. Another queue or the host may use its memory without waiting for it`;
      const result = await resultOf(
        lab,
        target,
        id,
        start,
        difference ? { ...ruling, judgement: { blame: "undecided", message } } : ruling,
      );
      const buildTime = this.#buildTime(target, captured as StoredLaunch, ruling);
      const observation = "observation" in judgement ? judgement.observation : undefined;
      if (isUsed && observation) this.times.set(id, 1000 * Math.min(...observation.seconds));
      const warnings = result.outcome === "pass" && observation &&
        await this.#addSubject(appCase, target, judge, launch, observation);
      yield {
        ...result,
        ...warnings && { warnings },
        // The program has shown that its own device can run a launch that it took.
        ...judgement.blame === "lacking" && (!isUsed || wasRefused) && { outcome: "skip" },
        ...difference && { details: { differsInProgram: true } },
        metrics: result.outcome === "pass" ? [...result.metrics, ...buildTime] : [],
        reproducer: withPrivacyNote(result.reproducer, "source and data"),
      };
    }
  }

  /** Builds a program alone. The result names its kernels. */
  async resultOfBuild(id: string, target: Target, program: LaunchProgram): Promise<Result> {
    const start = performance.now();
    this.#lab.observer.onProgress?.(`judging ${id}`);
    const kernels = formatFew(await kernelNamesOf(this.#lab, target, program), 3);
    const record = await recordOfBuild(this.#lab, target, program, id);
    const seconds = Math.round(performance.now() - start) / 1000;
    const result = toResult({ id, device: target.identity.id, seconds }, record);
    const reproducer = withPrivacyNote(result.reproducer, "source");
    return { ...result, details: { kernels }, reproducer };
  }

  async judgeAll(cases: readonly AppCase[]): Promise<void> {
    const lab = this.#lab;
    for (const [n, each] of cases.entries()) {
      if (lab.signal.aborted) return;
      lab.observer.onProgress?.(`judging ${n + 1} of ${cases.length}: ${each.id}`);
      for await (const result of this.#resultsOf(each)) lab.run.record(result);
    }
  }
}
