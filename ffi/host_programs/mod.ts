/** Running a host program. Nothing is checked on the way: a wrong argument can crash the process. */
import { CL } from "../bindings/constants.ts";
import { type Extension, extensionFunction, findExtension } from "../bindings/extensions.ts";
import { opencl, requireSymbol } from "../bindings/library.ts";
import { notifyListeners } from "../bindings/listeners.ts";
import { EXTENSION_SYMBOLS, SYMBOLS } from "../bindings/symbols.ts";
import { parameterMissingFrom } from "../commands/command_buffer.ts";
import type { Device } from "../devices/device.ts";
import { addressOf as handleOf, type Handled } from "../unchecked.ts";
import { addressOf } from "../values/addresses.ts";
import { type BoundFunction, type Frame, interpreter, type Stop } from "./interpreter.ts";
import {
  type CallStatement,
  type HostProgram,
  paintedBytes,
  type Statement,
  type Variable,
} from "./program.ts";
import { programThread } from "./threads.ts";

export * from "./program.ts";

/** A program's variables, after it has run. */
export interface HostRun {
  /** Why it ended early, if it did. Its objects are then left behind. */
  stop: Stop | undefined;
  valueOf(variable: Variable): bigint;
  bytesOf(array: Variable): Uint8Array;
}

export const PAGE = 4096;
/** A driver may destroy a buffer some time after its release, and use its host array until then. */
const KEPT_RUNS = 32;
const recentMemory: Uint8Array[] = [];
/** The memory of runs that ended early. Their commands may never end. */
const abandonedMemory: Uint8Array[] = [];
let nextId = 1;

type ExtensionName = keyof typeof EXTENSION_SYMBOLS;
export const isExtension = (name: string): name is ExtensionName => name in EXTENSION_SYMBOLS;

/** The calls among some statements, with those of their loops and their thread. */
export function callsIn(statements: readonly Statement[]): CallStatement[] {
  return statements.flatMap((each) =>
    "statements" in each ? callsIn(each.statements) : each.do === "call" ? each : []
  );
}

function lookUp(device: Device, name: string): BoundFunction {
  if (!isExtension(name)) {
    const core = name as keyof typeof SYMBOLS;
    return { call: requireSymbol(core), parameters: SYMBOLS[core].parameters } as BoundFunction;
  }
  const call = extensionFunction(device.platform, name, parameterMissingFrom(device, name));
  return {
    call: call ?? (() => CL.INVALID_OPERATION),
    ...EXTENSION_SYMBOLS[name],
  } as BoundFunction;
}

function send(
  role: "second" | "callbacks",
  device: Device,
  frame: Frame,
  work: { statements: Statement[] } | Pick<HostProgram, "callbacks">,
): void {
  const statements = "statements" in work
    ? work.statements
    : work.callbacks.flatMap(({ statements }) => statements);
  const extensions: Record<string, Extension> = {};
  for (const name of new Set(callsIn(statements).map(({ name }) => name))) {
    notifyListeners({ kind: "callOnThread", name });
    if (!isExtension(name)) continue;
    extensions[name] = findExtension(device.platform, name, parameterMissingFrom(device, name))!;
  }
  programThread(role).thread.send({ frame, extensions, ...work });
}

function openFrame({ variables, size, callbacks }: HostProgram): Frame {
  const shared = new SharedArrayBuffer(size + PAGE);
  const misalignment = Number(addressOf(new Uint8Array(shared)) % BigInt(PAGE));
  const memory = new Uint8Array(shared, PAGE - misalignment, size);
  for (const { offset, length, seed } of variables) {
    if (seed !== undefined) memory.set(paintedBytes(seed, length!), offset);
  }
  nextId += callbacks.length;
  return {
    memory,
    counters: new Int32Array(new SharedArrayBuffer(32)),
    culprit: new Uint8Array(new SharedArrayBuffer(64)),
    entryPoints: callbacks.length > 0
      ? programThread("callbacks").entryPoints
      : { event: 0n, destructor: 0n },
    firstId: nextId - callbacks.length,
  };
}

/** Runs a program on a device's platform. The variables that `given` names begin with those handles. */
export function runHostProgram(
  program: HostProgram,
  device: Device,
  given: Readonly<Record<string, Handled>>,
): HostRun {
  const { variables, statements, callbacks, userEvents } = program;
  // Half a program could leave commands waiting for ever.
  const everyStatement = [...statements, ...callbacks.flatMap(({ statements }) => statements)];
  for (const { name } of callsIn(everyStatement)) {
    if (!isExtension(name)) requireSymbol(name as keyof typeof SYMBOLS);
  }
  const frame = openFrame(program);
  const functions = new Map<string, BoundFunction>();
  const run = interpreter(frame, {
    lookUp: (name) => functions.get(name) ?? functions.set(name, lookUp(device, name)).get(name)!,
    startThread: (statements) => send("second", device, frame, { statements }),
  });
  for (const variable of variables) {
    if (Object.hasOwn(given, variable.name)) run.store(variable, handleOf(given[variable.name]));
  }
  if (callbacks.length > 0) send("callbacks", device, frame, { callbacks });
  run.perform(statements);

  const stop = run.stopped();
  (stop ? abandonedMemory : recentMemory).push(frame.memory);
  if (recentMemory.length > KEPT_RUNS) recentMemory.shift();
  // No user event is pending during a release, and some may have been released themselves.
  const mayHold = stop && !/^cl(Release|MemFree)/.test(stop.name);
  for (const event of mayHold ? userEvents.map(run.load).filter(Boolean) : []) {
    opencl().clSetUserEventStatus(Deno.UnsafePointer.create(event), CL.COMPLETE);
  }
  return {
    stop,
    valueOf: run.load,
    bytesOf: ({ offset, length }) => frame.memory.subarray(offset, offset + length!),
  };
}
