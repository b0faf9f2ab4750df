/** Structs, unions, enums, typedefs, scopes and attributes. */
import { c99, type Chapter, opencl } from "../row.ts";

const offset = (member: string): string => `(char *)&x.${member} - (char *)&x`;
const PACKED = "typedef struct __attribute__((packed)) { char c; int i; short s; } $T;";

export const TYPES: Chapter = {
  name: "types",
  description: "Structs, unions, enums and typedefs have the right layout, scope and values.",
  sections: [
    c99("6.2.1, 6.2.3 Scopes and name spaces", {
      shadowing: [
        "constant int $x = 1;",
        "int a = $x, $x = two, b; { int $x = 3; b = $x; } for (int $x = 7; $x < 8; $x++) a += $x;",
        { a: 8, b: 3, $x: 2 },
      ],
      nameSpaces: ["struct same { int same; } same = {two}; goto same; same: same.same++;", {
        "same.same": 3,
      }],
      shadowedTypedef: ["typedef short $T;", "int before = sizeof($T); int $T = two;", {
        before: 2,
        "$T * two": 4,
        "($T) - one": 1,
      }],
      shadowedTag: [
        "struct $S { char c; };",
        "int outer = sizeof(struct $S); struct $S { int a[2]; };",
        { outer: 1, "sizeof(struct $S)": 8 },
      ],
      siblingScopes: [
        "int sum = 0; { int a[2] = {1, 2}; sum += a[one]; } { float a[3] = {3, 4, 5}; sum += a[two]; }",
        { sum: 7 },
      ],
    }),
    c99("6.5.2.3 Structure and union members", {
      nestedMembers: [
        "struct { struct { int a[2]; } inner[2]; } x = {{{{1, 2}}, {{3, 4}}}}, *p = &x; p->inner[one].a[zero] += 10;",
        { "(*p).inner[1].a[0]": 13, "(x.inner + one)->a[1]": 4 },
      ],
      structCopy: [
        "struct { char c; int a[5]; } x = {1, {2, 3, 4, 5, 6}}, y, z; z = y = x; x.a[two] = 0; y.a[two]++;",
        { "y.a[2]": 5, "z.a[two]": 4, "z.c": 1 },
      ],
      structSwap: [
        "typedef struct { short key; char tag; } $T;",
        "$T a[3] = {{1, 2}, {3, 4}, {5, 6}}, t = a[zero]; a[zero] = a[two]; a[two] = t; a[one] = a[one];",
        { "a[0].tag": 6, "a[1].key": 3, "a[2].key": 1 },
      ],
      unionCopy: ["union { char c; int a[2]; } x, y; x.a[0] = 70000 * one; x.a[1] = 5; y = x;", {
        "y.a[zero]": 70000,
        "y.a[one]": 5,
      }],
      unionCopyOverPadding: [
        "union { struct { char c; int i; } s; uchar b[8]; } x, y; for (int n = 0; n < 8; n++) x.b[n] = in[n]; y = x;",
        { "y.b[one]": 1, "y.b[3]": 3 },
      ],
      commonInitialSequence: [
        "union { struct { int kind; float f; } a; struct { int kind; char c; } b; } x; x.a.kind = two;",
        { "x.b.kind": 2 },
      ],
      taggedUnion: [
        "struct { int kind; union { int i; float f; } u; } x[2] = {{0, {.i = 3}}, {1, {.f = 4}}}; int sum = 0; for (int n = 0; n < two; n++) sum += x[n].kind ? (int)x[n].u.f : x[n].u.i;",
        { sum: 7 },
      ],
      neighbouringBytes: [
        "typedef struct { uchar r, g, b; } $T;",
        "global $T *p = (global $T *)cells; p[0] = p[2] = ($T){1, 2, 3}; p[one] = ($T){7, 8, 9}; p[one].g++;",
        { "p[0].b": 3, "p[1].g": 9, "p[2].r": 1 },
      ],
    }),
    c99("6.7.2.1 Structure and union specifiers", {
      structLayout: ["struct { char a; short b; char c; int d; char e; } x;", {
        [offset("b")]: 2,
        [offset("d")]: 8,
        "sizeof x": 16,
      }],
      longLayout: ["struct { char a; long b; int c; } x;", { [offset("b")]: 8, "sizeof x": 24 }],
      unionLayout: ["union { char a[5]; int b; } x;", { [offset("b")]: 0, "sizeof x": 8 }],
      incompleteStruct: [
        "struct $B; struct $A { struct $B *b; }; struct $B { struct $A *a; int n; };",
        "struct $A a; struct $B b = {&a, two}; a.b = &b;",
        { "a.b->a->b->n": 2 },
      ],
      constMember: ["struct { const int id; int n; } x = {one, 0}; x.n = x.id + 1;", { "x.n": 2 }],
    }),
    c99("6.7.2.2 Enumeration specifiers", {
      enumerators: ["enum { $A, $B, $C = 10, $D, $E = -2, $F, $G = $D * 2, };", "", {
        $B: 1,
        $D: 11,
        $F: -1,
        $G: 22,
        "sizeof($A)": 4,
      }],
      enumVariable: [
        "typedef enum { $LOW = -1, $MID, $HIGH } $Level; $Level $next($Level l) { return l + 1; }",
        "$Level l = -one;",
        { "l < 0": 1, "$next($next(l)) == $HIGH": 1 },
      ],
      enumAsFlags: [
        "enum $Flag { $R = 1 << 0, $W = 1 << 1, $TOP = 0x7fffffff };",
        "enum $Flag f = $R | two; int a[$W + 1] = {[$W] = 5};",
        { "f & ~$R": 2, "a[f - 1]": 5, "$TOP - one": 0x7ffffffe },
      ],
      enumInBlock: [
        "enum { RED, GREEN } colour = one; int r = 0; switch (colour) { case RED: r = 5; break; case GREEN: r = 6; }",
        { r: 6 },
      ],
    }),
    c99("6.7.7 Type definitions", {
      typedefArrays: [
        "typedef int $Row[3]; typedef $Row $Matrix[2], *$RowPointer;",
        "$Matrix m = {{1, 2, 3}, {4, 5, 6}}; $RowPointer p = m + one;",
        { "sizeof m": 24, "(*p)[two]": 6 },
      ],
      typedefOfUnsized: ["typedef short $List[];", "$List a = {1, 2}, b = {3, 4, 5};", {
        "sizeof a": 4,
        "sizeof b": 6,
        "b[two]": 5,
      }],
      specifierOrder: [
        "int typedef unsigned $U;",
        "$U a = -one; short unsigned const b = -one; signed c = -one;",
        { "a > 0": 1, b: 65535, "c < 0": 1 },
      ],
    }),
    opencl("Alignment of types", "alignment-of-types", {
      vectorLayout: ["struct { char a; float3 b; char c; short2 d; uchar3 e; } x;", {
        [offset("b")]: 16,
        [offset("c")]: 32,
        [offset("d")]: 36,
        [offset("e")]: 40,
        "sizeof x": 48,
      }],
      wideVectorLayout: ["struct { int a; float16 b; char8 c; } x;", {
        [offset("b")]: 64,
        "sizeof x": 192,
      }],
      memberAfterThreeLanes: [
        "typedef struct { int3 v; int after; } $T;",
        "global $T *p = (global $T *)cells; p->after = 9; p->v = (int3)(one);",
        { "p->after": 9, "p->v.z": 1 },
      ],
    }),
    opencl("Attributes of types", "specifying-attributes-of-types", {
      packedLayout: [PACKED, "$T x;", {
        [offset("i")]: 1,
        [offset("s")]: 5,
        "sizeof x": 7,
        "sizeof($T[3])": 21,
      }],
      packedInPrivate: [
        PACKED,
        "$T x[2] = {{1, 2, 3}, {4, 5, 6}}; x[one].i = 0x01020304; x[zero].s--;",
        { "((uchar *)x)[8 * one]": 4, "x[one].s": 6, "x[one].i": 0x01020304, "x[0].s": 2 },
      ],
      packedInGlobal: [
        PACKED,
        "global $T *p = (global $T *)cells; p[one] = p[two] = ($T){1, 2, 3}; p[two].i = 0x01020304 * one;",
        { "((global uchar *)cells)[15]": 4, "p[two].i": 0x01020304, "p[two].c": 1, "p[two].s": 3 },
      ],
      packedInLocal: [
        PACKED,
        "local $T *p = (local $T *)room; p[one] = p[two] = ($T){1, 2, 3}; p[two].i = 0x01020304 * one;",
        { "((local uchar *)room)[15]": 4, "p[two].i": 0x01020304, "p[two].c": 1, "p[two].s": 3 },
      ],
      packedLoad: [
        "typedef struct __attribute__((packed)) { uchar skipped[3]; uint word; } $T;",
        "",
        {
          "((global const $T *)(in + one))->word": 512,
          "((constant $T *)(fixed + two))->word": 768,
        },
      ],
      packedVector: [
        "typedef struct { char c; float4 v; } __attribute__((packed)) $T;",
        "global $T *p = (global $T *)cells; p[one].v = (float4)(1, 2, 3, 4) * one;",
        { "sizeof($T)": 17, "p[one].v.w": 4 },
      ],
      packedAroundUnpacked: [
        "struct $Inner { char c; int i; }; struct __attribute__((packed)) $Outer { char c; struct $Inner s; };",
        "struct $Outer x = {1, {2, 3 * one}};",
        { "sizeof x": 9, "x.s.i": 3 },
      ],
      packedEnum: [
        "enum __attribute__((packed)) $Small { $A = 200 }; enum __attribute__((packed)) $Wider { $B = -200 };",
        "enum $Wider w = $B * one;",
        { "sizeof(enum $Small)": 1, "sizeof w": 2, w: -200 },
      ],
      alignedStruct: [
        "struct $S { short f[3]; } __attribute__((aligned(8)));",
        "struct { char c; struct $S s; } x;",
        { "sizeof(struct $S)": 8, [offset("s")]: 8 },
      ],
      alignedTypedef: [
        "typedef int $Wide __attribute__((aligned(8)));",
        "struct { char c; $Wide i; } x;",
        { [offset("i")]: 8, "sizeof x": 16 },
      ],
      packedAndAligned: [
        "struct __attribute__((packed, aligned(4))) $S { char c; int i; };",
        "struct $S x;",
        { [offset("i")]: 1, "sizeof x": 8 },
      ],
    }),
    opencl("Attributes of variables", "specifying-attributes-of-variables", {
      alignedVariables: [
        "constant char $pad = 1, $c[3] __attribute__((aligned(16))) = {1, 2, 3};",
        "char pad[3] = {1}, a[3] __attribute__((aligned(16))) = {4}; volatile uintptr_t p = (uintptr_t)(a + one), q = (uintptr_t)($c + two);",
        { "p % 16": 1, "q % 16": 2, "pad[zero] + $pad": 2 },
      ],
      alignedMember: ["struct { char c; int a[2] __attribute__((aligned(8))); } x;", {
        [offset("a")]: 8,
      }],
      packedMember: ["struct { char c; int a[2] __attribute__((packed)); } x = {1, {2, 3}};", {
        "sizeof x": 9,
        "x.a[one]": 3,
      }],
      endianOfDevice: ["global const int *p __attribute__((endian(device))) = in;", {
        "p[two]": 2,
      }],
    }),
  ],
};
