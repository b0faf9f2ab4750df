/** The integer built-ins and operators. */
import type { Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { inBatches, tableOf } from "../../kit/expression/mod.ts";
import { FUNCTIONS } from "./functions.ts";
import { OPERATORS } from "./operators.ts";

export const integer: Suite = builtInSuite("integer", [
  inBatches(tableOf(FUNCTIONS), 4),
  inBatches(tableOf(OPERATORS), 3),
]);
