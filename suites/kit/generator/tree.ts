/** A generated kernel as a tree, which is both printed as OpenCL C and evaluated on the host. */
import { type IntegerType, TYPES } from "../numbers/types.ts";

/** A scalar or a vector of four. A `float` only ever holds whole numbers that it can hold exactly. */
export interface Type {
  name: string;
  scalar: IntegerType | typeof TYPES.float;
  lanes: 1 | 4;
}

const scalar = (own: Type["scalar"]): Type => ({ name: own.name, scalar: own, lanes: 1 });

export const UINT: Type = scalar(TYPES.uint);
export const INT: Type = scalar(TYPES.int);
export const FLOAT: Type = scalar(TYPES.float);
export const UINT4: Type = { name: "uint4", scalar: TYPES.uint, lanes: 4 };

const [UCHAR, SHORT, USHORT, LONG, ULONG] = [
  TYPES.uchar,
  TYPES.short,
  TYPES.ushort,
  TYPES.long,
  TYPES.ulong,
].map(scalar);

/** A variable, a member of the struct `s`, or an array of four. */
export interface Variable {
  name: string;
  type: Type;
  isArray?: boolean;
}

const named = (names: string, type: Type): Variable[] =>
  names.split(" ").map((name) => ({ name, type }));

/** The variables of every kernel. Each is loaded at its start. */
export const VARIABLES: readonly Variable[] = [
  ...named("u0 u1 u2", UINT),
  ...named("i0 i1", INT),
  ...named("f0 f1 f2", FLOAT),
  ...named("v0 v1", UINT4),
  ...named("l0", LONG),
  ...named("w0", ULONG),
  ...named("h0", SHORT),
  ...named("s.byte", UCHAR),
  ...named("s.word", UINT),
  ...named("s.pair", USHORT),
  { name: "array", type: UINT, isArray: true },
];

/** The values that a variable has in one work-item. */
export const cellsIn = ({ type, isArray }: Variable): number => isArray ? 4 : type.lanes;

/** A whole variable, one lane of a vector, or the element of an array that an expression picks. */
export interface Place {
  kind: "place";
  type: Type;
  variable: Variable;
  lane?: number;
  index?: Expression;
}

export type Expression =
  | Place
  | { kind: "constant"; type: Type; value: bigint }
  | { kind: "operation"; type: Type; name: string; args: Expression[] }
  /** A scalar as another type, or in every lane. */
  | { kind: "convert"; type: Type; args: [Expression] }
  | { kind: "swizzle"; type: Type; order: number[]; args: [Expression] }
  /** An operation in a function of its own, which may take its first operand by a pointer. */
  | { kind: "call"; type: Type; name: string; byPointer: boolean; args: Expression[] }
  /** The counter of the loop at some depth. */
  | { kind: "counter"; type: Type; depth: number };

export type Statement =
  | { kind: "assign"; place: Place; value: Expression }
  | { kind: "if"; value: Expression; blocks: [Statement[], Statement[]] }
  /** The value's two low bits pick a block. Those of `falls` go on into the next. */
  | { kind: "switch"; value: Expression; blocks: Statement[][]; falls: boolean[] }
  /** A given number of turns; or, with `value`, as many as its two low bits say. */
  | { kind: "loop"; turns: number; value?: Expression; depth: number; blocks: [Statement[]] }
  | { kind: "barrier" }
  /** A `uint` gets the value of the work-item that is this many further on, through local memory. */
  | { kind: "exchange"; place: Place; value: Expression; distance: number };

/** A kernel, and the variables that it stores at its end. */
export interface Tree {
  statements: Statement[];
  outputs: readonly Variable[];
  /** Whether its local memory is declared `volatile`. */
  isLocalVolatile: boolean;
  /** The options that it is built with. */
  flags: string;
}
