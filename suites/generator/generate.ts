/** Seeded kernels. A statement is kept only if the evaluator finds it defined for every work-item. */
import type { Random } from "../../runner/mod.ts";
import { pick, times } from "../kit/numbers/inputs.ts";
import type { Capabilities } from "./capabilities.ts";
import { constructsIn } from "./constructs.ts";
import { advance } from "./evaluate.ts";
import type { Palette } from "./expressions.ts";
import { chooseFeatures, type Feature } from "./features.ts";
import { StatementGenerator } from "./statements.ts";
import { isFloating, productOf, type Tree } from "./tree.ts";
import { chooseTypes, chooseVariables } from "./variables.ts";
import { startLaunch } from "./work_items.ts";

const STATEMENTS = { least: 3, most: 14 };
/** Tries for each statement that is wanted. Most that fail overflow, or take too long. */
const TRIES = 6;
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
