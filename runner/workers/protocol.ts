/**
 * What the parent and a worker say to each other. Requests go to the worker's standard input, and its
 * messages come in frames on its standard output. `messages.ts` encodes both.
 */
import type { Json } from "../../base/result.ts";
import type { DeviceIdentity } from "../../ffi/mod.ts";
import type { Sizing, Stop } from "../against/paced_case.ts";
import type { BuiltInCase } from "../cases/built_in.ts";
import type { Attempt } from "../cases/execute.ts";
import type { Progress } from "../cases/progress.ts";
import type { AttemptOptions } from "../cases/session.ts";
import type { Settings } from "../cases/settings.ts";
import type { SubcaseSelection } from "../cases/subcases.ts";

/** The first argument of a process that is to be a worker. The second is the frames' token. */
export const WORKER_FLAG = "--internal-worker";

/** The environment variable that names the file to which a worker adds its OpenCL calls. */
export const TRACE_VARIABLE = "CLBENCH_TRACE";

/** A platform and its devices. */
export interface PlatformListing {
  name: string;
  version: string;
  devices: (DeviceIdentity & {
    info?: Record<string, Json>;
    /** The most workers that the device can bear, if it sets a limit. */
    mostWorkers?: number;
  })[];
  /** Why the devices could not be listed. */
  error?: string;
}

/** What the parent needs to know of a case. */
export type CaseListing =
  & Pick<
    BuiltInCase,
    | "id"
    | "alias"
    | "group"
    | "description"
    | "specification"
    | "parallel"
    | "affinity"
    | "timed"
    | "devices"
  >
  & { hasSubcases: boolean };

/** One attempt at one case. */
export interface RunRequest
  extends
    Omit<AttemptOptions, "amounts" | "memory" | "prefersSmall" | "onProgress">,
    Omit<SubcaseSelection, "onProgress"> {
  id: string;
  module?: string;
  device: string;
  /** Further devices for the case's context. */
  peers?: readonly string[];
  settings: Settings;
  /** Record the calls in a file, and perhaps run the case in its smallest form. The known bug `bug` then counts as new, so that its wrong value is the one shown. It needs a fresh worker. */
  recording?: { path: string; isSmall: boolean; bug?: string };
  /** Release the context afterwards, so that a crash in that is seen too. */
  last: boolean;
}

/** Each request, by name: what is sent and what is answered. */
export interface Requests {
  /** List the platforms; `everything` adds every device query. */
  platforms(request: { everything?: boolean }): PlatformListing[];
  /** Load a shared library, to see whether it can be. */
  load(request: { library: string }): null;
  /** Run a tiny kernel, if the device has a compiler. */
  probe(request: { device: string }): { compiled: boolean };
  /** The cases of a user's module. */
  cases(request: { module: string }): CaseListing[];
  /** Run a case. */
  run(request: RunRequest): Attempt;
  /** Set a measurement up for some of its figures, and stop before its first sample. */
  beginPaced(request: RunRequest & { figures: readonly string[]; sizing?: Sizing }): Stop;
  /** Have that measurement take one sample of a workload or, without one, go on. */
  resumePaced(request: { workload?: number }): Stop;
  /** Build a program on the device that is open, only for the sake of the driver's cache. */
  prebuild(request: { source: string }): null;
  /** End the process in good order. It is never answered. */
  exit(request: Record<string, never>): never;
}

/** What a worker sends: any amount of progress, then an answer or a refusal. */
export type Message =
  | Progress
  | { kind: "answer"; value: unknown }
  | { kind: "refusal"; name: string; message: string };

/** The step of a run's request that comes before the case's own code. */
export const OPENING = "open the device";

/** A case without its code. */
export function listingFor(subject: BuiltInCase): CaseListing {
  const { id, alias, group, description, specification, parallel, affinity, timed } = subject;
  const { devices, subcases } = subject;
  const hasSubcases = subcases !== undefined;
  return {
    id,
    alias,
    group,
    description,
    specification,
    parallel,
    affinity,
    timed,
    devices,
    hasSubcases,
  };
}
