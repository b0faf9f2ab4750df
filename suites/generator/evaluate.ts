/**
 * Running a tree on the host, with the work-items of a group in step. This is the oracle, and also what vouches
 * that a kernel's behaviour is defined.
 */
import { type IntegerType, TYPES } from "../kit/numbers/types.ts";
import { readPicture } from "./images.ts";
import { isExactFloat, OPERATIONS } from "./operations.ts";
import {
  ATOMICS,
  type COLLECTIVES,
  type Expression,
  type Jump,
  type Place,
  type Statement,
  type Tree,
  type Type,
  type Variable,
} from "./tree.ts";
import {
  copyState,
  type LaunchState,
  startingCells,
  startLaunch,
  type WorkItem,
} from "./work_items.ts";

/** Thrown where OpenCL C would leave the result open, a float would be rounded, or the host would take too long. */
const REJECTED = Symbol("rejected");

function reject(): never {
  throw REJECTED;
}

/** An exact result as its type holds it. Narrow scalars compute in `int`, which must not overflow. */
function held(type: Type, value: bigint | undefined, isComputed: boolean): bigint {
  const { scalar, lanes } = type;
  if (value === undefined) reject();
  if (scalar.kind === "float") return isExactFloat(value, type) ? value : reject();
  const range = scalar.signed
    ? scalar
    : isComputed && lanes === 1 && scalar.bits < 32
    ? TYPES.int
    : undefined;
  if (range && (value < range.min || value > range.max)) reject();
  return scalar.signed ? value : BigInt.asUintN(scalar.bits, value);
}

const COMBINE: Readonly<Record<typeof ATOMICS[number], (a: bigint, b: bigint) => bigint>> = {
  add: (a, b) => BigInt.asUintN(32, a + b),
  xor: (a, b) => a ^ b,
  or: (a, b) => a | b,
  max: (a, b) => a > b ? a : b,
};

function collectiveResults(name: typeof COLLECTIVES[number], values: bigint[]): bigint[] {
  if (name === "broadcast") return values.map(() => values[0]);
  let total = 0n;
  const inclusive = values.map((value) =>
    total = COMBINE[name === "reduce_max" ? "max" : "add"](total, value)
  );
  if (name === "scan_inclusive_add") return inclusive;
  return name === "scan_exclusive_add" ? [0n, ...inclusive] : values.map(() => total);
}

type Inputs = Pick<Tree, "inputSeed" | "bound">;

/** The cells that a variable has in a work-item now. */
export function cellsOf(
  item: WorkItem,
  variable: Variable,
  { inputSeed }: Inputs,
): readonly bigint[] {
  return item.cells[variable.number] ??= startingCells(variable, inputSeed, item.ids.gid!);
}

class Evaluator {
  readonly #inputs: Inputs;
  readonly #counters: bigint[];
  #group: readonly WorkItem[] = [];
  /** The lanes that may still be computed. */
  #budget: number;

  constructor(inputs: Inputs, counters: bigint[], budget: number) {
    this.#inputs = inputs;
    this.#counters = counters;
    this.#budget = budget;
  }

  get budget(): number {
    return this.#budget;
  }

  /** The variable behind a place, its cells, and the first that the place names. */
  #locate(
    { variable: named, args: [index] }: Place,
    item: WorkItem,
  ): { variable: Variable; cells: readonly bigint[]; first: number } {
    const variable = named.targets?.[Number(cellsOf(item, named, this.#inputs)[0])] ?? named;
    const element = index ? Number(this.#lanes(index, item)[0]) % variable.length! : 0;
    return {
      variable,
      cells: cellsOf(item, variable, this.#inputs),
      first: element * variable.type.lanes,
    };
  }

  #read(place: Place, item: WorkItem): readonly bigint[] {
    const { variable, cells, first } = this.#locate(place, item);
    const { lane, type } = place;
    if (lane === undefined) {
      return cells.length === type.lanes ? cells : cells.slice(first, first + type.lanes);
    }
    const { bits } = type.scalar;
    return [
      variable.storage === "union"
        ? BigInt.asUintN(bits, cells[0] >> BigInt(bits * lane))
        : cells[first + lane],
    ];
  }

  #write(place: Place, item: WorkItem, values: readonly bigint[]): void {
    const { variable, cells, first } = this.#locate(place, item);
    const { lane, type: { scalar } } = place;
    if (variable.storage === "union" && lane !== undefined) {
      const shift = BigInt(scalar.bits * lane);
      item.cells[variable.number] = [
        cells[0] & ~(BigInt(scalar.max) << shift) | values[0] << shift,
      ];
    } else {item.cells[variable.number] = cells.toSpliced(
        first + (lane ?? 0),
        values.length,
        ...values,
      );}
  }

  #lanes(expression: Expression, item: WorkItem): readonly bigint[] {
    const { type } = expression;
    if ((this.#budget -= type.lanes) < 0) reject();
    if (expression.kind === "place") return this.#read(expression, item);
    const args = expression.args.map((arg) => this.#lanes(arg, item));
    switch (expression.kind) {
      case "constant":
        return Array(type.lanes).fill(expression.value);
      case "source":
        return [
          BigInt(expression.name === "zero" ? 0 : item.ids[expression.name] ?? this.#inputs.bound),
        ];
      case "counter":
        return [BigInt(item.turns[expression.loop])];
      case "literal":
        return args.length === 1 ? Array(type.lanes).fill(args[0][0]) : args.flat();
      case "swizzle":
        return expression.order.map((lane) => args[0][lane]);
      case "lookup":
        return args[1 + Number(args[0][0] & 3n)];
      case "pixel":
        return [
          readPicture(
            this.#inputs.inputSeed,
            expression.addressing,
            args.flat(),
            expression.channel,
          ),
        ];
      case "convert": {
        // Only from an integer does a value wrap.
        const wraps = expression.args[0].type.scalar.kind === "integer";
        return args[0].map((value) =>
          wraps || held(type, value, false) === value ? held(type, value, false) : reject()
        );
      }
      case "operation": {
        const { apply } = OPERATIONS[expression.name];
        return args[0].map((_, lane) =>
          held(type, apply(args.map((arg) => arg[lane]), type.scalar as IntegerType, type), true)
        );
      }
    }
  }

  /** Ends the jumps that arrive here. */
  #arrive(items: readonly WorkItem[], jump: Jump, label?: number): void {
    for (const item of items) {
      if (item.exit?.jump === jump && item.exit.label === label) item.exit = undefined;
    }
  }

  #runLoop(
    { id, form, turns, blocks: [body], value }: Statement & { kind: "loop" },
    items: readonly WorkItem[],
    values: bigint[],
  ): void {
    const ends = values.map((each) =>
      Math.max(value ? Number(each & 3n) : turns, form === "do" ? 1 : 0)
    );
    for (let turn = 0;; turn++) {
      const active = items.filter((item, n) => !item.exit && turn < ends[n]);
      if (active.length === 0) return this.#arrive(items, "break");
      if ((this.#budget -= active.length) < 0) reject();
      for (const item of active) item.turns[id] = turn;
      this.#run(body, active);
      this.#arrive(active, "continue");
    }
  }

  #runCall(
    { copied, blocks: [body] }: Statement & { kind: "call" },
    items: readonly WorkItem[],
  ): void {
    const before = items.map(({ cells }) => copied.map((number) => cells[number]));
    this.#run(body, items);
    items.forEach(({ cells }, n) => copied.forEach((number, k) => cells[number] = before[n][k]));
  }

  #runStatement(statement: Statement, items: readonly WorkItem[]): void {
    if (statement.kind === "assign") {
      return items.forEach((item) =>
        this.#write(statement.place, item, this.#lanes(statement.value, item))
      );
    }
    const isForAll = ["barrier", "exchange", "collective", "subGroupSum"].includes(statement.kind);
    if (isForAll && items.length < this.#group.length) reject();
    const values = items.map((item) =>
      statement.value ? this.#lanes(statement.value, item)[0] : 0n
    );
    const where = (test: (value: bigint) => boolean): WorkItem[] =>
      items.filter((_, n) => test(values[n]));
    switch (statement.kind) {
      case "point":
        return items.forEach((item, n) => item.cells[statement.pointer.number] = [values[n] & 1n]);
      case "if":
        return statement.blocks.forEach((block, n) =>
          this.#run(block, where((value) => (value & 1n) !== BigInt(n)))
        );
      case "switch": {
        const reaches = (from: number, to: number): boolean =>
          from <= to && statement.falls.slice(from, to).every(Boolean);
        statement.blocks.forEach((block, n) =>
          this.#run(block, where((value) => reaches(Number(value & 3n), n)))
        );
        return this.#arrive(items, "break");
      }
      case "loop":
        return this.#runLoop(statement, items, values);
      case "labelled":
        this.#run(statement.blocks[0], items);
        return this.#arrive(items, "goto", statement.id);
      case "exit":
        return where((value) => (value & 1n) === 1n).forEach((item) => item.exit = statement);
      case "endless":
        return values.some((value) => value & 1n) ? reject() : undefined;
      case "call":
        return this.#runCall(statement, items);
      case "paint":
        return items.forEach((item, n) => {
          if (item.painted[statement.row] !== undefined) reject();
          item.painted = item.painted.with(statement.row, values[n]);
        });
      case "exchange":
        return items.forEach((item, n) =>
          this.#write(statement.place, item, [values[(n + statement.distance) % items.length]])
        );
      case "collective": {
        const results = collectiveResults(statement.name, values);
        return items.forEach((item, n) => this.#write(statement.place, item, [results[n]]));
      }
      case "atomic":
      case "subGroupSum": {
        const operation = statement.kind === "atomic" ? statement.operation : "add";
        const counter = ATOMICS.indexOf(operation);
        this.#counters[counter] = values.reduce(COMBINE[operation], this.#counters[counter]);
      }
    }
  }

  #run(statements: readonly Statement[], items: readonly WorkItem[]): void {
    for (const statement of statements) {
      const active = items.filter(({ exit }) => !exit);
      if (active.length > 0) this.#runStatement(statement, active);
    }
  }

  runGroup(statements: readonly Statement[], group: readonly WorkItem[]): void {
    this.#group = group;
    this.#run(statements, group);
  }
}

/** The state after some statements, unless their behaviour is undefined or they take more than `budget` operations. */
export function advance(
  before: LaunchState,
  statements: readonly Statement[],
  inputs: Inputs,
  budget: number,
): LaunchState | undefined {
  const state = copyState(before);
  const evaluator = new Evaluator(inputs, state.counters, budget);
  try {
    for (const group of state.groups) evaluator.runGroup(statements, group);
    return { ...state, cost: state.cost + budget - evaluator.budget };
  } catch (error) {
    if (error !== REJECTED) throw error;
  }
}

/** The most that a whole kernel may take. A reduced one may have lost the exit that kept a loop short. */
export const MOST_OPERATIONS = 4_000_000;

/** The state at a kernel's end, unless its behaviour is undefined. */
export function evaluate(tree: Tree): LaunchState | undefined {
  return advance(startLaunch(tree), tree.statements, tree, MOST_OPERATIONS);
}
