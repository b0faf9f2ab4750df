/** Selection, iteration and jumps. Irreducible control flow is left out, since a compiler may refuse it. */
import { c99, type Chapter, opencl } from "../row.ts";

export const STATEMENTS: Chapter = {
  name: "statements",
  description: "Branches, switches, loops and jumps take the right paths.",
  sections: [
    c99("6.8.2, 6.8.3 Compound, expression and null statements", {
      emptyStatements: ["int n = 0; ; {} {;} if (one); else n = 5; while (in[n++] < 3); n + 1;", {
        n: 4,
      }],
      lateDeclarations: ["int a = one; a++; int b = a * 2; b++; int c[2] = {a, b};", {
        "c[one]": 5,
      }],
    }),
    c99("6.8.4.1 The if statement", {
      danglingElse: [
        "int a = 0, b = 0; if (one) if (zero) a = 1; else a = 2; if (zero) if (one) b = 1; else b = 2;",
        { a: 2, b: 0 },
      ],
      elseIfChain: [
        "int $f(int x) { if (x < 0) return 1; else if (x == 0) return 2; else if (x < 2) return 3; else return 4; }",
        "",
        { "$f(-one)": 1, "$f(zero)": 2, "$f(one)": 3, "$f(two)": 4 },
      ],
      conditionTypes: [
        "int n = 0, x; if (0.5f * one) n += 1; if (in) n += 2; if ((x = zero)) n += 4; if ((uchar)(256 * one)) n += 8;",
        { n: 3 },
      ],
      setOnOnePath: ["int x, y = 0; if (one) x = 5; if (two > 1) y = x;", { y: 5 }],
    }),
    c99("6.8.4.2 The switch statement", {
      fallThrough: [
        "int $f(int x) { int r = 0; switch (x) { case 0: r += 1; case 1: r += 10; break; case 2: case 3: r += 100; } return r; }",
        "",
        { "$f(zero)": 11, "$f(one)": 10, "$f(two)": 100, "$f(-one)": 0 },
      ],
      defaultInTheMiddle: [
        "int $f(int x) { int r = 0; switch (x) { case 1: r += 1; default: r += 10; case 2: r += 100; } return r; }",
        "",
        { "$f(zero)": 110, "$f(one)": 111, "$f(two)": 100 },
      ],
      sparseCases: [
        "int $f(int x) { switch (x) { case -2147483647 - 1: return 1; case -1: return 2; case 1000: return 3; case 2147483647: return 4; } return 0; }",
        "",
        {
          "$f(-2147483647 - one)": 1,
          "$f(-one)": 2,
          "$f(1000 * one)": 3,
          "$f(2147483646 + one)": 4,
          "$f(two)": 0,
        },
      ],
      switchAsTable: [
        "int $f(int x) { switch (x) { case 0: return 7; case 1: return -3; case 2: return 19; case 3: return 4; case 4: return 88; case 6: return 5; default: return 0; } }",
        "",
        { "$f(one)": -3, "$f(4 * one)": 88, "$f(5 * one)": 0, "$f(-one)": 0 },
      ],
      switchOnChar: [
        "char c = -one; uchar u = c; int r = 0; switch (c) { case 255: r = 1; break; case -1: r = 2; } switch (u) { case -1: r += 10; break; case 255: r += 20; }",
        { r: 22 },
      ],
      switchOnLong: [
        "int r = 0; switch ((long)one << 32) { case 0: r = 1; break; case 1L << 32: r = 2; break; case 1L << 33: r = 3; }",
        { r: 2 },
      ],
      nestedSwitches: [
        "int r = 0; switch (one) { case 1: switch (two) { case 1: r = 1; break; case 2: r = 2; break; } r += 10; break; case 2: r = 99; }",
        { r: 12 },
      ],
      bareSwitches: [
        "int r = 0; switch (r += one) {} switch (two) default: r += 10; switch (two) case 1: r += 100;",
        { r: 11 },
      ],
      declarationInSwitch: [
        "int r = 0; switch (one) { int x; case 1: x = 4; r = x; case 2: { int y = 5; r += y; } }",
        { r: 9 },
      ],
      caseInsideIf: ["int r = 0; switch (two) { case 1: if (zero) { case 2: r += 1; } r += 10; }", {
        r: 11,
      }],
      continueInSwitch: [
        "int r = 0; for (int n = 0; n < 4 * one; n++) { switch (n) { case 1: continue; case 2: break; default: r += 100; } r++; }",
        { r: 203 },
      ],
      stateMachine: [
        "int state = zero, trace = 0; while (state != 3) { trace = 10 * trace + state + 1; switch (state) { case 0: state = two; break; case 2: state = one; break; default: state = 3; } }",
        { trace: 132 },
      ],
    }),
    c99("6.8.5 Iteration statements", {
      noTurns: [
        "int a = 0, b = 0, c = 0; while (zero) a++; for (; zero;) b++; do c++; while (zero);",
        { a: 0, b: 0, c: 1 },
      ],
      twoCounters: ["int turns = 0; for (int a = 0, b = 9 * one; a < b; a++, b -= 2) turns++;", {
        turns: 3,
      }],
      countingDown: [
        "int sum = 0; for (uint n = 4 * one; n-- > 0;) sum = 10 * sum + n; uint m = two; for (; m < 9; m--) sum++;",
        { sum: 3213, m: -1 },
      ],
      floatCounter: ["int turns = 0; for (float x = 0; x < two; x += 0.25f) turns++;", {
        turns: 8,
      }],
      changingBound: ["int end = 10 * one, n; for (n = 0; n < end; n++) if (n & 1) end -= 2;", {
        n: 6,
        end: 4,
      }],
      closedForms: [
        "uint sum = 0, squares = 0; for (uint n = 0; n < 100 * one; n++) sum += n, squares += n * n;",
        { sum: 4950, squares: 328350 },
      ],
      countedBits: [
        "uint x = 0xf0f1 * one, y = x; int bits = 0, width = 0; for (; x; x &= x - 1) bits++; while (y) y >>= 1, width++;",
        { bits: 9, width: 16 },
      ],
      rotatedVariables: ["int a = 48 * one, b = 18; while (b) { int t = a % b; a = b; b = t; }", {
        a: 6,
      }],
      fillAndCopyLoops: [
        "for (int n = 0; n < 8 * one; n++) cells[n] = 0; for (int n = 0; n < 5 * one; n++) cells[n] = in[n + 1]; for (int n = 5 * one; n > 0; n--) cells[n] = cells[n - 1];",
        { "cells[1]": 1, "cells[5]": 5, "cells[6]": 0 },
      ],
      overlappingCopy: ["room[0] = 7; for (int n = 0; n < 5 * one; n++) room[n + 1] = room[n];", {
        "room[5]": 7,
      }],
      insertionSort: [
        "int a[4] = {3, one, 4, two}; for (int n = 1; n < 4; n++) { int x = a[n], m = n; for (; m > 0 && a[m - 1] > x; m--) a[m] = a[m - 1]; a[m] = x; }",
        { "a[0]": 1, "a[1]": 2, "a[3]": 4 },
      ],
      endlessLoopNotEntered: [
        "void $insist(int holds) { if (!holds) for (;;) {} }",
        "$insist(one); int x = two; if (zero) while (1) x++;",
        { x: 2 },
      ],
    }),
    c99("6.8.6 Jump statements", {
      breakAndContinue: [
        "int r = 0; for (int a = 0; a < 4 * one; a++) { if (a == 1) continue; for (int b = 0;; b++) { if (b == a) break; r++; } }",
        { r: 5 },
      ],
      continueInDo: [
        "int n = 0, r = 0; do { if (++n & 1) continue; r += n; } while (n < 5 * one);",
        { n: 5, r: 6 },
      ],
      breakFromBlock: ["int r = 0; do { r++; if (one) break; r = 9; } while (0);", { r: 1 }],
      gotoOutOfLoops: [
        "int a, b; for (a = 0; a < 5; a++) for (b = 0; b < 5; b++) if (a * b == 6 * one) goto found; a = -1; found:;",
        { a: 2, b: 3 },
      ],
      gotoAsLoop: ["int n = 0, sum = 0; again: sum += n; if (++n < 5 * one) goto again;", {
        sum: 10,
      }],
      gotoCleanUp: [
        "int r = 0; if (zero) goto first; if (one) goto second; r += 1; first: r += 10; second: r += 100;",
        { r: 100 },
      ],
      gotoIntoBlock: [
        "int r = 0; if (one) goto inside; if (two) { r += 1; inside: r += 10; } else r += 100;",
        { r: 10 },
      ],
      gotoOverDeclaration: ["if (one) goto after; int x = 5; after: x = two;", { x: 2 }],
    }),
    opencl("Pragmas that are not OpenCL's", "preprocessor-directives-and-macros", {
      unrollPragmas: [
        "int sum = 0;\n#pragma unroll\nfor (int n = 0; n < 5; n++) sum += in[n];\n#pragma unroll 4\nfor (int n = 0; n < 7 * one; n++) sum += 10;\n#pragma unroll 1\nfor (int n = 0; n < 2; n++) sum += 100;",
        { sum: 280 },
      ],
      unrollWithBreak: ["int n;\n#pragma unroll\nfor (n = 0; n < 8; n++) if (in[n] == 5) break;", {
        n: 5,
      }],
    }),
  ],
};
