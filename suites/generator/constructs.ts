/** What a kernel is made of, in coarse terms. The few that a reduced kernel still has make its signature. */
import {
  allStatements,
  type Expression,
  ownExpressions,
  productOf,
  type Statement,
  type Tree,
  type Variable,
} from "./tree.ts";

/** Constructs that make work-items wait for each other, or leave early. */
const CONTROL = ["collective", "sub-group", "atomic", "barrier", "return", "jump"] as const;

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
  "union",
  "pointer",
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
] as const;

/** The options, launches and types that a failure may need, from the one that says most. */
const CIRCUMSTANCES = [
  "spirv",
  "unoptimised",
  "lone-item",
  "double",
  "float",
  "long",
  "narrow",
  "vector",
] as const;

/** One of the generator's operations. It is too specific for a signature, but can set off a known bug. */
export type OneOperation = `operation ${string}`;

/** The constructs that a signature can name. */
export const CONSTRUCTS = [...TELLING, ...CIRCUMSTANCES] as const;

/** Something that a kernel can contain. */
export type Construct = typeof CONSTRUCTS[number] | OneOperation;

const OF_STATEMENTS: Readonly<Record<Statement["kind"], Construct[]>> = {
  assign: [],
  point: ["pointer"],
  if: ["branch"],
  switch: ["switch"],
  loop: ["loop"],
  labelled: [],
  exit: ["jump"],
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
    return [OF_OPERATIONS.get(name), `operation ${name}`, helper && "helper"];
  }
  if (kind !== "place") {
    return [
      (kind === "swizzle" || kind === "convert") && kind,
      kind === "literal" && "vector-literal",
    ];
  }
  return ofVariable(expression.variable);
}

/** The constructs that a variable is made of. */
export function ofVariable({ storage, length, members, type }: Variable): Maybe[] {
  const isMember = members.length > 0;
  return [
    OF_STORAGE[storage],
    !!length && "array",
    isMember && "struct",
    isMember && type.lanes > 1 && "vector",
  ];
}

/** The constructs of one statement, without those of its blocks. */
export function ownConstructs(statement: Statement): Construct[] {
  const isReturn = statement.kind === "exit" && statement.jump === "return";
  return [
    ...isReturn ? ["return" as const] : OF_STATEMENTS[statement.kind],
    ...ownExpressions(statement).flatMap((each) => [...ofForm(each), ...ofType(each)]),
  ].filter((name) => typeof name === "string");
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
