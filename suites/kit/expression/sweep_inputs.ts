/** The inputs of a sweep. Each follows from its number, in the same way on the host and the device. */
import { fromBits, integerType, type ScalarType, toBits } from "../numbers/types.ts";
import { type Tuple, tupleBytes, type TupleCell, tupleCells } from "./columns.ts";
import { columnStart } from "./kernel.ts";
import type { Overload } from "./variants.ts";

/** The fewest low bits of each value that are randomised. */
const LEAST_NOISE = 12;

const NOISE = `
  uint mixed(uint x) {
    x = (x ^ x >> 16) * 0x85ebca6bu;
    x = (x ^ x >> 13) * 0xc2b2ae35u;
    return x ^ x >> 16;
  }

  ulong noise(uint seed, uint bits) {
    uint choice = mixed(seed), least = min(bits, ${LEAST_NOISE}u);
    uint from = choice & 1 ? 0 : (choice >> 2 & 0x7fff) % (bits - least + 1);
    uint size = choice & 2 ? bits - from : least + (choice >> 17) % (bits - from - least + 1);
    return ((ulong)mixed(choice + 1) << 32 | mixed(choice + 2)) >> (64 - size) << from;
  }`;

function mixed(word: number): number {
  let x = Math.imul(word ^ word >>> 16, 0x85ebca6b);
  x = Math.imul(x ^ x >>> 13, 0xc2b2ae35);
  return (x ^ x >>> 16) >>> 0;
}

/**
 * Randomises a random range of the lowest `bits` bits, so that ties and boundaries often survive.
 */
function noise(seed: number, bits: number): bigint {
  const choice = mixed(seed);
  const least = Math.min(bits, LEAST_NOISE);
  const from = choice & 1 ? 0 : (choice >>> 2 & 0x7fff) % (bits - least + 1);
  const size = choice & 2 ? bits - from : least + (choice >>> 17) % (bits - from - least + 1);
  const random = BigInt(mixed(choice + 1)) << 32n | BigInt(mixed(choice + 2));
  return random >> BigInt(64 - size) << BigInt(from);
}

const isOrdinary = (value: number | bigint): boolean =>
  typeof value === "bigint" || (Number.isFinite(value) && value !== 0);

/**
 * The inputs of a sweep. If a tuple has at most 32 bits, these are all possible tuples. Otherwise
 * they are the listed tuples again and again with random low bits, which stays near the inputs
 * where the function is hard.
 */
export class SweepInputs {
  readonly length: number;
  readonly exhaustive: boolean;
  /** The listed tuples that the others are made from. */
  readonly bases: readonly Tuple[];
  readonly salt: number;
  readonly #overload: Overload;
  readonly #cells: readonly TupleCell[];
  /** Where each value begins among the bits of a tuple's number. */
  readonly #shifts: readonly number[];

  constructor(overload: Overload, listed: readonly Tuple[], salt: number, most: number) {
    const bits = 8 * tupleBytes(overload.inputs);
    const hasLongs = overload.inputs.some(({ type }) => type.bytes === 8);
    this.length = Math.min(most, 2 ** (bits <= 32 ? bits : hasLongs ? 28 : 30));
    this.exhaustive = this.length === 2 ** bits;
    this.bases = listed.filter((tuple) => tuple.every(isOrdinary));
    this.salt = salt;
    this.#overload = overload;
    this.#cells = tupleCells(overload.inputs);
    this.#shifts = this.#cells.map((_, n) =>
      this.#cells.slice(0, n).reduce((sum, { type }) => sum + type.bits, 0)
    );
  }

  /**
   * How many bits of each operand are randomised. An integer beside a float, as in `pown`, stays
   * small.
   */
  #noiseBits(type: ScalarType): number {
    if (type.kind === "float") return type.precision - 1;
    if (/^(half|float|double)$/.test(type.name)) return type.bits / 2 + 2;
    return this.#cells.some((cell) => cell.type.kind === "float") ? 0 : type.bits;
  }

  /** Tuple number `index`. */
  at(index: number): Tuple {
    return this.#cells.map(({ type }, n) => {
      if (this.exhaustive) return fromBits(type, BigInt(index) >> BigInt(this.#shifts[n]));
      const base = this.bases[index % this.bases.length][n];
      const bits = this.#noiseBits(type);
      if (bits === 0) return base;
      return fromBits(type, toBits(type, base) ^ noise(index ^ mixed(this.salt + n), bits));
    });
  }

  /** A kernel `generate` that makes `count` tuples from number `first`. It needs `TALLY` before it. */
  get source(): string {
    const inputs = this.#overload.inputs.map((operand) => ({
      ...operand,
      type: integerType(operand.type.bytes, false),
    }));
    const assignments = this.#cells.map(({ type }, n) => {
      const bits = this.#noiseBits(type);
      const base = columnStart("base", inputs, n, 0).replace("count", "base_count");
      const value = this.exhaustive
        ? `index >> ${this.#shifts[n]}`
        : `(${base})[index % bases]${bits ? ` ^ noise(index ^ mixed(salt + ${n}), ${bits})` : ""}`;
      return `(${columnStart("in", inputs, n, 0)})[i] = ${value};`;
    });
    return `${NOISE}

  kernel void generate(global uchar *in, uint count, uint first,
                       global uchar *base, uint base_count, uint bases, uint salt) {
    EACH(i, count) {
      uint index = first + i;
      ${assignments.join("\n      ")}
    }
  }`;
  }
}
