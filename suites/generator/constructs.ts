/** What a kernel is made of, in coarse terms. The few that a reduced kernel still has make its signature. */
import { OPERATIONS } from "./operations.ts";
import {
  allStatements,
  type Expression,
  isFloating,
  ownExpressions,
  productOf,
  type Statement,
  type Tree,
  usedVariables,
  type Variable,
} from "./tree.ts";

/** Constructs that make work-items wait for each other, or leave early. */
const CONTROL = [
  "collective",
  "sub-group",
  "atomic",
  "barrier",
  "endless-loop",
  "return",
  "jump",
] as const;

/** The operations of each family. Compilers rewrite them into each other, so one bug shows in several. */
const FAMILIES = {
  division: "divide remainder",
  comparison:
    "less atLeast equal both ifLess ifEqual lanesLess lanesDiffer min max clamp magnitude sign difference saturating addSat subSat absDiff",
  shift: "left right rotate",
  "bit-count": "popcount clz",
  product: "multiply mulHi fma",
  sum: "add subtract negate fabs rhadd average",
  bitwise: "and or xor not lowestBit blend",
} as const;

/** The constructs of code, from the one that says most about a miscompilation. */
const TELLING = [
  ...CONTROL,
  "local-memory",
  "image",
  "by-value",
  "union",
  "pointer",
  "compound-literal",
  "array",
  "constant-memory",
  "struct",
  "helper",
  "swizzle",
  "loop",
  "volatile",
  ...Object.keys(FAMILIES) as (keyof typeof FAMILIES)[],
  "switch",
  "vector-literal",
  "global-store",
  "branch",
  "convert",
  "enum",
] as const;

/** The options, launches and types that a failure may need, from the one that says most. */
const CIRCUMSTANCES = [
  "spirv",
  "unoptimised",
  "lone-item",
  "half",
  "double",
  "float",
  "long",
  "narrow",
  "vector",
] as const;

/** What is too specific for a signature, but can set off a known bug. */
export const SPECIFICS = [
  // Whatever a compiler makes a negation of.
  "integer-negation",
  "float-negation",
  "always-inline",
  "partial-initialiser",
  // A function that is not inlined gets the address of a private variable.
  "address-in-call",
  // A function other than the kernel needs one of the work-item's ids.
  "id-in-call",
  // One element of an array is assigned to another.
  "copy-within-array",
] as const;

/** One of {@linkcode SPECIFICS}, or one operation. */
export type Specific = typeof SPECIFICS[number] | `operation ${string}`;

/** The constructs that a signature can name. */
export const CONSTRUCTS = [...TELLING, ...CIRCUMSTANCES] as const;

/** Something that a kernel can contain. */
export type Construct = typeof CONSTRUCTS[number] | Specific;

const OF_STATEMENTS: Readonly<Record<Statement["kind"], Construct[]>> = {
  assign: [],
  point: ["pointer"],
  if: ["branch"],
  switch: ["switch"],
  loop: ["loop"],
  labelled: [],
  exit: ["jump"],
  endless: ["endless-loop"],
  call: ["helper"],
  paint: ["image"],
  barrier: ["barrier"],
  exchange: ["barrier", "local-memory"],
  atomic: ["atomic"],
  subGroupSum: ["sub-group"],
  collective: ["collective"],
};

const OF_STORAGE: Readonly<Partial<Record<Variable["storage"], Construct>>> = {
  union: "union",
  pointer: "pointer",
  constant: "constant-memory",
  volatile: "volatile",
  global: "global-store",
};

const OF_EXPRESSIONS: Readonly<Partial<Record<Expression["kind"], Construct>>> = {
  swizzle: "swizzle",
  convert: "convert",
  literal: "vector-literal",
  lookup: "compound-literal",
  pixel: "image",
};

const OF_OPERATIONS = new Map(
  Object.entries(FAMILIES).flatMap(([family, names]) =>
    names.split(" ").map((name) => [name, family as Construct])
  ),
);

type Maybe = Construct | false | undefined;

function ofType({ type: { scalar, lanes } }: Expression): Maybe[] {
  const kind = scalar.kind === "float"
    ? scalar.name as Construct
    : scalar.bits > 32
    ? "long"
    : scalar.bits < 32 && "narrow";
  return [kind, lanes > 1 && "vector"];
}

function ofForm(expression: Expression): Maybe[] {
  const { kind } = expression;
  if (kind === "operation") {
    const { name, helper } = expression;
    return [
      OF_OPERATIONS.get(name),
      `operation ${name}`,
      helper && "helper",
      helper?.byPointer && helper.attribute.includes("noinline") && "address-in-call",
    ];
  }
  if (kind === "constant") return [expression.isEnumerator && "enum"];
  return kind === "place" ? ofVariable(expression.variable) : [OF_EXPRESSIONS[kind]];
}

/** Compilers also make a negation of `x * -1` and of `0 - x`. */
function negates(expression: Expression): boolean {
  if (expression.kind === "constant") return expression.value === -1n;
  if (expression.kind !== "operation") return false;
  const { name, args: [first] } = expression;
  return !!OPERATIONS[name].negates ||
    (name === "subtract" && first.kind === "constant" && first.value === 0n);
}

/** The constructs that a variable is made of. */
export function ofVariable({ storage, length, members, type, given }: Variable): Maybe[] {
  const isMember = members.length > 0;
  return [
    OF_STORAGE[storage],
    !!length && "array",
    given !== undefined && "partial-initialiser",
    isMember && "struct",
    isMember && type.lanes > 1 && "vector",
  ];
}

/** The constructs of one expression, without those of its operands. */
export function expressionConstructs(expression: Expression): Construct[] {
  const negation = isFloating(expression.type) ? "float-negation" : "integer-negation";
  const all: Maybe[] = [
    ...ofForm(expression),
    ...ofType(expression),
    negates(expression) && negation,
  ];
  return all.filter((name) => typeof name === "string");
}

/** Whether a statement, without its blocks, mentions an id or reaches memory by one. */
const needsId = (statement: Statement): boolean =>
  /paint|exchange|subGroupSum/.test(statement.kind) ||
  ownExpressions(statement).some((each) =>
    each.kind === "source"
      ? /^(lid|gid|get_)/.test(each.name)
      : each.kind === "place" && each.variable.storage === "global"
  );

const copiesWithinArray = ({ kind, place, value }: Statement): boolean =>
  kind === "assign" && value?.kind === "place" && !!value.variable.length &&
  value.variable === place?.variable;

/** The constructs of a call itself: how its function is declared, and what is passed. */
function ofCall(
  { specifier, copied, returned, blocks: [statements] }: Statement & { kind: "call" },
): Construct[] {
  const passed = usedVariables({ statements, outputs: [] });
  const all: Maybe[] = [
    specifier.includes("always_inline") && "always-inline",
    passed.some(({ number }) => number === returned || copied.includes(number)) && "by-value",
    specifier.includes("noinline") &&
    passed.some(({ number }) => number !== returned && !copied.includes(number)) &&
    "address-in-call",
    allStatements(statements).some(needsId) && "id-in-call",
    passed.some(({ type }) => type.lanes > 1) && "vector",
  ];
  return all.filter((name) => typeof name === "string");
}

/** The constructs of one statement, without those of its blocks. */
export function ownConstructs(statement: Statement): Construct[] {
  const isReturn = statement.kind === "exit" && statement.jump === "return";
  return [
    ...isReturn ? ["return" as const] : OF_STATEMENTS[statement.kind],
    ...statement.kind === "call" ? ofCall(statement) : [],
    ...copiesWithinArray(statement) ? ["copy-within-array" as const] : [],
    ...ownExpressions(statement).flatMap(expressionConstructs),
  ];
}

/** The constructs of a kernel. */
export function constructsIn({ statements, outputs, flags, local, isSpirv }: Tree): Set<string> {
  const all: Maybe[] = [
    ...allStatements(statements).flatMap(ownConstructs),
    ...outputs.flatMap(ofVariable),
    flags.includes("-cl-opt-disable") && "unoptimised",
    isSpirv && "spirv",
    productOf(local) === 1 && "lone-item",
  ];
  return new Set(all.filter((name) => typeof name === "string"));
}

/** The signature of a kernel that fails although it computes nothing. */
export const NO_CONSTRUCT = "any-kernel";

/**
 * The two most telling constructs of a reduced kernel, and a circumstance that it needs. More would tell the
 * forms of one bug apart.
 */
export function signatureOf(tree: Tree): string[] {
  const present = constructsIn(tree);
  const has = (name: string): boolean => present.has(name);
  // A bug in control flow needs some arithmetic to show, but any will do.
  const circumstances = CONTROL.filter(has).length > 1 && !tree.isSpirv
    ? []
    : CIRCUMSTANCES.filter(has).slice(0, 1);
  const names = [...TELLING.filter(has).slice(0, 2), ...circumstances];
  return names.length > 0 ? names : [NO_CONSTRUCT];
}
