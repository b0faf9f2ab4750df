/** Vectors: their lanes, their loads and stores, and their layout. */
import { check, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { expressionTable, inBatches } from "../../kit/expression/mod.ts";
import { openclC } from "../../kit/specification.ts";
import { LANES } from "./lanes.ts";
import { layoutSubcases, QUESTIONS } from "./layout.ts";
import { memorySubcases } from "./memory.ts";

/** The section of OpenCL C for each case that a table declares. */
const SECTIONS: Readonly<Record<string, string>> = {
  shuffle: "miscellaneous-vector-functions",
  shuffle2: "miscellaneous-vector-functions",
  swizzle: "vector-components",
  literal: "vector-literals",
  as_type: "reinterpreting-types-using-as_type-and-as_typen",
  vec_step: "miscellaneous-vector-functions",
  size: "operators-sizeof",
  alignment: "alignment-of-types",
};

export const vectors: Suite = builtInSuite("vectors", [
  inBatches(expressionTable(LANES), 1, {
    describe: (name) => `Each lane ends up in the right place after ${name}.`,
    specification: (name) => openclC(SECTIONS[name]),
  }),
  check("vload", {
    description: "vload reads the right elements from each address space, at any alignment.",
    specification: openclC("vector-data-load-and-store-functions"),
    subcases: (t) => memorySubcases(t, "vload"),
  }),
  check("vstore", {
    description: "vstore writes the right elements, and no others, to each address space.",
    specification: openclC("vector-data-load-and-store-functions"),
    subcases: (t) => memorySubcases(t, "vstore"),
  }),
  ...Object.entries(QUESTIONS).map(([name, questions]) =>
    check(name, {
      description: `The ${name} of each scalar and vector type is as OpenCL C prescribes.`,
      specification: openclC(SECTIONS[name]),
      subcases: (t) => layoutSubcases(t, questions),
    })
  ),
]);
