/** Calls of `printf`, and the text that OpenCL C prescribes for each. */
import { VECTOR_WIDTHS } from "../../kit/expression/mod.ts";
import { times } from "../../kit/numbers/inputs.ts";

/** A format, its arguments in OpenCL C, and the text; or a pattern, where a driver has a choice. */
export type Print = readonly [format: string, args: string, text: string | RegExp, needs?: string];

/** Prints by name. */
export type Prints = Readonly<Record<string, Print>>;

export const INTEGERS: Prints = {
  signed: ["%d %i %d", "0, -17, INT_MIN", "0 -17 -2147483648"],
  unsigned: ["%u %o %x %X", "UINT_MAX, 8u, 0xabcu, 0xabcu", "4294967295 10 abc ABC"],
  width: ["%5d|%-5d|%2d", "42, 42, 12345", "   42|42   |12345"],
  zeros: ["%05d|%-05d|%05.3d", "-42, 42, 7", "-0042|42   |  007"],
  signs: ["%+d|% d|% +d|%+d", "5, 5, 5, -5", "+5| 5|+5|-5"],
  precision: ["%.4d|%8.4x|%.d", "-12, 0xfu, 3", "-0012|    000f|3"],
  no_digits: ["[%.0d][%3.0u]", "0, 0u", "[][   ]"],
  alternative: ["%#o %#x %#X %#06x", "8u, 255u, 255u, 10u", "010 0xff 0XFF 0x000a"],
  alternative_zero: ["%#o %#x", "0u, 0u", "0 0"],
  char: ["%hhd %hhu %hhx", "(char)-128, (uchar)255, (char)-1", "-128 255 ff"],
  short: ["%hd %hu %hx", "(short)-32768, (ushort)65535, (short)-1", "-32768 65535 ffff"],
  long: [
    "%ld %lu %lx",
    "LONG_MIN, ULONG_MAX, 0x123456789abUL",
    "-9223372036854775808 18446744073709551615 123456789ab",
    "long",
  ],
};

export const FLOATS: Prints = {
  fixed: ["%f %F %f", "1.5f, -0.25f, 1048576.0f", "1.500000 -0.250000 1048576.000000"],
  rounding: ["%.2f %.0f %.1f", "2.71875f, 9.75f, -0.96875f", "2.72 10 -1.0"],
  width: [
    "%8.2f|%-8.2f|%08.2f|%+.1f|% .1f",
    "3.25f, 3.25f, -3.25f, 1.0f, 1.0f",
    "    3.25|3.25    |-0003.25|+1.0| 1.0",
  ],
  exponent: ["%e %.2E %.0e", "1234.5f, 0.015625f, 0.0f", "1.234500e+03 1.56E-02 0e+00"],
  general: ["%g %g %g %G", "100000.0f, 1000000.0f, 0.5f, 0x1p-14f", "100000 1e+06 0.5 6.10352E-05"],
  general_precision: ["%.3g %.0g %.10g", "1234.0f, 26.0f, 0.25f", "1.23e+03 3e+01 0.25"],
  alternative: ["%#.0f %#.0e %#.4g", "3.0f, 3.0f, 1.5f", "3. 3.e+00 1.500"],
  negative_zero: ["%.1f %g", "-0.0f, -0.0f", "-0.0 -0"],
  hexadecimal: [
    "%a %.1A",
    "1.0f, -1.0f",
    /^0x(1(\.0*)?p\+0|2(\.0*)?p-1|4(\.0*)?p-2|8(\.0*)?p-3) -0X(1\.0P\+0|2\.0P-1|4\.0P-2|8\.0P-3)$/,
  ],
  infinity: ["%f %E %g", "INFINITY, -INFINITY, INFINITY", /^inf(inity)? -INF(INITY)? inf(inity)?$/],
  nan: ["%f %F", "NAN, NAN", /^-?nan(\(\w*\))? -?NAN(\(\w*\))?$/],
  double: ["%.12f %e", "1.0 / 3, 1e300", "0.333333333333 1.000000e+300", "double"],
};

export const STRINGS: Prints = {
  plain: ["no conversion", "", "no conversion"],
  percent: ["100%% of %d%%", "5", "100% of 5%"],
  escapes: ['a\\tb\\\\c\\"d\\nsecond', "", 'a\tb\\c"d\nsecond'],
  character: ["%c|%3c|%-3c|", "'A', 'b', 'c'", "A|  b|c  |"],
  string: ["%s %s", '"one", "%d"', "one %d"],
  empty: ["[%s]", '""', "[]"],
  width: ["%6s|%-6s|%2s", '"abc", "abc", "abcdef"', "   abc|abc   |abcdef"],
  precision: ["%.2s|%5.1s|%.0s|", '"abc", "abc", "abc"', "ab|    a||"],
  excess: ["%d", "1, 2", "1"],
  mixed: ["%c %.1f %s %hhd %u", "'x', 2.5f, \"y\", (char)-3, 4u", "x 2.5 y -3 4"],
  pointer: ["%p", "(global void *)memory", /^\S+$/],
};

/** Each element type, with its length modifier and conversion, and the text of the lane `n`. */
const ELEMENTS: Record<
  string,
  [conversion: string, value: (n: number) => number, text?: (value: number) => string]
> = {
  char: ["hhd", (n) => 7 - 8 * n],
  uchar: ["hhx", (n) => 250 - n, (value) => value.toString(16)],
  short: ["hd", (n) => 300 - 1000 * n],
  ushort: ["hu", (n) => 65000 + n],
  int: ["hli", (n) => 70000 - 100000 * n],
  uint: ["hlo", (n) => 70000 + n, (value) => value.toString(8)],
  long: ["ld", (n) => -(2 ** 40) - n],
  ulong: ["lu", (n) => n + 1],
  float: ["hlf", (n) => n - 1.25, (value) => value.toFixed(6)],
  double: ["lg", (n) => n + 0.5],
};

export const VECTORS: Prints = {
  ...Object.fromEntries(
    Object.entries(ELEMENTS).flatMap(([type, [conversion, value, text = String]]) =>
      VECTOR_WIDTHS.map((width) => {
        const values = times(width, value);
        const literals = values.map((each) => `(${type})${each}${type === "float" ? "f" : ""}`);
        const print: Print = [
          `%v${width}${conversion}`,
          `(${type}${width})(${literals.join(", ")})`,
          values.map((each) => text(each)).join(),
          type,
        ];
        return [`${type}/width=${width}`, print];
      })
    ),
  ),
  flags: [
    "%#v2hhx|%+6.1v2hlf|%-3v2hd|",
    "(uchar2)(250, 1), (float2)(1.0f, -2.5f), (short2)(1, 2)",
    "0xfa,0x1|  +1.0,  -2.5|1  ,2  |",
  ],
};

/** The length modifiers of OpenCL C 3.1. */
export const SIZES: Prints = {
  size: ["%zu %zx %5zd", "sizeof(int16), (size_t)0xfffffff0u, (size_t)42", "64 fffffff0    42"],
  difference: ["%td %ti", "&memory[0] - &memory[1], (ptrdiff_t)INT_MIN", "-1 -2147483648"],
};
