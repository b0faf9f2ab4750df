/** Writing a host program, and what its variables must hold at its end. */
import {
  type Callback,
  type CallStatement,
  type HostProgram,
  type Operand,
  PAGE,
  paintedBytes,
  prototypeOf,
  type Statement,
  type Variable,
} from "../../../ffi/mod.ts";

/** A call's arguments by their names in `cl.h`. Those that are left out are zero. */
export type Arguments = Readonly<Record<string, Operand | undefined>>;

/** What an expectation is about. Known bugs are told apart by this. */
export type Topic =
  | "bytes"
  | "order"
  | "status"
  | "query"
  | "timestamps"
  | "calls"
  | "callback argument"
  | "references"
  | "sum";

export type Relation = "==" | "!=" | ">" | ">=";

/** What one variable must hold at the end. `what` names it in a message. */
export type Expectation =
  & {
    topic: Topic;
    what: string;
    variable: Variable;
    /** It holds only if this callback has been called. */
    callback?: Callback;
  }
  & (
    | { bytes: Uint8Array }
    /** `wanted` describes the right values, where a number would not. */
    | { relation: Relation; to: number | Variable; wanted?: string }
  );

/** The specification sets no deadline. A callback that is due comes within milliseconds on every driver that we know. */
export const CALLBACK_MILLISECONDS = 2000;

/** Variables with one stem are numbered, as in `buffer`, `buffer2` and `buffer3`. */
const numbered = (stem: string, count: number): string => count > 1 ? `${stem}${count}` : stem;

/** Types that an old header lacks. */
const TYPE_NAMES: Readonly<Record<string, string>> = { cl_command_buffer_khr: "void*" };

export class ProgramBuilder {
  readonly program: HostProgram = {
    variables: [],
    size: 0,
    statements: [],
    callbacks: [],
    userEvents: [],
  };
  /** The first that does not hold is the one to report. */
  readonly expectations: Expectation[] = [];
  /** Whether the calls that are added now are made at the same moment as another thread's. */
  isInLockstep = false;
  #statements = this.program.statements;
  readonly #returns = new Map<string, Expectation>();
  readonly #stems = new Map<string, number>();

  #name(stem: string): string {
    const count = (this.#stems.get(stem) ?? 0) + 1;
    this.#stems.set(stem, count);
    return numbered(stem, count);
  }

  #declare(stem: string, fields: Omit<Variable, "name" | "offset">): Variable {
    const { program } = this;
    const offset = fields.isPageAligned ? Math.ceil(program.size / PAGE) * PAGE : program.size;
    const variable = { name: this.#name(stem.replace(/\W/g, "_")), offset, ...fields };
    program.size = Math.ceil((offset + (fields.length ?? 8)) / 8) * 8;
    program.variables.push(variable);
    return variable;
  }

  declares(name: string): boolean {
    return this.program.variables.some((variable) => variable.name === name);
  }

  scalar(type: string, stem: string): Variable {
    return this.#declare(stem, { type });
  }

  /** An array of zeros, or of the bytes that a seed gives. */
  array(stem: string, length: number, seed?: number, isPageAligned?: boolean): Variable {
    return this.#declare(stem, { type: "cl_uchar", length, seed, isPageAligned });
  }

  /** What an array begins with. */
  contentsOf({ seed, length }: Variable): Uint8Array {
    return seed === undefined ? new Uint8Array(length!) : paintedBytes(seed, length!);
  }

  add(statement: Statement): void {
    this.#statements.push(statement);
  }

  call(name: string, given: Arguments, options: Partial<CallStatement> = {}): void {
    const names = prototypeOf(name).parameters.map(({ name }) => name);
    const unknown = Object.keys(given).find((key) =>
      given[key] !== undefined && !names.includes(key)
    );
    if (unknown) throw new TypeError(`${name} has no parameter ${unknown}`);
    const args = names.filter((key) => key !== "errcode_ret").map((key) => given[key] ?? 0);
    this.add({ do: "call", name, args, isInLockstep: this.isInLockstep, ...options });
  }

  /** Adds a call that returns an object or an address, and returns the variable that gets it. */
  create(stem: string, name: string, given: Arguments): Variable {
    const { result: type } = prototypeOf(name);
    const result = this.scalar(TYPE_NAMES[type] ?? type, stem);
    this.call(name, given, { result });
    if (name === "clCreateUserEvent") this.program.userEvents.push(result);
    return result;
  }

  /** Adds a `clGet…Info` call, and returns the variable that gets its answer. */
  query(
    name: string,
    given: Arguments,
    answer: Variable,
    options?: Partial<CallStatement>,
  ): Variable {
    const param_value_size = /^cl_u?int$/.test(answer.type) ? 4 : 8;
    this.call(name, { ...given, param_value_size, param_value: { addressOf: answer } }, options);
    return answer;
  }

  /** A variable that keeps what another holds at this point. */
  snapshot(of: Variable): Variable {
    const copy = this.#declare(`${of.name}_then`, { type: of.type, length: of.length });
    this.add(
      of.length === undefined
        ? { do: "set", variable: copy, value: of }
        : { do: "copy", to: copy, from: of, size: of.length },
    );
    return copy;
  }

  /** The statements that `write` adds. They go nowhere else. */
  gather(write: () => void): Statement[] {
    const outer = this.#statements;
    const inner: Statement[] = this.#statements = [];
    write();
    this.#statements = outer;
    return inner;
  }

  /** Starts the second thread on what `write` adds. */
  startThread(stem: string, write: () => void): void {
    this.add({ do: "start", name: this.#name(stem), statements: this.gather(write) });
  }

  /** A callback that does what `write` adds, and must be called once. `what` names it in a message. */
  callback(kind: Callback["kind"], what: string, write: () => void = () => {}): Callback {
    const name = this.#name(kind === "event" ? "callback" : kind);
    const calls = this.scalar("cl_ulong", `${name}_calls`);
    this.expect("calls", `the number of calls of ${what}`, calls, "==", 1);
    const callback: Callback = {
      name,
      kind,
      index: this.program.callbacks.length,
      statements: [],
      calls,
      object: this.scalar(kind === "event" ? "cl_event" : "cl_mem", `${name}_object`),
      status: this.scalar("cl_int", `${name}_status`),
      turn: this.scalar("cl_ulong", `${name}_turn`),
    };
    this.program.callbacks.push(callback);
    this.#returns.set(name, {
      topic: "calls",
      what: `the number of completed calls of ${what}`,
      variable: callback.turn,
      relation: ">=",
      to: 1,
    });
    this.onceCalled(callback, () => callback.statements = this.gather(write));
    return callback;
  }

  /** The expectation that the callback of this name has returned. */
  returnFrom(name: string): Expectation {
    return this.#returns.get(name)!;
  }

  /** The expectations that `write` adds hold only if a callback has been called. */
  onceCalled(callback: Callback, write: () => void): void {
    const { length } = this.expectations;
    write();
    for (const expectation of this.expectations.slice(length)) expectation.callback = callback;
  }

  expect(
    topic: Topic,
    what: string,
    variable: Variable,
    relation: Relation,
    to: number | Variable,
    wanted?: string,
  ): void {
    this.expectations.push({ topic, what, variable, relation, to, wanted });
  }

  expectBytes(what: string, variable: Variable, bytes: Uint8Array): void {
    this.expectations.push({ topic: "bytes", what, variable, bytes: bytes.slice() });
  }
}

/** The two arguments with which a call registers a callback. */
export const registering = (callback: Callback): Arguments => ({
  pfn_notify: { functionOf: callback },
  user_data: { userDataOf: callback },
});
