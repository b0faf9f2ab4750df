/** How tuples of values lie in a buffer: one column for each operand. */
import { noteElementType } from "../../../runner/mod.ts";
import { POISON } from "../checks/buffers.ts";
import type { ScalarType, Value } from "../numbers/types.ts";
import type { Operand } from "./variants.ts";

/**
 * All the inputs, or all the results, of one evaluation. A whole-vector operand takes one entry for
 * each lane.
 */
export type Tuple = Value[];

/** Tuples are counted in multiples of this, so that every column is aligned for every vector. */
export const TUPLE_MULTIPLE = 384;

/** Bytes that must stay poisoned, before and after each column of results. */
export const GUARD = 128;

/** The least multiple of {@linkcode TUPLE_MULTIPLE} that holds `count` tuples. */
export const paddedCount = (count: number): number =>
  Math.ceil(count / TUPLE_MULTIPLE) * TUPLE_MULTIPLE;

/** One place in a tuple. */
export interface TupleCell {
  type: ScalarType;
  /** The index of its operand, and its lane in that. */
  operand: number;
  lane: number;
}

/** The places of a tuple, in order. */
export function tupleCells(operands: readonly Operand[]): TupleCell[] {
  return operands.flatMap(({ type, lanes }, operand) =>
    Array.from({ length: lanes }, (_, lane) => ({ type, operand, lane }))
  );
}

/** The size of one tuple. */
export function tupleBytes(operands: readonly Operand[]): number {
  return operands.reduce((sum, { type, lanes }) => sum + type.bytes * lanes, 0);
}

/** The layout of a buffer with `count` tuples, and a `gap` before and after each column. */
export class Columns {
  readonly count: number;
  readonly cells: readonly TupleCell[];
  /** Where each column begins. */
  readonly starts: readonly number[];
  readonly bytes: number;
  readonly #operands: readonly Operand[];

  constructor(operands: readonly Operand[], count: number, gap: number = 0) {
    this.#operands = operands;
    this.count = count;
    this.cells = tupleCells(operands);
    this.starts = operands.map((_, n) => gap * (n + 1) + count * tupleBytes(operands.slice(0, n)));
    this.bytes = gap * (operands.length + 1) + count * tupleBytes(operands);
  }

  /** The byte offset of one value. */
  offsetOf(index: number, { type, operand, lane }: TupleCell): number {
    return this.starts[operand] + (index * this.#operands[operand].lanes + lane) * type.bytes;
  }

  /** One tuple. */
  read(view: DataView, index: number): Tuple {
    return this.cells.map((cell) => cell.type.read(view, this.offsetOf(index, cell)));
  }

  /** A whole buffer, in which the tuples are repeated as often as they fit. */
  encode(tuples: readonly Tuple[]): Uint8Array<ArrayBuffer> {
    const bytes = new Uint8Array(this.bytes).fill(POISON);
    const view = new DataView(bytes.buffer);
    this.cells.forEach((cell, place) => {
      for (let index = 0; index < this.count; index++) {
        cell.type.write(view, this.offsetOf(index, cell), tuples[index % tuples.length][place]);
      }
    });
    noteElementType(bytes, this.cells[0]?.type.name);
    return bytes;
  }
}
