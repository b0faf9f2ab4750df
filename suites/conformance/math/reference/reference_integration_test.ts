import assert from "node:assert/strict";
import { mpfr, withInteger } from "../../../../testing/helpers/mpfr.ts";
import { EXPRESSIONS, overloadsIn } from "../../../../testing/helpers/rows.ts";
import { allows, bestResult } from "../../../kit/numbers/accuracy.ts";
import { realFloorLog2 } from "../../../kit/numbers/real.ts";
import { TYPES } from "../../../kit/numbers/types.ts";
import { APPROXIMATIONS } from "../approximated.ts";
import * as exact from "./exact.ts";
import { sqrt } from "./exponential.ts";

const { double } = TYPES;

/** The inputs of a function's own cases, of the given types, with the judge of each. */
function* inputsOf(name, types = "float|double|half") {
  const own = EXPRESSIONS.filter((each) => RegExp(`^${name}/(${types})$`).test(each.name));
  assert.notEqual(own.length, 0, name);
  for (const { judge, tuples } of own.flatMap((each) => [...overloadsIn(each)])) {
    for (const tuple of tuples) yield { judge, tuple };
  }
}

const MPFR_NAMES = {
  pown: "pow_si",
  rootn: "rootn_si",
  rsqrt: "rec_sqrt",
  tgamma: "gamma",
  subtract: "sub",
  multiply: "mul",
  divide: "div",
  fdim: "dim",
  ldexp: "mul_2si",
  fabs: "abs",
  fmax: "max",
  fmin: "min",
  ...Object.fromEntries(["ceil", "floor", "round", "trunc"].map((name) => [name, `rint_${name}`])),
};

/** Where OpenCL C and MPFR prescribe different results. */
const DIFFERENCES = {
  // As 1 / sqrt(-0), it is -∞ in IEEE 754. MPFR says +∞.
  rsqrt: ([x]) => Object.is(x, -0),
  // OpenCL C has "powr(x, NaN) returns the NaN for x >= 0". MPFR makes an exception for 1.
  powr: ([x, y]) => x === 1 && Number.isNaN(y),
};

const REFERENCES = {
  ...Object.fromEntries(Object.entries(APPROXIMATIONS).map(([name, e]) => [name, e.reference])),
  ...Object.fromEntries(
    ["add", "subtract", "multiply", "divide", "fma", "fdim", "ldexp"].map((n) => [n, exact[n]]),
  ),
  sqrt,
};

for (const [name, reference] of Object.entries(REFERENCES)) {
  Deno.test(`${name} agrees with MPFR to 76 bits, and in every edge case`, () => {
    for (const { tuple } of inputsOf(name)) {
      if (DIFFERENCES[name]?.(tuple)) continue;
      const ours = reference(...tuple.map(Number));
      const theirs = mpfr(MPFR_NAMES[name] ?? name, tuple);
      const what = `${name}(${Deno.inspect(tuple)})`;
      if (typeof ours === "number") {
        assert.equal(ours, theirs.value, what);
      } else if (ours.high === 0 || Math.abs(realFloorLog2(ours)) > 5000) {
        // Far outside every type, only the sign and the side matter.
        assert.equal(ours.high * 2 ** ours.exponent, theirs.value, what);
      } else {
        assert.ok(theirs.errorOf(ours) < 2 ** -76, `${what}: ${theirs.errorOf(ours)}`);
      }
    }
  });
}

const near = (name, ...args) => mpfr(MPFR_NAMES[name] ?? name, args).value;
const isOrdinary = (x) => Number.isFinite(x) && x !== 0;
const binade = (x) => {
  const estimate = near("floor", near("log2", Math.abs(x)));
  return near("ldexp", Math.abs(x), BigInt(-estimate)) < 1 ? estimate - 1 : estimate;
};

/** The results of the exact functions in double, or nothing where only OpenCL C defines them. */
const EXACT_RESULTS = {
  ...Object.fromEntries(
    "ceil floor round trunc rint fabs fmax fmin copysign fmod remainder".split(" ")
      .map((name) => [name, (...args) => [near(name, ...args)]]),
  ),
  maxmag: (x, y) => Math.abs(x) > Math.abs(y) && [x],
  minmag: (x, y) => Math.abs(x) < Math.abs(y) && [x],
  reciprocal: (x) => Math.abs(x) < 2 ** 1000 && [near("div", 1, x)],
  modf: (x) => Number.isFinite(x) && [near("frac", x), near("trunc", x)],
  fract: (x) =>
    isOrdinary(x) && [Math.min(near("sub", x, near("floor", x)), 1 - 2 ** -53), near("floor", x)],
  logb: (x) => isOrdinary(x) && [binade(x)],
  ilogb: (x) => isOrdinary(x) && [BigInt(binade(x))],
  frexp: (x) => isOrdinary(x) && [near("ldexp", x, BigInt(-1 - binade(x))), BigInt(binade(x) + 1)],
  remquo(x, y) {
    const { value, integer } = withInteger("remquo", [x, y]);
    return [value, Number.isNaN(value) ? 0n : integer % 128n];
  },
  lgamma_r(x) {
    const { value, integer } = withInteger("lgamma", [x]);
    return Number.isFinite(value) && [value, integer];
  },
};

for (const [name, results] of Object.entries(EXACT_RESULTS)) {
  Deno.test(`${name} expects what MPFR gives`, () => {
    for (const { judge, tuple } of inputsOf(name, "double")) {
      const theirs = results(...tuple);
      if (!theirs) continue;
      judge.expected(tuple).forEach((expectation, n) => {
        const what = Deno.inspect({ tuple, theirs, ours: bestResult(expectation, double) });
        assert.ok(allows(expectation, judge.outputs[n].type, theirs[n]), what);
      });
    }
  });
}
