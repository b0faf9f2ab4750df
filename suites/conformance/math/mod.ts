import type { Suite } from "../../../runner/mod.ts";
import { ulps } from "../../kit/accuracy.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { expression } from "../../kit/expression/mod.ts";
import { TYPES } from "../../kit/types.ts";

/** The math built-ins, each against its limit in ulps. */
export const math: Suite = builtInSuite("math", [
  expression("sqrt/float", {
    signature: "T(T)",
    types: [TYPES.float],
    expected: (a, _, { embedded }) => ulps(Math.sqrt(a), embedded ? 4 : 3),
  }),
]);
