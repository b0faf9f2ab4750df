/** Seeded kernels. A statement is kept only if the evaluator finds it defined for every work-item. */
import type { Random } from "../../runner/mod.ts";
import { pick, times } from "../kit/numbers/inputs.ts";
import type { Capabilities } from "./capabilities.ts";
import { advance, MOST_OPERATIONS } from "./evaluate.ts";
import type { Palette } from "./expressions.ts";
import { chooseFeatures, type Feature } from "./features.ts";
import { drawLargeStatements } from "./large.ts";
import { StatementGenerator, TOP_LEVEL } from "./statements.ts";
import { allStatements, isFloating, productOf, type Statement, type Tree } from "./tree.ts";
import { TriggerFilter } from "./triggers.ts";
import { chooseTypes, chooseVariables } from "./variables.ts";
import { startLaunch } from "./work_items.ts";

const STATEMENTS = { least: 3, most: 13 };
/** The lines of a large kernel, without its one-line helpers. */
const LINES = { least: 250, most: 1900 };
const LINES_PER_VARIABLE = 6;
/** Tries for each statement that is wanted. Most that fail overflow, or take too long. */
const TRIES = 6;
/** The operations that the host may spend on one statement, and on one of a kernel with long loops. */
const BUDGET = { usual: 30_000, long: 150_000 };
const GROUP_SIZES = [1, 2, 3, 4, 7, 8, 8, 16, 16, 17, 32, 33, 64];
/** The host evaluates a large kernel for few work-items, but for enough to fill a processor's vectors. */
const LARGE_KERNEL_GROUP_SIZES = [2, 8, 16, 17];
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
  { groupSize, groupSides, lacksDeviceAtomics }: Capabilities,
): Pick<Tree, "local" | "groups"> {
  const isLarge = features.has("large-groups");
  const sizes =
    (isLarge
      ? LARGE_GROUP_SIZES
      : features.has("large-kernels")
      ? LARGE_KERNEL_GROUP_SIZES
      : GROUP_SIZES).filter((size) => size > 1 || features.has("lone-items"));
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
  // Sub-groups add up their sums atomically.
  const needsOneGroup = lacksDeviceAtomics &&
    (features.has("atomics") || features.has("sub-groups"));
  const most = !features.has("groups") || isLarge || needsOneGroup ? 1 : dimensions > 1 ? 2 : 3;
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

function* drawStatements(random: Random, palette: Palette): Generator<Statement> {
  const generator = new StatementGenerator(random, palette);
  while (true) yield generator.draw(TOP_LEVEL);
}

/** No fewer lines than a statement is printed in. */
const linesOf = (statement: Statement): number =>
  allStatements([statement]).reduce(
    (sum, { kind, blocks }) => sum + (kind === "exchange" ? 4 : 1 + 3 * blocks.length),
    0,
  );

/** How far a kernel is filled. */
interface Plan {
  candidates: Iterable<Statement>;
  /** The sum of its statements' sizes. */
  wanted: number;
  sizeOf(statement: Statement): number;
  /** The operations that the host may spend on one statement. */
  budget: number;
}

/** The candidates that are defined after each other in an empty tree, and that complete nothing that is avoided. */
function chooseStatements(
  tree: Tree,
  { candidates, wanted, sizeOf, budget }: Plan,
  filter: TriggerFilter,
): Statement[] {
  const statements: Statement[] = [];
  let state = startLaunch(tree);
  let left = wanted;
  for (const statement of Iterator.from(candidates).take(TRIES * wanted)) {
    const commit = sizeOf(statement) <= left && filter.offer(statement);
    if (!commit) continue;
    const after = advance(state, [statement], tree, Math.min(budget, MOST_OPERATIONS - state.cost));
    // No barrier can follow a return, and a work-item that has returned shows nothing more.
    if (!after || (left > 2 && after.groups.flat().some(({ exit }) => exit))) continue;
    commit();
    statements.push(statement);
    state = after;
    if ((left -= sizeOf(statement)) === 0) break;
  }
  return statements;
}

/** A kernel whose behaviour is defined. */
export function generateTree(random: Random, capabilities: Capabilities): Tree {
  const features = chooseFeatures(random, capabilities.without, capabilities.always ?? []);
  const isLarge = features.has("large-kernels");
  const lines = isLarge
    ? Math.round(LINES.least * (LINES.most / LINES.least) ** random.float())
    : 0;
  const types = chooseTypes(random, features);
  const variables = chooseVariables(
    random,
    features,
    types,
    Math.floor(lines / LINES_PER_VARIABLE),
  );
  const launch = chooseLaunch(random, features, capabilities);
  const palette = { features, types, variables, dimensions: launch.local.length };
  const tree: Tree = {
    ...launch,
    statements: [],
    outputs: [],
    inputSeed: random.uint32(),
    bound: random.integer(1, Math.min(productOf(launch.local), 9)),
    idType: features.has("inline-ids")
      ? undefined
      : pick(random, ["size_t", "int", "uint"] as const),
    initialisers: features.has("initialisers")
      ? pick(random, ["list", "designated", "compound"] as const)
      : "plain",
    isLocalVolatile: !features.has("plain-local-loads"),
    isRestrict: features.has("restrict") && !features.has("aliasing"),
    flags: chooseFlags(random, palette, capabilities),
    hasArgumentInfo: features.has("argument-info"),
    isSpirv: features.has("spirv"),
  };
  const budget = features.has("long-loops") || features.has("large-groups")
    ? BUDGET.long
    : BUDGET.usual;
  // Each variable takes a line to declare, and one to store.
  const plan: Plan = isLarge
    ? {
      candidates: drawLargeStatements(random, palette),
      wanted: lines - 2 * variables.length,
      sizeOf: linesOf,
      budget,
    }
    : {
      candidates: drawStatements(random, palette),
      wanted: random.integer(STATEMENTS.least, STATEMENTS.most),
      sizeOf: () => 1,
      budget,
    };
  const filter = new TriggerFilter(tree, capabilities.avoided);
  const outputs = variables.filter((each) =>
    /private|volatile|union/.test(each.storage) && filter.admitOutput(each)
  );
  return { ...tree, outputs, statements: chooseStatements(tree, plan, filter) };
}
