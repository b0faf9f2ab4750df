import type { Suite } from "../../../runner/mod.ts";
import { exactly } from "../../kit/accuracy.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { expression } from "../../kit/expression/mod.ts";
import { INTEGERS, toBits } from "../../kit/types.ts";

/** The integer built-ins. */
export const integer: Suite = builtInSuite("integer", [
  expression("clz", {
    signature: "T(T)",
    types: INTEGERS,
    expected: (a, type) =>
      exactly(BigInt(type.bits - (a === 0n ? 0 : toBits(type, a).toString(2).length))),
  }),
]);
