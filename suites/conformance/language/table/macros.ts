/** The predefined macros that are the same on every device. */
import { TYPES } from "../../../kit/numbers/types.ts";
import { type Chapter, opencl, type Rows, rowsFor } from "../row.ts";

const MATH = {
  M_E: Math.E,
  M_LOG2E: Math.LOG2E,
  M_LOG10E: Math.LOG10E,
  M_LN2: Math.LN2,
  M_LN10: Math.LN10,
  M_PI: Math.PI,
  M_PI_2: Math.PI / 2,
  M_PI_4: Math.PI / 4,
  M_1_PI: 1 / Math.PI,
  M_2_PI: 2 / Math.PI,
  M_2_SQRTPI: 2 / Math.sqrt(Math.PI),
  M_SQRT2: Math.SQRT2,
  M_SQRT1_2: Math.SQRT1_2,
};

const FLOATS = {
  ...Object.fromEntries(Object.entries(MATH).map(([name, value]) => [`${name}_F`, value])),
  FLT_MAX: TYPES.float.max,
  FLT_MIN: TYPES.float.minNormal,
  FLT_EPSILON: 2 ** -23,
  MAXFLOAT: TYPES.float.max,
};

const DOUBLES = {
  ...MATH,
  DBL_MAX: Number.MAX_VALUE,
  DBL_MIN: 2 ** -1022,
  DBL_EPSILON: Number.EPSILON,
};

/** Rows for integer macros, which `#if` must be able to use too. */
const integers = (macros: Readonly<Record<string, number>>, statements: string = ""): Rows =>
  rowsFor(Object.entries(macros), ([name, value]) => [name, [
    `#if ${name} == ${value}\n#define $IN_IF 1\n#else\n#define $IN_IF 0\n#endif`,
    statements,
    { [name]: value, $IN_IF: 1 },
  ]]);

export const MACROS: Chapter = {
  name: "macros",
  description: "The predefined macros have the right types and values.",
  isFrontEnd: true,
  sections: [
    opencl("Predefined macros", "preprocessor-directives-and-macros", {
      ...integers({
        CL_VERSION_1_0: 100,
        CL_VERSION_1_1: 110,
        CL_VERSION_1_2: 120,
        __ENDIAN_LITTLE__: 1,
      }),
      kernel_exec: [
        "kernel_exec(4, float4) void $a(global int *p) { *p = 1; } __kernel_exec(1, int) void $b(global int *p) { *p += 2; }",
        "$a(cells); $b(cells);",
        { "*cells": 3 },
      ],
      notRelaxed: [
        "#ifdef __FAST_RELAXED_MATH__\nint isDefined = 1;\n#else\nint isDefined = 0;\n#endif",
        { isDefined: 0 },
      ],
    }),
    opencl("Integer macros", "integer-macros", {
      ...integers({
        CHAR_BIT: 8,
        CHAR_MIN: -128,
        CHAR_MAX: 127,
        SCHAR_MIN: -128,
        SCHAR_MAX: 127,
        UCHAR_MAX: 255,
        SHRT_MIN: -32768,
        SHRT_MAX: 32767,
        USHRT_MAX: 65535,
        INT_MIN: -(2 ** 31),
        INT_MAX: 2 ** 31 - 1,
        UINT_MAX: 2 ** 32 - 1,
      }),
      typesOfLimits: ["", {
        "sizeof(INT_MIN)": 4,
        "INT_MIN < zero": 1,
        "sizeof(UINT_MAX)": 4,
        "UINT_MAX > zero": 1,
        "USHRT_MAX > -one": 1,
      }],
      LONG_MAX: ["", {
        "LONG_MAX == 0x7fffffffffffffffL": 1,
        "LONG_MIN == -LONG_MAX - 1": 1,
        "LONG_MIN < zero": 1,
        "ULONG_MAX == ~0UL": 1,
        "ULONG_MAX > zero": 1,
      }],
    }),
    opencl("Floating-point macros", "floating-point-macros-and-pragmas", {
      ...integers({
        FLT_DIG: 6,
        FLT_MANT_DIG: 24,
        FLT_MAX_EXP: 128,
        FLT_MIN_EXP: -125,
        FLT_MAX_10_EXP: 38,
        FLT_MIN_10_EXP: -37,
        FLT_RADIX: 2,
      }),
      ...integers({
        DBL_DIG: 15,
        DBL_MANT_DIG: 53,
        DBL_MAX_EXP: 1024,
        DBL_MIN_EXP: -1021,
        DBL_MAX_10_EXP: 308,
        DBL_MIN_10_EXP: -307,
      }, "double needed;"),
      ...rowsFor(
        Object.entries(FLOATS),
        (
          [name, value],
        ) => [name, ["", {
          [`${name} == ${Math.fround(value).toExponential()}f`]: 1,
          [`sizeof(${name})`]: 4,
        }]],
      ),
      ...rowsFor(
        Object.entries(DOUBLES),
        (
          [name, value],
        ) => [name, ["", {
          [`${name} == ${value.toExponential()}`]: 1,
          [`sizeof(${name}) == sizeof(double)`]: 1,
        }]],
      ),
      INFINITY: ["", {
        "INFINITY > FLT_MAX": 1,
        "HUGE_VALF == INFINITY": 1,
        "NAN != NAN": 1,
        "sizeof(INFINITY) + sizeof(NAN)": 8,
      }],
      constantInfinity: ["constant float $a[] = {INFINITY, HUGE_VALF};", "", {
        "$a[zero] > FLT_MAX": 1,
        "$a[one] > FLT_MAX": 1,
      }],
      constantNaN: ["constant float $a[] = {0, NAN};", "", { "$a[one] != $a[one]": 1 }],
    }),
  ],
};
