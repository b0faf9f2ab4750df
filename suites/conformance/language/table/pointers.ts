/** Pointers, arrays and address spaces. */
import { c99, type Chapter, NOINLINE, opencl, rowsFor } from "../row.ts";

/** Each writable address space, with statements that make `base` point to 16 `int`s in it. */
const SPACES = [
  ["Private", "private", "int own[16] __attribute__((aligned(16))), *base = own;"],
  ["Local", "local", "local int *base = room;"],
  ["Global", "global", "global int *base = cells;"],
] as const;

export const POINTERS: Chapter = {
  name: "pointers",
  description: "Arrays, pointer arithmetic and pointer casts work in each address space.",
  needPrivatePointers: ["unqualifiedToPrivate", "unqualifiedArgument"],
  sections: [
    c99("6.5.2.1 Array subscripting", {
      reversedSubscript: ["", {
        "two[in]": 2,
        "(in + 5)[-two]": 3,
        "*(3 + fixed + one)": 4,
        "in[in[fixed[7 * one]]]": 7,
      }],
      narrowSubscripts: [
        "char down = -two; uchar up = 9 * one; bool yes = one; short back = -one;",
        { "(in + 8)[down]": 6, "in[up]": 9, "in[yes]": 1, "(fixed + 8)[back]": 7 },
      ],
      wrappingSubscript: ["uint n = -one; uchar c = 254 + one;", {
        "in[n + 3]": 2,
        "in[(uchar)(c + 5)]": 4,
      }],
      threeDimensions: [
        "int a[2][3][2]; for (int n = 0; n < 12; n++) a[n / 6][n / 2 % 3][n % 2] = in[n];",
        { "a[one][two][zero]": 10, "**a[one]": 6, "*(*(*a + one) + one)": 3 },
      ],
      privateBytes: ["uchar a[7]; for (int n = 0; n < 7; n++) a[n] = 250 + in[n]; a[two] = 1;", {
        "a[one]": 251,
        "a[two]": 1,
        "a[one + two]": 253,
        "a[6 * one]": 0,
      }],
      privateShorts: ["short a[5] = {-1, -2, -3, -4, -5}; a[one] = 7;", {
        "a[zero]": -1,
        "a[one]": 7,
        "a[two]": -3,
      }],
    }),
    c99("6.5.3.2 Address and indirection operators", {
      pointerToPointer: ["int a = 1, b = 2, *p = &a, **pp = &p; if (one) *pp = &b; **pp += 5;", {
        a: 1,
        b: 7,
      }],
      arrayOfPointers: ["int a = 1, b = 2, c = 3, *p[] = {&a, &b, &c}; *p[one] += *p[two];", {
        a: 1,
        b: 5,
      }],
      addressOfParameter: [
        "int $f(int x, int y, int which) { int *p = which ? &y : &x; *p = 9; return 10 * x + y; }",
        "",
        { "$f(1, 2, one)": 19, "$f(1, 2, zero)": 92 },
      ],
      cancellingOperators: ["int x = two;", { "*&x": 2, "&*in == in": 1, "&in[two] - in": 2 }],
      swappedBuffers: [
        "int a[2] = {1, 2}, b[2], *from = a, *to = b; for (int n = 0; n <= two; n++) { to[0] = from[1]; to[1] = from[0] + from[1]; int *t = from; from = to; to = t; }",
        { "from[1]": 8, "a[1]": 5 },
      ],
      linkedList: [
        "struct $Node { int value; struct $Node *next; };",
        "struct $Node c = {3, 0}, b = {2, &c}, a = {1, one ? &b : &c}; int sum = 0; for (struct $Node *p = &a; p; p = p->next) sum = 10 * sum + p->value;",
        { sum: 123 },
      ],
    }),
    c99("6.5.6 Additive operators", {
      pointerDifference: ["global const int *p = in + 5 * one;", {
        "p - in": 5,
        "in - p": -5,
        "(in - p) / 2": -2,
        "(global const char *)p - (global const char *)in": 20,
      }],
      structStride: ["struct { short a[3]; } s[4], *p = s + two;", {
        "p - s": 2,
        "s - (p + 1)": -3,
        "(char *)p - (char *)s": 12,
      }],
      onePastTheEnd: [
        "int a[4] = {1, 2, 3, 4}, sum = 0; for (int *p = a + one, *end = a + 4; p != end; p++) sum += *p;",
        { sum: 9, "(a + 4)[-one]": 4 },
      ],
      walkingBackwards: [
        "int sum = 0; for (constant int *p = fixed + 4 * one; p > fixed;) sum = 10 * sum + *--p;",
        { sum: 3210 },
      ],
      unsignedOffset: ["uint n = two; global const int *p = in + 8; p -= n; p += -one;", {
        "*p": 5,
        "*(p - n)": 3,
      }],
      comparedPointers: ["struct { int a, b; } s; int x[3];", {
        "&s.a < &s.b": 1,
        "x + two > x + one": 1,
        "room + one <= room": 0,
        "cells + two == &cells[2]": 1,
        "x + zero == &s.a": 0,
      }],
    }),
    c99("6.5.4 Cast operators", {
      firstMember: [
        "typedef struct { int kind; } $Base; typedef struct { $Base base; int more; } $Derived;",
        "$Derived d = {{one}, 7}; $Base *b = ($Base *)&d;",
        { "*(int *)b": 1, "(($Derived *)b)->more": 7 },
      ],
      byteOffset: ["", {
        "*(global const int *)((global const char *)in + 12 * one)": 3,
        "((constant uchar *)fixed)[8 * one]": 2,
      }],
      copiedAsBytes: [
        "float f = one; uint u; for (int n = 0; n < 4; n++) ((char *)&u)[n] = ((char *)&f)[n];",
        { u: 0x3f800000 },
      ],
      castAwayConst: ["int x = 1; const int *p = &x; *(int *)p = two; (void)p;", { x: 2 }],
    }),
    c99("6.7.3 Type qualifiers", {
      aliasedPointers: [
        `${NOINLINE} int $f(global int *a, global int *b) { *a = 1; *b = 2; return *a; }`,
        "",
        { "$f(cells, cells + zero)": 2, "$f(cells, cells + one)": 1 },
      ],
      constMayChange: [
        "int $f(const int *a, int *b) { int before = *a; *b += 5; return *a - before; }",
        "int x[2] = {1, 1};",
        { "$f(x, x + zero)": 5 },
      ],
      charMayAlias: [
        "int $f(global int *a, global uchar *b) { *a = 256; *b = 1; return *a; }",
        "",
        { "$f(cells, (global uchar *)(cells + zero))": 257 },
      ],
      restrictPointers: [
        "void $add(global int *restrict to, global const int *restrict from, int n) { while (n--) to[n] = from[n] + 1; }",
        "$add(cells, in + 4, two);",
        { "cells[0]": 5, "cells[1]": 6 },
      ],
      volatileScalars: [
        "volatile int x = one; volatile uchar c = 255; volatile float f = 1.5f; x += x; c++; f *= x;",
        { x: 2, c: 0, f: 3 },
      ],
      volatileAggregates: [
        "volatile struct { int a; short b[2]; } s = {1, {2, 3}}; volatile int a[3] = {4, 5, 6}; s.b[one] += a[two];",
        { "s.b[1]": 9, "s.a": 1 },
      ],
      volatilePointers: [
        "global int *volatile p = cells; volatile local int *q = room; p++; *p = 4; q[one] = *p + 1;",
        { "cells[1]": 4, "room[1]": 5 },
      ],
      repeatedQualifiers: [
        "typedef const int $Fixed;",
        "const $Fixed a = one; int const volatile b = two; const int *const p = &a;",
        { "*p + b": 3 },
      ],
    }),
    c99("6.7.5 Declarators", {
      pointerToArray: ["int a[3][2] = {{1, 2}, {3, 4}, {5, 6}}, (*p)[2] = a + one;", {
        "(*p)[1]": 4,
        "p[1][zero]": 5,
        "p[-1][one]": 2,
        "sizeof *p": 8,
      }],
      globalAsMatrix: ["global const int (*m)[4] = (global const int (*)[4])in;", {
        "m[two][one]": 9,
        "*m[one + two]": 12,
      }],
      returnedArrayPointer: [
        "int (*$row(int (*m)[2], int n))[2] { return m + n; }",
        "int a[2][2] = {{1, 2}, {3, 4}};",
        { "(*$row(a, one))[1]": 4 },
      ],
      mixedDeclarators: ["int x = two, *p = &x, a[2] = {3, 4}, *q[2] = {p, a}, (y) = 5;", {
        "*q[zero] + q[one][1] + y": 11,
      }],
    }),
    opencl("Address space qualifiers", "address-space-qualifiers", {
      ...rowsFor(SPACES, ([name, space, base]) => [`structIn${name}`, [
        "typedef struct { char tag; short pair[2]; int value; } $Item;",
        `${
          space === "private" ? "$Item base[3];" : base
        } ${space} $Item *p = (${space} $Item *)base; $Item a = {-1, {2, 3}, one}; p[one] = a; p[two] = p[one]; p[two].pair[one]++; a = p[two];`,
        { "a.tag": -1, "a.pair[1]": 4, "a.value": 1, "p[1].pair[1]": 3 },
      ]]),
      ...rowsFor(SPACES, ([name, space, base]) => [`vectorDataIn${name}`, [
        `${base} for (int n = 0; n < 8; n++) base[n] = in[n]; vstore3(vload3(0, base + one).zyx, 0, base + 4 * one);`,
        { "base[4]": 3, "base[6]": 1, "base[7]": 7, [`*(${space} uchar *)(base + two)`]: 2 },
      ]]),
      ...rowsFor(SPACES, ([name, space, base]) => [`returnedPointerTo${name}`, [
        `${NOINLINE} ${space} int *$larger(${space} int *a, ${space} int *b) { return *a > *b ? a : b; }`,
        `${
          base.replace(", *base", "; private int *base")
        } base[0] = one; base[1] = two; *$larger(base, base + 1) += 5;`,
        { "base[0]": 1, "base[1]": 7 },
      ]]),
      pointersInStruct: [
        "typedef struct { global int *g; local int *l; constant int *c; int *p; } $All; void $f($All all) { *all.g = *all.l = *all.p = all.c[3]; }",
        "int x = 0; $All all = {cells + one, room + one, fixed + one, &x}; $f(all);",
        { "cells[1]": 4, "room[1]": 4, x: 4 },
      ],
      arrayOfGlobalPointers: [
        "global const int *rows[] = {in, in + 4, in + 8}; global const int **p = rows + one;",
        { "rows[two][1]": 9, "**p": 4, "p[1][two]": 10 },
      ],
      chosenBuffer: [
        "cells[1] = 50; global const int *p = one ? cells : in, *q = zero ? cells : in;",
        { "p[1]": 50, "q[1]": 1 },
      ],
      chosenConstant: [
        "constant int $a[] = {20, 21}, $b[] = {30, 31};",
        "constant int *p = one ? $a : fixed, *q = zero ? $a : $b, *r = zero ? $b : fixed;",
        { "p[1]": 21, "q[one]": 31, "r[1]": 1 },
      ],
      underscoredSpaces: [
        "__global int *g = cells; __local int *l = room; __constant int *c = fixed; __private int x = c[two]; int __private *__private p = &x; *g = *l = *p;",
        { "*cells + *room": 4 },
      ],
      spaceInTypedef: [
        "typedef global int *$Cells; typedef local int $Shared; typedef constant int $Fixed; $Fixed $a[2] = {7, 8};",
        "$Cells g = cells; $Shared *l = room; *g = *l = $a[one];",
        { "*cells + *room": 16 },
      ],
    }),
    opencl("Address space inference", "addr-spaces-inference", {
      unqualifiedToPrivate: ["int x = one, *p = &x; private int *q = p; *q += 1;", { x: 2 }],
      unqualifiedArgument: [
        "void $inner(private int *p) { *p += 1; } void $outer(int *p) { $inner(p); }",
        "int x = one; $outer(&x);",
        { x: 2 },
      ],
    }),
    opencl("Pointer casting", "pointer-casting", {
      globalAsVectors: [
        "global const int4 *p = (global const int4 *)in; constant int2 *c = (constant int2 *)fixed;",
        { "p[two].y": 9, "(p + one)->w": 7, "c[one + two].x": 6 },
      ],
      vectorAsScalars: ["int4 v = (int4)(5, 6, 7, 8); int *p = (int *)&v;", {
        "p[two]": 7,
        "p[zero]": 5,
      }],
      strideOfThreeLanes: ["global const int3 *p = (global const int3 *)in;", {
        "p[one].x": 4,
        "p[two].z": 10,
      }],
      alignedByMask: ["uintptr_t address = (uintptr_t)(in + 5 * one);", {
        "*(global const int *)(address & ~(uintptr_t)15)": 4,
        "address % 16": 4,
      }],
    }),
  ],
};
