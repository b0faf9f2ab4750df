/** Running a program with the capture library in it. Its input, its output and its signals stay its own. */
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../../base/input.ts";
import { describeFileError } from "../../../report/stored/files.ts";
import { findIcds } from "../../../runner/drivers/icd.ts";
import { CALLS } from "./library.ts";
import type { Recording } from "./recording.ts";
import type { BusyThread, State } from "./state.ts";

/** How a program has ended. */
export interface Ending {
  /** As a shell gives it: 128 and the signal's number for a program that was killed. */
  status: number;
  signal?: string;
  seconds: number;
  /** The OpenCL call that it was in. */
  call?: string;
  /** The counter of the build that this call worked on, or 0. */
  build?: number;
  /** The seconds for which that call had lasted, if clbench or the user ended the program in it. */
  hungFor?: number;
  /** It was asked to end. */
  wasStopped: boolean;
  /** A child process was still running. */
  isOutlived: boolean;
}

/** How a program is run. */
export interface ProgramOptions {
  command: readonly string[];
  library: string;
  folder: string;
  /** The most seconds for one OpenCL call. */
  timeout: number;
  /** Asks the program to end. */
  stop: AbortSignal;
  onWarning?(text: string): void;
}

/** A binary cannot be judged, so these libraries are told to build from source, unless the user says otherwise. */
const WITHOUT_CACHES = { PYOPENCL_NO_CACHE: "1", OPENCV_OPENCL_CACHE_ENABLE: "false" };
const POLL_MILLISECONDS = 10;
const SETTLING_MILLISECONDS = 100;
/** The seconds of one call after which the user is told, and after which a program that is stopped counts as hung. */
const SUSPICIOUS = { warning: 60, hang: 10 };
/** The milliseconds that a program has to end by itself, as after the terminal's own Ctrl-C; and then after SIGTERM. */
const GRACE = 3000;

function start(
  { command: [program, ...args], library, folder }: ProgramOptions,
): Deno.ChildProcess {
  const env = {
    ...WITHOUT_CACHES,
    ...Deno.env.toObject(),
    LD_PRELOAD: [library, Deno.env.get("LD_PRELOAD") ?? ""].filter(Boolean).join(":"),
    CLBENCH_CAPTURE: folder,
    CLBENCH_DRIVERS: findIcds().map((icd) => icd.library).join("\n"),
  };
  try {
    return new Deno.Command(program, {
      args,
      env,
      stdin: "inherit",
      stdout: "inherit",
      stderr: "inherit",
    }).spawn();
  } catch (error) {
    const reason = error instanceof Deno.errors.NotFound
      ? "there is no such program"
      : describeFileError(error);
    throw new InputError(`cannot run ${program}: ${reason}`);
  }
}

/** Tells how long the oldest OpenCL call has lasted, while no other call begins or ends. */
class CallWatch {
  thread: BusyThread | undefined;
  #calls = "";
  #since = 0;

  /** Returns the seconds so far. */
  update(busy: readonly BusyThread[]): number {
    const living = busy.filter(({ process }) => existsSync(`/proc/${process}`));
    const calls = living.map(({ identity }) => identity).join();
    if (calls !== this.#calls) [this.#calls, this.#since] = [calls, performance.now()];
    this.thread = living[0];
    return this.thread ? (performance.now() - this.#since) / 1000 : 0;
  }
}

/** A child holds no lock between its `exec` and loading the library, and may itself be about to end. */
async function hasLivingChild(state: State): Promise<boolean> {
  await sleep(SETTLING_MILLISECONDS);
  return state.isInUse;
}

/** Runs the program to its end, and keeps `recording` up to date. */
export async function runProgram(options: ProgramOptions, recording: Recording): Promise<Ending> {
  const { timeout, stop, onWarning } = options;
  const began = performance.now();
  const child = start(options);
  let status: Deno.CommandStatus | undefined;
  const ended = child.status.then((value) => status = value);
  const watch = new CallWatch();
  const signals: Deno.Signal[] = ["SIGTERM", "SIGKILL"];
  let hung: Pick<Ending, "call" | "build" | "hungFor"> | undefined;
  let stoppedAt: number | undefined;
  let hasWarned = false;
  try {
    while (!status) {
      const seconds = watch.update(recording.state.busyThreads);
      const isOverdue = seconds > timeout;
      if (isOverdue || (stop.aborted && !stoppedAt && seconds > SUSPICIOUS.hang)) {
        hung ??= { call: CALLS[watch.thread!.call], build: watch.thread!.build, hungFor: seconds };
      }
      if (seconds > SUSPICIOUS.warning && !hasWarned) {
        hasWarned = true;
        onWarning?.(
          `the program has been in ${
            CALLS[watch.thread!.call]
          } for a minute; Ctrl-C ends it and judges what it has launched`,
        );
      }
      if (isOverdue) Deno.kill(watch.thread!.process, "SIGKILL");
      if (
        stop.aborted && performance.now() > (stoppedAt ??= performance.now()) + GRACE &&
        signals.length > 0
      ) {
        child.kill(signals.shift());
        stoppedAt = performance.now();
      }
      await recording.update();
      await Promise.race([ended, sleep(POLL_MILLISECONDS)]);
    }
  } finally {
    // Even if the capture has failed, the program is not cut short.
    await ended;
  }
  const seconds = (performance.now() - began) / 1000;
  const isOutlived = await hasLivingChild(recording.state);
  await recording.update({ hasEnded: true });
  const { code, signal } = status;
  const [busy] = code > 128 ? recording.state.busyThreads : [];
  return {
    status: code,
    signal: signal ?? undefined,
    seconds,
    call: busy && CALLS[busy.call],
    build: busy?.build,
    ...hung,
    wasStopped: stop.aborted,
    isOutlived,
  };
}
