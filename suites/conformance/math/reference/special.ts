/** The error function and the gamma function. */
import {
  add,
  divide,
  multiply,
  negate,
  polynomial,
  shift,
  squareRoot,
  subtract,
} from "../../../kit/numbers/arithmetic.ts";
import { PI } from "../../../kit/numbers/constants.ts";
import { type Real, real } from "../../../kit/numbers/real.ts";
import { odd, type Reference } from "./common.ts";
import { exponential, logarithm } from "./exponential.ts";
import { sinpi } from "./trigonometric.ts";

/** The square root of π. */
export const ROOT_PI: Real = squareRoot(PI);
/** From here on the continued fraction is quicker than the series. */
export const FRACTION_FROM = 3;

/** `e^(-x²) / √π`. */
const bell = (x: number): Real => divide(exponential(negate(multiply(x, x))), ROOT_PI);

/** `erf` by the series whose terms are all positive. */
function erfBySeries(x: number): Real {
  const twiceSquare = shift(multiply(x, x), 1);
  let term = real(2 * x);
  let sum = term;
  for (let odd = 3; term.exponent > sum.exponent - 104; odd += 2) {
    term = divide(multiply(term, twiceSquare), odd);
    sum = add(sum, term);
  }
  return multiply(sum, bell(x));
}

/** `erfc` by Laplace's continued fraction. */
function erfcByFraction(x: number): Real {
  let tail = real(x);
  for (let n = Math.ceil(600 / x ** 2) + 20; n > 0; n--) tail = add(x, divide(n / 2, tail));
  return divide(bell(x), tail);
}

export const erf: Reference = odd(
  1,
  (x) => x < FRACTION_FROM ? erfBySeries(x) : subtract(1, erfcByFraction(x)),
);
export const erfc: Reference = (x) => {
  if (!Number.isFinite(x)) return 1 - Math.sign(x);
  return x < FRACTION_FROM ? subtract(1, erf(x)) : erfcByFraction(x);
};

/** The Bernoulli numbers B₂ to B₂₀. */
const BERNOULLI = "1/6 -1/30 1/42 -1/30 5/66 -691/2730 7/6 -3617/510 43867/798 -174611/330";

/** The coefficients of Stirling's series, as a polynomial in `1 / x²`. */
export const STIRLING_SERIES: readonly Real[] = BERNOULLI.split(" ").map((fraction, n) => {
  const [numerator, denominator] = fraction.split("/").map(Number);
  return divide(numerator, denominator * (2 * n + 2) * (2 * n + 1));
});
/** The series gives 86 bits from here on. */
export const STIRLING_FROM = 20;
/** The square root of 2π. */
export const ROOT_TWO_PI: Real = squareRoot(shift(PI, 1));

function gammaOfPositive(x: number): Real {
  let z = real(x);
  let product = real(1);
  for (let n = 0; x + n < STIRLING_FROM; n++) {
    product = multiply(product, z);
    z = add(z, 1);
  }
  const series = divide(polynomial(divide(1, multiply(z, z)), STIRLING_SERIES), z);
  const power = add(subtract(multiply(subtract(z, 0.5), logarithm(z)), z), series);
  return divide(multiply(ROOT_TWO_PI, exponential(power)), product);
}

export const tgamma: Reference = (x) => {
  if (x === 0) return 1 / x;
  if (!Number.isFinite(x) || (x < 0 && x % 1 === 0)) return x > 0 ? x : NaN;
  if (x > 0) return gammaOfPositive(x);
  return divide(PI, multiply(multiply(-x, sinpi(x)), gammaOfPositive(-x)));
};

/** `lgamma`, where the specification prescribes it. It sets no limit for the rest. */
export function prescribedLgamma(x: number): number | undefined {
  if (x === 1 || x === 2) return 0;
  if (!Number.isFinite(x)) return Math.abs(x);
  return x <= 0 && x % 1 === 0 ? Infinity : undefined;
}

/** The sign that `lgamma_r` stores for a finite argument. It is 0 at a pole. */
export function signOfGamma(x: number): number {
  if (x > 0) return 1;
  if (x % 1 === 0) return 0;
  return Math.floor(x) % 2 === 0 ? 1 : -1;
}
