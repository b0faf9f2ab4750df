/**
 * The product that the matrix kernels compute, and the host's result for it.
 *
 * A team of 128 work-items multiplies `TILES` pairs of tiles in one step, and adds the products to its
 * accumulators. A chain is as many steps as keep those sums exact. After each chain, every work-item
 * hashes its accumulators and starts again from zero, so the hash proves every product of every chain.
 */
import type { Random } from "../../../runner/mod.ts";
import { times } from "../../kit/numbers/inputs.ts";
import type { ElementType } from "./types.ts";

/** The work-items that share one product: four warps, or a "warpgroup". */
export const TEAM = 128;
/** The rows of the left operand, and of the product. */
export const ROWS = 64;
/** The bytes of each row of a left tile, and of each column of a right one. */
export const DEPTH_BYTES = 32;
/** The pairs of tiles in one step. */
export const TILES = 4;
/** The hash is multiplied by this before an accumulator is added, and rotated by this after a chain. */
export const HASH = { factor: 0x01000193, rotation: 7 };

/** A longer chain would save nothing, and make the shortest launch longer. */
const LONGEST_CHAIN = 256;

/** Draws one element of an operand. None is zero, so every product counts. */
export type DrawElement = (random: Random, type: ElementType) => number;

/** The kinds of operand. Those that toggle few bits draw the least power. */
export const OPERANDS = {
  peak: (random) => random.integer(0, 31) === 0 ? 2 : 1,
  random: (random, { largest }) => random.integer(1, largest) * (random.uint32() & 1 ? -1 : 1),
} satisfies Record<string, DrawElement>;

/** Seeded operands, and what a kernel must make of them. */
export interface Product {
  /** For each pair of tiles, the left one and then the right one. */
  operands: Uint8Array<ArrayBuffer>;
  /** The steps of a chain. */
  steps: number;
  /** The multiplications and additions of one chain, for each work-item. */
  operationsPerChain: number;
  /** The hash of each work-item of a team. */
  hashes(chains: number): Uint32Array;
}

/** A tile is made of blocks of 8 lines by 16 bytes. The two blocks of the same lines are neighbours. */
const offsetInTile = (line: number, byte: number): number =>
  256 * (line >> 3) + 128 * (byte >> 4) + 16 * (line & 7) + (byte & 15);

/** `lines` holds the rows of the left operand and then the columns of the right one. */
function layOut(
  lines: readonly number[][],
  { bytes, encode }: ElementType,
): Uint8Array<ArrayBuffer> {
  const tileBytes = lines.length * DEPTH_BYTES;
  const operands = new Uint8Array(TILES * tileBytes);
  const elements = new { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[bytes](operands.buffer);
  lines.forEach((values, line) =>
    values.forEach((value, k) => {
      const tile = Math.floor(k * bytes / DEPTH_BYTES);
      const offset = tile * tileBytes + offsetInTile(line, k * bytes % DEPTH_BYTES);
      elements[offset / bytes] = encode(value);
    })
  );
  return operands;
}

/** The row and the column of one of a work-item's accumulators, as PTX assigns them. */
function placeOfAccumulator(item: number, index: number): [row: number, column: number] {
  const warp = item >> 5;
  const lane = item & 31;
  return [
    16 * warp + (lane >> 2) + 8 * (index >> 1 & 1),
    8 * (index >> 2) + 2 * (lane & 3) + (index & 1),
  ];
}

function dot(left: readonly number[], right: readonly number[]): number {
  let sum = 0;
  for (let k = 0; k < left.length; k++) sum += left[k] * right[k];
  return sum;
}

function hashChains(accumulators: Int32Array, chains: number): number {
  let hash = 0;
  for (let chain = 0; chain < chains; chain++) {
    for (const bits of accumulators) hash = Math.imul(hash, HASH.factor) + bits | 0;
    hash = hash << HASH.rotation | hash >>> 32 - HASH.rotation;
  }
  return hash;
}

/** A product of `ROWS` rows and `columns` columns. */
export function drawProduct(
  random: Random,
  type: ElementType,
  draw: DrawElement,
  columns: number,
): Product {
  const depth = TILES * DEPTH_BYTES / type.bytes;
  const lines = times(ROWS + columns, () => times(depth, () => draw(random, type)));
  const sumsOfStep = times(TEAM, (item) =>
    times(ROWS * columns / TEAM, (index) => {
      const [row, column] = placeOfAccumulator(item, index);
      return dot(lines[row], lines[ROWS + column]);
    }));
  const largestSum = Math.max(...sumsOfStep.map((own) => Math.max(...own.map(Math.abs))));
  // Within a step, a sum can go further than where it ends.
  const room = type.exactBelow - depth * type.largest ** 2;
  const steps = Math.min(LONGEST_CHAIN, Math.floor(room / largestSum));
  const Sums = type.accumulator === "f32" ? Float32Array : Int32Array;
  const accumulators = sumsOfStep.map((own) =>
    new Int32Array(new Sums(own.map((sum) => steps * sum)).buffer)
  );
  return {
    operands: layOut(lines, type),
    steps,
    operationsPerChain: 2 * steps * depth * ROWS * columns / TEAM,
    hashes: (chains) => Uint32Array.from(accumulators, (own) => hashChains(own, chains)),
  };
}
