/** The parent's handle on one worker process. */
import { InputError } from "../../base/input.ts";
import { quotedForWindows } from "../../base/shell.ts";
import type { Progress } from "../cases/progress.ts";
import type { Membership } from "./crowd.ts";
import { describeExit } from "./exit_status.ts";
import { frameDecoder } from "./framing.ts";
import { encodeMessage, freeingChunks, messageDecoder } from "./messages.ts";
import { type Message, type Requests, WORKER_FLAG } from "./protocol.ts";
import { SilenceTimer } from "./silence.ts";

/** How workers are started and watched. */
export interface WorkerOptions {
  /** The URL of clbench's `mod.ts`, or of its bundle. */
  entry: string;
  /** Seconds of silence after which a worker counts as hung. */
  timeout: number;
  /** Ends the worker. */
  signal?: AbortSignal;
  /** Deno's flags for finding a user's imports. Without them, no configuration is read. */
  flags?: readonly string[];
  /** A shell command to start the worker under, such as `valgrind`. */
  wrap?: string;
  /** Hears all that the worker prints. */
  onOutput?(text: string): void;
  /** Changes to the environment; undefined removes a variable. */
  env?: Readonly<Record<string, string | undefined>>;
}

/**
 * Why a request got no answer. `refused` means that the worker threw an exception, and `unstarted` that
 * the command that wraps it ended without running it.
 */
export interface WorkerFailure {
  ok: false;
  reason: "crash" | "timeout" | "refused" | "unstarted" | "interrupted";
  message: string;
  /** The name of the exception, if it was refused. */
  name?: string;
  /** The signal that killed it, or that stands for its exception on Windows. */
  signal?: string;
  /** The last step that the worker announced. */
  step?: string;
}

/** How a request ended, and the end of what was printed meanwhile. */
export type Reply<T> = ({ ok: true; value: T } | WorkerFailure) & { output: string };

/** Characters of a driver's output that are kept. */
const TAIL = 4096;
/** Characters of it that a message quotes. */
const LAST_WORDS = 200;
/** Milliseconds for a killed worker to go. Freeing many gigabytes takes a few seconds. */
const KILL_GRACE = 10_000;
/** Milliseconds for a worker to start, which a short timeout must not count as a hang. */
const START_GRACE = 10_000;
/**
 * Milliseconds to wait after a worker's death, for its last output or for the same signal to reach
 * this process.
 */
const AFTERMATH = 250;

/** A case may start a run of its own, but runs that are nested more deeply are a loop. */
const DEEPEST_NESTING = 2;

/** Whether `promise` settles in time. */
function within(milliseconds: number, promise: Promise<unknown>): Promise<boolean> {
  const { promise: late, resolve } = Promise.withResolvers<boolean>();
  const timer = setTimeout(resolve, milliseconds, false);
  return Promise.race([promise.then(() => true), late]).finally(() => clearTimeout(timer));
}

const IS_WINDOWS = Deno.build.os === "windows";

/** The variable that holds the worker's command line for cmd, which would misread a percent sign in it. */
const WRAPPED_COMMAND = "CLBENCH_WRAPPED_COMMAND";

/** The system's shell, running `wrap` with a worker's command after it. */
function wrapped(wrap: string, command: readonly string[]): { words: string[]; env?: object } {
  if (!IS_WINDOWS) return { words: ["sh", "-c", `exec env ${wrap} "$@"`, "--wrap", ...command] };
  return {
    words: ["cmd", "/d", "/s", "/c", `"${wrap} %${WRAPPED_COMMAND}%"`],
    env: { [WRAPPED_COMMAND]: command.map(quotedForWindows).join(" ") },
  };
}

function start(
  { entry, flags = ["--no-config"], env, wrap }: WorkerOptions,
  token: string,
): Deno.ChildProcess {
  const run = Deno.build.standalone ? [] : ["run", "--allow-all", "--quiet", ...flags, entry];
  const depth = Number(Deno.env.get("CLBENCH_DEPTH") ?? 0) + 1;
  if (depth > DEEPEST_NESTING) {
    throw new InputError("workers start workers without end; does a suite's module call run()?");
  }
  const command = [Deno.execPath(), ...run, WORKER_FLAG, token];
  const { words: [program, ...args], env: forShell } = wrap
    ? wrapped(wrap, command)
    : { words: command };
  const own = { NO_COLOR: "1", CLBENCH_DEPTH: String(depth), ...forShell };
  const variables = Object.entries({ ...Deno.env.toObject(), ...own, ...env });
  return new Deno.Command(program, {
    args,
    windowsRawArguments: !!wrap,
    // In a process group of its own, it does not get the terminal's Ctrl-C, and can be killed together with
    // whatever the driver has forked. But a cmd without a console would give its child a new one, and no pipes.
    detached: !(IS_WINDOWS && wrap),
    clearEnv: true,
    env: Object.fromEntries(variables.filter(([, value]) => value !== undefined)),
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

/** A worker that serves one request at a time. After a {@linkcode WorkerFailure} it must be stopped. */
export class WorkerProcess implements AsyncDisposable {
  /** Once it has been stopped: how the command that wraps it failed, if it did. */
  wrapperFailure: string | undefined;
  readonly #token = `@${crypto.randomUUID()}`;
  readonly #launch: WorkerOptions;
  readonly #child: Deno.ChildProcess;
  readonly #requests: WritableStreamDefaultWriter<Uint8Array>;
  /** Stops the reading of its output, which a process that the driver started may keep open. */
  readonly #stopReading = new AbortController();
  readonly #drained: Promise<unknown>;
  /** How it died, once its last words have been heard. */
  #death: Pick<WorkerFailure, "message" | "signal"> | undefined;
  #onMessage: (message: Message | { kind: "death" }) => void = () => {};
  #output = "";
  #started = false;
  #answered = false;
  #stopped: Promise<boolean> | undefined;

  constructor(launch: WorkerOptions) {
    const token = this.#token;
    this.#launch = launch;
    this.#child = start(launch, token);
    this.#requests = this.#child.stdin.getWriter();
    const receive = messageDecoder(token, (message) => {
      this.#started = true;
      this.#onMessage(message as Message);
    });
    this.#drained = Promise.allSettled([
      this.#read(this.#child.stdout, frameDecoder(token, receive, this.#outputKeeper())),
      this.#read(this.#child.stderr, this.#outputKeeper()),
    ]);
    this.#child.status.then((status) => this.#onExit(status));
  }

  /** A function that takes what the driver prints on one stream. */
  #outputKeeper(): (bytes: Uint8Array) => void {
    const decoder = new TextDecoder();
    return (bytes) => {
      const text = decoder.decode(bytes, { stream: true });
      if (text) this.#launch.onOutput?.(text);
      this.#output = (this.#output + text.slice(-TAIL)).slice(-TAIL);
    };
  }

  #read(stream: ReadableStream<Uint8Array>, take: (bytes: Uint8Array) => void): Promise<void> {
    const write = freeingChunks(take);
    return stream.pipeTo(new WritableStream({ write }), { signal: this.#stopReading.signal });
  }

  async #onExit(status: Deno.CommandStatus): Promise<void> {
    if (this.#stopped) return;
    const { description, signal } = describeExit(status);
    // A scheduler signals every process of a job at once, and that is no crash. Nor is the exit of a wrapper
    // that has caught the signal.
    const ours = signal ? /^SIG(INT|TERM|HUP|XCPU)$/.test(signal) : this.#launch.wrap;
    await within(AFTERMATH, ours ? new Promise(() => {}) : this.#drained);
    this.#death = { message: `the worker ${description}`, ...signal && { signal } };
    this.#onMessage({ kind: "death" });
  }

  /** Sends a request, and waits for as long as the worker shows signs of life, or `member`'s crowd may starve it. */
  async ask<Name extends keyof Requests>(
    name: Name,
    request: Parameters<Requests[Name]>[0],
    { onProgress, member }: { onProgress?(progress: Progress): void; member?: Membership } = {},
  ): Promise<Reply<ReturnType<Requests[Name]>>> {
    type Ending = { ok: true; value: ReturnType<Requests[Name]> } | WorkerFailure;
    const { signal, timeout: usual, wrap } = this.#launch;
    const usualLimit = { seconds: usual, factor: 1, isFinal: false };
    let limit = usualLimit;
    const timeout = (): number => limit.seconds * limit.factor;
    const { promise, resolve } = Promise.withResolvers<Ending>();
    let step: string | undefined;
    const end = (reason: WorkerFailure["reason"], message: string, name?: string): void =>
      resolve({ ok: false, reason, message, name, step });
    const crash = (): void =>
      wrap && !this.#started
        ? end("unstarted", `--wrap ${wrap} did not start a worker`)
        : resolve({ ok: false, reason: "crash", ...this.#death!, step });
    const interrupt = (): void => end("interrupted", "interrupted");
    using silence = new SilenceTimer(
      () => end("timeout", `the worker was silent for ${timeout()} s`),
      member,
    );
    const listen = (): void =>
      silence.restart(Math.max(1000 * timeout(), this.#started ? 0 : START_GRACE), limit.isFinal);
    this.#output = "";
    this.#onMessage = (message): void => {
      if (message.kind === "answer") return resolve({ ok: true, value: message.value as never });
      if (message.kind === "refusal") return end("refused", message.message, message.name);
      if (message.kind === "death") return crash();
      // Under a wrapper such as valgrind, nothing takes no time.
      if (message.kind === "timeout" && !wrap) {
        limit = {
          seconds: Math.min(usual, message.seconds),
          factor: 1,
          isFinal: !!message.isFinal,
        };
      }
      if (message.kind === "longerTimeout") limit = { ...limit, factor: message.factor };
      if (message.kind === "verdict") limit = usualLimit;
      listen();
      if (message.kind === "step") step = message.name ?? step;
      onProgress?.(message);
    };
    signal?.addEventListener("abort", interrupt);
    if (signal?.aborted) interrupt();
    listen();
    if (this.#death) crash();
    this.#send(name, request);

    const ending = await promise;
    this.#answered = ending.ok;
    this.#onMessage = (): void => {};
    signal?.removeEventListener("abort", interrupt);
    return { ...ending, output: this.#output.trim() };
  }

  #send(name: keyof Requests, request: unknown): void {
    for (const part of encodeMessage(this.#token, [name, request])) {
      // A broken pipe is followed by the exit, which says more.
      this.#requests.write(part).catch(() => {});
    }
  }

  /** Kills the worker. False if it does not go, as when it is stuck inside the kernel. */
  stop(): Promise<boolean> {
    return this.#stopped ??= (async () => {
      // A wrapper such as a profiler does its work when the process ends by itself.
      if (this.#launch.wrap && this.#answered) {
        this.#send("exit", {});
        const { status } = this.#child;
        const code = await within(KILL_GRACE, Promise.all([status, this.#drained])) &&
          (await status).code;
        if (code) this.wrapperFailure = `--wrap ${this.#launch.wrap} exited with status ${code}`;
      }
      try {
        Deno.kill(IS_WINDOWS ? this.#child.pid : -this.#child.pid, "SIGKILL");
      } catch {
        // It has ended already.
      }
      const gone = await within(KILL_GRACE, this.#child.status);
      this.#stopReading.abort();
      await Promise.allSettled([this.#requests.abort(), this.#drained]);
      this.#child.unref();
      return gone;
    })();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
  }
}

/** A failure in words, with the step and the end of what the driver printed. */
export function describeFailure(
  { reason, message, step, output }: WorkerFailure & { output: string },
): string {
  if (reason === "refused") return message;
  const lastWords = (output.length > LAST_WORDS ? `…${output.slice(-LAST_WORDS)}` : output)
    .replaceAll("\n", " ");
  return `${message}${step ? ` during "${step}"` : ""}${lastWords && `: ${lastWords}`}`;
}
