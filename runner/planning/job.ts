/** What a job gives the runner, and what the runner gives back to it while it runs. */
import type { CampaignState, Result } from "../../base/result.ts";
import type { Verdict } from "../../base/verdicts.ts";
import type { Expectations } from "../../report/expectations/mod.ts";
import type { Connection } from "../cases/channel.ts";
import type { Suite } from "../cases/suite.ts";
import type { Target } from "../drivers/discovery.ts";
import type { Installation } from "../installation.ts";
import type { WorkerOptions } from "../workers/process.ts";
import type { Supervision, Task } from "../workers/turn.ts";
import type { RunOptions } from "./options.ts";

/** A run of other cases than the usual ones, such as a burn. */
export interface JobOptions extends RunOptions {
  /** The built-in suites to select from. Default: those of `clbench run`. */
  builtIn?: readonly Suite[];
  /** Changes to the workers' environment. */
  env?: WorkerOptions["env"];
  /** The words after `clbench` that run the job again, without `--device` and `--seed`. Default: those of `run`. */
  command?: readonly string[];
  /** The input of its cases. */
  connection?: Connection;
  /** The state with which a fuzzing campaign begins. */
  campaign?: CampaignState;
  /** Begins the triage of a stream's failures on one device. */
  triage?(context: StreamContext): Promise<Triage | undefined>;
  /** The time budget of each timed case. */
  seconds?: number;
  /** Selects the devices in place of `device`. */
  chooseTargets?(all: readonly Target[]): Target[];
  /** A kind of device, or none, stands for all that its driver has rather than for the first. */
  takesAllOfAKind?: boolean;
}

/** What a case was run on, where its id does not say, as with a user's kernel. */
export interface Subject {
  /** It stands for the case's id in the names of reproducers. */
  name: string;
  /** Plain data that differs between two subjects, and is the same when one is run again. */
  inputs: unknown;
}

/** A task of a run. */
export interface PlannedTask extends Task {
  /** The index of its result in the report. */
  slot: number;
  /** The `--device` that names its device and any that it runs with, whatever other drivers are loaded. */
  deviceSpec: string;
}

/** What the results of one run are made with. */
export interface RunContext {
  installation: Installation;
  options: JobOptions;
  expectations: Expectations;
  supervision: Supervision;
  /** Makes the run fail, since a file that it was asked for could not be written. */
  onWriteFailure(message: string): void;
}

/** A stream on one device, as its triage sees it. */
export interface StreamContext extends RunContext {
  task: PlannedTask;
  /** Its result in the report, from which a resumed run goes on. */
  saved: Result;
  /** How many workers there are on all devices together. */
  workers: number;
}

/** Turns the many failures of a stream into a few findings. It takes over those of the saved result. */
export interface Triage {
  /** The input of the next slice, and a function that queues each failure of that slice. */
  beginSlice(): { connection: Connection; enqueue(problem: Verdict): void };
  /** Works through the queue, until it is empty or the run is stopped. Several calls share the work. */
  drain(onChange: () => void): Promise<void>;
  /** The findings, and every failure that is not yet part of one. */
  failures(): Verdict[];
  /** What a resumed run needs to go on with the queue. */
  unreduced(): CampaignState["unreduced"];
}
