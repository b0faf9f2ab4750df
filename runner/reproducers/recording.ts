/**
 * A recording of OpenCL calls, each already written as C. It is a file with one entry of JSON a line, and a
 * call is written before it is made, so that a crash leaves it there.
 */

/** One call, or something that the host does between calls. */
export interface RecordedStep {
  /** The OpenCL function, or the empty string. */
  call: string;
  /** A `wait` only orders or awaits work. Only `work` changes what later calls find. */
  role: "work" | "wait" | "query" | "release";
  /** Statements that come before it, which declare its data. */
  setUp: string[];
  code: string;
  /** The files, beside the recording, from which those statements load large data. */
  files?: string[];
  /** The variable for what it returns. */
  result?: Variable;
  /** The variable for its command's event. */
  event?: string;
  /** Whether it returns its status, stores it in `status`, or has none. */
  status?: "returned" | "stored";
  /** The earlier steps that it depends on. */
  needs: number[];
  /** The queue of its command, if it is one. */
  queue?: string;
  /** Its effect depends on more than the order of one queue, or on stored pointers. */
  isConcurrent?: boolean;
  /** Why it cannot be written as C. */
  obstacle?: string;
}

/** A variable of the program. Its name is a {@linkcode placeholder}. */
export interface Variable {
  type: string;
  name: string;
}

/** The check that failed. */
export interface RecordedComparison {
  /** The step whose output it looks at. */
  step: number;
  /** Earlier steps whose outputs it looks at too. */
  earlier?: number[];
  /** The check is of that step's status, so an error there must not end the program. */
  isOfStatus?: boolean;
  /** The number of steps that had been taken by then. */
  after: number;
  /** Statements that end in `return verdict(…);`. */
  code: string[];
}

/** One line of the file. */
export type RecordingEntry =
  | { step: RecordedStep }
  /** The number of a step whose status was an error. */
  | { refused: number }
  | { comparison: RecordedComparison }
  /** Why the failure cannot be shown by a program. */
  | { obstacle: string };

/** Stands for a variable until the program is put together. The variables that remain are then numbered within each stem. */
export const placeholder = (stem: string, id: number): string => `\0${stem}:${id}\0`;

/** Finds placeholders, with their stems. No literal holds a NUL, so none is found in the user's text. */
export const PLACEHOLDERS = /\0(\w+):\d+\0/g;
