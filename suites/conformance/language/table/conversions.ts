/** Promotions, conversions and constants. */
import { c99, type Chapter, opencl } from "../row.ts";

const raw = String.raw;

export const CONVERSIONS: Chapter = {
  name: "conversions",
  description: "Promotions, conversions, constants and strings have the right types and values.",
  sections: [
    c99("6.3.1.1 Integer promotions", {
      promotedChars: ["uchar a = 199 + one, b = 100;", {
        "a + b": 300,
        "a * b": 20000,
        "b - a": -100,
        "sizeof(a + b)": 4,
      }],
      promotedShorts: ["ushort a = 65534 + one; short b = -one;", {
        "a + 1": 65536,
        "a == b": 0,
        "a > b": 1,
      }],
      promotedUnary: ["uchar a = one;", { "~a": -2, "-a": -1, "sizeof(+a)": 4, "~a >> 8": -1 }],
      promotedShift: ["uchar a = 127 + one; char b = -a;", {
        "a << 4": 2048,
        "b >> 9": -1,
        "a << 1 >> 1": 128,
      }],
      signedChar: ["char c = -one; signed char s = -two;", {
        "c < 0": 1,
        "(int)c": -1,
        "c * s": 2,
      }],
      promotedAverage: ["uchar a = 254 + one, b = 253, mean = (a + b + 1) >> 1;", { mean: 254 }],
    }),
    c99("6.3.1.2 Boolean type", {
      boolFromInteger: ["bool a = 256 * one, b = zero, c = -two;", {
        a: 1,
        b: 0,
        c: 1,
        "a + c": 2,
      }],
      boolFromFloat: ["bool a = 0.25f * one, b = -0.0f * one;", { a: 1, b: 0 }],
      boolFromLong: ["bool a = (long)one << 40;", { a: 1 }],
      boolFromPointer: [
        "global int *p = one ? cells : 0, *q = zero ? cells : 0; bool a = p, b = q;",
        { a: 1, b: 0 },
      ],
      boolArithmetic: ["bool a = one, b = one, c = zero; a += 1; b ^= one; c |= two;", {
        a: 1,
        b: 0,
        c: 1,
        "~a": -2,
        "-a": -1,
      }],
      boolArray: ["bool seen[4] = {false, true}; seen[two] = two;", {
        "seen[zero]": 0,
        "seen[one] + seen[two]": 2,
        "seen[one + two]": 0,
      }],
      boolToFloat: ["bool a = one; float f = a, g = one < two;", {
        "f == 1.0f": 1,
        "g == 1.0f": 1,
      }],
    }),
    c99("6.3.1.3 Signed and unsigned integers", {
      wrapToUnsigned: ["", {
        "(uchar)(299 + one)": 44,
        "(ushort)-one": 65535,
        "(uint)-two >> 1": 0x7fffffff,
      }],
      signExtension: ["char c = -two; short s = -300 * one;", {
        "(uint)c": -2,
        "(ushort)c": 65534,
        "(uint)s >> 16": 65535,
      }],
      zeroExtension: ["uchar c = 253 + one; ushort s = 39999 + one;", {
        "(short)c": 254,
        "(int)s": 40000,
      }],
      widenToLong: ["int i = -one; uint u = i;", {
        "(ulong)i >> 32": -1,
        "(long)u >> 32": 0,
        "(long)i == (long)u": 0,
      }],
      narrowFromLong: ["ulong x = 0x1234567890abcdefUL + zero;", {
        "(uint)x": 0x90abcdef,
        "(ushort)(x >> 24)": 0x7890,
        "(uchar)(x >> 56)": 0x12,
      }],
      wrappingCounter: ["uchar n = 250; int turns = 0; while (n != two) n++, turns++;", {
        turns: 8,
      }],
    }),
    c99("6.3.1.4 Real floating and integer", {
      truncation: ["float f = 2.75f * one;", {
        "(int)f": 2,
        "(int)-f": -2,
        "(uchar)f": 2,
        "(short)-f": -2,
        "(uint)(f - 3.5f)": 0,
      }],
      largeUnsignedFloat: ["uint u = 0xc0000000u + zero; float f = u;", {
        "f == 3221225472.0f": 1,
        "(uint)f": 0xc0000000,
      }],
      largeLongFloat: ["ulong u = (ulong)(one + two) << 62; float f = u;", {
        "f == 0x1.8p63f": 1,
        "(ulong)f >> 60": 12,
        "(long)(-f / 4) >> 60": -3,
      }],
      floatRoundTrip: ["float f = 7.5f * one;", {
        "(float)(int)f == 7.0f": 1,
        "(int)(float)(16777216 + two)": 16777218,
      }],
      doubleOfInteger: ["double d = 0xffffffffu - zero; float f = 0.5 * one;", {
        "(uint)d": -1,
        "d > 4294967294.5": 1,
        "f == 0.5f": 1,
      }],
    }),
    c99("6.3.1.8 Usual arithmetic conversions", {
      mixedSigns: ["int i = -one; uint u = one;", {
        "i < u": 0,
        "i / (u + 1)": 0x7fffffff,
        "i % (u + 9)": 5,
        "i + u": 0,
      }],
      unsignedAndLong: ["uint u = one; long l = -two;", {
        "l < u": 1,
        "(l + u) >> 32": -1,
        "sizeof(l + u)": 8,
        "l < (ulong)u": 0,
      }],
      integerAndFloat: ["int i = 7 * one;", {
        "i / 2 * 2.0f": 6,
        "i * 0.5f * 2": 7,
        "sizeof(i + 1.0f)": 4,
        "i > 6.5f": 1,
      }],
      comparedWithSize: ["int i = -one;", { "i < sizeof(int)": 0, "i < (int)sizeof(int)": 1 }],
      productBeforeWidening: ["uint u = 65536 * one; ulong narrow = u * u, wide = (ulong)u * u;", {
        "narrow >> 32": 0,
        "wide >> 32": 1,
      }],
      floatAndDouble: ["float f = 0.1f * one; double d = 0.1;", {
        "f == d": 0,
        "f == (float)d": 1,
        "sizeof(f * d)": 8,
      }],
    }),
    c99("6.3.2.3 Pointers", {
      voidPointer: [
        "int x = 5 * one; void *p = &x; global void *q = cells; *(global int *)q = 6;",
        { "*(int *)p": 5, "*cells": 6 },
      ],
      nullPointers: [
        "int x, *p = zero ? &x : 0; local int *l = zero ? room : 0; constant int *c = zero ? fixed : 0;",
        { "p == 0": 1, "!l": 1, "c ? 1 : 2": 2 },
      ],
      objectsAreNotNull: [
        "int x, *p = one ? &x : 0; local int *l = one ? room : 0; constant int *c = one ? fixed : 0;",
        { "p != 0": 1, "!l": 0, "c ? 1 : 2": 1 },
      ],
      bytesOfObject: ["uint x = 0x04030200 + one; uchar *p = (uchar *)&x; p[two] = 9;", {
        "p[zero]": 1,
        "p[one + two]": 4,
        x: 0x04090201,
      }],
      bytesOfGlobal: [
        "*cells = 0; ((global uchar *)cells)[one] = 2; *room = -one; ((local uchar *)room)[two] = 0;",
        { "*cells": 512, "*room": 0xff00ffff },
      ],
      pointerAsInteger: ["uintptr_t address = (uintptr_t)(in + one);", {
        "*(global const int *)address": 1,
        "(intptr_t)(in + two) == (intptr_t)&in[2]": 1,
      }],
    }),
    c99("6.4.4.1 Integer constants", {
      integerBases: ["", { "017 + zero": 15, "0x1F + 0Xa": 41, "00 + zero": 0, "0xe + 1": 15 }],
      constantTypes: ["", {
        "0x80000000 > -one": 0,
        "0x7fffffff > -one": 1,
        "1u > -one": 0,
        "sizeof(0xffffffff)": 4,
      }],
      longConstants: ["", {
        "sizeof(2147483648)": 8,
        "-2147483648 < zero": 1,
        "sizeof(1L)": 8,
        "1UL << (39 + one) >> 38": 4,
        "0x8000000000000000 > zero": 1,
        "1lu > -one": 0,
      }],
    }),
    c99("6.4.4.2 Floating constants", {
      decimalFloats: ["", {
        ".5f * 8 * one": 4,
        "5.f * one": 5,
        "1e3f * one": 1000,
        "25E-2F * 8 * one": 2,
        "1.e+1f * one": 10,
      }],
      hexadecimalFloats: ["", {
        "0x1.8p3f * one": 12,
        "0x.4p4f * one": 4,
        "0XAP-1F * one": 5,
        "0x1p-126f * 0x1p127f": 2,
      }],
      doubleConstants: ["double d = 0x1.0000000000001p0 * one;", {
        "sizeof(1.0)": 8,
        "d > 1": 1,
        "1e300 * d > 1e299": 1,
      }],
    }),
    c99("6.4.4.4 Character constants", {
      characters: ["", { "'a' + one": 98, "sizeof('a')": 4, "'9' - '0'": 9, "'\"' + zero": 34 }],
      escapes: ["", {
        [raw`'\n'`]: 10,
        [raw`'\t' + '\v'`]: 20,
        [raw`'\a' + '\b'`]: 15,
        [raw`'\f' + '\r'`]: 25,
        [raw`'\\'`]: 92,
        [raw`'\''`]: 39,
        [raw`'\?'`]: 63,
      }],
      numericEscapes: ["", {
        [raw`'\0'`]: 0,
        [raw`'\101'`]: 65,
        [raw`'\x41'`]: 65,
        [raw`'\xff'`]: -1,
      }],
    }),
    c99("6.4.5 String literals", {
      indexedString: ["", {
        '"0123456789abcdef"[9 + two]': 98,
        'sizeof("abc")': 4,
        '"abc"[one + two]': 0,
        '*""': 0,
      }],
      joinedStrings: [raw`constant char *s = "ab" "" "\x1" "2";`, {
        "s[one]": 98,
        "s[two]": 1,
        "s[one + two]": 50,
        'sizeof("ab" "cd")': 5,
      }],
      stringWithZero: [raw`constant char *s = "a\0b\377";`, {
        "s[one]": 0,
        "s[two]": 98,
        "s[one + two]": -1,
      }],
      chosenString: ['constant char *s = one ? "yes" : "no"; int n = 0; while (s[n]) n++;', {
        n: 3,
        "*s": 121,
      }],
      stringArgument: [
        "int $length(constant char *s) { constant char *end = s; while (*end) end++; return end - s; }",
        "",
        { '$length("kernel" + one)': 5, '$length("")': 0 },
      ],
    }),
    opencl("Built-in scalar data types", "built-in-scalar-data-types", {
      scalarSizes: ["", {
        "sizeof(unsigned char)": 1,
        "sizeof(short int)": 2,
        "sizeof(unsigned)": 4,
        "sizeof(unsigned long int)": 8,
        "sizeof(float)": 4,
        "true + true + false": 2,
      }],
      addressTypes: ["", {
        "sizeof(size_t) == sizeof(ptrdiff_t)": 1,
        "sizeof(uintptr_t) == sizeof(size_t)": 1,
        "(size_t)-one > 0": 1,
        "(ptrdiff_t)-one < 0": 1,
        "(intptr_t)-one < 0": 1,
      }],
      halfStorage: ["global half *h = (global half *)cells; vstore_half(1.5f * one, 0, h + one);", {
        "vload_half(one, h) == 1.5f": 1,
        "(global char *)(h + two) - (global char *)h": 4,
      }],
    }),
    opencl("Implicit conversions and explicit casts", "conversions-and-type-casting", {
      scalarWidened: ["int4 v = two; float2 f = one; short3 s; s = (short)-one;", {
        "v.w": 2,
        "f.y == 1.0f": 1,
        "s.z": -1,
      }],
      scalarCastToVector: ["float f = -2.75f * one; uchar u = 254 + one;", {
        "((int2)f).y": -2,
        "((float4)u).z": 255,
        "((uchar2)(299 + one)).x": 44,
      }],
      boolCastToVector: ["bool yes = one, no = zero;", {
        "((int4)yes).y": -1,
        "((uchar4)true).w": 255,
        "((int2)no).x": 0,
      }],
      scalarOperand: ["char4 c = (char4)(100 * one); float2 f = (float2)(1.5f);", {
        "(c + (char)20).x": 120,
        "sizeof(c + (char)1)": 4,
        "(f * two).y": 3,
        "(10 - (int2)(one, two)).y": 8,
      }],
    }),
    opencl("Reinterpreting data as another type", "reinterpreting-data-as-another-type", {
      unionOfFloat: ["union { float f; uint u; } x; x.f = one; uint bits = x.u; x.u += 1 << 23;", {
        bits: 0x3f800000,
        "x.f": 2,
      }],
      unionOfBytes: [
        "union { uint word[2]; uchar byte[8]; ushort pair[4]; } x = {{0x04030201, 0x08070605}}; x.byte[4 + one] = 0;",
        { "x.pair[one]": 0x0403, "x.word[one]": 0x08070005 },
      ],
      unionOfVector: ["union { int4 v; int s[4]; } x; x.v = (int4)(5, 6, 7, 8); x.s[two] = one;", {
        "x.s[one]": 6,
        "x.v.z": 1,
        "x.v.w": 8,
      }],
      unionOfLong: [
        "union { ulong whole; uint2 halves; struct { uint low, high; } parts; } x; x.whole = (ulong)two << 32 | 5;",
        { "x.halves.y": 2, "x.parts.low": 5 },
      ],
      unionInGlobal: [
        "typedef union { float f; int i; } $Cell;",
        "global $Cell *p = (global $Cell *)cells; p[one].f = -2.0f;",
        { "p[1].i": 0xc0000000 },
      ],
      reinterpreted: ["float4 f = (float4)(1, 2, 3, 4) * one;", {
        "as_int4(f).y": 0x40000000,
        "as_float3(f).z": 3,
        "as_uchar((char)-one)": 255,
        "as_float(0x40400000 + zero)": 3,
      }],
    }),
  ],
};
