/** Seeded expressions. */
import type { Random } from "../../runner/mod.ts";
import { pick, randomValue, times } from "../kit/numbers/inputs.ts";
import type { Feature } from "./features.ts";
import { CHANNELS } from "./images.ts";
import { arityOf, OPERATIONS } from "./operations.ts";
import {
  ARRAY_LENGTH,
  type Expression,
  isFloating,
  isUnsigned,
  type Place,
  type Source,
  type Type,
  typeFor,
  UINT,
  type Variable,
} from "./tree.ts";

export const HELPER_ATTRIBUTES = [
  "",
  "__attribute__((noinline)) ",
  "__attribute__((always_inline)) ",
];
const UNIFORM_OPERATIONS = ["add", "xor", "and", "less", "equal"];

export const constant = (type: Type, value: bigint): Expression => ({
  kind: "constant",
  type,
  value,
  args: [],
});
export const source = (name: Source): Expression => ({
  kind: "source",
  type: UINT,
  name,
  args: [],
});
export const operation = (name: string, ...args: Expression[]): Expression => ({
  kind: "operation",
  type: args[0].type,
  name,
  args,
});

/** What one kernel is made from. */
export interface Palette {
  features: ReadonlySet<Feature>;
  types: readonly Type[];
  variables: readonly Variable[];
  dimensions: number;
}

/** A palette of only some variables, and of the first `uint`, which conditions and indices need. */
export function narrowed(palette: Palette, some: readonly Variable[]): Palette {
  const variables = [...new Set([palette.variables[0], ...some])];
  const types = new Set(variables.flatMap(({ type }) => [type, typeFor(type.scalar)]));
  return { ...palette, variables, types: [...types] };
}

/** Draws expressions. Each method takes the ids of the loops that the expression stands in. */
export class ExpressionGenerator {
  readonly #random: Random;
  readonly #palette: Palette;
  /** A seeded part of the operations: kernels that use few of them find more than those that use all. */
  readonly #operations: string[];
  /** Expressions so far. Optimisers look for those that are written twice. */
  readonly #earlier: Expression[] = [];

  constructor(random: Random, palette: Palette) {
    this.#random = random;
    this.#palette = palette;
    const share = pick(random, [0.15, 0.3, 0.6]);
    this.#operations = Object.keys(OPERATIONS).filter((name) =>
      name === "add" || random.float() < share
    );
  }

  #sometimes(share: number, feature?: Feature): boolean {
    return (!feature || this.#palette.features.has(feature)) && this.#random.float() < share;
  }

  #mayNegate(type: Type): boolean {
    return this.#palette.features.has(isFloating(type) ? "float-negation" : "integer-negation");
  }

  #constant(type: Type): Expression {
    const isLarge = isUnsigned(type) && this.#sometimes(0.5);
    if (isLarge) return constant(type, randomValue(type.scalar, this.#random) as bigint);
    const value = this.#random.integer(isUnsigned(type) ? 0 : -20, 20);
    // Compilers make a negation of `x * -1` and of `0 - x`.
    const negates = !isUnsigned(type) && (value === -1 || value === 0);
    const made = constant(type, BigInt(negates && !this.#mayNegate(type) ? 1 : value));
    return {
      ...made,
      ...type.name === "int" && this.#sometimes(0.5, "enums") && { isEnumerator: true },
    };
  }

  #id(
    names: readonly ("local_id" | "global_id" | "group_id" | "local_size" | "num_groups")[],
  ): Expression {
    return source(
      `get_${pick(this.#random, names)}(${this.#random.integer(0, this.#palette.dimensions - 1)})`,
    );
  }

  /** A place of a type: a variable, an element, a lane of a vector or a part of a union. */
  place(type: Type, loops: readonly number[], isWritten: boolean): Place {
    const random = this.#random;
    const isPart = ({ type: own, storage }: Variable): boolean =>
      storage === "union"
        ? isUnsigned(type) && type.lanes === 1 && type.scalar.bits < own.scalar.bits
        : own.lanes > 1 && typeFor(own.scalar) === type;
    const variable = pick(
      random,
      this.#palette.variables.filter((each) =>
        (each.type === type || isPart(each)) && !(isWritten && each.storage.startsWith("const"))
      ),
    );
    const parts = variable.storage === "union"
      ? variable.type.scalar.bits / type.scalar.bits
      : variable.type.lanes;
    const index = (): Expression =>
      this.#sometimes(0.8, "computed-indices")
        ? this.draw(UINT, 1, loops)
        : constant(UINT, BigInt(random.integer(0, variable.length! - 1)));
    return {
      kind: "place",
      type,
      variable,
      lane: variable.type === type ? undefined : random.integer(0, parts - 1),
      args: variable.length ? [index()] : [],
    };
  }

  #leaf(type: Type, loops: readonly number[]): Expression {
    if (type === UINT && loops.length > 0 && this.#sometimes(0.3)) {
      return { kind: "counter", type, loop: pick(this.#random, loops), args: [] };
    }
    if (type === UINT && this.#sometimes(0.12)) {
      return this.#sometimes(0.5)
        ? source(pick(this.#random, ["lid", "gid", "a"]))
        : this.#id(["local_id", "global_id", "group_id"]);
    }
    return this.#sometimes(0.2) ? this.#constant(type) : this.place(type, loops, false);
  }

  /** Another type's value, masked first where the new type could not hold it. */
  #converted(type: Type, size: number, loops: readonly number[]): Expression {
    const from = pick(
      this.#random,
      this.#palette.types.filter(({ lanes }) => lanes === type.lanes),
    );
    const value = this.draw(from, size, loops);
    if (from === type) return value;
    const fits = isUnsigned(type) || isFloating(from) ||
      from.scalar.bits < Math.min(type.scalar.bits, type.scalar.name === "half" ? 11 : 24);
    return {
      kind: "convert",
      type,
      args: [fits ? value : operation("and", value, constant(from, 63n))],
    };
  }

  #operation(type: Type, size: number, loops: readonly number[]): Expression {
    const random = this.#random;
    const mayNegate = this.#mayNegate(type);
    const name = pick(
      random,
      this.#operations.filter((each) =>
        OPERATIONS[each].takes(type) && (mayNegate || !OPERATIONS[each].negates)
      ),
    );
    const { second } = OPERATIONS[name];
    const args = times(
      arityOf(OPERATIONS[name]),
      (n) =>
        n === 1 && second && this.#sometimes(0.8)
          ? constant(type, BigInt(random.integer(1, second === "count" ? 15 : 100)))
          : this.draw(type, random.integer(0, size), loops),
    );
    if (!this.#sometimes(0.15, "helpers")) return operation(name, ...args);
    const [first] = args;
    const byPointer = first.kind === "place" && first.lane === undefined &&
      first.variable.storage === "private";
    return {
      kind: "operation",
      type,
      name,
      args,
      helper: { attribute: pick(random, HELPER_ATTRIBUTES), byPointer },
    };
  }

  /** An expression of a type, of at most `size` levels. */
  draw(type: Type, size: number, loops: readonly number[]): Expression {
    const random = this.#random;
    if (size === 0) return this.#leaf(type, loops);
    const alike = this.#earlier.filter((each) => each.type === type);
    if (alike.length > 0 && this.#sometimes(0.2)) return pick(random, alike);
    if (this.#sometimes(0.15)) return this.#converted(type, size - 1, loops);
    if (
      this.#palette.features.has("computed-indices") && this.#sometimes(0.05, "compound-literals")
    ) {
      const elements = times(ARRAY_LENGTH, () => this.#leaf(type, loops));
      return { kind: "lookup", type, args: [this.draw(UINT, size - 1, loops), ...elements] };
    }
    if (type === UINT && this.#sometimes(0.1, "images")) {
      return {
        kind: "pixel",
        type,
        addressing: pick(random, ["CLAMP_TO_EDGE", "CLAMP"] as const),
        channel: random.integer(0, CHANNELS - 1),
        args: times(2, () => this.draw(UINT, size - 1, loops)),
      };
    }
    const vectors = this.#palette.types.filter(({ scalar, lanes }) =>
      scalar === type.scalar && lanes > 1
    );
    if (vectors.length > 0 && this.#sometimes(0.15, "swizzles")) {
      const from = pick(random, vectors);
      return {
        kind: "swizzle",
        type,
        order: times(type.lanes, () => random.integer(0, from.lanes - 1)),
        args: [this.draw(from, size - 1, loops)],
      };
    }
    if (type.lanes > 1 && this.#sometimes(0.12)) {
      const count = type.lanes <= 4 && this.#sometimes(0.6) ? type.lanes : 1;
      return {
        kind: "literal",
        type,
        args: times(count, () => this.draw(typeFor(type.scalar), size - 1, loops)),
      };
    }
    const made = this.#operation(type, size - 1, loops);
    if (size <= 2 && loops.length === 0) this.#earlier.push(made);
    return made;
  }

  /** A condition that differs between work-items. */
  condition(loops: readonly number[]): Expression {
    const random = this.#random;
    if (this.#sometimes(0.3)) {
      return operation(
        pick(random, ["less", "less", "equal"]),
        source("lid"),
        pick(random, [source("a"), constant(UINT, BigInt(random.integer(0, 5)))]),
      );
    }
    if (this.#sometimes(0.5)) return this.draw(UINT, 2, loops);
    const type = pick(random, this.#palette.types.filter(({ lanes }) => lanes === 1));
    const compared = operation(
      pick(random, ["less", "atLeast", "equal"]),
      this.draw(type, 1, loops),
      this.draw(type, 1, loops),
    );
    return type === UINT ? compared : { kind: "convert", type: UINT, args: [compared] };
  }

  /** A condition that never holds, or never does under `lid < a`, although the compiler cannot know. */
  untakenCondition(): Expression {
    return pick(this.#random, [
      operation("atLeast", source("lid"), source("b")),
      operation("less", source("lid"), source("zero")),
      source("zero"),
    ]);
  }

  /** A value that is the same throughout a group. `loops` are those that all its work-items are in together. */
  uniform(loops: readonly number[]): Expression {
    const random = this.#random;
    const leaf = (): Expression =>
      loops.length > 0 && this.#sometimes(0.4)
        ? { kind: "counter", type: UINT, loop: pick(random, loops), args: [] }
        : pick(random, [
          source("a"),
          source("zero"),
          this.#id(["group_id", "local_size", "num_groups"]),
          constant(UINT, BigInt(random.integer(0, 3))),
        ]);
    return this.#sometimes(0.3)
      ? leaf()
      : operation(pick(random, UNIFORM_OPERATIONS), leaf(), leaf());
  }
}
