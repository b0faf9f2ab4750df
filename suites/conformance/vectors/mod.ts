/** Vectors: their lanes, their loads and stores, and their layout. */
import { check, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { inBatches, tableOf } from "../../kit/expression/mod.ts";
import { LANES } from "./lanes.ts";
import { layoutSubcases, QUESTIONS } from "./layout.ts";
import { memorySubcases } from "./memory.ts";

export const vectors: Suite = builtInSuite("vectors", [
  inBatches(tableOf(LANES), 1),
  check("vload", { subcases: (t) => memorySubcases(t, "vload") }),
  check("vstore", { subcases: (t) => memorySubcases(t, "vstore") }),
  ...Object.entries(QUESTIONS).map(([name, questions]) =>
    check(name, { subcases: (t) => layoutSubcases(t, questions) })
  ),
]);
