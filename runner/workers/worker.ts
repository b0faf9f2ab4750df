/** The worker's side: the only code of a run that loads a driver. */
import { InputError, messageOf } from "../../base/input.ts";
import { type Device, type DeviceIdentity, findDevice } from "../../ffi/mod.ts";
import { PacedCase, type Stop } from "../against/paced_case.ts";
import { type Attempt, execute } from "../cases/execute.ts";
import type { DriverBug } from "../cases/known_bugs.ts";
import type { Progress } from "../cases/progress.ts";
import { type AttemptOptions, Session } from "../cases/session.ts";
import type { Case, Suite } from "../cases/suite.ts";
import { listPlatforms, probe } from "../drivers/inventory.ts";
import { recordCallsTo } from "../reproducers/recorder.ts";
import { traceCallsTo, traceRemark } from "../reproducers/trace.ts";
import { writeFrames } from "./framing.ts";
import { encodeMessage, freeingChunks, messageDecoder } from "./messages.ts";
import {
  listingFor,
  type Message,
  OPENING,
  type Requests,
  type RunRequest,
  TRACE_VARIABLE,
  WORKER_FLAG,
} from "./protocol.ts";

type Handlers = {
  [Name in keyof Requests]: (
    ...request: Parameters<Requests[Name]>
  ) => ReturnType<Requests[Name]> | Promise<ReturnType<Requests[Name]>>;
};

/** The fewest milliseconds between heartbeats, since each one wakes the parent. */
const HEARTBEAT_INTERVAL = 100;

/**
 * Standard input ends when the parent does. A thread of its own reads it, because the main one may be
 * stuck in the driver just then, and kills the process group.
 */
const LISTENER = `
  try {
    for await (const chunk of Deno.stdin.readable) postMessage(chunk, [chunk.buffer]);
  } finally {
    Deno.kill(Deno.build.os === "windows" ? Deno.pid : 0, "SIGKILL");
  }`;

function isSuite(value: unknown): value is Suite {
  const { name, cases } = (value ?? {}) as Partial<Suite>;
  return typeof name === "string" && Array.isArray(cases);
}

async function importCases(module: string): Promise<Case[]> {
  // With its scheme written out, `deno publish` can see that no import map has a part in this.
  const exported = await import(`file:///${module.slice("file:///".length)}`);
  const suites = new Set(Object.values(exported).flat().filter(isSuite));
  if (suites.size === 0) throw new InputError("it exports no suite");
  return [...suites].flatMap(({ cases }) => cases);
}

/** The work that clbench brings along. */
export interface BuiltIn {
  suites: readonly Suite[];
  knownBugsOf(device: DeviceIdentity): readonly DriverBug[];
}

function handlers(
  { suites, knownBugsOf }: BuiltIn,
  onProgress: (progress: Progress) => void,
): Handlers {
  const step = (name: string): void => onProgress({ kind: "step", name });
  let session: Session | undefined;
  let paced: PacedCase | undefined;

  async function findCase({ id, module }: RunRequest): Promise<Case> {
    const cases = module ? await importCases(module) : suites.flatMap(({ cases }) => cases);
    const subject = cases.find((each) => each.id === id);
    if (!subject) throw new Error(`the suite no longer declares ${id}`);
    return subject;
  }

  function runCase(subject: Case, request: RunRequest & AttemptOptions): Promise<Attempt> {
    const { id, device, peers, settings, last, recording } = request;
    if (recording) recordCallsTo(recording.path);
    traceRemark(`case ${id}`);
    step(OPENING);
    const findBugs = (device: Device): readonly DriverBug[] =>
      knownBugsOf(device.identity()).map((bug) =>
        bug.id === recording?.bug ? { ...bug, explains: () => false } : bug
      );
    // A context of several devices serves one case only.
    let shared: Session | undefined;
    const open = (): Session =>
      peers?.length
        ? shared = new Session([device, ...peers].map(findDevice), findBugs)
        : session ??= new Session(device, findBugs);
    return execute(
      subject,
      () => open().open(id, settings, { ...request, prefersSmall: recording?.isSmall, onProgress }),
      { ...request, onProgress },
      () => {
        shared?.[Symbol.dispose]();
        if (last) session?.[Symbol.dispose]();
      },
    );
  }

  return {
    platforms: ({ everything = false }) => listPlatforms(everything, step),
    load({ library }): null {
      Deno.dlopen(library, {});
      return null;
    },
    probe: ({ device }) => probe(device, step),
    cases: async ({ module }) => (await importCases(module)).map(listingFor),
    prebuild({ source }): null {
      step("build ahead");
      session?.prebuild(source);
      return null;
    },
    exit: () => Deno.exit(),
    run: async (request) => await runCase(await findCase(request), request),
    async beginPaced({ figures, sizing, ...request }): Promise<Stop> {
      const { amounts = [], memory } = sizing ?? {};
      paced = new PacedCase();
      return await paced.begin(
        await findCase(request),
        figures,
        amounts,
        (check) => runCase(check, { ...request, amounts, memory }),
      );
    },
    resumePaced: ({ workload }) => paced!.resume(workload),
  };
}

/** Marks the process, since a user's suite may bring another copy of this module into it. */
const SERVING = Symbol.for("clbench.serving");

/** Whether this process was started as a worker, and nothing answers its requests yet. */
export function isUnservedWorker(): boolean {
  return Deno.args[0] === WORKER_FLAG && !(SERVING in globalThis);
}

/** Answers requests until it is killed. */
export function serve(builtIn: BuiltIn, token: string): Promise<never> {
  Reflect.set(globalThis, SERVING, true);
  // Under `--wrap`, a worker on Windows shares the console. Ctrl-C is for the parent to act on.
  if (Deno.build.os === "windows") {
    for (const signal of ["SIGINT", "SIGBREAK"] as const) Deno.addSignalListener(signal, () => {});
  }
  const send = (message: Message): void => {
    for (const part of encodeMessage(token, message)) {
      writeFrames(token, part, (frame) => Deno.stdout.writeSync(frame));
    }
  };
  let lastMessage = 0;
  const trace = Deno.env.get(TRACE_VARIABLE);
  if (trace) traceCallsTo(trace);
  const table = handlers(builtIn, (progress) => {
    if (progress.kind === "step") traceRemark(progress.name);
    if (progress.kind === "heartbeat" && performance.now() - lastMessage < HEARTBEAT_INTERVAL) {
      return;
    }
    lastMessage = performance.now();
    send(progress);
  });

  // An exception in a suite's timer or forgotten promise is the suite's error, not a driver's crash.
  const stray = Promise.withResolvers<never>();
  addEventListener("error", (event) => (event.preventDefault(), stray.reject(event.error)));
  addEventListener(
    "unhandledrejection",
    (event) => (event.preventDefault(), stray.reject(event.reason)),
  );

  const listener = new Worker(`data:text/javascript,${encodeURIComponent(LISTENER)}`, {
    type: "module",
  });
  // The parent waits for each answer, so requests never run together.
  const receive = messageDecoder(token, async (message) => {
    const [name, request] = message as [keyof Requests, never];
    try {
      const value = await Promise.race([table[name](request), stray.promise]);
      // One turn of the event loop, in which this request's forgotten promises are noticed.
      await Promise.race([new Promise((resolve) => setTimeout(resolve)), stray.promise]);
      send({ kind: "answer", value });
    } catch (error) {
      send({ kind: "refusal", name: (error as Error)?.name, message: messageOf(error) });
    }
  });
  listener.onmessage = ({ data }: MessageEvent<Uint8Array>): void => freeingChunks(receive)(data);
  return new Promise(() => {});
}
