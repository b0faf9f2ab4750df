/** The integer built-ins and operators. */
import type { Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { expressionTable, inBatches } from "../../kit/expression/mod.ts";
import { openclC } from "../../kit/specification.ts";
import { FUNCTIONS } from "./functions.ts";
import { OPERATORS } from "./operators.ts";
import { PROMOTED } from "./promoted.ts";

export const integer: Suite = builtInSuite("integer", [
  inBatches(expressionTable(FUNCTIONS), 4, {
    describe: (name) => `The function ${name} is exact for each integer type.`,
    specification: openclC("integer-functions"),
  }),
  inBatches(expressionTable(PROMOTED), 4, {
    describe: (name) => `The function ${name} is exact for each integer type that it takes.`,
    specification: (name) =>
      openclC(name.startsWith("dot") ? "integer-functions" : "extended-bit-operations"),
  }),
  inBatches(expressionTable(OPERATORS), 3, {
    describe: (name) => `The operator "${name}" is exact for each integer type.`,
    specification: openclC("operators"),
  }),
]);
