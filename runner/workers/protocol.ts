/**
 * What the parent and a worker say to each other. Requests are lines of JSON on the worker's standard
 * input; its messages are frames on its standard output.
 */
import type { DeviceIdentity } from "../../ffi/mod.ts";
import type { Attempt } from "../cases/execute.ts";
import type { Json } from "../../base/result.ts";
import type { Circumstances } from "../cases/session.ts";
import type { Settings } from "../cases/settings.ts";

/** The first argument of a process that is to be a worker. The second is the frames' token. */
export const WORKER_FLAG = "--internal-worker";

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

/** One try at one case. */
export interface RunRequest extends Pick<Circumstances, "ceiling" | "workers"> {
  id: string;
  module?: string;
  device: string;
  settings: Settings;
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
  cases(request: { module: string }): { id: string; parallel?: boolean }[];
  /** Run a case. */
  run(request: RunRequest): Attempt;
}

/** What a worker sends: any number of steps, then an answer or a refusal. */
export type Message =
  | { kind: "step"; name?: string }
  | { kind: "answer"; value: unknown }
  | { kind: "refusal"; name: string; message: string };
