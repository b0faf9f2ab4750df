/** Initialisers in private and in constant memory, and compound literals. */
import { c99, type Chapter, NOINLINE, opencl, type Rows, type Values } from "../row.ts";

/** A type's definitions, the declaration of `$x` with its initialiser, and what that gives. */
type Initialised = readonly [types: string, declaration: string, values: Values];

const POINT = "typedef struct { int x, y; } $P;";
const MIXED = "typedef struct { char c; int i; short s[2]; float f; } $M;";

const PLAIN: Readonly<Record<string, Initialised>> = {
  scalar: ["", "int $x = {7}, $y = 2.75f", { $x: 7, $y: 2 }],
  partialArray: ["", "int $x[6] = {1, 2,}", { "$x[one]": 2, "$x[two]": 0, "$x[5 * one]": 0 }],
  zeroedArray: ["", "short $x[37] = {0}", { "$x[zero]": 0, "$x[36 * one]": 0 }],
  sizedByList: ["", "uchar $x[] = {1, 255, 3}", { "sizeof $x": 3, "$x[one]": 255, "$x[two]": 3 }],
  equalElements: ["", "int $x[9] = {-1, -1, -1, -1, -1, -1, -1, -1, -1}", { "$x[8 * one]": -1 }],
  mostlyZero: ["", "int $x[40] = {[3] = 5, [38] = 6}", {
    "$x[3 * one]": 5,
    "$x[38 * one]": 6,
    "$x[39 * one]": 0,
  }],
  floats: ["", "float $x[] = {1, -2.5f, 'a', 1.0f / 4}", {
    "$x[one] * 2": -5,
    "$x[two]": 97,
    "$x[3 * one] * 8": 2,
  }],
  longs: ["", "long $x[] = {-1, 1L << 40}", { "$x[zero] >> 32": -1, "$x[one] >> 32": 256 }],
  bools: ["", "bool $x[3] = {false, 7}", { "$x[zero]": 0, "$x[one]": 1, "$x[two]": 0 }],
  matrix: ["", "int $x[][3] = {{1}, {2, 3}}", {
    "sizeof $x": 24,
    "$x[zero][one]": 0,
    "$x[one][one]": 3,
  }],
  elidedBraces: ["", "short $x[2][3] = {1, 2, 3, 4}", { "$x[one][zero]": 4, "$x[one][two]": 0 }],
  designatedElements: ["", "int $x[] = {[4] = 1, 2, [1] = 3, 4}", {
    "sizeof $x": 24,
    "$x[5 * one]": 2,
    "$x[two]": 4,
    "$x[zero]": 0,
  }],
  overridden: ["", "int $x[3] = {1, 2, 3, [1] = 9}", { "$x[one]": 9, "$x[two]": 3 }],
  paddedStruct: [MIXED, "$M $x = {-1, 2, {3}}", {
    "$x.c": -1,
    "$x.i": 2,
    "$x.s[one]": 0,
    "$x.f": 0,
  }],
  designatedMembers: [MIXED, "$M $x = {.f = 4, .s[1] = 3, .c = 1, 2}", {
    "$x.i": 2,
    "$x.s[zero]": 0,
    "$x.s[one]": 3,
    "$x.f": 4,
  }],
  arrayOfStructs: [MIXED, "$M $x[3] = {{1, 2, {3, 4}, 5}, 6, 7, 8}", {
    "$x[zero].f": 5,
    "$x[one].s[0]": 8,
    "$x[two].i": 0,
  }],
  nestedDesignators: [
    `${POINT} typedef struct { $P corner[2]; int n; } $Box;`,
    "$Box $x[2] = {[1].corner[1].x = 5, 6, 7}",
    { "$x[one].corner[1].y": 6, "$x[one].n": 7, "$x[zero].n": 0 },
  ],
  firstOfUnion: ["typedef union { uchar c; int i; } $U;", "$U $x[2] = {{200}, {100}}", {
    "$x[zero].c": 200,
    "$x[one].c": 100,
  }],
  designatedUnion: [
    "typedef union { char c; int i; float f; } $U;",
    "$U $x[] = {{.i = 70000}, {.f = 3}, {.c = -1}}",
    { "$x[zero].i": 70000, "$x[one].f": 3, "$x[two].c": -1 },
  ],
  unionInStruct: [
    "typedef struct { char kind; union { short s; int a[2]; } u; char end; } $T;",
    "$T $x[] = {{1, {2}, 3}, {4, {.a = {5, 6}}, 7}}",
    { "$x[zero].u.s": 2, "$x[zero].end": 3, "$x[one].u.a[1]": 6, "$x[one].end": 7 },
  ],
  string: ["", 'char $x[] = "abc", $y[8] = {"de"}', {
    "sizeof $x": 4,
    "$x[two]": 99,
    "$y[one]": 101,
    "$y[7 * one]": 0,
  }],
  unterminatedString: ["", 'uchar $x[3] = "abc"', { "sizeof $x": 3, "$x[two]": 99 }],
  strings: ["", 'char $x[][4] = {"ab", "cde", ""}', {
    "$x[one][two]": 101,
    "$x[zero][two]": 0,
    "sizeof $x": 12,
  }],
  stringInStruct: [
    "typedef struct { char name[5]; int n; } $T;",
    '$T $x[] = {{"ab", 1}, {.n = 2, .name = "wxyz"}}',
    { "$x[one].name[3]": 122, "$x[zero].name[4]": 0, "$x[one].n": 2 },
  ],
};

const OF_OPENCL: Readonly<Record<string, Initialised>> = {
  vector: ["", "int4 $x = (int4)(1, 2, 3, 4), $y = (int4)(7)", { "$x.z": 3, "$y.w": 7 }],
  vectors: ["", "float2 $x[3] = {(float2)(1, 2), (float2)(3)}", {
    "$x[zero].y": 2,
    "$x[one].y": 3,
    "$x[two].x": 0,
  }],
  threeLanes: ["", "uchar3 $x[] = {(uchar3)(1, 2, 3), (uchar3)(4, 5, 6)}", {
    "sizeof $x": 8,
    "$x[one].x": 4,
    "$x[one].z": 6,
  }],
  nestedLiteral: ["", "short8 $x[] = {(short8)((short2)(1, 2), 3, (short4)(4), 5)}", {
    "$x[zero].s1": 2,
    "$x[zero].s6": 4,
    "$x[zero].s7": 5,
  }],
  vectorInStruct: [
    "typedef struct { char c; int3 v; short s; } $T;",
    "$T $x[] = {{1, (int3)(2, 3, 4), 5}, {.s = 6}}",
    { "$x[zero].v.z": 4, "$x[zero].s": 5, "$x[one].v.y": 0, "$x[one].s": 6 },
  ],
  packedStructs: [
    "typedef struct __attribute__((packed)) { char c; int i; short s; } $T;",
    "$T $x[] = {{1, 70000, 3}, {4, -5, 6}}",
    { "$x[zero].i": 70000, "$x[one].i": -5, "$x[one].s": 6 },
  ],
  alignedStructs: [
    "typedef struct { char c; int i __attribute__((aligned(16))); } $T;",
    "$T $x[] = {{1, 2}, {3, 4}}",
    { "$x[one].c": 3, "$x[one].i": 4 },
  ],
};

/** Two rows for each initialiser: one in private memory, and one in constant memory. */
const inBothSpaces = (all: Readonly<Record<string, Initialised>>): Rows =>
  Object.fromEntries(
    Object.entries(all).flatMap(([key, [types, declaration, values]]) => [
      [`${key}InPrivate`, [types, `${declaration};`, values]],
      [`${key}InConstant`, [`${types} constant ${declaration};`.trim(), "", values]],
    ]),
  );

export const INITIALISERS: Chapter = {
  name: "initialisers",
  description: "Each form of initialiser works in private and in constant memory.",
  sections: [
    c99("6.7.8 Initialization", {
      ...inBothSpaces(PLAIN),
      computedElements: ["int a[5] = {one, two * 3, [3] = in[7]};", {
        "a[one]": 6,
        "a[two]": 0,
        "a[3 * one]": 7,
        "a[4 * one]": 0,
      }],
      structFromStructs: [
        `${POINT} typedef struct { $P a, b; } $Line;`,
        "$P p = {one, two}, q = p; $Line l = {q, {p.y, 5}};",
        { "l.a.y": 2, "l.b.x": 2, "l.b.y": 5 },
      ],
      initialisedEachTurn: [
        "int sum = 0; for (int n = 0; n <= two; n++) { int a[4] = {1}; a[n + 1] += 5; sum += a[0] + a[1] + a[2] + a[3]; }",
        { sum: 18 },
      ],
      initialisedEachCall: [
        `${NOINLINE} int $f(int n) { int a[3] = {1, 2, 3}; a[n] += 10; return a[0] + a[1] + a[2]; }`,
        "",
        { "$f(one) + $f(two)": 32 },
      ],
      constTable: ["const int a[] = {3, 1, 4, 1, 5, 9, 2, 6}; const int *p = a + two;", {
        "a[5 * one]": 9,
        "p[two]": 5,
      }],
      ownAddress: [
        "struct $T { struct $T *self; int n; };",
        "struct $T x = {&x, sizeof x.n + one};",
        { "x.self->self->n": 5 },
      ],
      pointersToStrings: ['constant char *names[] = {"zero", "one", "two"};', {
        "names[two][one]": 119,
        "*names[one]": 111,
      }],
      addressConstant: ["constant int $a[] = {4, 5, 6}; constant int *constant $p = &$a[1];", "", {
        "*$p": 5,
        "$p[one]": 6,
      }],
      tableOfAddresses: [
        "constant int $a[] = {4, 5}, $b = 6; constant int *constant $p[] = {$a + 1, &$b, 0};",
        "",
        { "*$p[zero]": 5, "*$p[one]": 6, "!$p[two]": 1 },
      ],
      tableOfStrings: [
        'typedef struct { int n; constant char *name; } $T; constant $T $all[] = {{1, "ab"}, {2, "cd"}};',
        "",
        { "$all[one].name[one]": 100, "$all[one].n": 2 },
      ],
    }),
    c99("6.5.2.5 Compound literals", {
      structLiteral: [POINT, "$P p; p = ($P){one, two}; p = ($P){p.y, p.x};", {
        "p.x": 2,
        "p.y": 1,
        "($P){.y = two}.x": 0,
      }],
      arrayLiteral: ["", {
        "(short[4]){7, two}[one]": 2,
        "(short[4]){7, 8}[two]": 0,
        "sizeof (char[]){1, 2, 3}": 3,
      }],
      literalAsArgument: [`${POINT} int $f($P p, $P q) { return p.x + q.y; }`, "", {
        "$f(($P){one}, ($P){0, 10 * one})": 11,
      }],
      scalarLiteral: ["", { "++(int){one}": 2, "(uchar){299 + one}": 44 }],
      addressOfLiteral: [
        `${POINT} int $f(const $P *p) { return p->y; }`,
        "int sum = 0; for (int n = 0; n <= two; n++) { int *p = (int[2]){n}; sum += p[one] += p[0] + 1; }",
        { sum: 6, "$f(&($P){0, two})": 2 },
      ],
      literalToGlobal: [POINT, "global $P *p = (global $P *)cells; p[one] = ($P){.y = two};", {
        "p[1].x": 0,
        "p[1].y": 2,
      }],
    }),
    opencl(
      "Initialization of vectors and of structs with attributes",
      "constant-or-constant",
      inBothSpaces(OF_OPENCL),
    ),
  ],
};
