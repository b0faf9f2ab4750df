import { ignoresSignal } from "../ffi/mod.ts";
import type { Installation } from "../runner/installation.ts";
import type { Arguments } from "./arguments.ts";

/** The exit statuses. */
export const EXIT = {
  ok: 0,
  unexpected: 1,
  badInput: 2,
  noDevice: 3,
  /** What `git bisect run` takes for a commit that cannot be tested. */
  untestable: 125,
  interrupted: 130,
  /** What a shell shows for any program that a closed pipe has ended. */
  closedPipe: 141,
} as const;

/** What a command is given. */
export interface Invocation {
  args: Arguments;
  installation: Installation;
}

/** Carries out a command, and returns the exit status. */
export type Command = (invocation: Invocation) => Promise<number>;

let ignoresHangUp = false;

/**
 * Under `nohup`, keeps ignoring SIGHUP. Call it before the event loop runs: Deno stops ignoring that signal
 * with its first listener of any kind, and adds one of its own after half a second.
 */
export function respectNohup(): void {
  const { state, partial } = Deno.permissions.querySync({ name: "ffi" });
  ignoresHangUp = state === "granted" && !partial && ignoresSignal("SIGHUP");
  if (ignoresHangUp) Deno.addSignalListener("SIGHUP", () => {});
}

/** The signals that ask a run to end. */
function endingSignals(): Deno.Signal[] {
  if (Deno.build.os === "windows") return ["SIGINT", "SIGBREAK"];
  const always: Deno.Signal[] = ["SIGINT", "SIGTERM", "SIGXCPU"];
  return ignoresHangUp ? always : [...always, "SIGHUP"];
}

/** Turns Ctrl-C and the like into an `AbortSignal`, while a command has workers to clean up after. */
export function interruption(): Disposable & { signal: AbortSignal } {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const names = endingSignals();
  for (const name of names) Deno.addSignalListener(name, abort);
  return {
    signal: controller.signal,
    [Symbol.dispose]: () => names.forEach((name) => Deno.removeSignalListener(name, abort)),
  };
}
