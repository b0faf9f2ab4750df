import type { Arguments } from "./arguments.ts";

/** The exit statuses. */
export const EXIT = {
  ok: 0,
  unexpected: 1,
  badInput: 2,
  noDevice: 3,
  interrupted: 130,
  /** What a shell shows for any program that a closed pipe has ended. */
  closedPipe: 141,
} as const;

/** What a command is given. */
export interface Invocation {
  args: Arguments;
  /** The URL of the main module, which workers start too. */
  entry: string;
}

/** Carries out a command, and returns the exit status. */
export type Command = (invocation: Invocation) => Promise<number>;

/** Turns Ctrl-C and SIGTERM into a signal, for as long as a command has workers to clean up after. */
export function interruption(): Disposable & { signal: AbortSignal } {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const names: Deno.Signal[] = ["SIGINT", Deno.build.os === "windows" ? "SIGBREAK" : "SIGTERM"];
  for (const name of names) Deno.addSignalListener(name, abort);
  return {
    signal: controller.signal,
    [Symbol.dispose]: () => names.forEach((name) => Deno.removeSignalListener(name, abort)),
  };
}
