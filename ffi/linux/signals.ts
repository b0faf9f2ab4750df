/** The process's signal handlers, which drivers built on LLVM replace with their own. */
import { constants } from "node:os";

/** The signals that programs listen to. Those of faults stay the driver's: PoCL needs SIGFPE. */
const LISTENED_TO = [
  "SIGHUP",
  "SIGINT",
  "SIGQUIT",
  "SIGTERM",
  "SIGUSR1",
  "SIGUSR2",
  "SIGPIPE",
  "SIGXCPU",
  "SIGXFSZ",
] as const;

type Signal = typeof LISTENED_TO[number];

/** A `struct sigaction`, with room to spare. Its first member is the handler. */
type Action = BigUint64Array<ArrayBuffer>;
const ACTION_WORDS = 32;
const SIG_IGN = 1n;

let call: ((signal: number, next: Action | null, current: Action | null) => number) | undefined;

/** Returns a signal's previous action, after setting the new action if one is given. */
function sigaction(signal: Signal, next: Action | null = null): Action {
  const current = new BigUint64Array(ACTION_WORDS);
  if (Deno.build.os === "windows") return current;
  call ??= Deno.dlopen(Deno.build.os === "darwin" ? "libSystem.B.dylib" : "libc.so.6", {
    sigaction: { parameters: ["i32", "buffer", "buffer"], result: "i32" },
  }).symbols.sigaction;
  call(constants.signals[signal], next, current);
  return current;
}

/** Whether the process ignores a signal, as it does SIGHUP under `nohup`. */
export function ignoresSignal(signal: Signal): boolean {
  return sigaction(signal)[0] === SIG_IGN;
}

/** Saves the handlers, and puts them back when it is disposed of. */
export function savedSignalHandlers(): Disposable {
  const saved = LISTENED_TO.map((signal) => sigaction(signal));
  return {
    [Symbol.dispose]: () => LISTENED_TO.forEach((signal, index) => sigaction(signal, saved[index])),
  };
}

/** Makes a call in which a driver may start its compiler, and puts the handlers back afterwards. */
export function keepingSignalHandlers<T>(driverCall: () => T): T {
  using _handlers = savedSignalHandlers();
  return driverCall();
}
