import assert from "node:assert/strict";
import { MIX_IN_C } from "../../suites/kit/patterns/pattern.ts";
import { compile, scratch } from "../../testing/helpers/files.ts";
import { rangeBytes, rangeFormula } from "./seeded_range.ts";

const SIZE = 4096;
const RANGES = [
  ["float", 0, 1],
  ["float", -0.3, 7.1],
  ["double", -1e300, 1e-3],
  ["char", -128, 127],
  ["short", -5, -5],
  ["int", 0, 99],
  ["int", -(2 ** 31), 2 ** 31 - 1],
  ["uint", 0, 2 ** 32 - 1],
  ["long", Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER],
  ["ulong", 0, 2 ** 40],
].map(([type, low, high]) => ({ type, low, high, seed: 2 ** 32 - 100 }));

Deno.test("a range's formula gives in C the bytes that the host makes", () => {
  using folder = scratch();
  const functions = RANGES.map((range, n) =>
    `void fill${n}(cl_${range.type} *a) {
      for (size_t i = 0; i < ${SIZE} / sizeof *a; i++) a[i] = ${rangeFormula(range).expression};
    }`
  );
  const source = folder.file(
    "fill.c",
    ["#include <CL/cl_platform.h>", MIX_IN_C, ...functions].join("\n"),
  );
  const flags = ["-DCL_TARGET_OPENCL_VERSION=300", "-ffp-contract=off"];
  const library = Deno.dlopen(
    compile(folder.file("fill.so"), source, ...flags),
    Object.fromEntries(
      RANGES.map((_, n) => [`fill${n}`, { parameters: ["buffer"], result: "void" }]),
    ),
  );
  RANGES.forEach((range, n) => {
    const bytes = new Uint8Array(SIZE);
    library.symbols[`fill${n}`](bytes);
    assert.deepEqual(bytes, rangeBytes(range, SIZE), JSON.stringify(range));
  });
  library.close();
});
