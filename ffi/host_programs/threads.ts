/** The two threads that help to run host programs: one is the program's second thread, and one serves its callbacks. */
import type { Extension } from "../bindings/extensions.ts";
import { libraryName } from "../bindings/library.ts";
import { SYMBOLS } from "../bindings/symbols.ts";
import { Thread, type ThreadLink } from "../threads/thread.ts";
import { type BoundFunction, type Frame, type Interpreter, interpreter } from "./interpreter.ts";
import type { Callback, Statement } from "./program.ts";

interface Setup {
  library: string;
  symbols: Deno.ForeignLibraryInterface;
  /** The thread stores the addresses of its two native callbacks here. */
  entryPoints: BigUint64Array<SharedArrayBuffer>;
}

/** Statements to perform now, or else the callbacks to serve from now on. */
export interface Request {
  frame: Frame;
  extensions: Record<string, Extension>;
  statements?: Statement[];
  callbacks?: Callback[];
}

/** It is passed as text, so it uses nothing from outside itself. */
function threadMain(
  { library, symbols, entryPoints }: Setup,
  { port, acknowledge }: ThreadLink,
  interpret: typeof interpreter,
): void {
  const core = Deno.dlopen(library, symbols).symbols as Record<string, BoundFunction["call"]>;
  let served: { run: Interpreter; firstId: number; callbacks: Callback[] } | undefined;

  function bind({ address, definition, dropped }: Extension): BoundFunction {
    const pointer = Deno.UnsafePointer.create<Deno.ForeignFunction>(address)!;
    const kept = <T>(list: readonly T[]): T[] => list.filter((_, n) => n !== dropped);
    const { parameters, result } = definition;
    const native = new Deno.UnsafeFnPointer<Deno.ForeignFunction>(pointer, {
      parameters: kept(parameters),
      result,
    });
    return {
      call: (...args) => (native.call as BoundFunction["call"]).apply(native, kept(args)),
      parameters: parameters as string[],
    };
  }

  port.on("message", ({ frame, extensions, statements, callbacks }: Request) => {
    const run = interpret(frame, {
      lookUp: (name) =>
        name in extensions ? bind(extensions[name]) : {
          call: core[name],
          parameters: (symbols[name] as Deno.ForeignFunction).parameters as string[],
        },
    });
    if (callbacks) served = { run, firstId: frame.firstId, callbacks };
    acknowledge();
    if (statements) run.performOnSecondThread(statements);
  });

  function onCallback(object: bigint, status: number, id: bigint): void {
    const callback = served?.callbacks[Number(id) - served.firstId];
    if (callback) served!.run.performCallback(callback, object, status);
  }
  // They are never closed, so a driver can safely call one late, or twice.
  const { threadSafe } = Deno.UnsafeCallback;
  const made = [
    threadSafe({ parameters: ["u64", "i32", "u64"] as const, result: "void" }, onCallback),
    threadSafe(
      { parameters: ["u64", "u64"], result: "void" },
      (object, id) => onCallback(object, 0, id),
    ),
  ];
  entryPoints.set(made.map(({ pointer }) => Deno.UnsafePointer.value(pointer)));
}

export interface ProgramThread {
  thread: Thread<Request>;
  entryPoints: Frame["entryPoints"];
}

const threads: Partial<Record<"second" | "callbacks", ProgramThread>> = {};

function start(): ProgramThread {
  const entryPoints = new BigUint64Array(new SharedArrayBuffer(16));
  const setup: Setup = { library: libraryName(), symbols: SYMBOLS, entryPoints };
  const thread = new Thread<Request>(threadMain, setup, interpreter);
  return { thread, entryPoints: { event: entryPoints[0], destructor: entryPoints[1] } };
}

/** One of the threads, which is started at its first use. */
export const programThread = (role: keyof typeof threads): ProgramThread =>
  threads[role] ??= start();
