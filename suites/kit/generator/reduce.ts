/** The ways to make a tree smaller. Each drops something, so shrinking always ends. */
import { shorterLists } from "../checks/shrink.ts";
import type { Expression, Statement, Tree } from "./tree.ts";

function* smallerExpressions(expression: Expression): Generator<Expression> {
  if (!("args" in expression)) return;
  yield* expression.args.filter(({ type }) => type === expression.type);
  if (expression.kind === "call") return yield { ...expression, kind: "operation" };
  for (const [n, arg] of expression.args.entries()) {
    for (const smaller of smallerExpressions(arg)) {
      yield { ...expression, args: expression.args.with(n, smaller) } as Expression;
    }
  }
}

/** What could stand in a statement's place. A loop's body cannot, if it reads the counter. */
function* replacements(statement: Statement): Generator<Statement[]> {
  if (statement.kind === "exchange") yield [{ kind: "barrier" }];
  if ("blocks" in statement) {
    yield* statement.blocks;
    for (const [n, block] of statement.blocks.entries()) {
      for (const smaller of smallerBlocks(block)) {
        yield [{ ...statement, blocks: statement.blocks.with(n, smaller) } as Statement];
      }
    }
  }
  if (statement.kind === "barrier" || !statement.value) return;
  for (const value of smallerExpressions(statement.value)) yield [{ ...statement, value }];
}

function* smallerBlocks(block: readonly Statement[]): Generator<Statement[]> {
  yield* shorterLists(block);
  for (const [n, statement] of block.entries()) {
    for (const some of replacements(statement)) yield block.toSpliced(n, 1, ...some);
  }
}

/** Trees with one change each, the boldest first. */
export function* smallerTrees(tree: Tree): Generator<Tree> {
  for (const statements of smallerBlocks(tree.statements)) yield { ...tree, statements };
}
