/** Operators on scalars, and the order of evaluation. */
import { c99, type Chapter, opencl } from "../row.ts";

/** Appends a digit to a record of the calls, and returns `result`. */
const TRACE =
  "int $f(int *trace, int digit, int result) { *trace = *trace * 10 + digit; return result; }";

export const OPERATORS: Chapter = {
  name: "operators",
  description: "Operators have the right values, precedence and order of evaluation.",
  sections: [
    c99("6.5 Precedence and grouping", {
      precedence: ["", {
        "one + two * 3": 7,
        "one << two + 1": 8,
        "one | two ^ 3 & 6": 1,
        "two & 3 == 3": 0,
        "one || zero && zero": 1,
        "-two * -two": 4,
        "!zero + one": 2,
      }],
      grouping: ["", {
        "10 - two - one": 7,
        "64 / two / two": 16,
        "64 >> two >> one": 8,
        "zero ? 1 : one ? 2 : 3": 2,
      }],
      chainedComparison: ["", { "3 > two > one": 0, "zero < two < two": 1 }],
      longestToken: ["int a = one, b = two, c = a+++b;", { a: 2, c: 3, "a- -b": 4 }],
    }),
    c99("6.5.2.4, 6.5.3.1 Increment and decrement", {
      increments: ["int x = 5 * one;", { "x++": 5, "++x": 7, "x--": 7, "--x": 5, x: 5 }],
      narrowIncrements: ["uchar c = 254 + one; ushort s = zero;", {
        "c++": 255,
        c: 0,
        "--s": 65535,
        "++s": 0,
      }],
      memberIncrements: ["struct { int n, a[2]; } s = {one, {3, 4}}; s.a[s.n--]++; cells[0] = 7;", {
        "s.n": 0,
        "s.a[1]": 5,
        "(*cells)++": 7,
        "++cells[0]": 9,
      }],
      pointerIncrements: ["int a[] = {10, 20, 30}, *p = a + zero;", {
        "*p++": 10,
        "++*p": 21,
        "*++p": 30,
        "(*p)--": 30,
        "*p--": 29,
        "p - a": 1,
      }],
    }),
    c99("6.5.3.3 Unary arithmetic operators", {
      unaryOperators: ["", {
        "-(-two)": 2,
        "~zero": -1,
        "!!(two * 8)": 1,
        "-(uint)one >> 31": 1,
        "!(0.5f * one)": 0,
        "!in": 0,
      }],
      lowestBit: ["uint x = 40 * one;", {
        "x & -x": 8,
        "x & (x - 1)": 32,
        "x ^ (x - 1)": 15,
        "~x & (x + 1)": 1,
      }],
    }),
    c99("6.5.3.4 The sizeof operator", {
      sizeOfArrays: ["short a[3][5];", {
        "sizeof a": 30,
        "sizeof a[0]": 10,
        "sizeof a / sizeof *a": 3,
        "sizeof(int[2][3])": 24,
        "sizeof *&a": 30,
      }],
      sizeOfUnevaluated: ["int x = one, size = sizeof(x++) + sizeof(x = 9) + sizeof(1 / zero);", {
        x: 1,
        size: 12,
      }],
      sizeOfResults: ["char c = one;", {
        "sizeof(c)": 1,
        "sizeof(c, c)": 1,
        "sizeof(c ? c : c)": 4,
        "sizeof(c += 1)": 1,
        "sizeof(c < c)": 4,
        "sizeof(c << 1L)": 4,
      }],
    }),
    c99("6.5.5 Multiplicative operators", {
      signedDivision: ["int a = -7 * one;", {
        "a / two": -3,
        "a % two": -1,
        "-a / -two": -3,
        "-a % -two": 1,
        "a / -two": 3,
      }],
      divisionByConstants: ["int a = -1001 * one;", {
        "a / 2": -500,
        "a % 8": -1,
        "a / 7": -143,
        "a % 10": -1,
        "a / -16": 62,
        "a / -1": 1001,
      }],
      unsignedDivision: ["uint a = 0xfffffffeu + one;", {
        "a / 7": 613566756,
        "a % 7": 3,
        "a / 0x80000001u": 1,
        "a % 65537": 0,
        "a / (uint)(one + two)": 0x55555555,
      }],
      narrowDivision: [
        "char a = -128 * one, b = -one; uchar c = 250 * one; short d = -32768 * one;",
        { "a / b": 128, "c / 7": 35, "c % 7": 5, "d / b": 32768, "d % 7": -1 },
      ],
      longDivision: ["long a = -10000000000L * one;", {
        "a / 100000": -100000,
        "a % 7": -4,
        "a / (3000000000L + zero)": -3,
        "(ulong)a / 10 >> 56": 25,
      }],
      wrappingProduct: ["uint h = 2166136261u + zero; h = (h ^ 97) * 16777619u;", {
        h: 0xe40c292c,
      }],
      guardedDivision: ["", { "zero ? 10 / zero : 5": 5, "zero && 10 % zero": 0 }],
    }),
    c99("6.5.7 Bitwise shift operators", {
      shifts: ["", {
        "1u << (30 + one)": 0x80000000,
        "-16 * one >> two": -4,
        "0x80000000u >> (30 + one)": 1,
        "5 << zero": 5,
      }],
      longShifts: ["ulong x = 0x8000000000000001UL + zero;", {
        "x >> (62 + one)": 1,
        "x << (31 + one) >> 32": 1,
        "(long)x >> (60 + two)": -2,
        "x >> 32": 0x80000000,
      }],
      rotation: ["uint x = 0x80000003u + zero; uchar c = 0x81 * one;", {
        "x << two | x >> (32 - two)": 14,
        "x >> 1 | x << 31": 0xc0000001,
        "(uchar)(c << 1 | c >> 7)": 3,
      }],
      byteSwap: ["uint x = 0x11223344 * one; ushort s = x;", {
        "x >> 24 | x >> 8 & 0xff00 | x << 8 & 0xff0000 | x << 24": 0x44332211,
        "(ushort)(s << 8 | s >> 8)": 0x4433,
      }],
      bitField: ["uint x = 0xabcd1234u + zero;", {
        "x >> 12 & 0xff": 0xd1,
        "x >> 8 * two & ((1u << 4 * one) - 1)": 13,
        "x & ~(0xffu << 8) | 5 << 8": 0xabcd0534,
      }],
    }),
    c99("6.5.8, 6.5.9 Relational and equality operators", {
      comparisons: ["", {
        "(one < two) + (two <= two) + (one > two)": 2,
        "-(one != two)": -1,
        "(one == one) << 4": 16,
        "0x80000000u + zero > 1": 1,
      }],
      rangeCheck: ["int x = -one; char c = '7' * one;", {
        "(uint)x < 10": 0,
        "x >= 0 && x < 10": 0,
        "c >= '0' && c <= '9'": 1,
        "(x > 0) - (x < 0)": -1,
      }],
      longComparisons: ["long big = (long)one << 32, small = -one;", {
        "big > 1": 1,
        "big == 0": 0,
        "small < big": 1,
        "(ulong)small < big": 0,
        "!big": 0,
      }],
      carry: ["uint a = 0xffffffffu - zero, sum = a + two;", {
        "sum < a": 1,
        "sum - a": 2,
        "(uint)one - two > one": 1,
      }],
    }),
    c99("6.5.13, 6.5.14 Logical operators", {
      shortAnd: [TRACE, "int t = 0, r = $f(&t, 1, one) && $f(&t, 2, zero) && $f(&t, 3, one);", {
        t: 12,
        r: 0,
      }],
      shortOr: [TRACE, "int t = 0, r = $f(&t, 1, zero) || $f(&t, 2, two) || $f(&t, 3, one);", {
        t: 12,
        r: 1,
      }],
      shortMixed: [
        TRACE,
        "int t = 0, r = $f(&t, 1, zero) && $f(&t, 2, one) || $f(&t, 3, one) && !$f(&t, 4, zero);",
        { t: 134, r: 1 },
      ],
      guardedStore: ["cells[0] = cells[1] = 3; zero && (cells[0] = 4); zero || (cells[1] = 5);", {
        "cells[0]": 3,
        "cells[1]": 5,
      }],
      guardedLoad: ["global const int *p = zero ? in : 0;", {
        "p && *p": 0,
        "!p || p[1]": 1,
        "p ? *p : 7": 7,
      }],
      logicalOperands: ["", { "two && 4": 1, "0.5f * one && in": 1, "0.0f * one || zero": 0 }],
    }),
    c99("6.5.15 Conditional operator", {
      oneBranchOnly: [TRACE, "int t = 0, r = $f(&t, 1, zero) ? $f(&t, 2, 5) : $f(&t, 3, 6);", {
        t: 13,
        r: 6,
      }],
      branchTypes: ["", {
        "(one ? -1 : 1u) > 0": 1,
        "(one ? 1 : 2.0f) * 0.5f == 0.5f": 1,
        "one ? (char)-1 : (uchar)1": -1,
      }],
      chosenStruct: ["struct { int a, b; } x = {1, 2}, y = {3, 4}, z = zero ? x : y;", {
        "z.a": 3,
        "(one ? x : y).b": 2,
      }],
      chosenVariable: ["int a = 1, b = 2; *(zero ? &a : &b) = 7;", { a: 1, b: 7 }],
      voidBranches: [
        "void $set(int *p, int x) { *p = x; }",
        "int x = 0; one ? $set(&x, 3) : $set(&x, 4); zero ? $set(&x, 5) : (void)0;",
        { x: 3 },
      ],
    }),
    c99("6.5.16 Assignment operators", {
      chainedAssignment: ["int a; uchar b; float c; a = b = c = 200.5f * one;", {
        a: 200,
        "c == 200.5f": 1,
        "b = 300 * one": 44,
      }],
      compoundAssignments: ["int x = 10 * one;", {
        "x += 5": 15,
        "x -= 1": 14,
        "x *= 3": 42,
        "x /= 4": 10,
        "x %= 7": 3,
        "x <<= 4": 48,
        "x >>= 1": 24,
        "x |= 3": 27,
        "x &= 14": 10,
        "x ^= 15": 5,
      }],
      mixedAssignments: ["int i = 7 * one; uchar c = 200 * one; char d = -8 * one;", {
        "i *= 1.5f": 10,
        "i += -0.5f": 9,
        "c += 100": 44,
        "c /= -two": 234,
        "d >>= 1": -4,
      }],
      targetEvaluatedOnce: ["int a[3] = {1, 2, 3}, n = zero; a[n++] += 10; a[++n] *= 2;", {
        n: 2,
        "a[0]": 11,
        "a[1]": 2,
        "a[2]": 6,
      }],
      swapByXor: ["int a = one, b = two; a ^= b; b ^= a; a ^= b;", { a: 2, b: 1 }],
    }),
    c99("6.5.17 Comma operator", {
      commaOrder: [TRACE, "int t = 0, r = ($f(&t, 1, 7), $f(&t, 2, 8), $f(&t, 3, one));", {
        t: 123,
        r: 1,
      }],
      commaInOperands: ["int x = 0;", { "in[x = two, x + 1]": 3, "one ? x++, x : 0": 3 }],
      declaratorOrder: [TRACE, "int t = 0, a = $f(&t, 1, one), b = $f(&t, 2, a + 1);", {
        t: 12,
        b: 2,
      }],
    }),
    c99("6.6 Constant expressions", {
      constantSizes: [
        "enum { $N = 3 };",
        "char a[$N * 2 + sizeof(short)], b[1 ? 2 : 1 / 1], c[(int)2.5f], d['b' - 'a'];",
        { "sizeof a": 8, "sizeof b": 2, "sizeof c": 2, "sizeof d": 1 },
      ],
      staticAssertion: ["typedef char $holds[sizeof(int) == 4 && -7 / 2 == -3 ? 1 : -1];", "", {
        "sizeof($holds)": 1,
      }],
      foldedConstants: [
        "constant int $a[] = {-7 % 4, 1u << 31 >> 30, (uchar)-1, !0.0f, 3 > 2 ? 4 : 5};",
        "",
        { "$a[zero]": -3, "$a[one]": 2, "$a[two]": 255, "$a[3 + zero]": 1, "$a[4 + zero]": 4 },
      ],
    }),
    opencl("Shift operators", "operators-shift", {
      shiftModuloWidth: ["", {
        "1 << (32 + one)": 2,
        "one << 33": 2,
        "256u >> -30 * one": 64,
        "one << 32": 1,
        "(uchar)one << (7 + two)": 512,
      }],
      longShiftModuloWidth: ["", {
        "1L << (64 + one)": 2,
        "(long)one << 65": 2,
        "1 << (32L + one)": 2,
      }],
      assignedShiftModuloWidth: [
        "uint x = one, y = 64; uchar c = one; x <<= 34; y >>= 32 + one; c <<= 32 + two;",
        { x: 4, y: 32, c: 4 },
      ],
    }),
    opencl("Relational and equality operators", "operators-relational", {
      unorderedComparisons: ["float n = as_float(0x7fc00000 + zero);", {
        "n == n": 0,
        "n != n": 1,
        "n < 1": 0,
        "!(n >= 1)": 1,
        "n > 1 || n <= 1": 0,
        "!n": 0,
        "(bool)n": 1,
      }],
      signedZeros: ["float z = zero;", {
        "-z == z": 1,
        "as_uint(-z)": 0x80000000,
        "as_uint(0.0f - z)": 0,
        "as_uint(-z + 0.0f)": 0,
        "!-z": 1,
      }],
    }),
  ],
};
