/** The rows of the suites of built-ins, run through SPIR-V and judged by the same rules. */
import { type BuiltInCase, createRandom, type Fixture, type Suite } from "../../../runner/mod.ts";
import { needsSpirv, needsType } from "../../kit/device/requirements.ts";
import type { BuiltInRow, Expression, ExpressionCase } from "../../kit/expression/mod.ts";
import { expressionSubcases } from "../../kit/expression/subcases.ts";
import { pick } from "../../kit/numbers/inputs.ts";
import { type ScalarType, TYPES } from "../../kit/numbers/types.ts";
import { spirvEnvironment } from "../../kit/specification.ts";
import { common } from "../common.ts";
import { convert } from "../convert/mod.ts";
import { integer } from "../integer/mod.ts";
import { math } from "../math/mod.ts";
import { relational } from "../relational.ts";
import {
  commonForms,
  conversionForms,
  type Forms,
  integerForms,
  mathForms,
  relationalForms,
} from "./forms.ts";

/** Each suite, its forms, and how many of its built-ins are compiled together. */
const SOURCES: readonly [Suite, Forms, number][] = [
  [math, mathForms, 20],
  [integer, integerForms, 14],
  [relational, relationalForms, 18],
  [common, commonForms, 9],
  [convert, conversionForms, 3],
];

/** A suite's built-ins, each with all its types. Rows that need options of the compiler are left out. */
function spirvExpressions({ cases }: Suite, forms: Forms): Expression[] {
  const expressions = (cases as ExpressionCase[]).map(({ expression }) => expression).filter((
    { name },
  ) => !name.endsWith("/relaxed"));
  return Array.from(Map.groupBy(expressions, ({ name }) => name.split("/")[0]), ([name, own]) => ({
    name,
    isSample: true,
    rows: own.flatMap(({ rows }) => rows).flatMap((row): BuiltInRow[] => {
      const spirv = forms(name, row);
      return spirv ? [{ ...row, spirv, flags: undefined }] : [];
    }),
  })).filter(({ rows }) => rows.length > 0);
}

/** The types that a run takes: a seeded signed and unsigned integer, and `float`; in a wide run, all. */
function sampled(t: Pick<Fixture, "device" | "seed" | "wide">, expression: Expression): Expression {
  if (t.wide) return expression;
  const random = createRandom(t.seed, expression.name);
  const available = [...new Set(expression.rows.flatMap(({ types }) => types))].filter(({ name }) =>
    !needsType(t.device, name)
  );
  const kindOf = (type: ScalarType): string =>
    TYPES[type.name as keyof typeof TYPES].kind === "float"
      ? "float"
      : type.name[0] === "u"
      ? "unsigned"
      : "signed";
  const taken = Array.from(
    Map.groupBy(available, kindOf),
    ([kind, types]) => kind === "float" ? types[0] : pick(random, types),
  );
  return {
    ...expression,
    rows: expression.rows.map((row) => ({
      ...row,
      types: row.types.filter((type) => taken.includes(type)),
    })),
  };
}

export const BUILT_IN_CASES: readonly BuiltInCase[] = SOURCES.flatMap(([source, forms, size]) =>
  spirvExpressions(source, forms).map((expression, index, all): ExpressionCase => {
    const batch = all.slice(index - index % size, index - index % size + size);
    return {
      id: `${source.name}/${expression.name}`,
      description:
        `Through SPIR-V, ${source.name}/${expression.name} meets the same rules as in OpenCL C.`,
      specification: spirvEnvironment("numerical_compliance"),
      expression,
      affinity: `${source.name}/${batch[0].name}`,
      requires: needsSpirv,
      subcases: (t) =>
        expressionSubcases(t, sampled(t, expression), batch.map((each) => sampled(t, each))),
    };
  })
);
