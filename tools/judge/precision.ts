/** Which of OpenCL C's built-ins may differ between two correct drivers, and by how much. */

/** Their error is within 16 ulp, which is the largest limit in the specification's table. */
const WITHIN_ULPS =
  /^(a?(sin|cos|tan)(h|pi)?|atan2(pi)?|sincos|cbrt|r?sqrt|erfc?|exp(2|10|m1)?|log(2|10|1p)?|pow[nr]?|rootn|hypot|tgamma|degrees|radians|length|normalize)$/;
/** Their error is relative to their operands, so it has no bound in ulps where terms cancel. */
const WITH_CANCELLATION = /^(dot|cross|distance|mix|smoothstep)$/;

/**
 * How inexact a built-in may be:
 * - `ulps`: by a few ulp of its result.
 * - `operands`: by a few ulp of its operands.
 * - `half`: by 8,192 ulp.
 * - `unbounded`: the specification sets no limit.
 */
export type Inexactness = "ulps" | "operands" | "half" | "unbounded";

/** `undefined` for a built-in that has one right result. */
export function inexactnessOf(builtIn: string): Inexactness | undefined {
  if (WITHIN_ULPS.test(builtIn)) return "ulps";
  if (WITH_CANCELLATION.test(builtIn)) return "operands";
  if (/^(half|fast)_/.test(builtIn)) return "half";
  return /^(native_|lgamma)/.test(builtIn) ? "unbounded" : undefined;
}

/** The compiler's option that lets it reorder arithmetic, or assume that it is finite, if `flags` have one. */
export const findRelaxingFlag = (flags: string): string | undefined =>
  flags.match(/-cl-(fast-relaxed-math|unsafe-math-optimizations|finite-math-only)/)?.[0];
