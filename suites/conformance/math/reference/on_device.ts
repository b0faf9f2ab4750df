/**
 * The references once more, in OpenCL C, to screen doubles. They use the host's methods and constants,
 * and expect finite arguments that are not zero. `true_sin` is the reference for `sin`, and so on.
 */
import { FRACTION_BITS, LN10, LN2, PI, TWO_OVER_PI } from "../../../kit/numbers/constants.ts";
import { realInC } from "../../../kit/numbers/float_screens.ts";
import { times } from "../../../kit/numbers/inputs.ts";
import type { Real } from "../../../kit/numbers/real.ts";
import { EXPONENTIAL_SERIES } from "./exponential.ts";
import { FRACTION_FROM, ROOT_PI, ROOT_TWO_PI, STIRLING_FROM, STIRLING_SERIES } from "./special.ts";
import { COSINE_SERIES, SINE_SERIES } from "./trigonometric.ts";

function polynomialInC(name: string, coefficients: readonly Real[]): string {
  const last = coefficients.length - 1;
  return `
  constant real ${name}_terms[] = {${coefficients.map(realInC).join(",\n    ")}};

  static real ${name}(real x) {
    real sum = ${name}_terms[${last}];
    #pragma unroll 1
    for (int n = ${last - 1}; n >= 0; n--) sum = add(multiply(sum, x), ${name}_terms[n]);
    return sum;
  }`;
}

const CONSTANTS = Object.entries({ PI, LN2, LN10, ROOT_PI, ROOT_TWO_PI })
  .map(([name, value]) => `  #define ${name} ((real)${realInC(value)})`).join("\n");

const EXPONENTIAL = `
  ${polynomialInC("exponential_series", EXPONENTIAL_SERIES)}

  static real signed_as(double x, real y) { return x < 0 ? negate(y) : y; }
  static real square_of(double x) { return multiply(real_of(x), real_of(x)); }
  static real one_minus(real x) { return plus(negate(x), 1); }
  static real series(real x) { return multiply(x, exponential_series(x)); }

  // With one_less, this computes e^x - 1.
  static real exponential(real x, bool one_less) {
    double near = approximate(x);
    if (isnan(near)) return x;
    if (fabs(near) > 1e4) x = real_of(near = near < 0 ? -1e4 : 1e4);
    int twos = (int)(near * M_LOG2E + (near < 0 ? -0.5 : 0.5));
    real less = series(subtract(x, multiply(real_of(twos), LN2)));
    return one_less && twos == 0 ? less : plus(shift(plus(less, 1), twos), -one_less);
  }

  // With one_more, this computes ln(1 + x).
  static real logarithm(real x, bool one_more) {
    real whole = plus(x, one_more);
    if (!(whole.high > 0)) return real_of(whole.high == 0 ? -INFINITY : NAN);
    int twos = whole.exponent + (whole.high > M_SQRT2);
    real rest = one_more && twos == 0 ? x : plus(shift(whole, -twos), -1);
    real guess = real_of(log1p(approximate(rest))), back = series(guess);
    guess = add(guess, divide(subtract(rest, back), plus(back, 1)));
    return add(multiply(real_of(twos), LN2), guess);
  }

  static real true_exp(double x) { return exponential(real_of(x), false); }
  static real true_exp2(double x) { return exponential(multiply(real_of(x), LN2), false); }
  static real true_exp10(double x) { return exponential(multiply(real_of(x), LN10), false); }
  static real true_expm1(double x) { return exponential(real_of(x), true); }
  static real true_log(double x) { return logarithm(real_of(x), false); }
  static real true_log2(double x) { return divide(true_log(x), LN2); }
  static real true_log10(double x) { return divide(true_log(x), LN10); }
  static real true_log1p(double x) { return logarithm(real_of(x), true); }

  static real true_sinh(double x) {
    real less = true_expm1(fabs(x));
    return signed_as(x, shift(add(less, divide(less, plus(less, 1))), -1));
  }

  static real true_cosh(double x) {
    real more = true_exp(x);
    return shift(add(more, divide(real_of(1), more)), -1);
  }

  static real true_tanh(double x) {
    real less = exponential(shift(real_of(fabs(x)), 1), true);
    return signed_as(x, divide(less, plus(less, 2)));
  }

  static real true_asinh(double x) {
    real more = divide(square_of(x), plus(square_root(plus(square_of(x), 1)), 1));
    return signed_as(x, logarithm(plus(more, fabs(x)), true));
  }

  static real true_acosh(double x) {
    if (x < 1) return real_of(NAN);
    real less = plus(real_of(x), -1);
    return logarithm(add(less, square_root(multiply(less, plus(less, 2)))), true);
  }

  static real true_atanh(double x) {
    real size = real_of(fabs(x));
    return signed_as(x, shift(logarithm(divide(shift(size, 1), one_minus(size)), true), -1));
  }

  static real true_powr(double x, double y) {
    return exponential(multiply(real_of(y), true_log(x)), false);
  }

  static real true_pow(double x, double y) {
    bool is_whole = fabs(y) >= 0x1p53 || y == (long)y, is_odd = fabs(y) < 0x1p53 && (long)y & 1;
    return signed_as(is_odd ? x : 1, true_powr(is_whole ? fabs(x) : x, y));
  }

  static real true_pown(double x, int n) { return true_pow(x, n); }

  static real true_rootn(double x, int n) {
    if (n == 0) return real_of(NAN);
    return signed_as(x, exponential(divide(true_log(n & 1 ? fabs(x) : x), real_of(n)), false));
  }

  static real true_cbrt(double x) { return true_rootn(x, 3); }
  static real true_rsqrt(double x) { return divide(real_of(1), square_root(real_of(x))); }
  static real true_hypot(double x, double y) { return square_root(add(square_of(x), square_of(y))); }`;

/** The bits of 2/π, after one word of zeros. */
const TWO_OVER_PI_WORDS = times(
  FRACTION_BITS / 64 + 1,
  (n) => `0x${BigInt.asUintN(64, TWO_OVER_PI >> BigInt(FRACTION_BITS - 64 * n)).toString(16)}UL`,
);

const TRIGONOMETRIC = `
  ${polynomialInC("sine_series", SINE_SERIES)}
  ${polynomialInC("cosine_series", COSINE_SERIES)}

  typedef struct { int quarters; real rest; } angle;
  constant ulong two_over_pi[] = {${TWO_OVER_PI_WORDS.join(",\n    ")}};

  static ulong word_at(int bit) {
    return two_over_pi[bit / 64] << bit % 64 | two_over_pi[bit / 64 + 1] >> 1 >> (63 - bit % 64);
  }

  // Earlier bits of 2/π than these 192 only add whole turns.
  static angle of_radians(double x) {
    real size = real_of(fabs(x));
    if (size.exponent < 0) return (angle){0, size};
    ulong factor = (ulong)(size.high * 0x1p52);
    int bit = size.exponent + 10;
    ulong first = word_at(bit), second = word_at(bit + 64), third = word_at(bit + 128);
    ulong middle = factor * second + mul_hi(factor, third);
    ulong top = factor * first + mul_hi(factor, second) + (middle < factor * second);
    real rest = plus(shift(real_of(as_long(top << 2) >> 34), 32), (uint)top);
    rest = plus(shift(plus(shift(rest, 32), (uint)(middle >> 32)), 32), (uint)middle);
    rest = plus(shift(rest, 32), (uint)(factor * third >> 32));
    return (angle){(top + (1UL << 61)) >> 62, multiply(shift(rest, -159), PI)};
  }

  static angle of_half_turns(double x) {
    double size = fabs(x) < 0x1p53 ? fabs(x) : 0;
    size -= (ulong)size & ~1UL;
    int quarters = (int)(2 * size + 0.5);
    return (angle){quarters, multiply(real_of(size - quarters * 0.5), PI)};
  }

  static real sine(angle x) {
    real square = negate(multiply(x.rest, x.rest));
    real value = x.quarters & 1 ? cosine_series(square) : multiply(x.rest, sine_series(square));
    return x.quarters & 2 && value.high != 0 ? negate(value) : value;
  }

  static real cosine(angle x) { return sine((angle){x.quarters + 1, x.rest}); }
  static real tangent(angle x) { return divide(sine(x), cosine(x)); }

  static real true_sin(double x) { return signed_as(x, sine(of_radians(x))); }
  static real true_cos(double x) { return cosine(of_radians(x)); }
  static real true_tan(double x) { return signed_as(x, tangent(of_radians(x))); }
  static real true_sinpi(double x) { return signed_as(x, sine(of_half_turns(x))); }
  static real true_cospi(double x) { return cosine(of_half_turns(x)); }

  static real true_tanpi(double x) {
    angle turn = of_half_turns(x);
    if (turn.rest.high != 0) return signed_as(x, tangent(turn));
    return signed_as(turn.quarters & 2 ? -x : x, real_of(turn.quarters & 1 ? INFINITY : 0));
  }

  static real angle_of(real y, real x) {
    int size = max(y.exponent, x.exponent);
    double guess = atan2(approximate(shift(y, -size)), approximate(shift(x, -size)));
    if (!(guess >= 0 && guess <= M_PI)) return real_of(NAN);
    real s = sine(of_radians(guess)), c = cosine(of_radians(guess));
    real across = subtract(multiply(y, c), multiply(x, s));
    return plus(divide(across, add(multiply(x, c), multiply(y, s))), guess);
  }

  static real other_leg(double x) { return square_root(one_minus(square_of(x))); }

  static real true_atan2(double y, double x) {
    return signed_as(y, angle_of(real_of(fabs(y)), real_of(x)));
  }

  static real true_atan(double x) { return true_atan2(x, 1); }
  static real true_asin(double x) { return signed_as(x, angle_of(real_of(fabs(x)), other_leg(x))); }
  static real true_acos(double x) { return angle_of(other_leg(x), real_of(x)); }
  static real true_atan2pi(double y, double x) { return divide(true_atan2(y, x), PI); }
  static real true_atanpi(double x) { return divide(true_atan(x), PI); }
  static real true_asinpi(double x) { return divide(true_asin(x), PI); }
  static real true_acospi(double x) { return divide(true_acos(x), PI); }`;

const SPECIAL = `
  ${polynomialInC("stirling_series", STIRLING_SERIES)}

  // With complement, this computes erfc.
  static real error_function(double x, bool complement) {
    real size = real_of(fabs(x)), square = square_of(x), value = size;
    real bell = divide(exponential(negate(square), false), ROOT_PI);
    if (fabs(x) < ${FRACTION_FROM}) {
      real term = size;
      for (int odd = 3; term.high != 0 && term.exponent > value.exponent - 90; odd += 2) {
        term = divide(multiply(term, shift(square, 1)), real_of(odd));
        value = add(value, term);
      }
      value = signed_as(x, multiply(shift(value, 1), bell));
      return complement ? one_minus(value) : value;
    }
    for (int n = 20 + (int)(600 / (x * x)); n > 0; n--) {
      value = add(size, divide(real_of(n * 0.5), value));
    }
    value = divide(bell, value);
    if (!complement) return signed_as(x, one_minus(value));
    return x < 0 ? plus(negate(value), 2) : value;
  }

  static real true_erf(double x) { return error_function(x, false); }
  static real true_erfc(double x) { return error_function(x, true); }

  static real true_tgamma(double x) {
    if (x < 0 && true_sinpi(x).high == 0) return real_of(NAN);
    real z = real_of(fabs(x)), product = real_of(1);
    for (int n = 0; fabs(x) + n < ${STIRLING_FROM}; n++) {
      product = multiply(product, z);
      z = plus(z, 1);
    }
    real series = divide(stirling_series(divide(real_of(1), multiply(z, z))), z);
    real power = add(subtract(multiply(plus(z, -0.5), logarithm(z, false)), z), series);
    real gamma = divide(multiply(ROOT_TWO_PI, exponential(power, false)), product);
    return x > 0 ? gamma : divide(PI, multiply(multiply(real_of(-x), true_sinpi(x)), gamma));
  }`;

/** The references of the functions that have a limit in ulps. */
export const APPROXIMATED_IN_C: string = [CONSTANTS, EXPONENTIAL, TRIGONOMETRIC, SPECIAL].join(
  "\n",
);

/** The references of the exact functions, for every type and argument. None calls its own built-in. */
export const EXACT_IN_C = `
  static double magnitude(double x) { return as_double(as_ulong(x) << 1 >> 1); }
  static double with_sign(double x, double y) { return as_long(y) < 0 ? -magnitude(x) : magnitude(x); }
  static bool is_ordinary(double x) { return !is_special(real_of(x)); }

  static double true_trunc(double x) {
    int exponent = exponent_of(x);
    int cut = exponent < 0 ? 63 : max(0, 52 - exponent);
    return as_double(as_ulong(x) >> cut << cut);
  }

  static double true_floor(double x) { return true_trunc(x) - (true_trunc(x) > x); }
  static double true_ceil(double x) { return -true_floor(-x); }
  static double fraction(double x) { return with_sign(isinf(x) ? 0 : x - true_trunc(x), x); }

  static double true_round(double x) {
    return with_sign(magnitude(true_trunc(x)) + (magnitude(fraction(x)) >= 0.5), x);
  }

  static double true_rint(double x) {
    return magnitude(fraction(x)) == 0.5 ? 2 * true_round(x / 2) : true_round(x);
  }

  static double true_logb(double x) {
    return x == 0 ? -INFINITY : isfinite(x) ? real_of(x).exponent : magnitude(x);
  }

  // Long division, 10 bits at a time.
  static double divide_whole(double x, double y, bool to_nearest, int *last_bits) {
    *last_bits = 0;
    if (!is_ordinary(x) || !is_ordinary(y)) return isinf(x) || y == 0 || isnan(y) ? NAN : x;
    real a = real_of(magnitude(x)), b = real_of(magnitude(y));
    if (a.exponent < b.exponent - 1) return x;
    ulong rest = (ulong)(a.high * 0x1p52), divisor = (ulong)(b.high * 0x1p53), quotient = 0;
    for (int left = a.exponent - b.exponent + 1; left > 0; left -= 10) {
      rest <<= min(left, 10);
      quotient = (quotient << min(left, 10)) + rest / divisor;
      rest %= divisor;
    }
    bool is_raised = to_nearest && 2 * rest + (quotient & 1) > divisor;
    *last_bits = (int)((quotient + is_raised) % 128) * (x < 0 == y < 0 ? 1 : -1);
    double remainder = scaled(as_long(is_raised ? rest - divisor : rest), b.exponent - 53);
    return x < 0 ? -remainder : remainder;
  }

  static float remainder_share(double result, double x, double y, bool to_nearest, int quotient) {
    int last_bits;
    float share = exact(result, divide_whole(x, y, to_nearest, &last_bits));
    return quotient == INT_MIN || quotient == last_bits ? share : 2;
  }`;
