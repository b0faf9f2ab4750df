/** A sequence of commands as plain data. A fuzzing corpus stores it, so its names must keep their meaning. */

export type Triple = [number, number, number];

/** Where a region lies in memory. */
export interface Layout {
  /** In bytes, rows and slices. In an image, the first counts pixels. */
  origin: Triple;
  /** The bytes from one row, and from one slice, to the next. Default: no padding. */
  pitches?: [number, number];
}

/** A place in one of the sequence's memories. */
export interface Place extends Layout {
  memory: number;
  /** For memory that is a part of an allocation: a second part that overlaps it, or the whole. */
  view?: "second" | "whole";
}

/** One command in its circumstances. */
export interface Step {
  /** A key of `COMMANDS`. */
  command: string;
  source?: Place;
  target?: Place;
  /** For a rectangle: where it lies in the host's array. */
  host?: Layout;
  region: Triple;
  /** For a fill: the bytes of its pattern. */
  pattern?: number;
  /** Decides the data, and choices that every value is right for. */
  seed: number;
  /** Keys of `CIRCUMSTANCES`. */
  circumstances: string[];
}

export interface Sequence {
  /** Keys of `MEMORY_KINDS`. Each is created when a step uses it, and again after a step has released it. */
  memories: string[];
  steps: Step[];
  /** At its end, it waits for callbacks that come a second time. */
  lingers?: boolean;
}

/** A command on a kind of memory in some circumstances: what the plan covers, and known bugs name. */
export interface Combination {
  command: string;
  kind: string;
  circumstances: readonly string[];
}

export const placesOf = ({ source, target }: Step): Place[] =>
  [source, target].filter((place) => place !== undefined);

/** The circumstances of all steps. */
export const circumstancesOf = ({ steps }: Sequence): string[] =>
  steps.flatMap(({ circumstances }) => circumstances);
