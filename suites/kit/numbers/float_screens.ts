/** Screens for floating-point results, and the arithmetic of `arithmetic.ts` in OpenCL C for them. */
import { enable } from "../device/opencl_c.ts";
import type { Screen } from "../expression/mod.ts";
import type { Real } from "./real.ts";
import { type FloatType, integerType } from "./types.ts";

/** A real number's initializer in OpenCL C. */
export function realInC({ high, low, exponent }: Real): string {
  return `{${high.toExponential()}, ${low.toExponential()}, ${exponent}}`;
}

/**
 * A product is written `fma(x, y, 0.0)` where it must be rounded, because some compilers fuse a plain
 * one with the next sum whatever the pragma says.
 */
const ARITHMETIC = `${enable("double")}
  #pragma OPENCL FP_CONTRACT OFF
  typedef struct { double high, low; int exponent; } real;

  static double two_to(int power) { return as_double((long)(power + 1023) << 52); }

  static double scaled(double x, int power) {
    power = clamp(power, -2044, 2044);
    return x * two_to(power / 2) * two_to(power - power / 2);
  }

  static int exponent_of(double x) { return (int)(as_ulong(x) >> 52 & 0x7ff) - 1023; }

  static real joined(double first, double second, int exponent) {
    double high = first + second, part = high - first;
    double low = (first - (high - part)) + (second - part);
    int own = exponent_of(high);
    if (high == 0 || own == 1024) return (real){first == 0 || isinf(first) ? first : high, 0, 0};
    return (real){high * two_to(-own), low * two_to(-own), exponent + own};
  }

  static real real_of(double x) {
    int lift = exponent_of(x) < 0 ? 64 : -64;
    return joined(x * two_to(lift), 0, -lift);
  }

  static double approximate(real x) { return scaled(x.high, x.exponent); }
  static real negate(real x) { return (real){-x.high, -x.low, x.exponent}; }
  static real shift(real x, int power) { return (real){x.high, x.low, x.exponent + power}; }

  static real add(real x, real y) {
    bool is_first = y.high == 0 || (x.high != 0 && x.exponent >= y.exponent);
    real a = is_first ? x : y, b = is_first ? y : x;
    double factor = two_to(clamp(b.exponent - a.exponent, -400, 0));
    double term = b.high * factor, sum = a.high + term, part = sum - a.high;
    return joined(sum, (a.high - (sum - part)) + (term - part) + a.low + b.low * factor, a.exponent);
  }

  static real subtract(real x, real y) { return add(x, negate(y)); }
  static real plus(real x, double y) { return add(x, real_of(y)); }

  static real multiply(real x, real y) {
    double product = fma(x.high, y.high, 0.0);
    double rest = fma(x.high, y.high, -product) + x.high * y.low + x.low * y.high;
    return joined(product, rest, x.exponent + y.exponent);
  }

  static real divide(real x, real y) {
    double quotient = x.high / y.high;
    double rest = fma(-quotient, y.high, x.high) + x.low - quotient * y.low;
    return joined(quotient, rest / y.high, x.exponent - y.exponent);
  }

  static real square_root(real x) {
    if (x.high == 0) return x;
    double factor = x.exponent & 1 ? 2 : 1, root = sqrt(x.high * factor);
    double rest = fma(-root, root, x.high * factor) + x.low * factor;
    return joined(root, rest / (2 * root) * (1 - 0x1p-52), x.exponent >> 1);
  }

  // The low part is rounded to odd, so that what it loses still breaks a tie.
  static real fused(double x, double y, double z) {
    real product = multiply(real_of(x), real_of(y));
    real sum = plus((real){product.high, 0, product.exponent}, z);
    real low = shift(real_of(product.low), product.exponent);
    real rest = add(shift(real_of(sum.low), sum.exponent), low);
    bool is_even = rest.low != 0 && (as_long(rest.high) & 1) == 0;
    rest.high = as_double(as_long(rest.high) + is_even * (rest.low * rest.high > 0 ? 1 : -1));
    if (product.low == 0 || !isfinite(sum.high)) return sum;
    return add((real){sum.high, 0, sum.exponent}, (real){rest.high, 0, rest.exponent});
  }`;

/**
 * The rules of `real.ts` and `accuracy.ts` in OpenCL C. Each function returns the error as a
 * fraction of its limit, or 2 for a plainly wrong result.
 */
function sharesFor(type: FloatType, flushes: boolean): string {
  const { precision, minExponent, maxExponent } = type;
  return `
  static bool is_tiny(double x) { return ${Number(flushes)} && fabs(x) < 0x1p${minExponent}; }

  static float worse(float x, float y) { return x < y || isnan(y) ? y : x; }

  static float exact(double result, double truth) {
    if (isnan(truth)) return isnan(result) ? 0 : 2;
    return as_ulong(result) == as_ulong(truth) || (result == 0 && truth != 0 && is_tiny(truth)) ? 0 : 2;
  }

  // Where the truth is too near a power of two to tell, this takes the smaller gap.
  static int unit_of(real truth) {
    double past = fabs(truth.high) - 1 + (truth.high < 0 ? -truth.low : truth.low);
    int binade = truth.high == 0 ? INT_MIN : truth.exponent - (past < 0x1p-${precision + 16});
    return clamp(binade, ${minExponent}, ${maxExponent}) - ${precision - 1};
  }

  // The error in ulps, less \`allowed\`. Its sign is exact.
  static double excess(double result, real truth, double allowed) {
    if (truth.exponent > ${maxExponent} && result == truth.high * INFINITY) return -allowed;
    int unit = unit_of(truth);
    double units = isinf(result) ? scaled(result < 0 ? -1 : 1, ${maxExponent + 1} - unit)
                                 : scaled(result, -unit);
    double high = units - scaled(truth.high, truth.exponent - unit);
    double low = scaled(truth.low, truth.exponent - unit);
    return high < low ? (-high - allowed) + low : (high - allowed) - low;
  }

  static bool is_special(real truth) { return truth.high == 0 || !isfinite(truth.high); }

  static float within(double result, real truth, double ulps) {
    if (is_special(truth)) return exact(result, truth.high);
    double error = excess(result, truth, 0);
    double least = max(0.0, fabs(approximate(truth)) - scaled(ulps - 1, unit_of(truth)));
    if (error > ulps && result == 0 && is_tiny(least)) return 0;
    return (float)error / (float)ulps;
  }

  static float nearest(${type.name} result, real truth) {
    if (is_special(truth)) return exact(result, truth.high);
    if (result == 0 && is_tiny(approximate(truth))) return 0;
    double past_half = excess(result, truth, 0.5);
    bool is_even = (as_${integerType(type.bytes, false).name}(result) & 1) == 0;
    bool has_sign = as_long((double)result) < 0 == truth.high < 0;
    return has_sign && (past_half < 0 || (past_half == 0 && is_even)) ? 0 : 2;
  }`;
}

/**
 * A screen that works in doubles. Its `share` may call `exact(result, truth)` with a double, and
 * `nearest(result, truth)` or `within(result, truth, ulps)` with a `real`.
 */
export function floatScreen(type: FloatType, flushes: boolean, screen: Screen): Screen {
  const definitions = [ARITHMETIC, sharesFor(type, flushes), screen.definitions ?? ""].join("\n");
  return { ...screen, definitions, needs: "double" };
}
