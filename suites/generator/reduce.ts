/** Reducing a kernel that fails. Every change drops something, so a reduction always ends. */
import { shorterLists } from "../kit/checks/shrink.ts";
import type { Capabilities } from "./capabilities.ts";
import { ofVariable, ownConstructs } from "./constructs.ts";
import { cutDown } from "./cuts.ts";
import { constant } from "./expressions.ts";
import { describeSpecimen, type Specimen, toSpecimen } from "./specimen.ts";
import { withPlainerTypes, withPlainerVariables, withShorterArrays } from "./substitute.ts";
import {
  type Expression,
  isPlain,
  ownExpressions,
  placeOf,
  productOf,
  type Statement,
  type Tree,
  UINT,
  usedVariables,
  type Variable,
} from "./tree.ts";

/** The plain variables of a kernel, which can stand for more elaborate expressions. */
type Plain = readonly Variable[];

const isLeaf = (expression: Expression): boolean =>
  expression.kind === "place"
    ? isPlain(expression.variable) && expression.lane === undefined
    : expression.args.length === 0;

/** Each expression with one part of `expression` replaced by something smaller. */
function* smallerExpressions(expression: Expression, plain: Plain): Generator<Expression> {
  const { type, args } = expression;
  if (!isLeaf(expression)) {
    yield* args.filter((arg) => arg.type === type);
    yield* plain.filter((each) => each.type === type).slice(0, 1).map(placeOf);
  }
  if (expression.kind !== "constant") yield constant(type, 1n);
  else if (expression.isEnumerator) yield constant(type, expression.value);
  yield* smallerParts(expression, plain);
}

function* smallerParts<E extends Expression>(expression: E, plain: Plain): Generator<E> {
  if (expression.kind === "operation" && expression.helper) {
    return yield { ...expression, helper: undefined };
  }
  for (const [n, arg] of expression.args.entries()) {
    for (const smaller of smallerExpressions(arg, plain)) {
      yield { ...expression, args: expression.args.with(n, smaller) };
    }
  }
}

/** What could stand in a statement's place, apart from a change within its blocks or its expressions. */
function* simplerStatements(statement: Statement): Generator<Statement[]> {
  const { place, value, blocks } = statement;
  yield* blocks.filter(({ length }) => length > 0);
  if (statement.kind === "exchange" || statement.kind === "collective") {
    yield [{ kind: "assign", place: place!, value: value!, blocks: [] }];
    yield [{ kind: "barrier", inHelper: false, blocks: [] }];
  }
  if ("inHelper" in statement && statement.inHelper) yield [{ ...statement, inHelper: false }];
  if (statement.kind === "call") {
    if (statement.copied.length > 0) yield [{ ...statement, copied: [] }];
    if (statement.returned !== undefined) yield [{ ...statement, returned: undefined }];
  }
  if (statement.kind === "switch") {
    yield blocks.flat();
    yield* blocks.map((block): Statement[] => [{ kind: "if", value: value!, blocks: [block, []] }]);
  }
  if (statement.kind !== "loop") return;
  if (statement.form !== "for") yield [{ ...statement, form: "for" }];
  if (value) yield [{ ...statement, value: undefined, turns: 2 }];
  else if (statement.turns > 2) {
    yield [{ ...statement, turns: statement.turns > 8 ? statement.turns >> 2 : 2 }];
  }
}

/** Each block with one statement, at any depth, replaced by what `change` offers for it. */
function* changedBlocks(
  block: readonly Statement[],
  change: (statement: Statement) => Iterable<Statement[]>,
): Generator<Statement[]> {
  for (const [n, statement] of block.entries()) {
    for (const some of change(statement)) yield block.toSpliced(n, 1, ...some);
    for (const [k, inner] of statement.blocks.entries()) {
      for (const changed of changedBlocks(inner, change)) {
        yield block.with(n, { ...statement, blocks: statement.blocks.with(k, changed) });
      }
    }
  }
}

function* withSmallerExpressions(statement: Statement, plain: Plain): Generator<Statement[]> {
  const { place, value } = statement;
  if (value) {
    for (const smaller of smallerExpressions(value, plain)) {
      yield [{ ...statement, value: smaller }];
    }
  }
  if (place) {
    for (const smaller of smallerParts(place, plain)) yield [{ ...statement, place: smaller }];
  }
}

/** The tree with one assignment to an element replaced by a result that is the element's index; for each of them. */
function* withIndicesAsResults(tree: Tree): Generator<Tree> {
  const result: Variable = usedVariables(tree).find(({ number }) => number === 0) ??
    { root: "v0", members: [], type: UINT, storage: "private", number: 0 };
  const outputs = [...new Set([result, ...tree.outputs])];
  const change = ({ kind, place }: Statement): Statement[][] =>
    kind === "assign"
      ? place!.args.map((value) => [{ kind, place: placeOf(result), value, blocks: [] }])
      : [];
  for (const statements of changedBlocks(tree.statements, change)) {
    yield { ...tree, statements, outputs };
  }
}

/** The tree without its last statement, and with a variable that this reads as its only result; for each of them. */
function withEarlierResults(tree: Tree): Tree[] {
  return usedVariables({ statements: tree.statements.slice(-1), outputs: [] })
    .filter(({ storage }) => storage === "private")
    .map((each) => ({ ...tree, statements: tree.statements.slice(0, -1), outputs: [each] }));
}

function* simplerLaunches(tree: Tree): Generator<Tree> {
  const { local, groups } = tree;
  const size = productOf(local);
  const count = productOf(groups);
  if (tree.isSpirv) yield { ...tree, isSpirv: false };
  if (local.length > 1) yield { ...tree, local: [size], groups: [count] };
  if (count > 1) yield { ...tree, groups: groups.map(() => 1) };
  for (const smaller of [2, 8, 32]) {
    if (local.length === 1 && smaller < size) yield { ...tree, local: [smaller] };
  }
  // Compilers treat a group of one specially, so it stays only if the failure needs it.
  if (size === 1) yield { ...tree, local: local.with(0, 2) };
  if (tree.flags) yield { ...tree, flags: "" };
  if (/\S -cl-opt-disable/.test(tree.flags)) yield { ...tree, flags: "-cl-opt-disable" };
  if (tree.initialisers !== "plain") yield { ...tree, initialisers: "plain" };
  if (tree.isRestrict) yield { ...tree, isRestrict: false };
}

/** The kinds of change, from those that drop the most. Each lists its candidates in a steady order. */
function passes(): ((tree: Tree) => Iterable<Tree>)[] {
  const ofStatements =
    (change: (statement: Statement) => Iterable<Statement[]>) => (tree: Tree): Iterable<Tree> =>
      changedBlocks(tree.statements, change).map((statements) => ({ ...tree, statements }));
  return [
    (tree) => shorterLists(tree.statements).map((statements) => ({ ...tree, statements })),
    (tree) => shorterLists(tree.outputs).map((outputs) => ({ ...tree, outputs })),
    withEarlierResults,
    ofStatements(() => [[]]),
    ofStatements(simplerStatements),
    simplerLaunches,
    withPlainerVariables,
    withShorterArrays,
    withPlainerTypes,
    (tree) =>
      ofStatements((statement) =>
        withSmallerExpressions(statement, usedVariables(tree).filter(isPlain))
      )(tree),
    withIndicesAsResults,
  ];
}

interface Scope {
  loops: number[];
  labels: number[];
}

/** Whether every counter and every jump still has its loop or its label around it. */
export function isWellFormed(
  statements: readonly Statement[],
  { loops, labels }: Scope = { loops: [], labels: [] },
): boolean {
  return statements.every((statement) => {
    if (
      ownExpressions(statement).some((each) =>
        each.kind === "counter" && !loops.includes(each.loop)
      )
    ) return false;
    if (statement.kind === "exit") {
      return statement.jump === "return" ||
        (statement.jump === "goto" ? labels.includes(statement.label!) : loops.length > 0);
    }
    if (statement.kind === "call") return isWellFormed(statement.blocks[0]);
    const scope = {
      loops: statement.kind === "loop" ? [...loops, statement.id] : loops,
      labels: statement.kind === "labelled" ? [...labels, statement.id] : labels,
    };
    return statement.blocks.every((block) => isWellFormed(block, scope));
  });
}

/** A generated kernel, both as its tree and ready to run. */
export interface GeneratedKernel {
  tree: Tree;
  specimen: Specimen;
}

/** What a reduction works with. */
export interface ReductionOptions {
  capabilities: Capabilities;
  /** Runs a smaller kernel, and tells whether it still shows the failure. It gets no program twice. */
  fails(kernel: GeneratedKernel): boolean | Promise<boolean>;
  /** Whether to stop early, after `tries` calls of `fails`. */
  shouldStop(tries: number): boolean;
}

/**
 * Makes a failing kernel smaller, until no single change keeps the failure. Returns each smaller kernel that
 * has failed on the way, the smallest first.
 */
export async function reduceKernel(
  whole: GeneratedKernel,
  { capabilities, fails, shouldStop }: ReductionOptions,
): Promise<GeneratedKernel[]> {
  const failing: GeneratedKernel[] = [];
  // Two trees can give the same program, such as when the device always gets an option anyway.
  const hasFailed = new Map([[describeSpecimen(whole.specimen), true]]);
  async function keepIfFailing(tree: Tree): Promise<boolean> {
    const specimen = isWellFormed(tree.statements) && toSpecimen(tree, capabilities);
    if (!specimen) return false;
    const program = describeSpecimen(specimen);
    if (!hasFailed.has(program)) hasFailed.set(program, await fails({ tree, specimen }));
    if (hasFailed.get(program)) failing.unshift({ tree, specimen });
    return hasFailed.get(program)!;
  }

  const isOver = (): boolean => shouldStop(hasFailed.size - 1);

  for (let known = -1; known < failing.length;) {
    known = failing.length;
    await cutDown((failing[0] ?? whole).tree, keepIfFailing, isOver);
    for (const pass of passes()) {
      // After a success the pass goes on where it was, since the candidates before that have just been tried. But
      // once a large kernel has halved, the first candidates drop far more than the next.
      for (let rejected = 0, restartBelow = Infinity;;) {
        if (isOver()) return failing;
        const { tree, specimen: { source } } = failing[0] ?? whole;
        if (source.length < restartBelow) [rejected, restartBelow] = [0, source.length / 2];
        const [candidate] = Iterator.from(pass(tree)).drop(rejected);
        if (!candidate) break;
        if (!await keepIfFailing(candidate)) rejected++;
      }
    }
  }
  return failing;
}

/** A tree without the statements and the outputs that have a construct. */
export function withoutConstruct(tree: Tree, construct: string): Tree {
  const kept = (block: readonly Statement[]): Statement[] =>
    block.filter((each) => !ownConstructs(each).some((name) => name === construct)).map((each) => ({
      ...each,
      blocks: each.blocks.map(kept),
    }));
  const outputs = tree.outputs.filter((each) =>
    !ofVariable(each).some((name) => name === construct)
  );
  return { ...tree, outputs, statements: kept(tree.statements) };
}
