/** The worker's side: the only code of a run that loads a driver. */
import { readSync, writeFileSync } from "node:fs";
import { execute } from "./execute.ts";
import { InputError, messageOf } from "./input.ts";
import { listPlatforms, probe } from "./inventory.ts";
import { CHANNEL, type Message, type Requests } from "./protocol.ts";
import { Session } from "./session.ts";
import type { Case, Suite } from "./suite.ts";

type Handlers = {
  [Name in keyof Requests]: (
    ...request: Parameters<Requests[Name]>
  ) => ReturnType<Requests[Name]> | Promise<ReturnType<Requests[Name]>>;
};

/** Signs of life are thinned to this many milliseconds, since each one wakes the parent. */
const HEARTBEAT = 100;

/**
 * Standard input is never written to, so it ends only when the parent does. It is watched from a
 * thread of its own, because the main one may be stuck in the driver.
 */
const WATCHDOG = `
  try { await Deno.stdin.read(new Uint8Array(1)); } finally { Deno.kill(Deno.pid, "SIGKILL"); }`;

function send(message: Message): void {
  writeFileSync(CHANNEL, `${JSON.stringify(message)}\n`);
}

let lastStep = 0;

function step(name?: string): void {
  if (name === undefined && performance.now() - lastStep < HEARTBEAT) return;
  lastStep = performance.now();
  send({ kind: "step", name });
}

/** The parent waits for each answer, so a read never runs into the next request. */
function receive(): string | undefined {
  const [chunk, decoder] = [new Uint8Array(4096), new TextDecoder()];
  let line = "";
  while (!line.endsWith("\n")) {
    const count = readSync(CHANNEL, chunk);
    if (count === 0) return undefined;
    line += decoder.decode(chunk.subarray(0, count), { stream: true });
  }
  return line;
}

function isSuite(value: unknown): value is Suite {
  const { name, cases } = (value ?? {}) as Partial<Suite>;
  return typeof name === "string" && Array.isArray(cases);
}

async function casesOf(module: string): Promise<Case[]> {
  const suites = new Set(Object.values(await import(module)).flat().filter(isSuite));
  if (suites.size === 0) throw new InputError("it exports no suite");
  return [...suites].flatMap(({ cases }) => cases);
}

function handlers(builtIn: readonly Suite[]): Handlers {
  let session: Session | undefined;
  return {
    platforms: ({ everything = false }) => listPlatforms(everything, step),
    load({ library }): null {
      Deno.dlopen(library, {});
      return null;
    },
    probe({ device }): null {
      probe(device, step);
      return null;
    },
    cases: async ({ module }) => (await casesOf(module)).map(({ id }) => id),
    async run({ id, module, device, settings, last }): Promise<ReturnType<Requests["run"]>> {
      const cases = module ? await casesOf(module) : builtIn.flatMap(({ cases }) => cases);
      const subject = cases.find((each) => each.id === id);
      if (!subject) throw new Error(`the suite no longer declares ${id}`);
      step("open the device");
      return await execute(subject, () => {
        const t = (session ??= new Session(device)).open(id, settings, { onStep: step });
        t.step("set-up");
        return t;
      }, () => last && session?.[Symbol.dispose]());
    },
  };
}

/** Answers requests until the parent has no more. */
export async function serve(builtIn: readonly Suite[]): Promise<void> {
  new Worker(`data:text/javascript,${encodeURIComponent(WATCHDOG)}`, { type: "module" });
  // An exception in a suite's timer or forgotten promise is the suite's error, not a driver's crash.
  const stray = Promise.withResolvers<never>();
  const catchStray = (event: globalThis.Event): void => {
    event.preventDefault();
    stray.reject(
      event instanceof ErrorEvent ? event.error : (event as PromiseRejectionEvent).reason,
    );
  };
  addEventListener("error", catchStray);
  addEventListener("unhandledrejection", catchStray);

  const table = handlers(builtIn);
  for (let line = receive(); line !== undefined; line = receive()) {
    const [name, request] = JSON.parse(line) as [keyof Requests, never];
    try {
      const value = await Promise.race([table[name](request), stray.promise]);
      // One turn of the event loop, in which this request's forgotten promises are noticed.
      await Promise.race([new Promise((resolve) => setTimeout(resolve)), stray.promise]);
      send({ kind: "answer", value });
    } catch (error) {
      send({ kind: "refusal", name: (error as Error)?.name, message: messageOf(error) });
    }
  }
}
