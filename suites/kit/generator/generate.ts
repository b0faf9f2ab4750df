/** Seeded kernels. A statement is kept only if the evaluator finds it defined for every work-item. */
import type { Random } from "../../../runner/mod.ts";
import { pick, randomValue, times } from "../numbers/inputs.ts";
import { evaluate, type Item } from "./evaluate.ts";
import { arityOf, OPERATIONS } from "./operations.ts";
import {
  cellsIn,
  type Expression,
  FLOAT,
  type Place,
  type Statement,
  type Tree,
  type Type,
  UINT,
  UINT4,
  VARIABLES,
} from "./tree.ts";
import { type Trigger, triggerIn } from "./features.ts";

const STATEMENTS = 20;
const SCALARS = VARIABLES.map(({ type }) => type).filter(({ lanes }) => lanes === 1);

/** Signed and floating values are small, so that most arithmetic on them stays exact. */
function valueFor(random: Random, { scalar }: Type): bigint {
  if (scalar.kind === "integer" && !scalar.signed) return randomValue(scalar, random) as bigint;
  return BigInt(random.integer(-60, 60));
}

/** The inputs of a work-group. */
export function generateItems(random: Random, count: number): Item[] {
  return times(
    count,
    () =>
      Object.fromEntries(VARIABLES.map((each) => [
        each.name,
        times(cellsIn(each), () => valueFor(random, each.type)),
      ])),
  );
}

/** Where a statement stands: within a given number of loops, and whether all work-items get there. */
interface Setting {
  loops: number;
  depth: number;
  isUniform: boolean;
}

class Generator {
  readonly #random: Random;
  /** A seeded part of the operations: kernels that use few of them find more than those that use all. */
  readonly #operations: string[];
  /** Expressions so far. Optimisers look for those that are written twice. */
  readonly #earlier: Expression[] = [];
  readonly #leftOut: readonly Trigger[];

  constructor(random: Random, leftOut: readonly Trigger[]) {
    this.#random = random;
    this.#leftOut = leftOut;
    this.#operations = Object.keys(OPERATIONS).filter((name) =>
      name === "add" || random.float() < 0.6
    );
  }

  #sometimes(share: number): boolean {
    return this.#random.float() < share;
  }

  /** Draws expressions until one is no trigger that is left out. */
  #allowed<E extends Expression>(draw: () => E): E {
    const drawn = draw();
    return this.#leftOut.includes(triggerIn(drawn)!) ? this.#allowed(draw) : drawn;
  }

  #place(type: Type, loops: number): Place {
    return this.#allowed(() => this.#anyPlace(type, loops));
  }

  #anyPlace(type: Type, loops: number): Place {
    const random = this.#random;
    const variable = pick(
      random,
      VARIABLES.filter((each) => each.type === type || (each.type === UINT4 && type === UINT)),
    );
    if (variable.isArray) {
      return { kind: "place", type, variable, index: this.#expression(UINT, 1, loops) };
    }
    return {
      kind: "place",
      type,
      variable,
      lane: variable.type === type ? undefined : random.integer(0, 3),
    };
  }

  #constant(type: Type, value: bigint = valueFor(this.#random, type)): Expression {
    return { kind: "constant", type, value };
  }

  #leaf(type: Type, loops: number): Expression {
    if (type === UINT && loops > 0 && this.#sometimes(0.3)) {
      return { kind: "counter", type, depth: this.#random.integer(0, loops - 1) };
    }
    return this.#sometimes(0.2) ? this.#constant(type) : this.#place(type, loops);
  }

  /** Another type's value, masked first where the new type could not hold it. */
  #converted(type: Type, size: number, loops: number): Expression {
    const from = pick(this.#random, SCALARS);
    let value = this.#expression(from, size, loops);
    const wraps = type.scalar.kind === "integer" && !type.scalar.signed;
    if (!wraps && from !== FLOAT) {
      value = {
        kind: "operation",
        type: from,
        name: "and",
        args: [value, this.#constant(from, 63n)],
      };
    }
    return { kind: "convert", type, args: [value] };
  }

  #operation(type: Type, size: number, loops: number): Expression {
    const random = this.#random;
    const name = pick(random, this.#operations.filter((each) => OPERATIONS[each].takes(type)));
    const { second } = OPERATIONS[name];
    const args = times(
      arityOf(OPERATIONS[name]),
      (n) =>
        n === 1 && second && this.#sometimes(0.8)
          ? this.#constant(type, BigInt(random.integer(1, second === "count" ? 15 : 100)))
          : this.#expression(type, random.integer(0, size), loops),
    );
    return this.#sometimes(0.08)
      ? {
        kind: "call",
        type,
        name,
        args,
        byPointer: args[0].kind === "place" && args[0].lane === undefined,
      }
      : { kind: "operation", type, name, args };
  }

  #expression(type: Type, size: number, loops: number): Expression {
    return this.#allowed(() => this.#anyExpression(type, size, loops));
  }

  #anyExpression(type: Type, size: number, loops: number): Expression {
    if (size === 0) return this.#leaf(type, loops);
    const alike = this.#earlier.filter((each) => each.type === type);
    if (alike.length > 0 && this.#sometimes(0.3)) return pick(this.#random, alike);
    if (this.#sometimes(0.15)) return this.#converted(type, size - 1, loops);
    if (type === UINT4 && this.#sometimes(0.2)) {
      const order = times(4, () => this.#random.integer(0, 3));
      return { kind: "swizzle", type, order, args: [this.#expression(type, size - 1, loops)] };
    }
    const made = this.#operation(type, size - 1, loops);
    if (size <= 2 && loops === 0) this.#earlier.push(made);
    return made;
  }

  statement(setting: Setting): Statement {
    const random = this.#random;
    const { loops, depth, isUniform } = setting;
    const block = (more: Partial<Setting>): Statement[] =>
      times(
        random.integer(1, 2),
        () => this.statement({ loops, depth: depth + 1, isUniform: false, ...more }),
      );
    const value = (): Expression => this.#expression(UINT, 2, loops);
    const kinds = ["assign", "assign", "assign", "assign", "assign", "assign"];
    if (depth < 2) kinds.push("if", "switch", "loop");
    if (isUniform) kinds.push("barrier", "exchange");
    switch (pick(random, kinds)) {
      case "if":
        return { kind: "if", value: value(), blocks: [block({}), block({})] };
      case "switch":
        return {
          kind: "switch",
          value: value(),
          blocks: times(3, () => block({ depth: 2 })),
          falls: times(3, () => this.#sometimes(0.3)),
        };
      case "loop": {
        const bound = this.#sometimes(0.5) ? value() : undefined;
        const blocks: [Statement[]] = [block({ loops: loops + 1, isUniform: isUniform && !bound })];
        return {
          kind: "loop",
          turns: bound ? 3 : random.integer(1, 5),
          value: bound,
          depth: loops,
          blocks,
        };
      }
      case "barrier":
        return { kind: "barrier" };
      case "exchange":
        return {
          kind: "exchange",
          place: this.#place(UINT, loops),
          value: value(),
          distance: random.integer(1, 63),
        };
      default: {
        const { type } = pick(random, VARIABLES);
        return {
          kind: "assign",
          place: this.#place(type, loops),
          value: this.#expression(type, 3, loops),
        };
      }
    }
  }
}

/** A kernel whose behaviour is defined for these inputs, and that has none of some triggers. */
export function generateTree(
  random: Random,
  inputs: readonly Item[],
  leftOut: readonly Trigger[] = [],
): Tree {
  const generator = new Generator(random, leftOut);
  const statements: Statement[] = [];
  let items = inputs;
  while (statements.length < STATEMENTS) {
    const statement = generator.statement({ loops: 0, depth: 0, isUniform: true });
    const after = evaluate([statement], items);
    if (!after) continue;
    statements.push(statement);
    items = after;
  }
  const isLocalVolatile = leftOut.includes("plain local loads");
  const flags = leftOut.includes("optimisation") ? "-w -cl-opt-disable" : "-w";
  return { statements, outputs: VARIABLES, isLocalVolatile, flags };
}
