/** Seeded statements. */
import type { Random } from "../../runner/mod.ts";
import { pick, times } from "../kit/numbers/inputs.ts";
import {
  ExpressionGenerator,
  HELPER_ATTRIBUTES,
  narrowed,
  operation,
  type Palette,
} from "./expressions.ts";
import type { Feature } from "./features.ts";
import { CANVAS_ROWS } from "./images.ts";
import {
  ATOMICS,
  COLLECTIVES,
  isUnsigned,
  type Jump,
  type Statement,
  type Type,
  UINT,
  type Variable,
} from "./tree.ts";

const DEEPEST = 3;
const SPECIFIERS = [...HELPER_ATTRIBUTES, "static ", "static __attribute__((noinline)) "];
/** A called function neither leaves the kernel nor has the variables that these features need. */
const NOT_IN_CALLS: ReadonlySet<Feature> = new Set(["return", "pointers", "global-stores"]);

/** Where a statement stands. */
interface Setting {
  depth: number;
  /** The ids of the loops and the labelled blocks around it. */
  loops: number[];
  labels: number[];
  /** All the work-items of a group get here together, unless an exit is taken. */
  isUniform: boolean;
}

/** Outside any other statement. */
export const TOP_LEVEL: Setting = { depth: 0, loops: [], labels: [], isUniform: true };

/** Draws the statements of one function. */
export class StatementGenerator {
  readonly #random: Random;
  readonly #palette: Palette;
  readonly #expressions: ExpressionGenerator;
  /** Gives the loops, the labels and the calls of a whole kernel their ids. */
  readonly #ids: { next: number };

  constructor(random: Random, palette: Palette, ids: { next: number } = { next: 0 }) {
    this.#ids = ids;
    this.#random = random;
    this.#palette = palette;
    this.#expressions = new ExpressionGenerator(random, palette);
  }

  #has(feature: Feature): boolean {
    return this.#palette.features.has(feature);
  }

  #sometimes(share: number, feature?: Feature): boolean {
    return (!feature || this.#has(feature)) && this.#random.float() < share;
  }

  #block(setting: Setting, changes: Partial<Setting>): Statement[] {
    return times(
      this.#random.integer(1, 3),
      () => this.draw({ ...setting, depth: setting.depth + 1, ...changes }),
    );
  }

  #branch(setting: Setting): Statement {
    const isUniform = setting.isUniform && this.#sometimes(0.4, "conditional-barriers");
    const value = isUniform
      ? this.#expressions.uniform(setting.loops)
      : this.#expressions.condition(setting.loops);
    const block = (): Statement[] => this.#block(setting, { isUniform });
    if (!this.#sometimes(0.25, "switch")) {
      return { kind: "if", value, blocks: [block(), this.#sometimes(0.4) ? block() : []] };
    }
    return {
      kind: "switch",
      value: isUniform ? value : this.#expressions.draw(UINT, 2, setting.loops),
      blocks: times(3, () => this.#block({ ...setting, depth: DEEPEST - 1 }, { isUniform })),
      falls: times(3, () => this.#sometimes(0.3)),
    };
  }

  #loop(setting: Setting): Statement {
    const random = this.#random;
    const id = this.#ids.next++;
    const mayCompute = setting.depth === 0 || this.#has("computed-inner-loops");
    const bound = mayCompute ? pick(random, ["fixed", "uniform", "own"]) : "fixed";
    const isUniform = setting.isUniform && bound !== "own";
    const value = bound === "fixed"
      ? undefined
      : isUniform
      ? this.#expressions.uniform(setting.loops)
      : this.#expressions.draw(UINT, 1, setting.loops);
    const isLong = setting.loops.length === 0 && this.#sometimes(0.7, "long-loops");
    return {
      kind: "loop",
      id,
      form: pick(
        random,
        (["for", "while", "do"] as const).filter((form) => form === "for" || this.#has(form)),
      ),
      turns: isLong ? random.integer(100, 400) : random.integer(1, 6),
      value,
      blocks: [
        this.#block(setting, {
          loops: [...setting.loops, id],
          isUniform,
          ...isLong && { depth: DEEPEST - 1 },
        }),
      ],
    };
  }

  #exit(setting: Setting, jump: Jump): Statement {
    const { loops, labels, isUniform } = setting;
    const value = this.#sometimes(jump === "return" ? 0.7 : 0.25, "untaken-exits")
      ? this.#expressions.untakenCondition()
      : isUniform && this.#sometimes(0.5)
      ? this.#expressions.uniform(loops)
      : this.#expressions.condition(loops);
    return {
      kind: "exit",
      jump,
      label: jump === "goto" ? pick(this.#random, labels) : undefined,
      value,
      blocks: [],
    };
  }

  /** An assignment whose new value is the old one, combined with an expression of `size` levels. */
  accumulation(type: Type, size: number = this.#random.integer(1, 2)): Statement {
    const random = this.#random;
    const place = this.#expressions.place(type, [], true);
    const name = pick(random, isUnsigned(type) ? ["add", "subtract", "xor"] : ["add", "subtract"]);
    const value = operation(name, place, this.#expressions.draw(type, size, []));
    return { kind: "assign", place, value, blocks: [] };
  }

  /** The generator of a new function, which has a few of the private variables that `mayPass` accepts. */
  #callee(mayPass: (variable: Variable) => boolean = () => true): StatementGenerator {
    const random = this.#random;
    const own = this.#palette.variables.filter(({ storage }) => storage === "private");
    const all = own.filter(mayPass);
    const aggregates = all.filter(({ members, length }) => members.length > 0 || length);
    const roots = times(
      random.integer(1, 4),
      () => pick(random, aggregates.length > 0 && this.#sometimes(0.5) ? aggregates : all).root,
    );
    const palette = narrowed(this.#palette, own.filter(({ root }) => roots.includes(root)));
    return new StatementGenerator(random, {
      ...palette,
      features: palette.features.difference(NOT_IN_CALLS),
    }, this.#ids);
  }

  /** The call of the function that this generator has drawn `body` for. */
  #asCall(body: Statement[], mayCopy: boolean): Statement {
    const byValue = [...Map.groupBy(this.#palette.variables, ({ root }) => root).values()]
      .filter(([{ length }]) => !length && this.#sometimes(0.5, "by-value"));
    const returned = this.#sometimes(0.4) ? byValue.pop() : undefined;
    return {
      kind: "call",
      id: this.#ids.next++,
      specifier: pick(this.#random, SPECIFIERS),
      copied: mayCopy ? byValue.flat().map(({ number }) => number) : [],
      returned: returned?.[0].number,
      blocks: [body],
    };
  }

  #call({ depth }: Setting): Statement {
    const callee = this.#callee();
    return callee.#asCall(
      callee.#block({ depth, loops: [], labels: [], isUniform: false }, {}),
      true,
    );
  }

  /** Functions that each call the next, `length` deep. No variable is copied, so the work of each one shows. */
  callChain(length: number): Statement {
    const random = this.#random;
    const callee = this.#callee(({ type }) => isUnsigned(type));
    const types = callee.#palette.types.filter(isUnsigned);
    let inner: Statement[] = [];
    for (let n = 0; n < length; n++) {
      const body = inner.toSpliced(
        random.integer(0, inner.length),
        0,
        callee.accumulation(pick(random, types), 1),
      );
      inner = [callee.#asCall(body, false)];
    }
    return inner[0];
  }

  /** Each kind of statement that can stand here, after its weight. */
  #choices(setting: Setting): [number, () => Statement][] {
    const random = this.#random;
    const expressions = this.#expressions;
    const { depth, loops, labels, isUniform } = setting;
    const { types, variables } = this.#palette;
    const word = () => ({ value: expressions.draw(UINT, 2, loops), blocks: [] });
    const stored = () => ({ ...word(), place: expressions.place(UINT, loops, true) });
    const weight = (share: number, ...conditions: (boolean | Feature)[]): number =>
      conditions.every((each) => typeof each === "string" ? this.#has(each) : each) ? share : 0;
    const assignment = (type = pick(random, types)): Statement => ({
      kind: "assign",
      place: expressions.place(type, loops, true),
      value: expressions.draw(type, random.integer(1, 3), loops),
      blocks: [],
    });
    const canNest = depth < DEEPEST;
    return [
      [8, assignment],
      [
        weight(2, "global-stores"),
        () => ({
          kind: "assign",
          ...word(),
          place: {
            kind: "place",
            type: UINT,
            variable: pick(random, variables.filter(({ storage }) => storage === "global")),
            args: [],
          },
        }),
      ],
      [
        weight(1, "pointers"),
        () => ({
          kind: "point",
          ...word(),
          pointer: pick(random, variables.filter(({ targets }) => targets)),
        }),
      ],
      [weight(4 - depth, canNest), () => this.#branch(setting)],
      [weight(3 - depth, canNest, "loops"), () => this.#loop(setting)],
      [weight(1, canNest, "goto"), () => {
        const id = this.#ids.next++;
        return {
          kind: "labelled",
          id,
          blocks: [this.#block(setting, { labels: [...labels, id] })],
        };
      }],
      [weight(3, canNest, "calls"), () => this.#call(setting)],
      [
        weight(depth > 0 ? 3 : 0.5, "endless-loops"),
        () => ({
          kind: "endless",
          value: this.#sometimes(0.5)
            ? expressions.untakenCondition()
            : expressions.condition(loops),
          inHelper: this.#sometimes(0.5),
          blocks: [],
        }),
      ],
      [
        weight(1.5, "images"),
        () => ({ kind: "paint", ...word(), row: random.integer(0, CANVAS_ROWS - 1) }),
      ],
      [weight(depth > 0 ? 2 : 0.3, "return"), () => this.#exit(setting, "return")],
      [weight(2, loops.length > 0, "break"), () => this.#exit(setting, "break")],
      [weight(2, loops.length > 0, "continue"), () => this.#exit(setting, "continue")],
      [weight(4, labels.length > 0), () => this.#exit(setting, "goto")],
      [
        weight(3, isUniform, "barriers"),
        () => ({ kind: "barrier", inHelper: this.#sometimes(0.5, "barrier-helpers"), blocks: [] }),
      ],
      [
        weight(1.5, isUniform, "barriers", "local-memory"),
        () => ({ kind: "exchange", ...stored(), distance: random.integer(1, 7) }),
      ],
      [
        weight(1.5, "atomics"),
        () => ({ kind: "atomic", ...word(), operation: pick(random, ATOMICS) }),
      ],
      [weight(1.5, isUniform, "sub-groups"), () => ({ kind: "subGroupSum", ...word() })],
      [
        weight(1.5, isUniform, "work-group-functions"),
        () => ({ kind: "collective", ...stored(), name: pick(random, COLLECTIVES) }),
      ],
    ];
  }

  draw(setting: Setting): Statement {
    const choices = this.#choices(setting);
    let left = this.#random.float() * choices.reduce((sum, [weight]) => sum + weight, 0);
    const [, make] = choices.find(([weight]) => (left -= weight) < 0)!;
    return make();
  }
}
