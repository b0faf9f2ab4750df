/** The integer built-ins and operators. */
import type { Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { expressionTable, inBatches } from "../../kit/expression/mod.ts";
import { openclC } from "../../kit/specification.ts";
import { FUNCTIONS } from "./functions.ts";
import { OPERATORS } from "./operators.ts";

export const integer: Suite = builtInSuite("integer", [
  inBatches(expressionTable(FUNCTIONS), 4, {
    describe: (name) => `The function ${name} is exact for each integer type.`,
    specification: openclC("integer-functions"),
  }),
  inBatches(expressionTable(OPERATORS), 3, {
    describe: (name) => `The operator "${name}" is exact for each integer type.`,
    specification: openclC("operators"),
  }),
]);
