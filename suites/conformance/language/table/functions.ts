/** Calls, parameters, results and linkage. */
import { c99, type Chapter, NOINLINE, opencl, type Rows, rowsFor } from "../row.ts";

/** A name, a type's definition, and its first and last scalars. Calling conventions treat each differently. */
type Aggregate = readonly [name: string, type: string, first: string, last: string];

const AGGREGATES: readonly Aggregate[] = [
  ["ThreeChars", "struct { char a, b, c; }", "a", "c"],
  ["TwoFloats", "struct { float a, b; }", "a", "b"],
  ["Mixed", "struct { char a; float b; short c; }", "a", "c"],
  ["Long", "struct { char a; long b; }", "a", "b"],
  ["Array", "struct { int a[12]; }", "a[0]", "a[11]"],
  ["Nested", "struct { struct { short a, b; } inner[2]; uchar c; }", "inner[1].b", "c"],
  ["Union", "union { short a[3]; float b; }", "a[0]", "a[2]"],
];

const OPENCL_AGGREGATES: readonly Aggregate[] = [
  ["VectorMembers", "struct { float3 a; char2 b; }", "a.z", "b.y"],
  ["Packed", "struct __attribute__((packed)) { char a; int b; }", "a", "b"],
  ["Aligned", "struct __attribute__((aligned(16))) { int a, b; }", "a", "b"],
];

const VECTORS = [
  "char2",
  "uchar3",
  "char16",
  "short3",
  "ushort8",
  "int2",
  "float2",
  "float3",
  "float8",
  "int16",
  "long3",
  "double4",
];

/** Rows in which a function changes its copy of an aggregate, and in which one returns an aggregate. */
const byValue = (aggregates: readonly Aggregate[]): Rows => ({
  ...rowsFor(aggregates, ([name, type, first, last]) => [`passed${name}`, [
    `typedef ${type} $T; ${NOINLINE} int $f($T x) { x.${first} += 10; return x.${first} + x.${last}; }`,
    `$T x; x.${first} = one; x.${last} = two;`,
    { "$f(x)": 13, [`x.${first}`]: 1 },
  ]]),
  ...rowsFor(aggregates, ([name, type, first, last]) => [`returned${name}`, [
    `typedef ${type} $T; ${NOINLINE} $T $f(int n) { $T x; x.${first} = n; x.${last} = n + 5; return x; }`,
    "$T x = $f(one), y = $f(two);",
    { [`x.${first}`]: 1, [`x.${last}`]: 6, [`y.${last}`]: 7 },
  ]]),
});

const PAIR = "typedef struct { int a, b, spare[3]; } $T;";

export const FUNCTIONS: Chapter = {
  name: "functions",
  description: "Arguments and results of each kind are passed by value, whatever the linkage.",
  needPrivatePointers: [
    "pointerToArrayParameter",
    "memberAsArrayArgument",
    "arrayDeclaredAsPointer",
  ],
  sections: [
    c99("6.5.2.2 Function calls", {
      ...byValue(AGGREGATES),
      passedInline: [`${PAIR} int $f($T x) { return x.a += 10; }`, "$T x = {one};", {
        "$f(x)": 11,
        "x.a": 1,
      }],
      passedTwice: [`${PAIR} int $f($T x, $T y) { x.a = 5; return y.a; }`, "$T x = {one};", {
        "$f(x, x)": 1,
      }],
      passedWithItsAddress: [
        `${PAIR} int $f($T x, $T *p) { p->a = 5; return x.a; }`,
        "$T x = {one};",
        { "$f(x, &x)": 1, "x.a": 5 },
      ],
      passedFromGlobal: [
        `${PAIR} int $f($T x) { return x.b += 10; }`,
        "global $T *p = (global $T *)cells; $T x = {0, two}; *p = x;",
        { "$f(*p)": 12, "p->b": 2 },
      ],
      passedFromConstant: [
        `${PAIR} constant $T $all[2] = {{1, 2}, {3, 4}}; int $f($T x) { return x.b += 10; }`,
        "",
        { "$f($all[one])": 14, "$all[one].b": 4 },
      ],
      passedOn: [
        `${PAIR} int $f($T x) { return x.a + x.b; } int $g($T x) { return 2 * $f(x); }`,
        "$T x = {one, two};",
        { "$g(x)": 6 },
      ],
      resultOverArgument: [
        `${PAIR} ${NOINLINE} $T $swap(const $T *p) { $T x = {0}; x.a = p->b; x.b = p->a; return x; }`,
        "$T x = {one, two}; x = $swap(&x);",
        { "x.a": 2, "x.b": 1 },
      ],
      memberOfResult: [
        `${PAIR} $T $f(int n) { if (n) return ($T){n, 7}; $T x = {8, 9}; return x; }`,
        "",
        { "$f(one).b": 7, "$f(zero).a + $f(two).a": 10 },
      ],
      convertedArguments: [
        `${NOINLINE} int $f(uchar a, short b, float c, bool d) { return a + b + (int)(2 * c) + d; }`,
        "",
        { "$f(299 + one, -2.5f, two, 256)": 47 },
      ],
      narrowArguments: [
        `${NOINLINE} int $f(char a, uchar b, short c, ushort d) { return a + b + c + d; }`,
        "",
        { "$f(-one, -one, -one, -one)": 65788 },
      ],
      manyArguments: [
        `${NOINLINE} int $f(char a, float b, int c, short d, float e, int f, uchar g, int h, float i, int j, short k, int l) { return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k + 12 * l; }`,
        "",
        { "$f(one, two, 3, 4, 5, 6, 7, 8, 9, 10, 11, in[12])": 650 },
      ],
      nestedCalls: ["int $f(int a, int b) { return 10 * a + b; }", "", {
        "$f($f(one, two), $f(zero, $f(zero, 3)))": 123,
      }],
    }),
    c99("6.7.5.3 Function declarators", {
      arrayParameter: ["void $f(int a[4]) { a[1] += a[0]; }", "int a[4] = {one, 4}; $f(a);", {
        "a[1]": 5,
      }],
      pointerToArrayParameter: [
        "void $inner(uint w[4]) { w[1] += w[0]; } void $outer(uint *w) { $inner(w); }",
        "uint w[4] = {one, 4}; $outer(w);",
        { "w[1]": 5 },
      ],
      arrayParameterIsPointer: [
        "int $f(int a[8]) { a++; return *a + (sizeof(a) == sizeof(&a[0])); }",
        "int a[8] = {1, two};",
        { "$f(a)": 3 },
      ],
      matrixParameter: [
        "int $f(int m[][3], int n) { return m[n][2]; }",
        "int m[2][3] = {{1, 2, 3}, {4, 5, 6}};",
        { "$f(m, one)": 6, "$f(m + one, zero)": 6 },
      ],
      qualifiedArrayParameter: [
        "int $f(const int a[static 2], int b[const], int c[restrict 1]) { return a[1] + *b + *c; }",
        "int a[2] = {1, two}, b = 10, c = 100;",
        { "$f(a, &b, &c)": 112 },
      ],
      arrayParameterInSpace: [
        "void $f(global int g[], local int l[2], constant int c[16]) { g[1] = l[1] = c[3]; }",
        "$f(cells + one, room + one, fixed);",
        { "cells[2] + room[2]": 6 },
      ],
      typedefArrayParameter: [
        "typedef int $Pair[2]; void $f($Pair p, const $Pair q) { p[0] = q[1]; }",
        "$Pair p = {0, 0}, q = {0, two}; $f(p, q);",
        { "p[0]": 2 },
      ],
      memberAsArrayArgument: [
        "typedef struct { int n, words[2]; } $T; int $sum(const int w[2]) { return w[0] + w[1]; } int $f($T *p) { return $sum(p->words); }",
        "$T x = {0, {one, two}};",
        { "$f(&x)": 3 },
      ],
      arrayDeclaredAsPointer: [
        "int $f(int *); int $f(int a[]) { return a[1]; }",
        "int a[2] = {0, two};",
        { "$f(a)": 2 },
      ],
      qualifiedParameters: [
        "int $f(int, int, global const int *); int $f(const int a, volatile int b, global const int *const restrict p) { b += a; return p[b]; }",
        "",
        { "$f(one, two, in)": 3 },
      ],
      noParameters: ["int $f(void) { return 4; } int $g() { return 5; }", "", { "$f() + $g()": 9 }],
    }),
    c99("6.8.6.4 The return statement", {
      convertedResults: [
        `${NOINLINE} uchar $byte(int x) { return x; } ${NOINLINE} char $negated(int x) { return -x; } ${NOINLINE} bool $truth(int x) { return x; } int $whole(float x) { return x; }`,
        "",
        {
          "$byte(299 + one)": 44,
          "$negated(two)": -2,
          "$truth(256 * one)": 1,
          "$whole(2.5f * one) * 2": 4,
        },
      ],
      earlyReturn: [
        "void $f(int *p, int n) { if (n) return; *p = 9; }",
        "int a = 1, b = 1; $f(&a, one); $f(&b, zero);",
        { a: 1, b: 9 },
      ],
      returnFromLoops: [
        "int $f(int n) { for (int a = 1; a < 9; a++) for (int b = 1; b <= a; b++) if (a * b == n) return 10 * a + b; return -1; }",
        "",
        { "$f(12 * one)": 43, "$f(11 * one)": -1 },
      ],
      unusedMissingResult: [
        "int $f(int *p) { if (*p > 5) return 1; *p += 1; }",
        "int x = one; $f(&x);",
        { x: 2 },
      ],
    }),
    c99("6.2.2, 6.7.4 Linkage and inline functions", {
      staticFunction: [
        "static int $f(int); int $g(int x) { return $f(x) + 1; } int $f(int x) { return 2 * x; }",
        "",
        { "$g(two)": 5 },
      ],
      staticInline: [
        "static inline int $f(int x) { return x + 1; } inline static int $unused(int x) { return x; }",
        "",
        { "$f(two)": 3 },
      ],
      externInline: ["extern inline int $f(int x) { return x + 1; }", "", { "$f(two)": 3 }],
      inlineWithDeclaration: ["inline int $f(int x) { return x + 1; } int $f(int);", "", {
        "$f(two)": 3,
      }],
      blockScopeDeclaration: [
        "int $g(int x) { extern int $f(int); return $f(x); } int $f(int x) { return x + 1; }",
        "",
        { "$g(two)": 3 },
      ],
      undefinedAndUnused: ["int $missing(int); extern constant int $absent;", "", { two: 2 }],
      externConstant: [
        "extern constant int $a[]; int $f(int n) { return $a[n]; } constant int $a[] = {4, 5}; static constant int $b[] = {6, 7};",
        "",
        { "$f(one)": 5, "$b[one]": 7 },
      ],
    }),
    opencl("Vectors as arguments and results", "built-in-vector-data-types", {
      ...byValue(OPENCL_AGGREGATES),
      ...rowsFor(VECTORS, (type) => {
        const [, scalar, width] = type.match(/(\D+)(\d+)/)!;
        const last = `s${(Number(width) - 1).toString(16)}`;
        return [`${type}ByValue`, [
          `${NOINLINE} ${type} $f(char before, ${type} a, ${type} b, int after) { a.s0 += before; b.${last} += after; return a + b; }`,
          `${type} a = (${scalar})one, b = (${scalar})two, sum = $f(10, a, b, 20);`,
          { "sum.s0": 13, [`sum.${last}`]: 23, "a.s0": 1 },
        ]];
      }),
    }),
    opencl("Function qualifiers", "kernel-or-kernel", {
      calledKernel: [
        "kernel void $k(global int *p, local int *l, int n) { *l = n; *p = *l + 1; }",
        "$k(cells, room, two);",
        { "*cells": 3 },
      ],
      calledKernelWithStruct: [
        `${PAIR} __kernel void $k(global int *p, $T x) { *p = x.a + x.b; }`,
        "$T x = {one, two}; $k(cells, x);",
        { "*cells": 3 },
      ],
    }),
  ],
};
