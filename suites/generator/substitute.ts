/** Changing a variable or a type throughout a kernel, to see whether a failure needs it. */
import { type IntegerType, TYPES } from "../kit/numbers/types.ts";
import { OPERATIONS } from "./operations.ts";
import {
  allStatements,
  ARRAY_LENGTH,
  type Expression,
  isPlain,
  isUnsigned,
  ownExpressions,
  type Place,
  type Statement,
  type Tree,
  type Type,
  typeFor,
  usedVariables,
  type Variable,
} from "./tree.ts";

/** A tree with other types and variables. A variable that is no longer an array loses its index. */
function substituted(
  tree: Tree,
  newType: (type: Type) => Type,
  newVariable: (variable: Variable) => Variable,
): Tree {
  const variables = new Map<Variable, Variable>();
  function variable(old: Variable): Variable {
    if (!variables.has(old)) {
      variables.set(
        old,
        newVariable({ ...old, type: newType(old.type), targets: old.targets?.map(variable) }),
      );
    }
    return variables.get(old)!;
  }
  function expression(old: Expression): Expression {
    const made = { ...old, type: newType(old.type), args: old.args.map(expression) };
    if (made.kind === "constant" && made.type !== old.type && made.type.scalar.kind === "integer") {
      return { ...made, value: (made.type.scalar as IntegerType).wrap(made.value) };
    }
    if (made.kind === "convert" && made.args[0].type === made.type) return made.args[0];
    if (made.kind !== "place") return made;
    const own = variable(made.variable);
    return { ...made, variable: own, args: own.length ? made.args : [] };
  }
  const statement = (old: Statement): Statement => ({
    ...old,
    ...old.kind === "point" && { pointer: variable(old.pointer) },
    place: old.place && expression(old.place) as Place,
    value: old.value && expression(old.value),
    blocks: old.blocks.map((block) => block.map(statement)),
  } as Statement);
  return {
    ...tree,
    statements: tree.statements.map(statement),
    outputs: tree.outputs.map(variable),
  };
}

const expressionsIn = (
  { statements }: Tree,
): Expression[] => [...allStatements(statements).flatMap(ownExpressions)];

/** Whether each operation takes its type, and each lane, swizzle and part of a union still exists. */
function isWellTyped(tree: Tree): boolean {
  return expressionsIn(tree).every((each) => {
    if (each.kind === "operation") return OPERATIONS[each.name].takes(each.type);
    if (each.kind === "literal") return each.type.lanes > 1;
    if (each.kind === "swizzle") {
      return each.args[0].type.lanes > 1 && each.order.length === each.type.lanes;
    }
    if (each.kind === "convert") return each.args[0].type.lanes === each.type.lanes;
    if (each.kind !== "place" || each.lane === undefined) return true;
    const { storage, type } = each.variable;
    return storage === "union"
      ? (each.lane + 1) * each.type.scalar.bits <= type.scalar.bits && each.type !== type
      : type.lanes > 1;
  });
}

/** The tree with one member of a struct, array, or qualified variable as a plain variable; for each of them. */
export function* withPlainerVariables(tree: Tree): Generator<Tree> {
  for (const variable of usedVariables(tree)) {
    const { number, storage } = variable;
    if (isPlain(variable) || /global|pointer|union/.test(storage)) continue;
    const plain = {
      root: `v${number}`,
      members: [],
      length: undefined,
      storage: "private" as const,
    };
    yield substituted(
      tree,
      (type) => type,
      (each) => each.number === number ? { ...each, ...plain } : each,
    );
  }
}

/** The tree with one long array as short as any; for each of them. */
export function* withShorterArrays(tree: Tree): Generator<Tree> {
  for (const { number, length = 1 } of usedVariables(tree)) {
    if (length <= ARRAY_LENGTH) continue;
    yield substituted(
      tree,
      (type) => type,
      (each) => each.number === number ? { ...each, length: ARRAY_LENGTH } : each,
    );
  }
}

/** The tree with one vector type as its scalar, or one scalar type as `int` or `uint`; for each of them. */
export function* withPlainerTypes(tree: Tree): Generator<Tree> {
  for (const used of new Set([...expressionsIn(tree), ...tree.outputs].map(({ type }) => type))) {
    const word = isUnsigned(used) ? TYPES.uint : TYPES.int;
    const changes = [
      used.lanes > 1 && ((type: Type) => type === used ? typeFor(type.scalar) : type),
      used.scalar !== word &&
      ((type: Type) => type.scalar === used.scalar ? typeFor(word, type.lanes) : type),
    ];
    yield* changes.flatMap((change) => change ? substituted(tree, change, (each) => each) : [])
      .filter(isWellTyped);
  }
}
