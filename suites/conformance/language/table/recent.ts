/** What OpenCL C 2.0 and 3.0 have added. */
import { needsFeature, needsVersion } from "../../../kit/device/requirements.ts";
import { type Chapter, NOINLINE, opencl } from "../row.ts";

const POINTERS = "int own = 30; *cells = 10; *room = 20; int *p[] = {cells, room, &own};";
const FENCES = "~(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)";

export const GENERIC: Chapter = {
  name: "generic",
  description: "Generic pointers reach global, local and private memory.",
  needsLatest: true,
  sections: [
    opencl("The generic address space", "the-generic-address-space", {
      load: ["int $sum(int **p) { return *p[0] + *p[1] + *p[2]; }", POINTERS, { "$sum(p)": 60 }],
      store: [
        `${NOINLINE} void $twice(int *p) { *p *= 2; }`,
        `${POINTERS} for (int n = 0; n <= two; n++) $twice(p[n]);`,
        { "*cells": 20, "*room": 40, own: 60 },
      ],
      // A device with one flat memory can cast any pointer, so none need come back null.
      to_global: [POINTERS, { "to_global(p[zero]) == cells": 1 }],
      to_local: [POINTERS, { "to_local(p[one]) == room": 1 }],
      to_private: [POINTERS, { "to_private(p[two]) == &own": 1 }],
      cast: [POINTERS, {
        "*(global int *)p[zero]": 10,
        "*(local int *)p[one]": 20,
        "*(private int *)p[two]": 30,
      }],
      equality: [POINTERS, {
        "p[one] != p[two]": 1,
        "p[one] == room": 1,
        "p[zero] + 2 - cells": 2,
      }],
      fence: [POINTERS, {
        [`get_fence(p[zero]) & ${FENCES}`]: 0,
        [`get_fence(p[one]) & ${FENCES}`]: 0,
      }],
      null: ["local int *l = zero ? room : 0; int *p = l;", {
        "(int *)(local int *)0 == 0": 1,
        "(int *)(global int *)0 == 0": 1,
        "p == NULL": 1,
      }],
      chosenSpace: ["*cells = 1; *room = 2; int *p = zero ? (int *)cells : (int *)room; *p += 5;", {
        "*cells": 1,
        "*room": 7,
      }],
      copiedStruct: [
        "typedef struct { int a[3]; } $T; void $copy($T *to, const $T *from) { *to = *from; }",
        "$T x = {{one, two, 3}}, y; $copy(($T *)room, &x); $copy(($T *)cells, ($T *)room); $copy(&y, ($T *)cells);",
        { "y.a[two]": 3 },
      ],
      builtInsThroughGeneric: [
        "float whole, *w = &whole; int *p = one ? (int *)room : (int *)cells; vstore2((int2)(3, 4), one, p);",
        { "vload2(one, p).y": 4, "fract(2.5f * one, w) == 0.5f": 1, whole: 2 },
      ],
    }, (device) => needsFeature(device, "generic_address_space")),
  ],
};

export const ADDITIONS: Chapter = {
  name: "additions",
  description: "What OpenCL C 2.0 and 3.0 have added to the language works.",
  needsLatest: true,
  sections: [
    opencl("Attribute for unrolling loops", "specifying-attribute-for-unrolling-loops", {
      unrollHints: [
        "int sum = 0, n = 0; __attribute__((opencl_unroll_hint)) for (int m = 0; m < 4; m++) sum += in[m]; __attribute__((opencl_unroll_hint(4))) while (n < 7 * one) n++, sum += 10; __attribute__((opencl_unroll_hint(1))) do sum += 100; while (zero);",
        { sum: 176 },
      ],
    }),
    opencl("The NULL macro", "preprocessor-directives-and-macros", {
      nullMacro: [
        "global int *g = one ? NULL : cells; local int *l = NULL; constant int *c = NULL;",
        { "g == NULL": 1, "!l && !c": 1, "in != NULL": 1 },
      ],
    }),
    opencl("Colour components and variadic macros", "vector-components", {
      colourLanes: ["int4 v = (int4)(1, 2, 3, 4) * one; v.ar = v.gb;", {
        "v.r": 3,
        "v.a": 2,
        "v.bgr.g": 2,
      }],
      variadicMacros: [
        "#define $SUM(first, ...) (first + $ADD(__VA_ARGS__))\n#define $ADD(a, b) a + b\n#define $THIRD(a, b, c, ...) c\n#define $COUNT(...) $THIRD(__VA_ARGS__, 2, 1, 0)\n#define $TEXT(...) #__VA_ARGS__",
        "",
        { "$SUM(one, two, 3)": 6, "$COUNT(x)": 1, "$COUNT(x, y)": 2, "sizeof($TEXT(a, b))": 5 },
      ],
    }, (device) => needsVersion(device, 3)),
    opencl("Variables in the global address space", "global-or-global", {
      zeroedGlobals: ["int $a; global float4 $b[2]; static struct { char c; int i; } $c;", "", {
        $a: 0,
        "$b[one].w": 0,
        "$c.i": 0,
      }],
      initialisedGlobals: [
        "struct { char c; short3 v; int a[3]; } $x[2] = {[1] = {1, (short3)(2), {[2] = 3}}};",
        "",
        { "$x[one].v.z": 2, "$x[one].a[two]": 3, "$x[zero].c": 0 },
      ],
      addressOfGlobal: [
        "int $a[] = {4, 5, 6}; global int *$p = &$a[1]; global int *$q[] = {$a, $a + 2};",
        "",
        { "*$p": 5, "*$q[one]": 6 },
      ],
      staticInFunction: [
        "int $f(int n) { static int a[] = {7, 8}; static constant int b[] = {10, 20}; return a[n] + b[n]; }",
        "",
        { "$f(one)": 28 },
      ],
      tentativeDefinition: ["extern int $a; int $a; int $a = 3;", "", { $a: 3 }],
    }, (device) => needsFeature(device, "program_scope_global_variables")),
    opencl("Blocks", "blocks", {
      capturedByValue: ["int x = one; int (^add)(int) = ^(int y) { return x + y; }; x = 50;", {
        "add(two)": 3,
      }],
      capturedPointer: ["void (^store)(int) = ^(int y) { cells[one] = y; }; store(7);", {
        "cells[1]": 7,
      }],
      blockAtProgramScope: ["int (^const $twice)(int) = ^(int x) { return 2 * x; };", "", {
        "$twice(two)": 4,
      }],
    }, (device) => needsFeature(device, "device_enqueue")),
  ],
};
