/** What generated kernels can leave out, so that a known miscompilation does not hide new ones. */
import type { Expression } from "./tree.ts";

/** Something in a kernel that sets off a known bug. */
export type Trigger =
  /** A value that is loaded from local memory other than through a volatile pointer. */
  | "plain local loads"
  | "float negation"
  | "integer negation"
  | "computed array indices"
  | "swizzles"
  /** Building without `-cl-opt-disable`. */
  | "optimisation";

/** Operations that negate their operand, or that compilers rewrite so. */
const NEGATING = ["negate", "magnitude"];

/** The trigger that an expression's own operation is, if it is one. */
export function triggerIn(expression: Expression): Trigger | undefined {
  if (expression.kind === "swizzle") return "swizzles";
  if (expression.kind === "place") return expression.index && "computed array indices";
  if (!("name" in expression) || !NEGATING.includes(expression.name)) return undefined;
  return expression.type.scalar.kind === "float" ? "float negation" : "integer negation";
}
