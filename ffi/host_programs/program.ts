/**
 * A host program as plain data: OpenCL calls on variables, with callbacks and a second thread. It has no
 * branches, and checks nothing; what it has observed is in its variables afterwards. It can be run here, or
 * written as C.
 */

/** A static variable: a scalar of up to eight bytes, or an array of bytes. */
export interface Variable {
  name: string;
  /** The C type of a scalar, or `cl_uchar` for an array. */
  type: string;
  /** Where it lies in the program's memory, which begins on a page. */
  offset: number;
  /** Only an array has one. */
  length?: number;
  /** An array begins with the `paintedBytes` of this seed. Everything else begins as zeros. */
  seed?: number;
  isPageAligned?: boolean;
}

/** An argument. A scalar variable stands for its value, an array for its address, and a string for a C string. */
export type Operand =
  | number
  | string
  | Variable
  | { addressOf: Variable }
  /** An address some bytes further on, and then some rows or slices whose pitch is in a variable. */
  | { base: Variable; plus: number; pitches?: [count: number, pitch: Variable][] }
  /** An array of 64-bit words, or of 32-bit ones. */
  | { list: Operand[]; bits?: 32 }
  | { functionOf: Callback }
  | { userDataOf: Callback };

/** An OpenCL call. An error ends the program. */
export interface CallStatement {
  do: "call";
  name: string;
  /** One for each parameter but `errcode_ret`. */
  args: Operand[];
  result?: Variable;
  /** It is made again for as long as this variable is above zero. */
  repeatsWhile?: Variable;
  /** It is made again for a moment while it returns this error. */
  retries?: number;
  /** Both threads wait for each other first, and so make their calls at the same moment. */
  isInLockstep?: boolean;
}

export type Statement =
  | CallStatement
  | { do: "copy"; to: Operand; from: Operand; size: number }
  | { do: "clear"; to: Operand; size: number }
  | { do: "set" | "add"; variable: Variable; value: Operand }
  | { do: "sleep"; milliseconds: number }
  /** Waits until a callback has returned. If an essential one never does, the program ends. */
  | { do: "await"; callback: Callback; milliseconds: number; isEssential?: boolean }
  /** Runs statements on the second thread. */
  | { do: "start"; name: string; statements: Statement[] }
  | { do: "join" }
  | { do: "repeat"; turns: number; statements: Statement[] }
  | { do: "comment"; text: string };

/** A function for the driver to call. Only its first call runs its statements. */
export interface Callback {
  name: string;
  kind: "event" | "destructor";
  /** Its place in the program's list. */
  index: number;
  statements: Statement[];
  /** How often it has been called. */
  calls: Variable;
  /** The event or the memory object that it was given. */
  object: Variable;
  /** The status that an event's callback was given. */
  status: Variable;
  /** 0 until it has returned; then 1 if it was the first of the program's callbacks to do so, and so on. */
  turn: Variable;
}

export interface HostProgram {
  variables: Variable[];
  /** The bytes that the variables take. */
  size: number;
  statements: Statement[];
  callbacks: Callback[];
  /** Its user events. They are completed if it ends early, so that no command waits for ever. */
  userEvents: Variable[];
}

/** What an array with a seed begins with. */
export function paintedBytes(seed: number, length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  for (let n = 0; n < length; n++) {
    const mixed = Math.imul(n + seed, 0x9e3779b1);
    bytes[n] = Math.imul(mixed ^ mixed >>> 15, 0x9e3779b1) >>> 24;
  }
  return bytes;
}
