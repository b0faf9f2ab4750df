/** Translation phases and preprocessing directives. */
import { c99, type Chapter, opencl, type RowText } from "../row.ts";

const raw = String.raw;
const STRINGIFY = "#define $TEXT(x) #x\n#define $EXPANDED(x) $TEXT(x)";
const PASTE = "#define $JOIN(a, b) a ## b\n#define $EXPANDED(a, b) $JOIN(a, b)";

/** A row in which `#if` must find a condition true. */
const holds = (condition: string, definitions: string = ""): RowText => [
  `${definitions}\n#if ${condition}\n#define $HOLDS 1\n#else\n#define $HOLDS 0\n#endif`,
  "",
  { $HOLDS: 1 },
];

export const PREPROCESSOR: Chapter = {
  name: "preprocessor",
  description: "Comments, conditions, macros and pragmas are processed as in C99.",
  isFrontEnd: true,
  sections: [
    c99("5.1.1.2, 5.2.1.1 Translation phases and trigraphs", {
      splicedLines: ["int spl\\\nit = 1\\\n2 +\\\n one;", { split: 13 }],
      splicedString: ['constant char *s = "a\\\nb";', { "s[one]": 98 }],
      trigraphs: ["int a??(2??) = ??<one, 6??>;", {
        "a[1] ??' 3": 5,
        "a[0] ??! 4": 5,
        "??-zero": -1,
      }],
      whiteSpace: ["int\tx\f=\vone;", { x: 1 }],
    }),
    c99("6.4.2, 6.4.6, 6.4.9 Identifiers, punctuators and comments", {
      digraphs: ["%:define $JOIN(a, b) a %:%: b", "int a<:2:> = <%one, 6%>;", {
        "a<:one:>": 6,
        "$JOIN(1, 2)": 12,
      }],
      comments: ['int x = 8 /* // */ / /*/ * / */ two; // /*\nx++; /* " */ int/**/y = 1;', {
        x: 5,
        y: 1,
      }],
      splicedComment: ["int x = one; // goes on \\\nx = 5;", { x: 1 }],
      commentInString: ["", { 'sizeof("/* a */ // b")': 13 }],
      textInComment: [
        "int x = one; /* größer, 大きい, #include <none>, kernel void k() { */ // it's ½\n",
        { x: 1 },
      ],
      longNames: [`int ${"n".repeat(62)}a = one, ${"n".repeat(62)}A = two;`, {
        [`${"n".repeat(62)}a`]: 1,
      }],
      functionName: ["int $f(int n) { return __func__[n] + sizeof(__func__); }", "", {
        "$f(one)": 117 + 15,
      }],
    }),
    c99("6.10.1 Conditional inclusion", {
      definedOperator: holds("defined $A && defined($A) && !defined $B", "#define $A"),
      unknownNameIsZero: holds("$UNKNOWN == 0 && !$UNKNOWN"),
      conditionArithmetic: holds(
        "-7 / 2 == -3 && (1 << 4 | 3) % 5 == 4 && (2 > 1 ? 5 : 6) == 5 && ~0 == -1",
      ),
      unsignedCondition: holds("-1 > 0u && -1 < 0"),
      wideCondition: holds("0x7fffffffL + 1 > 0 && 1 << 40 > 1 << 30"),
      characterCondition: holds(raw`'b' - 'a' == 1 && '\n' == 10`),
      unevaluatedCondition: holds("1 || 1 / 0"),
      macroInCondition: holds("$AT_LEAST(2, 1)", "#define $AT_LEAST(a, b) ((a) * 10 + (b) >= 21)"),
      elifChain: [
        "#if 0\nint x = 1;\n#elif 0\nint x = 2;\n#elif 1\nint x = 3;\n#elif 1\nint x = 4;\n#else\nint x = 5;\n#endif",
        { x: 3 },
      ],
      skippedGroups: [
        "#if 0\n#error skipped\n#include <missing.h>\n#unknown\n#if 1\nnot C at all @\n#else\n#endif\n#else\nint x = two;\n#endif",
        { x: 2 },
      ],
      includeGuard: [
        "#ifndef $H\n#define $H\nenum { $A = 1 };\n#endif\n#ifndef $H\nenum { $A = 2 };\n#endif",
        "",
        { $A: 1 },
      ],
    }),
    c99("6.10.3 Macro replacement", {
      textualReplacement: ["#define $SUM 1 + 2\n#define $TWICE(x) x * 2", "", {
        "$SUM * 3": 7,
        "$TWICE(one + two)": 5,
      }],
      spaceBeforeParenthesis: ["#define $A (one) + 1\n#define $B(x) x + 1", "int $B = 7;", {
        $A: 2,
        "$B (two)": 3,
        $B: 7,
      }],
      commasInArguments: ["#define $FIRST(a, b) a", "", {
        "$FIRST((one, two), 3)": 2,
        "$FIRST(',', 0)": 44,
        "$FIRST(\none,\ntwo)": 1,
      }],
      emptyArguments: ["#define $F(a, b) (a 5 b)\n#define $NONE() 6", "", {
        "$F(,)": 5,
        "$F(-, + one)": -4,
        "$NONE()": 6,
      }],
      noAccidentalTokens: ["#define $MINUS -\n#define $ID(x) x", "int x = two;", {
        "-$MINUS x": 2,
        "$ID(+)+x": 2,
        x: 2,
      }],
      redefinition: [
        "#define $A 1\n#define $A /* same */ 1\nenum { $FIRST = $A };\n#undef $A\n#undef $NEVER\n#define $A 2",
        "",
        { $FIRST: 1, $A: 2 },
      ],
      statementMacro: [
        "#define $SWAP(T, a, b) do { \\\n  T t = a; /* keep */ \\\n  a = b; b = t; \\\n} while (0)",
        "int a = one, b = two; if (one) $SWAP(int, a, b); else a = 0;",
        { a: 2, b: 1 },
      ],
      listMacro: [
        "#define $LIST(X) X(A, 3) X(B, 5)\n#define $NAME(n, v) $##n,\n#define $VALUE(n, v) v,\nenum { $LIST($NAME) $COUNT };\nconstant int $values[] = { $LIST($VALUE) };",
        "",
        { $COUNT: 2, "$values[$B * one]": 5 },
      ],
    }),
    c99("6.10.3.2, 6.10.3.3 The # and ## operators", {
      stringified: [`${STRINGIFY}\n#define $N 12345`, "", {
        "sizeof($TEXT(  a  +   b ))": 6,
        "sizeof($EXPANDED($N))": 6,
        "sizeof($TEXT())": 1,
        "$TEXT(xyz)[one]": 121,
      }],
      stringifiedQuotes: [STRINGIFY, "", {
        [raw`sizeof($TEXT("a\n"))`]: 6,
        [raw`$TEXT("a\n")[two]`]: 92,
      }],
      pasted: [`${PASTE}\n#define $N 2`, "int x2 = 7, x = one; x $JOIN(<<, =) 2;", {
        "$EXPANDED(x, $N)": 7,
        x: 4,
        "$JOIN(0x, 1f)": 31,
        "$JOIN(1.5, f) * 2": 3,
      }],
      pastedEmpty: ["#define $JOIN(a, b, c) a ## b ## c", "", {
        "$JOIN(1, , 3)": 13,
        "$JOIN(, , 4)": 4,
        "5 $JOIN(, , )": 5,
      }],
      template: [
        "#define $DEFINE(T) T $half_##T(T x) { return x / 2; }\n$DEFINE(int)\n$DEFINE(uchar)",
        "",
        { "$half_int(-6 * one)": -3, "$half_uchar(-6 * one)": 125 },
      ],
    }),
    c99("6.10.3.4 Rescanning", {
      selfReference: ["int $x = one, $y = two;\n#define $x (10 + $y)\n#define $y (100 * $x)", {
        $x: 110,
        $y: 1200,
      }],
      macroAsArgument: [
        "#define $APPLY(f, x) f(f(x))\n#define $DOUBLE(x) (2 * (x))\n#define $ALIAS $DOUBLE",
        "",
        { "$APPLY($DOUBLE, one)": 4, "$ALIAS(two)": 4 },
      ],
      macroOverFunction: ["int $f(int x) { return x + 1; }\n#define $f(x) $f(10 * (x))", "", {
        "$f(one)": 11,
      }],
      repetition: [
        "#define $R2(s) s s\n#define $R8(s) $R2($R2($R2(s)))",
        "int n = 0; $R8($R8(n += one;))",
        { n: 64 },
      ],
    }),
    c99("6.10.4, 6.10.7 Line control and the null directive", {
      lineNumbers: ["#define $HERE __LINE__", "int a = __LINE__; /*\n*/ int b = \\\n  $HERE;", {
        "b - a": 2,
      }],
      lineDirective: [
        '#define $LINE 700\n#line 500 "named.c"\nenum { $A = __LINE__ };\n#line $LINE\nenum { $B = __LINE__ };\nconstant char $file[] = __FILE__;',
        "",
        { $A: 500, $B: 700, "sizeof $file": 8 },
      ],
      spacedDirectives: [
        "#\n  #  /* here */ define $A 3 // not part of it\n\t#\tifdef $A\n#endif /* done */",
        "",
        { "$A + one": 4 },
      ],
    }),
    c99("6.10.6, 6.10.9 Pragmas", {
      unknownPragma: ["#pragma nobody_knows this(1)", "\n#pragma\nint x = one;", { x: 1 }],
      pragmaOperator: [
        '#define $UNROLL _Pragma("unroll")',
        "int sum = 0; $UNROLL for (int n = 0; n < 4; n++) sum += in[n];",
        { sum: 6 },
      ],
    }),
    opencl("Pragmas of OpenCL", "preprocessor-directives-and-macros", {
      contractionPragmas: [
        "#pragma OPENCL FP_CONTRACT OFF\n#pragma OPENCL FP_CONTRACT DEFAULT",
        "\n#pragma OPENCL FP_CONTRACT ON\nfloat x = 1.5f * two + one;",
        { x: 4 },
      ],
      extensionPragma: [
        "#ifdef cl_khr_byte_addressable_store\n#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable\n#endif",
        "",
        { one: 1 },
      ],
      pastedBuiltIns: [
        `${PASTE}\n#define $WIDTH 4`,
        "$EXPANDED(float, $WIDTH) v = $EXPANDED(convert_float, $WIDTH)($EXPANDED(vload, $WIDTH)(one, in));",
        { "v.$JOIN(s, 2)": 6, "$JOIN(as_, uint)(v.x)": 0x40800000 },
      ],
    }),
  ],
};
