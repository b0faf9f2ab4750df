/** The parent's handle on one worker process. */
import { type ChildProcess, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { Duplex } from "node:stream";
import { CHANNEL, type Message, type Requests, WORKER_FLAG } from "./protocol.ts";

/** How workers are started and watched. */
export interface Launch {
  /** The URL of clbench's `mod.ts`, or of its bundle. */
  entry: string;
  /** Seconds of silence after which a worker counts as hung. */
  timeout: number;
  /** Ends the worker. */
  signal?: AbortSignal;
  /** Deno's flags for finding a user's imports. Without them, no configuration is read. */
  flags?: readonly string[];
  /** Changes to the environment; undefined removes a variable. */
  env?: Readonly<Record<string, string | undefined>>;
}

/** Why a request got no answer. `refused` means that the worker threw an exception. */
export interface Mishap {
  ok: false;
  reason: "crash" | "timeout" | "refused" | "interrupted";
  message: string;
  /** The name of the exception, if it was refused. */
  name?: string;
  /** The last step that the worker announced. */
  step?: string;
}

/** How a request ended, and the end of what was printed meanwhile. */
export type Reply<T> = ({ ok: true; value: T } | Mishap) & { output: string };

/** Characters of a driver's output that are kept. */
const TAIL = 4096;
/** Characters of it that a message quotes. */
const LAST_WORDS = 200;
/** Milliseconds for a killed worker to go. Freeing many gigabytes takes a few seconds. */
const KILL_GRACE = 10_000;
/** Milliseconds for a worker to start, which a short timeout must not count as a hang. */
const START_GRACE = 10_000;
/** Milliseconds to wait for what follows a death: the last output, or the same signal to us. */
const AFTERMATH = 250;

/** Whether `promise` settles in time. */
function within(milliseconds: number, promise: Promise<unknown>): Promise<boolean> {
  const { promise: late, resolve } = Promise.withResolvers<boolean>();
  const timer = setTimeout(resolve, milliseconds, false);
  return Promise.race([promise.then(() => true), late]).finally(() => clearTimeout(timer));
}

function start({ entry, flags = ["--no-config"], env }: Launch): ChildProcess {
  const run = Deno.build.standalone ? [] : ["run", "--allow-all", "--quiet", ...flags, entry];
  const variables = Object.entries({ ...Deno.env.toObject(), NO_COLOR: "1", ...env });
  return spawn(Deno.execPath(), [...run, WORKER_FLAG], {
    stdio: ["pipe", "pipe", "pipe", "pipe"],
    env: Object.fromEntries(variables.filter(([, value]) => value !== undefined)),
  });
}

/** A worker that serves one request at a time. After a {@linkcode Mishap} it must be stopped. */
export class WorkerProcess implements AsyncDisposable {
  readonly #launch: Launch;
  readonly #child: ChildProcess;
  readonly #channel: Duplex;
  /** Resolves with how the process ended. */
  readonly #exited: Promise<string>;
  /** How it died, once its last words have been heard. */
  #death: string | undefined;
  #hear: (message: Message | { kind: "death" }) => void = () => {};
  #output = "";
  #started = false;
  #stopped: Promise<boolean> | undefined;

  constructor(launch: Launch) {
    this.#launch = launch;
    const child = this.#child = start(launch);
    this.#channel = child.stdio[CHANNEL] as Duplex;
    this.#exited = new Promise((resolve) => {
      child.on("error", (error) => resolve(`could not start (${error.message})`));
      child.on("exit", (code, signal) => {
        resolve(signal ? `was killed by ${signal}` : `exited with status ${code}`);
      });
    });
    const closed = new Promise((resolve) => child.on("close", resolve));
    this.#exited.then(async (how) => {
      if (this.#stopped) return;
      // Ctrl-C and schedulers signal every process at once, and that is no crash.
      await within(AFTERMATH, /SIGINT|SIGTERM/.test(how) ? new Promise(() => {}) : closed);
      this.#death = `the worker ${how}`;
      this.#hear({ kind: "death" });
    });
    for (const stream of [child.stdout, child.stderr]) {
      stream?.setEncoding("utf8").on("data", (text: string) => {
        this.#output = (this.#output + text.slice(-TAIL)).slice(-TAIL);
      });
    }
    // A broken pipe is always followed by the exit, which says more.
    const ignore = (): void => {};
    this.#channel.on("error", ignore);
    createInterface({ input: this.#channel }).on("error", ignore).on("line", (line) => {
      this.#started = true;
      try {
        this.#hear(JSON.parse(line));
      } catch {
        // Half a line, from a worker that died while writing it.
      }
    });
  }

  /** Sends a request, and waits for as long as the worker shows signs of life. */
  async ask<Name extends keyof Requests>(
    name: Name,
    request: Parameters<Requests[Name]>[0],
    { onStep, timeout = this.#launch.timeout }: { onStep?(name: string): void; timeout?: number } =
      {},
  ): Promise<Reply<ReturnType<Requests[Name]>>> {
    type Ending = { ok: true; value: ReturnType<Requests[Name]> } | Mishap;
    const { signal } = this.#launch;
    const { promise, resolve } = Promise.withResolvers<Ending>();
    let step: string | undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const end = (reason: Mishap["reason"], message: string, name?: string): void =>
      resolve({ ok: false, reason, message, name, step });
    const interrupt = (): void => end("interrupted", "interrupted");
    const listen = (): void => {
      clearTimeout(timer);
      const patience = Math.max(1000 * timeout, this.#started ? 0 : START_GRACE);
      timer = setTimeout(() => end("timeout", `the worker was silent for ${timeout} s`), patience);
    };
    this.#output = "";
    this.#hear = (message): void => {
      if (message.kind === "answer") return resolve({ ok: true, value: message.value as never });
      if (message.kind === "refusal") return end("refused", message.message, message.name);
      if (message.kind === "death") return end("crash", this.#death!);
      listen();
      if (message.name === undefined) return;
      step = message.name;
      onStep?.(step);
    };
    signal?.addEventListener("abort", interrupt);
    if (signal?.aborted) interrupt();
    listen();
    if (this.#death) end("crash", this.#death);
    else this.#channel.write(`${JSON.stringify([name, request])}\n`);

    const ending = await promise;
    this.#hear = (): void => {};
    clearTimeout(timer);
    signal?.removeEventListener("abort", interrupt);
    return { ...ending, output: this.#output.trim() };
  }

  /** Kills the worker. False if it does not go, as when it is stuck inside the kernel. */
  stop(): Promise<boolean> {
    return this.#stopped ??= (async () => {
      this.#child.kill("SIGKILL");
      const gone = await within(KILL_GRACE, this.#exited);
      for (const stream of this.#child.stdio) stream?.destroy();
      this.#child.unref();
      return gone;
    })();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
  }
}

/** A mishap in words, with the step and the end of what the driver printed. */
export function describeMishap(
  { reason, message, step, output }: Mishap & { output: string },
): string {
  if (reason === "refused") return message;
  const lastWords = (output.length > LAST_WORDS ? `…${output.slice(-LAST_WORDS)}` : output)
    .replaceAll("\n", " ");
  return `${message}${step ? ` during "${step}"` : ""}${lastWords && `: ${lastWords}`}`;
}
