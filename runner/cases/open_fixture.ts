/** The fixture behind the interface that cases see. */
import { type Json, shareOfLimit, subcaseId } from "../../base/result.ts";
import type { Remarks } from "../../base/verdicts.ts";
import { type Context, type Device, drainForRelease, type Queue, rootOf } from "../../ffi/mod.ts";
import { calibrate } from "../measurements/calibrate.ts";
import type { Fixture } from "./fixture.ts";
import type { DriverBug } from "./known_bugs.ts";
import type { ProgramCache } from "./programs.ts";
import type { Progress } from "./progress.ts";
import { createRandom, type Random } from "./random.ts";
import { SubcaseFailures } from "./subcase_failures.ts";
import { Failure, Skip } from "./verdict.ts";

/** The notes, warnings and details that a case has added through its fixture. */
export interface FixtureRemarks extends Omit<Remarks, "metrics"> {
  step: string;
  notes: string[];
  warnings: string[];
  details: Record<string, Json>;
}

/** A fixture as the runner holds it. Disposing of it releases what was made through it. */
export interface OpenFixture extends Fixture, AsyncDisposable {
  readonly remarks: FixtureRemarks;
  /** Tests failures against the known bugs that can show here. */
  readonly failures: SubcaseFailures;
  /** Whether the case is being run for a reproducer. */
  readonly prefersSmall: boolean;
  /** What the parent has given the case through its channel. */
  readonly input: unknown;
  /** The names of the retried steps that have crashed earlier workers of the case. */
  readonly crashedSteps: readonly string[];
  /** What retried steps have given earlier workers of the case, by their names. */
  readonly stepResults: Readonly<Record<string, unknown>>;
  /** Sends the parent a message. */
  announce(progress: Progress): void;
  /** The fixture of a subcase. It shares this one's queue and remarks. */
  subcase(key: string): OpenFixture;
  /**
   * A fixture that begins as the case's did: with the same random stream, budget and calibrations. It has
   * its own scope and queue, so it can be opened after this one's end.
   */
  reopen(changes: Partial<Pick<CaseState, "id" | "amounts" | "onProgress">>): OpenFixture;
}

/** What stays the same throughout a case. */
export interface CaseState extends
  Pick<
    OpenFixture,
    "level" | "wide" | "seed" | "crashedSteps" | "stepResults" | "memory" | "prefersSmall" | "input"
  > {
  id: string;
  knownBugs: readonly DriverBug[];
  /** The case's scope. */
  context: Context;
  queue: Queue;
  programs: ProgramCache;
  remarks: FixtureRemarks;
  /** Answers for `calibrate` that are already known, in order. New ones are added. */
  amounts: number[];
  onProgress?(progress: Progress): void;
}

/** The reason to skip a case that builds a kernel. Only the embedded profile may lack a compiler. */
export function needsCompiler(device: Device): string | false {
  return device.embedded && !device.info("compilerAvailable") && "the device has no compiler";
}

/** The error that a chain of failed clean-ups began with. The later ones only follow from it. */
function firstError(error: unknown): unknown {
  return error instanceof SuppressedError ? firstError(error.suppressed) : error;
}

/** A fixture that makes its objects in `context`, and releases that at its end. */
export function openFixture(
  state: CaseState,
  context: Context,
  random: Random,
  key: string = "",
): OpenFixture {
  const { queue, level, wide, seed, crashedSteps, memory, programs, remarks, amounts, onProgress } =
    state;
  const { device } = context;
  const cleanups = new AsyncDisposableStack();
  cleanups.use(context);
  let calibrations = 0;

  function step(name?: string): void {
    // A timer that outlives its case must not keep the next one from timing out.
    if (state.context.released) return;
    remarks.step = name ?? remarks.step;
    onProgress?.(name === undefined ? { kind: "heartbeat" } : { kind: "step", name });
  }
  function timed(work: () => void): number {
    step();
    const start = performance.now();
    work();
    state.context.drain();
    return (performance.now() - start) / 1000;
  }
  return {
    device,
    context,
    queue,
    level,
    wide,
    seed,
    crashedSteps,
    stepResults: state.stepResults,
    prefersSmall: state.prefersSmall,
    input: state.input,
    failures: new SubcaseFailures(state.knownBugs, subcaseId(state.id, key)),
    memory,
    random,
    remarks,
    step,
    kernel(source, name, flags = "") {
      const current = remarks.step;
      const kernel = programs.kernel(source, name, flags, () => {
        const lacking = needsCompiler(device);
        if (lacking) throw new Skip(lacking);
        step(`build ${name}`);
      });
      if (remarks.step !== current) step(current);
      return kernel;
    },
    calibrate: (range, work) =>
      amounts[calibrations++] ??= calibrate(range, (amount) => timed(() => work(amount))),
    note: (text) => void remarks.notes.push(String(text)),
    warn(text): void {
      if (!remarks.warnings.includes(String(text))) remarks.warnings.push(String(text));
    },
    record: (details) => void Object.assign(remarks.details, JSON.parse(JSON.stringify(details))),
    accuracy(found): void {
      const kept = remarks.accuracy;
      if (!kept || shareOfLimit(found) > shareOfLimit(kept)) remarks.accuracy = found;
    },
    timeline: (spans) => void (remarks.timeline = spans),
    chart: (chart) => void (remarks.charts ??= []).push(chart),
    subcase: (key) =>
      openFixture({ ...state, amounts: [] }, context.scope(), random.fork(key), key),
    reopen(changes): OpenFixture {
      const scope = rootOf(context).scope();
      const next = { ...state, ...changes, context: scope, queue: scope.createQueue() };
      return openFixture(next, scope, createRandom(seed, next.id));
    },
    announce: (progress) => onProgress?.(progress),
    defer: (cleanup) => cleanups.defer(async () => void await cleanup()),
    skip(reason): never {
      throw new Skip(reason);
    },
    fail(message, mismatches): never {
      throw new Failure(message, mismatches);
    },
    async [Symbol.asyncDispose](): Promise<void> {
      if (!state.context.released) cleanups.defer(() => drainForRelease(state.context));
      try {
        await cleanups.disposeAsync();
      } catch (error) {
        throw firstError(error);
      }
    },
  };
}
