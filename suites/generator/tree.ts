/** A generated kernel as a tree, which is both printed as OpenCL C and evaluated on the host. */
import { vector } from "../kit/device/opencl_c.ts";
import { type ScalarType, TYPES } from "../kit/numbers/types.ts";
import type { Addressing } from "./images.ts";

/** A scalar or a vector. A floating type only ever holds whole numbers, and holds them exactly. */
export interface Type {
  name: string;
  scalar: ScalarType;
  lanes: number;
}

const interned = new Map<string, Type>();

/** The one object for a type, so that types can be compared by identity. */
export function typeFor(scalar: ScalarType, lanes: number = 1): Type {
  const name = vector(scalar.name, lanes);
  if (!interned.has(name)) interned.set(name, { name, scalar, lanes });
  return interned.get(name)!;
}

export const UINT: Type = typeFor(TYPES.uint);

/** Whether a type's arithmetic wraps around. */
export const isUnsigned = ({ scalar }: Type): boolean =>
  scalar.kind === "integer" && !scalar.signed;

/** Whether a type is of halves, floats or doubles. */
export const isFloating = ({ scalar }: Type): boolean => scalar.kind === "float";

/** A variable, or a member of a struct. With a `length`, it is an array or a member of an array of structs. */
export interface Variable {
  /** The name that is declared, and the members that lead from there to this. */
  root: string;
  members: readonly string[];
  type: Type;
  /** A power of two. */
  length?: number;
  /** A `global` one is the work-item's own cell of a buffer. A `pointer` points to one of its `targets`. */
  storage: "private" | "volatile" | "const" | "constant" | "union" | "global" | "pointer";
  targets?: readonly Variable[];
  /** Where the evaluator keeps it, which aliases share. It also tells which inputs it begins with. */
  number: number;
  /** It begins with an input modulo this, and centred on zero if it is signed. */
  modulus?: number;
  /** The leading elements that its initialiser gives, where that is not all. The others begin as zero. */
  given?: number;
}

/** The number of elements of every array but the long ones of a large kernel. */
export const ARRAY_LENGTH = 4;

/** Whether a variable is private, and neither qualified nor part of an aggregate. */
export const isPlain = ({ storage, members, length }: Variable): boolean =>
  storage === "private" && members.length === 0 && !length;

/** The values that a variable has in one work-item. */
export const cellsIn = ({ type, length = 1 }: Variable): number => length * type.lanes;

/** A variable or an array's element; or one `lane` of that, if it is a vector or a union. */
export interface Place {
  kind: "place";
  type: Type;
  variable: Variable;
  lane?: number;
  /** For an array, the index, modulo its length. */
  args: Expression[];
}

/** The whole of a variable that is no array. */
export const placeOf = (variable: Variable): Place => ({
  kind: "place",
  type: variable.type,
  variable,
  args: [],
});

/** What a work-item can ask about its launch, or the kernel's scalar arguments. Each is a `uint`. */
export type Source =
  /** Its position within its group and within the launch, over all dimensions. */
  | "lid"
  | "gid"
  | `get_${"local_id" | "global_id" | "group_id" | "local_size" | "num_groups"}(${number})`
  /** `a` and `b` are equal, and `zero` is 0, but the compiler cannot know. */
  | "a"
  | "b"
  | "zero";

export type Expression =
  | Place
  | { type: Type; args: Expression[] }
    & (
      | { kind: "constant"; value: bigint; isEnumerator?: boolean }
      | { kind: "source"; name: Source }
      /** The counter of the loop that has this id. */
      | { kind: "counter"; loop: number }
      /** With a `helper`, it is in a function of its own, which may take its first operand by a pointer. */
      | { kind: "operation"; name: string; helper?: { attribute: string; byPointer: boolean } }
      /** The same lanes as another type. */
      | { kind: "convert" }
      /** A vector of one scalar for all lanes, or of one for each. */
      | { kind: "literal" }
      | { kind: "swizzle"; order: number[] }
      /** An element of a compound literal. The first operand is the index, and the others are the array. */
      | { kind: "lookup" }
      /** A channel of the image that the kernel reads. The operands are the coordinates. */
      | { kind: "pixel"; addressing: Addressing; channel: number }
    );

/** The ways to leave a statement early. */
export type Jump = "return" | "break" | "continue" | "goto";

/** Atomic operations of which the order does not matter. */
export const ATOMICS = ["add", "xor", "or", "max"] as const;

/** Work-group functions. */
export const COLLECTIVES = [
  "reduce_add",
  "reduce_max",
  "scan_inclusive_add",
  "scan_exclusive_add",
  "broadcast",
] as const;

/** Wherever a `value` is a condition, its lowest bit counts. */
export type Statement =
  & { place?: Place; value?: Expression; blocks: Statement[][] }
  & (
    | { kind: "assign"; place: Place; value: Expression }
    /** The pointer gets the target that the value chooses. */
    | { kind: "point"; pointer: Variable; value: Expression }
    | { kind: "if"; value: Expression }
    /** The value's two low bits pick a block. Those of `falls` go on into the next. */
    | { kind: "switch"; value: Expression; falls: boolean[] }
    /** A given number of turns; or, with `value`, as many as its two low bits say. */
    | { kind: "loop"; id: number; form: "for" | "while" | "do"; turns: number }
    /** A block with a label after it. */
    | { kind: "labelled"; id: number }
    /** A jump that is taken if the value holds. */
    | { kind: "exit"; jump: Jump; label?: number; value: Expression }
    /** A loop without end, which is entered if the value holds. So that never does. */
    | { kind: "endless"; value: Expression; inHelper: boolean }
    /**
     * A block in a function of its own. The variables whose numbers are `copied` are passed by value, so the caller
     * does not see them change. The one that is `returned` is passed by value too, and assigned the function's
     * result. All others are passed by pointer.
     */
    | { kind: "call"; id: number; specifier: string; copied: number[]; returned?: number }
    /** The work-item writes its pixel in one row of an image, which it may do only once. */
    | { kind: "paint"; row: number; value: Expression }
    | { kind: "barrier"; inHelper: boolean }
    /** A `uint` gets the value of the work-item that is this many further on, through local memory. */
    | { kind: "exchange"; place: Place; value: Expression; distance: number }
    /** Each operation has a counter of its own in global memory. */
    | { kind: "atomic"; operation: typeof ATOMICS[number]; value: Expression }
    /** Sub-groups sum a value, and add their sums to the counter of `add`. So their size does not matter. */
    | { kind: "subGroupSum"; value: Expression }
    | { kind: "collective"; name: typeof COLLECTIVES[number]; place: Place; value: Expression }
  );

/** A kernel, its launch, and the variables that it stores at its end. */
export interface Tree {
  statements: Statement[];
  outputs: readonly Variable[];
  /** The size of a group, and the number of groups, in each dimension. */
  local: number[];
  groups: number[];
  /** The seed of its input, and the value of `a` and `b`. */
  inputSeed: number;
  bound: number;
  /** The type of the variables that hold its ids. Without one, they are asked for at each use. */
  idType?: "size_t" | "int" | "uint";
  /** How its structs and arrays get their first values. */
  initialisers: "plain" | "list" | "designated" | "compound";
  isLocalVolatile: boolean;
  isRestrict: boolean;
  /** The options that it is built with, besides those that its functions need. */
  flags: string;
  hasArgumentInfo: boolean;
  /** The driver is given a SPIR-V module in place of the source. */
  isSpirv: boolean;
}

/** The product of some sizes. */
export const productOf = (sizes: readonly number[]): number => sizes.reduce((a, b) => a * b, 1);

/** Some statements, and all that they contain. */
export function* allStatements(statements: readonly Statement[]): Generator<Statement> {
  for (const statement of statements) {
    yield statement;
    for (const block of statement.blocks) yield* allStatements(block);
  }
}

/** An expression, and all that it contains. */
export function* allExpressions(expression: Expression | undefined): Generator<Expression> {
  if (!expression) return;
  yield expression;
  for (const arg of expression.args) yield* allExpressions(arg);
}

/** The expressions of a statement itself, without those of its blocks. */
export const ownExpressions = (
  { place, value }: Statement,
): Expression[] => [...allExpressions(place), ...allExpressions(value)];

/** The variables that a tree uses, in the order of their numbers. */
export function usedVariables(
  { statements, outputs }: Pick<Tree, "statements" | "outputs">,
): Variable[] {
  const direct = allStatements(statements).flatMap((statement) => [
    ...statement.kind === "point" ? [statement.pointer] : [],
    ...ownExpressions(statement).flatMap((each) => each.kind === "place" ? each.variable : []),
  ]);
  return [...new Set([...outputs, ...direct].flatMap((each) => [each, ...each.targets ?? []]))]
    .sort((a, b) => a.number - b.number);
}
