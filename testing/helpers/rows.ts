/** The rows of all the built-in suites. */
import { createRandom } from "../../runner/mod.ts";
import { Judge } from "../../suites/kit/expression/judge.ts";
import type { ExpressionCase } from "../../suites/kit/expression/mod.ts";
import { listTuples } from "../../suites/kit/expression/tuples.ts";
import { listOverloads } from "../../suites/kit/expression/variants.ts";
import { readTraits } from "../../suites/kit/numbers/traits.ts";
import { suites } from "../../suites/mod.ts";

// The rows of `spirv` are those of the others.
export const EXPRESSIONS = Object.values(suites).filter(({ name }) => name !== "spirv").flatMap((
  { name, cases },
) =>
  cases.filter((each): each is ExpressionCase => "expression" in each)
    .map(({ expression }) => ({ suite: name, ...expression }))
);

const FEATURES = [{ name: "__opencl_c_integer_dot_product_input_4x8bit" }];

/** A device that has every type, so that every row can be looked at without a driver. */
export const EVERYTHING = {
  embedded: false,
  version: 3,
  has: () => true,
  info: (name: string) => name === "openclCFeatures" ? FEATURES : 0xff,
};

/** Each row of an expression at each of its types, with the judge of its results and its inputs. */
export function* overloadsIn(expression) {
  for (const overload of listOverloads(expression, { device: EVERYTHING, wide: false, seed: 1 })) {
    const random = createRandom(1, expression.name);
    yield {
      name: `${expression.suite}/${overload.variants[0].id}`,
      judge: new Judge(overload, readTraits(EVERYTHING)),
      tuples: listTuples(overload, random, false),
    };
  }
}
