/** Seeded statements. */
import type { Random } from "../../runner/mod.ts";
import { pick, times } from "../kit/numbers/inputs.ts";
import { ExpressionGenerator, type Palette } from "./expressions.ts";
import type { Feature } from "./features.ts";
import { ATOMICS, COLLECTIVES, type Jump, type Statement, UINT } from "./tree.ts";

const DEEPEST = 3;

/** Where a statement stands. */
interface Setting {
  depth: number;
  /** The ids of the loops and the labelled blocks around it. */
  loops: number[];
  labels: number[];
  /** All the work-items of a group get here together, unless an exit is taken. */
  isUniform: boolean;
}

export class StatementGenerator {
  readonly #random: Random;
  readonly #palette: Palette;
  readonly #expressions: ExpressionGenerator;
  #ids = 0;

  constructor(random: Random, palette: Palette) {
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
    const id = this.#ids++;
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
        const id = this.#ids++;
        return {
          kind: "labelled",
          id,
          blocks: [this.#block(setting, { labels: [...labels, id] })],
        };
      }],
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
