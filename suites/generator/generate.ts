/** Seeded kernels. A statement is kept only if the evaluator finds it defined for every work-item. */
import type { Random } from "../../runner/mod.ts";
import { pick, times } from "../kit/numbers/inputs.ts";
import type { Capabilities } from "./capabilities.ts";
import { constructsIn } from "./constructs.ts";
import { advance } from "./evaluate.ts";
import { ExpressionGenerator, type Palette } from "./expressions.ts";
import { chooseFeatures, type Feature } from "./features.ts";
import {
  ATOMICS,
  COLLECTIVES,
  isFloating,
  type Jump,
  productOf,
  type Statement,
  type Tree,
  UINT,
} from "./tree.ts";
import { chooseTypes, chooseVariables } from "./variables.ts";
import { startLaunch } from "./work_items.ts";

const STATEMENTS = { least: 3, most: 14 };
/** Tries for each statement that is wanted. Most that fail overflow, or take too long. */
const TRIES = 6;
const DEEPEST = 3;
/** The operations that the host may spend on one statement, and on one of a kernel with long loops. */
const BUDGET = { usual: 30_000, long: 150_000 };
const GROUP_SIZES = [1, 2, 3, 4, 7, 8, 8, 16, 16, 17, 32, 33, 64];
const LARGE_GROUP_SIZES = [128, 192, 256, 512, 1024];

/** Options that change no result here. Fast math would, since it may reorder exact arithmetic into inexact. */
const BUILD_OPTIONS = [
  "-cl-mad-enable",
  "-cl-no-signed-zeros",
  "-cl-denorms-are-zero",
  "-cl-finite-math-only",
  "-DUNUSED=1",
];

/** Where a statement stands. */
interface Setting {
  depth: number;
  /** The ids of the loops and the labelled blocks around it. */
  loops: number[];
  labels: number[];
  /** All the work-items of a group get here together, unless an exit is taken. */
  isUniform: boolean;
}

class StatementGenerator {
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

function chooseLaunch(
  random: Random,
  features: ReadonlySet<Feature>,
  { groupSize, groupSides }: Capabilities,
): Pick<Tree, "local" | "groups"> {
  const isLarge = features.has("large-groups");
  const sizes = (isLarge ? LARGE_GROUP_SIZES : GROUP_SIZES).filter((size) =>
    size > 1 || features.has("lone-items")
  );
  let left = Math.min(pick(random, sizes), groupSize);
  const dimensions = features.has("dimensions") ? random.integer(2, 3) : 1;
  const further = times(dimensions - 1, (axis) => {
    const side = pick(
      random,
      [1, 2, 3, 4].filter((each) => left % each === 0 && each <= groupSides[axis + 1]),
    );
    left /= side;
    return side;
  });
  const local = [Math.min(left, groupSides[0]), ...further];
  const most = !features.has("groups") || isLarge ? 1 : dimensions > 1 ? 2 : 3;
  return {
    local,
    groups: local.map(() => random.integer(dimensions > 1 ? 1 : Math.min(2, most), most)),
  };
}

function chooseFlags(
  random: Random,
  { features, types }: Palette,
  { languageFlag }: Capabilities,
): string {
  const options = [
    ...BUILD_OPTIONS,
    languageFlag,
    ...types.some(isFloating) ? [] : ["-cl-fast-relaxed-math"],
  ];
  const chosen = features.has("build-options")
    ? options.filter((each) => each && random.float() < 0.4)
    : [];
  return [...chosen, ...features.has("optimisation") ? [] : ["-cl-opt-disable"]].join(" ");
}

/** A kernel whose behaviour is defined. */
export function generateTree(random: Random, capabilities: Capabilities): Tree {
  const { avoided } = capabilities;
  const features = chooseFeatures(random, capabilities.without);
  const types = chooseTypes(random, features);
  const variables = chooseVariables(random, features, types);
  const launch = chooseLaunch(random, features, capabilities);
  const palette = { features, types, variables, dimensions: launch.local.length };
  const tree: Tree = {
    ...launch,
    statements: [],
    outputs: variables.filter(({ storage }) => /private|volatile|union/.test(storage)),
    inputSeed: random.uint32(),
    bound: random.integer(1, Math.min(productOf(launch.local), 9)),
    idType: features.has("inline-ids")
      ? undefined
      : pick(random, ["size_t", "int", "uint"] as const),
    isLocalVolatile: !features.has("plain-local-loads"),
    isRestrict: features.has("restrict") && !features.has("aliasing"),
    flags: chooseFlags(random, palette, capabilities),
    hasArgumentInfo: features.has("argument-info"),
    isSpirv: capabilities.isAlwaysSpirv || features.has("spirv"),
  };
  const generator = new StatementGenerator(random, palette);
  const wanted = random.integer(STATEMENTS.least, STATEMENTS.most);
  const budget = features.has("long-loops") || features.has("large-groups")
    ? BUDGET.long
    : BUDGET.usual;
  let state = startLaunch(launch);
  for (let tries = 0; tries < TRIES * wanted && tree.statements.length < wanted; tries++) {
    const statement = generator.draw({ depth: 0, loops: [], labels: [], isUniform: true });
    const constructs = avoided.length > 0
      ? constructsIn({ ...tree, statements: [...tree.statements, statement] })
      : new Set();
    if (avoided.some((list) => list.every((name) => constructs.has(name)))) continue;
    const after = advance(state, [statement], tree, budget);
    // No barrier can follow a return, and a work-item that has returned shows nothing more.
    const mayReturn = tree.statements.length >= wanted - 2;
    if (!after || (!mayReturn && after.groups.flat().some(({ exit }) => exit))) continue;
    tree.statements.push(statement);
    state = after;
  }
  return tree;
}
