/** OpenCL C's scalar types. Integers are held as bigints, and floating-point values as numbers. */

import { noteElementType } from "../../../runner/mod.ts";

/** A value of any scalar type. */
export type Value = number | bigint;

/** What every scalar type has. */
export interface TypeBase<V extends Value> {
  /** Its name in OpenCL C. */
  readonly name: string;
  /** Its size. */
  readonly bytes: number;
  /** Its size in bits. */
  readonly bits: number;
  /** The largest finite value. */
  readonly max: V;
  /** The value at a byte offset. */
  read(view: DataView, offset: number): V;
  /** Stores a value at a byte offset. */
  write(view: DataView, offset: number, value: Value): void;
}

/** An integer type. */
export interface IntegerType extends TypeBase<bigint> {
  /** Tells it from a {@linkcode FloatType}. */
  readonly kind: "integer";
  /** Whether it has negative values. */
  readonly signed: boolean;
  /** The least value. */
  readonly min: bigint;
  /** The value of this type with the same low bits. */
  wrap(value: bigint): bigint;
  /** The nearest value of this type. */
  saturate(value: bigint): bigint;
}

/** A floating-point type. */
export interface FloatType extends TypeBase<number> {
  /** Tells it from an {@linkcode IntegerType}. */
  readonly kind: "float";
  /** Significant bits, the hidden one included. */
  readonly precision: number;
  /** The exponent of the least normal value. */
  readonly minExponent: number;
  /** The exponent of the largest value. */
  readonly maxExponent: number;
  /** The least positive normal value. */
  readonly minNormal: number;
  /** The least positive subnormal value. */
  readonly least: number;
  /** The nearest value of this type, with ties to even. */
  round(value: number): number;
}

/** Any scalar type. */
export type ScalarType = IntegerType | FloatType;

function readUnsigned(view: DataView, offset: number, bytes: number): bigint {
  if (bytes === 8) return view.getBigUint64(offset, true);
  if (bytes === 4) return BigInt(view.getUint32(offset, true));
  return BigInt(bytes === 2 ? view.getUint16(offset, true) : view.getUint8(offset));
}

function defineInteger(name: string, bytes: number, signed: boolean): IntegerType {
  const bits = 8 * bytes;
  const min = signed ? -(1n << BigInt(bits - 1)) : 0n;
  const max = min + (1n << BigInt(bits)) - 1n;
  const wrap = (value: bigint): bigint =>
    signed ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value);
  return {
    kind: "integer",
    name,
    bytes,
    bits,
    signed,
    min,
    max,
    wrap,
    saturate: (value) => value < min ? min : value > max ? max : value,
    read: (view, offset) => wrap(readUnsigned(view, offset, bytes)),
    write(view, offset, value): void {
      if (bytes === 8) view.setBigUint64(offset, BigInt(value), true);
      else if (bytes === 4) view.setUint32(offset, Number(value), true);
      else if (bytes === 2) view.setUint16(offset, Number(value), true);
      else view.setUint8(offset, Number(value));
    },
  };
}

function floatType(
  name: string,
  bytes: number,
  precision: number,
  access: Pick<FloatType, "round" | "read" | "write">,
): FloatType {
  const maxExponent = 2 ** (8 * bytes - precision - 1) - 1;
  const minNormal = 2 ** (1 - maxExponent);
  return {
    kind: "float",
    name,
    bytes,
    bits: 8 * bytes,
    precision,
    minExponent: 1 - maxExponent,
    maxExponent,
    minNormal,
    least: minNormal * 2 ** (1 - precision),
    max: (2 - 2 ** (1 - precision)) * 2 ** maxExponent,
    ...access,
  };
}

/** Every scalar type, by its name in OpenCL C. */
export const TYPES:
  & {
    readonly [Name in `${"" | "u"}${"char" | "short" | "int" | "long"}`]: IntegerType;
  }
  & { readonly [Name in "half" | "float" | "double"]: FloatType } = {
    char: defineInteger("char", 1, true),
    uchar: defineInteger("uchar", 1, false),
    short: defineInteger("short", 2, true),
    ushort: defineInteger("ushort", 2, false),
    int: defineInteger("int", 4, true),
    uint: defineInteger("uint", 4, false),
    long: defineInteger("long", 8, true),
    ulong: defineInteger("ulong", 8, false),
    float: floatType("float", 4, 24, {
      round: Math.fround,
      read: (view, offset) => view.getFloat32(offset, true),
      write: (view, offset, value) => view.setFloat32(offset, Number(value), true),
    }),
    double: floatType("double", 8, 53, {
      round: (value) => value,
      read: (view, offset) => view.getFloat64(offset, true),
      write: (view, offset, value) => view.setFloat64(offset, Number(value), true),
    }),
    half: floatType("half", 2, 11, {
      round: Math.f16round,
      read: (view, offset) => view.getFloat16(offset, true),
      write: (view, offset, value) => view.setFloat16(offset, Number(value), true),
    }),
  };

/** The eight integer types. */
export const INTEGERS: readonly IntegerType[] = Object.values(TYPES)
  .filter((type) => type.kind === "integer");

/** `float`, `double` and `half`. */
export const FLOATS: readonly FloatType[] = [TYPES.float, TYPES.double, TYPES.half];

/** The integer type of a size. */
export function integerType(bytes: number, signed: boolean): IntegerType {
  return INTEGERS.find((type) => type.bytes === bytes && type.signed === signed)!;
}

/** A floating-point type whose values the host sees as bit patterns, for code that only moves them. */
export function asBits({ name, bytes }: FloatType): IntegerType {
  return defineInteger(name, bytes, false);
}

/** Every scalar type, for code that only moves bits: the integers, and then the others {@linkcode asBits}. */
export const BIT_PATTERNS: readonly IntegerType[] = [...INTEGERS, ...FLOATS.map(asBits)];

const scratch = new DataView(new ArrayBuffer(8));

/** Values as they lie in a buffer. */
export function encodeAll(type: ScalarType, values: readonly Value[]): Uint8Array<ArrayBuffer> {
  const view = new DataView(new ArrayBuffer(values.length * type.bytes));
  values.forEach((value, n) => type.write(view, n * type.bytes, value));
  noteElementType(view, type.name);
  return new Uint8Array(view.buffer);
}

/** The values that some bytes hold. */
export function decodeAll<T extends ScalarType>(type: T, bytes: Uint8Array): T["max"][] {
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  return Array.from(
    { length: bytes.length / type.bytes },
    (_, n) => type.read(view, n * type.bytes),
  );
}

/** A value's bit pattern. */
export function toBits(type: ScalarType, value: Value): bigint {
  type.write(scratch, 0, value);
  return readUnsigned(scratch, 0, type.bytes);
}

/** The value that has the low bits of a pattern. */
export function fromBits<T extends ScalarType>(type: T, bits: bigint): T["max"] {
  scratch.setBigUint64(0, bits, true);
  return type.read(scratch, 0);
}

/** Whether a number has its sign bit set, as -0 has. */
export function isNegative(value: number): boolean {
  return value < 0 || Object.is(value, -0);
}

/** Whether a value is neither zero nor as large as the least normal one. */
export function isSubnormal(type: FloatType, value: number): boolean {
  return value !== 0 && Math.abs(value) < type.minNormal;
}

/**
 * A value's index in the sorted list of all values of its type. +0 has index 0, and -0 has index
 * -1.
 */
export function ordinalInType(type: FloatType, value: number): bigint {
  const magnitude = toBits(type, Math.abs(value));
  return isNegative(value) ? -1n - magnitude : magnitude;
}

/** The value at a place. Past the infinities there are NaNs. */
export function valueAt(type: FloatType, place: bigint): number {
  return place < 0n ? -fromBits(type, -1n - place) : fromBits(type, place);
}

/** The value this many places above another. */
export function neighbour(type: FloatType, value: number, places: number): number {
  return valueAt(type, ordinalInType(type, value) + BigInt(places));
}

/** The exponent of a type's least positive subnormal value. */
export function lowestExponent(type: FloatType): number {
  return type.minExponent - type.precision + 1;
}

/** The elements whose room a vector takes. A vector of three takes the room of four. */
export function paddedWidth(width: number): number {
  return width === 3 ? 4 : width;
}
