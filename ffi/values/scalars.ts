/** OpenCL C's scalar and vector types, as kernel arguments and structs both need them. */

/** The name of an OpenCL C scalar type. */
export type ScalarName =
  | `${"" | "u"}${"char" | "short" | "int" | "long"}`
  | "half"
  | "float"
  | "double";

/** How one scalar is stored. */
export interface Scalar {
  readonly size: number;
  accepts(value: unknown): value is number | bigint;
  get(view: DataView, at: number): number | bigint;
  set(view: DataView, at: number, value: number | bigint): void;
}

type Narrow = `${"Int" | "Uint"}${8 | 16 | 32}` | `Float${16 | 32 | 64}`;

/** Each setter is written out, because V8 turns only a direct `DataView` call into a plain store. */
const SETTERS: Record<Narrow, (view: DataView, at: number, value: number) => void> = {
  Int8: (view, at, value) => view.setInt8(at, value),
  Uint8: (view, at, value) => view.setUint8(at, value),
  Int16: (view, at, value) => view.setInt16(at, value, true),
  Uint16: (view, at, value) => view.setUint16(at, value, true),
  Int32: (view, at, value) => view.setInt32(at, value, true),
  Uint32: (view, at, value) => view.setUint32(at, value, true),
  Float16: (view, at, value) => view.setFloat16(at, value, true),
  Float32: (view, at, value) => view.setFloat32(at, value, true),
  Float64: (view, at, value) => view.setFloat64(at, value, true),
};

function narrow(kind: Narrow, size: number): Scalar {
  const least = kind.startsWith("Int") ? -(2 ** (8 * size - 1)) : 0;
  const beyond = least + 2 ** (8 * size);
  const isFloat = kind.startsWith("Float");
  return {
    size,
    accepts: (value): value is number =>
      typeof value === "number" &&
      (isFloat || (Number.isInteger(value) && value >= least && value < beyond)),
    get: (view, at) => view[`get${kind}`](at, true),
    set: SETTERS[kind] as Scalar["set"],
  };
}

function wide(signed: boolean): Scalar {
  const wrap = signed ? BigInt.asIntN : BigInt.asUintN;
  return {
    size: 8,
    accepts: (value): value is number | bigint =>
      typeof value === "bigint"
        ? wrap(64, value) === value
        : Number.isSafeInteger(value) && (signed || (value as number) >= 0),
    get: (view, at) => signed ? view.getBigInt64(at, true) : view.getBigUint64(at, true),
    set: (view, at, value) => view.setBigUint64(at, BigInt(value), true),
  };
}

const SCALARS: Record<ScalarName, Scalar> = {
  char: narrow("Int8", 1),
  uchar: narrow("Uint8", 1),
  short: narrow("Int16", 2),
  ushort: narrow("Uint16", 2),
  int: narrow("Int32", 4),
  uint: narrow("Uint32", 4),
  long: wide(true),
  ulong: wide(false),
  half: narrow("Float16", 2),
  float: narrow("Float32", 4),
  double: narrow("Float64", 8),
};

/** A scalar (`lanes` is 1) or a vector. Its alignment equals its size. */
export interface Numeric {
  readonly scalar: Scalar;
  readonly lanes: number;
  readonly size: number;
}

/** Parses a built-in type's name, such as `float3` or `unsigned int`. Any other name gives `undefined`. */
export function numeric(name: string): Numeric | undefined {
  const [, base, width] = name.replace(/^unsigned /, "u").match(/^([a-z]+)(2|3|4|8|16)?$/) ?? [];
  if (!Object.hasOwn(SCALARS, base)) return undefined;
  const scalar = SCALARS[base as ScalarName];
  const lanes = Number(width ?? 1);
  // A 3-component vector takes the room of four.
  return { scalar, lanes, size: scalar.size * (lanes === 3 ? 4 : lanes) };
}

/** Stores a number, or an array with one for each lane. Returns false if `value` does not fit. */
export function store(type: Numeric, view: DataView, at: number, value: unknown): boolean {
  const { scalar, lanes } = type;
  if (lanes === 1) {
    if (!scalar.accepts(value)) return false;
    scalar.set(view, at, value);
    return true;
  }
  if (!Array.isArray(value) || value.length !== lanes) return false;
  for (let lane = 0; lane < lanes; lane++) {
    if (!scalar.accepts(value[lane])) return false;
    scalar.set(view, at + lane * scalar.size, value[lane]);
  }
  return true;
}

const ARRAY_TYPES: Readonly<Record<string, ScalarName>> = {
  Int8Array: "char",
  Uint8Array: "uchar",
  Int16Array: "short",
  Uint16Array: "ushort",
  Int32Array: "int",
  Uint32Array: "uint",
  BigInt64Array: "long",
  BigUint64Array: "ulong",
  Float16Array: "half",
  Float32Array: "float",
  Float64Array: "double",
};

/** The type of a typed array's elements. */
export const elementTypeOf = (array: ArrayBufferView): ScalarName | undefined =>
  ARRAY_TYPES[array.constructor.name];
