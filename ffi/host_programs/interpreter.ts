/** Performing the statements of a host program. Threads get this function as text, so it uses nothing from outside itself. */
import type { Callback, CallStatement, Operand, Statement, Variable } from "./program.ts";

/** One run of a program, as all of its threads see it. */
export interface Frame {
  /** The variables. */
  memory: Uint8Array<SharedArrayBuffer>;
  /** Counters for the threads, which `interpreter` names. */
  counters: Int32Array<SharedArrayBuffer>;
  /** The name of the call or the callback that has ended the run early. */
  culprit: Uint8Array<SharedArrayBuffer>;
  /** The native function of each kind of callback. */
  entryPoints: Record<Callback["kind"], bigint>;
  /** The `user_data` of the first callback. The others follow. */
  firstId: number;
}

/** An OpenCL function, and the native types of its parameters. */
export interface BoundFunction {
  call(...args: unknown[]): unknown;
  parameters: readonly string[];
}

/** What differs between the threads. */
export interface Linkage {
  lookUp(name: string): BoundFunction;
  /** Only the main thread has this. */
  startThread?(statements: Statement[]): void;
}

/** Why a run has ended early: a call was refused with `status`, or else a callback was never called. */
export interface Stop {
  name: string;
  status?: number;
}

export interface Interpreter {
  perform(statements: readonly Statement[]): void;
  performOnSecondThread(statements: readonly Statement[]): void;
  performCallback(callback: Callback, object: bigint, status: number): void;
  load(variable: Variable): bigint;
  store(variable: Variable, value: bigint): void;
  stopped(): Stop | undefined;
}

export function interpreter(frame: Frame, { lookUp, startThread }: Linkage): Interpreter {
  const [STOPPED, STATUS, ARRIVALS, THREADS, TURNS] = [0, 1, 2, 3, 4];
  const NO_STATUS = 1;
  /** How often a thread looks for the other before it sleeps. Waking takes longer than most calls. */
  const SPINS = 2000;
  const RETRY_MILLISECONDS = 1000;

  const { memory, counters, culprit } = frame;
  const words = new BigInt64Array(memory.buffer, memory.byteOffset, memory.length >> 3);
  const halves = new Int32Array(memory.buffer, memory.byteOffset, memory.length >> 2);
  const pause = new Int32Array(new SharedArrayBuffer(4));
  const status = new Int32Array(new ArrayBuffer(4));
  /** Arguments stay alive, so that a driver which reads one late does so in the same way in each run. */
  const kept: unknown[] = [];
  let meetings = 0;

  const isStopped = (): boolean => Atomics.load(counters, STOPPED) !== 0;
  const sleep = (milliseconds: number): void => void Atomics.wait(pause, 0, 0, milliseconds);

  function stop(name: string, code: number): void {
    if (Atomics.exchange(counters, STOPPED, 1) !== 0) return;
    counters[STATUS] = code;
    culprit.set(new TextEncoder().encode(name));
  }

  const load = ({ type, offset }: Variable): bigint =>
    type === "cl_int"
      ? BigInt(Atomics.load(halves, offset >> 2))
      : BigInt.asUintN(64, Atomics.load(words, offset >> 3));
  const store = ({ offset }: Variable, value: bigint): void =>
    void Atomics.store(words, offset >> 3, value);

  /** A number or an address, or the bytes that an address leads to where their extent is known. */
  function evaluate(operand: Operand): bigint | Uint8Array {
    if (typeof operand === "number") return BigInt(operand);
    if (typeof operand === "string") return new TextEncoder().encode(`${operand}\0`);
    if ("functionOf" in operand) return frame.entryPoints[operand.functionOf.kind];
    if ("userDataOf" in operand) return BigInt(frame.firstId + operand.userDataOf.index);
    if ("addressOf" in operand) {
      return memory.subarray(operand.addressOf.offset, operand.addressOf.offset + 8);
    }
    if ("list" in operand) {
      const items = operand.list.map(integer);
      const list = operand.bits ? Uint32Array.from(items, Number) : BigUint64Array.from(items);
      return new Uint8Array(list.buffer);
    }
    if ("offset" in operand) {
      const { offset, length } = operand;
      return length === undefined ? load(operand) : memory.subarray(offset, offset + length);
    }
    const { base, plus, pitches = [] } = operand;
    const start = evaluate(base);
    if (typeof start !== "bigint") return start.subarray(plus);
    return pitches.reduce(
      (sum, [count, pitch]) => sum + BigInt(count) * load(pitch),
      start + BigInt(plus),
    );
  }

  function integer(operand: Operand): bigint {
    const value = evaluate(operand);
    if (typeof value === "bigint") return value;
    kept.push(value);
    return Deno.UnsafePointer.value(Deno.UnsafePointer.of(value as BufferSource));
  }

  function bytesAt(operand: Operand, size: number): Uint8Array {
    const value = evaluate(operand);
    if (typeof value !== "bigint") return value.subarray(0, size);
    const pointer = Deno.UnsafePointer.create(value)!;
    return new Uint8Array(Deno.UnsafePointerView.getArrayBuffer(pointer, size));
  }

  function argument(operand: Operand | undefined, type: string): unknown {
    if (operand === undefined) return status;
    if (type === "buffer") return evaluate(operand) || null;
    const value = integer(operand);
    if (type === "pointer") return Deno.UnsafePointer.create(value);
    return type.endsWith("32") ? Number(value) : value;
  }

  function meetOtherThread(): void {
    const both = 2 * ++meetings;
    Atomics.add(counters, ARRIVALS, 1);
    Atomics.notify(counters, ARRIVALS);
    for (let spins = 0; Atomics.load(counters, ARRIVALS) < both && !isStopped(); spins++) {
      if (spins > SPINS) Atomics.wait(counters, ARRIVALS, both - 1, 1);
    }
  }

  function call({ name, args, result, repeatsWhile, retries, isInLockstep }: CallStatement): void {
    const { call, parameters } = lookUp(name);
    const given = parameters.map((type, n) => argument(args[n], type));
    kept.push(given);
    if (isInLockstep) meetOtherThread();
    const deadline = performance.now() + RETRY_MILLISECONDS;
    while (!isStopped()) {
      status[0] = 0;
      const answer = call(...given);
      const code = typeof answer === "number" ? answer : status[0];
      if (code === retries && performance.now() < deadline) continue;
      if (code !== 0 || answer === null) return stop(name, code);
      if (result) store(result, Deno.UnsafePointer.value(answer as Deno.PointerValue));
      if (!repeatsWhile || load(repeatsWhile) <= 0) return;
    }
  }

  function performOne(statement: Statement): void {
    switch (statement.do) {
      case "call":
        return call(statement);
      case "copy":
        return bytesAt(statement.to, statement.size).set(bytesAt(statement.from, statement.size));
      case "clear":
        return void bytesAt(statement.to, statement.size).fill(0);
      case "set":
        return store(statement.variable, integer(statement.value));
      case "add":
        return store(statement.variable, load(statement.variable) + integer(statement.value));
      case "sleep":
        return sleep(statement.milliseconds);
      case "await": {
        const { callback: { name, turn }, milliseconds, isEssential } = statement;
        // Counting the naps, rather than the time, allows for a machine that stalls.
        for (let naps = 0; naps < milliseconds && !load(turn); naps++) {
          Atomics.wait(words, turn.offset >> 3, 0n, 1);
        }
        if (isEssential && !load(turn)) stop(name, NO_STATUS);
        return;
      }
      case "start":
        Atomics.store(counters, THREADS, 1);
        return startThread!(statement.statements);
      case "repeat":
        for (let turn = 0; turn < statement.turns; turn++) perform(statement.statements);
        return;
      case "join":
        Atomics.wait(counters, THREADS, 1);
    }
  }

  function perform(statements: readonly Statement[]): void {
    for (const statement of statements) {
      if (!isStopped() || statement.do === "join") performOne(statement);
    }
  }

  return {
    perform,
    load,
    store,
    performOnSecondThread(statements): void {
      perform(statements);
      Atomics.store(counters, THREADS, 0);
      Atomics.notify(counters, THREADS);
    },
    performCallback(callback, object, given): void {
      if (Atomics.add(words, callback.calls.offset >> 3, 1n) > 0n) return;
      store(callback.object, object);
      store(callback.status, BigInt(given));
      perform(callback.statements);
      store(callback.turn, BigInt(Atomics.add(counters, TURNS, 1) + 1));
      Atomics.notify(words, callback.turn.offset >> 3);
    },
    stopped(): Stop | undefined {
      if (!isStopped()) return undefined;
      const name = new TextDecoder().decode(culprit.slice(0, culprit.indexOf(0)));
      return { name, status: counters[STATUS] === NO_STATUS ? undefined : counters[STATUS] };
    },
  };
}
