/** Running a tree on the host. This is also what vouches that a kernel's behaviour is defined. */
import { type IntegerType, TYPES } from "../numbers/types.ts";
import { isExactFloat, OPERATIONS } from "./operations.ts";
import type { Expression, Place, Statement, Type } from "./tree.ts";

/** The cells of each of a work-item's variables, by name. */
export type Item = Record<string, bigint[]>;

/** Thrown where OpenCL C would leave the result open, or a float would be rounded. */
export class UndefinedBehaviour extends Error {}

/** An exact result as its type holds it. Narrow types compute in `int`, which must not overflow. */
function held({ scalar }: Type, value: bigint | undefined, isComputed: boolean): bigint {
  if (value === undefined) throw new UndefinedBehaviour();
  if (scalar.kind === "float") {
    if (isExactFloat(value)) return value;
    throw new UndefinedBehaviour();
  }
  const range = scalar.signed ? scalar : isComputed && scalar.bits < 32 ? TYPES.int : undefined;
  if (range && range.wrap(value) !== value) throw new UndefinedBehaviour();
  return scalar.wrap(value);
}

function cellIndex({ lane, index, type }: Place, item: Item, own: number): number {
  return index ? Number(evaluateLane(index, item, 0) & 3n) : lane ?? (type.lanes > 1 ? own : 0);
}

function evaluateLane(expression: Expression, item: Item, lane: number): bigint {
  const { type } = expression;
  switch (expression.kind) {
    case "constant":
      return expression.value;
    case "counter":
      if (!item[`n${expression.depth}`]) throw new UndefinedBehaviour();
      return item[`n${expression.depth}`][0];
    case "place":
      return item[expression.variable.name][cellIndex(expression, item, lane)];
    case "swizzle":
      return evaluateLane(expression.args[0], item, expression.order[lane]);
    case "convert": {
      const value = evaluateLane(expression.args[0], item, 0);
      // Only from an integer does a value wrap.
      const wraps = expression.args[0].type.scalar.kind === "integer";
      if (!wraps && held(type, value, false) !== value) throw new UndefinedBehaviour();
      return held(type, value, false);
    }
    default: {
      const args = expression.args.map((arg) => evaluateLane(arg, item, lane));
      return held(type, OPERATIONS[expression.name].apply(args, type.scalar as IntegerType), true);
    }
  }
}

function assign(place: Place, item: Item, values: bigint[]): void {
  const cells = values.map((_, lane) => cellIndex(place, item, lane));
  cells.forEach((cell, lane) => item[place.variable.name][cell] = values[lane]);
}

const evaluateLanes = (expression: Expression, item: Item): bigint[] =>
  Array.from({ length: expression.type.lanes }, (_, lane) => evaluateLane(expression, item, lane));

function runStatement(statement: Statement, items: readonly Item[]): void {
  if (statement.kind === "barrier") return;
  if (statement.kind === "assign") {
    for (const item of items) assign(statement.place, item, evaluateLanes(statement.value, item));
    return;
  }
  const values = items.map((item) => statement.value ? evaluateLane(statement.value, item, 0) : 0n);
  const where = (test: (value: bigint) => boolean): Item[] =>
    items.filter((_, n) => test(values[n]));
  switch (statement.kind) {
    case "exchange":
      return items.forEach((item, n) =>
        assign(statement.place, item, [values[(n + statement.distance) % items.length]])
      );
    case "if":
      return statement.blocks.forEach((block, n) =>
        run(block, where((value) => (value & 1n) !== BigInt(n)))
      );
    case "switch": {
      const reaches = (from: number, to: number): boolean =>
        from <= to && statement.falls.slice(from, to).every(Boolean);
      return statement.blocks.forEach((block, n) =>
        run(block, where((value) => reaches(Number(value & 3n), n)))
      );
    }
    case "loop":
      for (let turn = 0n; turn < statement.turns; turn++) {
        const active = where((value) => !statement.value || turn < (value & 3n));
        for (const item of active) item[`n${statement.depth}`] = [turn];
        run(statement.blocks[0], active);
      }
      for (const item of items) delete item[`n${statement.depth}`];
  }
}

/** Runs statements for all of some work-items, in step. */
function run(statements: readonly Statement[], items: readonly Item[]): void {
  if (items.length > 0) statements.forEach((statement) => runStatement(statement, items));
}

/** What a work-group holds after some statements, unless their behaviour is undefined. */
export function evaluate(
  statements: readonly Statement[],
  start: readonly Item[],
): Item[] | undefined {
  const items = start.map((item) =>
    Object.fromEntries(Object.entries(item).map(([name, cells]) => [name, [...cells]]))
  );
  try {
    run(statements, items);
    return items;
  } catch (error) {
    if (!(error instanceof UndefinedBehaviour)) throw error;
  }
}
