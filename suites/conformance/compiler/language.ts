/** Parts of the language that no built-in covers. */
import { CL, struct } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { roomFor, shared } from "../../kit/checks/buffers.ts";
import { expectValue, expectValues } from "../../kit/checks/expect.ts";
import { languageFlag } from "../../kit/device/opencl_c.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { TYPES } from "../../kit/numbers/types.ts";

/** A subcase for each condition, all of which one kernel works out after its `statements`. */
function conditionSubcases(
  conditions: Record<string, string>,
  { before = "", statements = "", flags = "" } = {},
): Subcase[] {
  const codes = Object.values(conditions);
  const results = shared((t) => {
    const source = `${before}
  kernel void conditions(global int *out, int one) {
    ${statements}
    ${codes.map((code, n) => `out[${n}] = ${code};`).join("\n    ")}
  }`;
    const out = roomFor(t, TYPES.int, codes.length);
    t.queue.run(t.kernel(source, "conditions", `-w ${flags}`), [out, 1], { global: 1 });
    return t.queue.read(out, new Int32Array(codes.length));
  });
  return Object.keys(conditions).map((key, n) => ({
    key,
    run: (t) => expectValue(t, codes[n], 1, results(t)[n]),
  }));
}

const FLOAT_CONSTANTS = {
  M_E_F: Math.E,
  M_LOG2E_F: Math.LOG2E,
  M_LOG10E_F: Math.LOG10E,
  M_LN2_F: Math.LN2,
  M_LN10_F: Math.LN10,
  M_PI_F: Math.PI,
  M_PI_2_F: Math.PI / 2,
  M_PI_4_F: Math.PI / 4,
  M_1_PI_F: 1 / Math.PI,
  M_2_PI_F: 2 / Math.PI,
  M_2_SQRTPI_F: 2 / Math.sqrt(Math.PI),
  M_SQRT2_F: Math.SQRT2,
  M_SQRT1_2_F: Math.SQRT1_2,
  FLT_MAX: TYPES.float.max,
  FLT_MIN: TYPES.float.minNormal,
  FLT_EPSILON: 2 ** -23,
  MAXFLOAT: TYPES.float.max,
};

const INTEGER_CONSTANTS = {
  CL_VERSION_1_0: 100,
  CL_VERSION_1_1: 110,
  CL_VERSION_1_2: 120,
  CHAR_BIT: 8,
  CHAR_MIN: -128,
  CHAR_MAX: 127,
  SCHAR_MIN: -128,
  UCHAR_MAX: 255,
  SHRT_MIN: -32768,
  SHRT_MAX: 32767,
  USHRT_MAX: 65535,
  INT_MAX: 2147483647,
  FLT_DIG: 6,
  FLT_MANT_DIG: 24,
  FLT_MAX_EXP: 128,
  FLT_MIN_EXP: -125,
  FLT_MAX_10_EXP: 38,
  FLT_MIN_10_EXP: -37,
  FLT_RADIX: 2,
};

export const macroSubcases = (): Subcase[] =>
  conditionSubcases({
    ...Object.fromEntries([
      ...Object.entries(INTEGER_CONSTANTS).map(([name, value]) => [name, `${name} == ${value}`]),
      ...Object.entries(FLOAT_CONSTANTS).map((
        [name, value],
      ) => [name, `${name} == ${Math.fround(value).toExponential()}f && sizeof(${name}) == 4`]),
    ]),
    INT_MIN: "INT_MIN == -INT_MAX - 1 && UINT_MAX == 0xffffffffu",
    INFINITY: "INFINITY > FLT_MAX && HUGE_VALF == INFINITY && NAN != NAN",
    line: "at_line == 500 && sizeof(file) == 8",
    func: "sizeof(__func__) == 11",
  }, {
    before: '#line 500 "named.c"\nenum { at_line = __LINE__ };\nconstant char file[] = __FILE__;',
  });

export const genericSubcases = ({ device }: Fixture): Subcase[] =>
  conditionSubcases({
    load: "sum(pointers) == 60",
    store: "(twice(pointers[one]), in_local == 40)",
    // A device with one flat memory can cast any pointer, so none need come back null.
    to_global: "to_global(pointers[one - 1]) == out + 7",
    to_local: "to_local(pointers[one]) == &in_local",
    to_private: "to_private(pointers[2 * one]) == &in_private",
    cast: "*(private int *)pointers[2 * one] == 30",
    equality: "pointers[one] != pointers[2 * one] && pointers[one] == &in_local",
    fence:
      "(get_fence(pointers[one - 1]) & ~(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)) == 0 && " +
      "(get_fence(pointers[one]) & ~(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)) == 0",
    null: "(int *)(local int *)0 == 0 && (int *)(global int *)0 == 0",
  }, {
    before: "int sum(int **p) { return *p[0] + *p[1] + *p[2]; }\nvoid twice(int *p) { *p *= 2; }",
    statements: `local int in_local;
    int in_private = 30;
    out[7] = 10;
    in_local = 20;
    int *pointers[] = {out + 7, &in_local, &in_private};`,
    flags: languageFlag(device),
  });

/** Variables of a program begin with their initializers, and keep their values from launch to launch. */
export function checkGlobals(t: Fixture): void {
  const source = `
  int counter = 5;
  global int zeros[3];
  kernel void advance(global int *out) {
    static int calls;
    out[0] = counter++;
    out[1] = zeros[2] += 2;
    out[2] = ++calls;
  }
  kernel void look(global int *out) { out[0] = counter; }`;
  const program = t.context.build(source, { flags: languageFlag(t.device) });
  const out = roomFor(t, TYPES.int, 3);
  const launches = [["advance", 5, 2, 1], ["advance", 6, 4, 2], ["look", 7]] as const;
  for (const [name, ...expected] of launches) {
    t.queue.run(program.kernel(name), [out], { global: 1 });
    expectValues(t, `what ${name} finds`, expected, t.queue.read(out, new Int32Array(3)));
  }
}

const PARAMETERS = `
  typedef struct { int x; } named;
  kernel void described(global const float4 *restrict a, constant unsigned int *b, local volatile char *c,
                        const unsigned short d, named e) {}`;

export function argumentInfoSubcases(): Subcase[] {
  const { KERNEL_ARG_TYPE_CONST: CONST, KERNEL_ARG_TYPE_NONE: NONE } = CL;
  const parameters = [
    ["a", "float4*", CL.KERNEL_ARG_ADDRESS_GLOBAL, CONST | CL.KERNEL_ARG_TYPE_RESTRICT],
    ["b", "uint*", CL.KERNEL_ARG_ADDRESS_CONSTANT, CONST],
    ["c", "char*", CL.KERNEL_ARG_ADDRESS_LOCAL, CL.KERNEL_ARG_TYPE_VOLATILE],
    ["d", "ushort", CL.KERNEL_ARG_ADDRESS_PRIVATE, NONE],
    ["e", "named", CL.KERNEL_ARG_ADDRESS_PRIVATE, NONE],
  ] as const;
  return parameters.map(([name, type, space, qualifiers], index) => ({
    key: name,
    run(t): void {
      const kernel = t.kernel(PARAMETERS, "described");
      const answers = { name, type, space, qualifiers, access: CL.KERNEL_ARG_ACCESS_NONE };
      for (const [query, expected] of Object.entries(answers)) {
        expectValue(
          t,
          `the argument's ${query}`,
          expected,
          kernel.argumentInfo(index, query as keyof typeof answers),
        );
      }
    },
  }));
}

const INNER = struct({ flag: "uchar", pair: "short2" });
const OUTER = struct({
  first: "char",
  vector: "float4",
  inner: INNER,
  words: ["int", 3],
  last: "ushort",
});

/** Structs by value, between narrow scalars. Each work-item changes a copy of its own. */
export function checkStructArguments(t: Fixture): void {
  const source = `
  typedef struct { uchar flag; short2 pair; } inner;
  typedef struct { char first; float4 vector; inner inner; int words[3]; ushort last; } outer;
  kernel void members(char before, outer big, short between, inner small, global int *out) {
    big.words[2] += get_global_id(0);
    int all[] = {before, big.first, big.vector.w, big.inner.flag, big.inner.pair.y, big.words[2],
                 big.last, between, small.flag, small.pair.x};
    for (int n = 0; n < 10; n++) out[10 * get_global_id(0) + n] = all[n];
  }`;
  const big = OUTER.pack({
    first: -2,
    vector: [0, 0, 0, 3],
    inner: { flag: 204, pair: [0, -5] },
    words: [0, 0, 6],
    last: 60007,
  });
  const small = INNER.pack({ flag: 9, pair: [-10, 0] });
  const out = roomFor(t, TYPES.int, 40);
  t.queue.run(t.kernel(source, "members", "-w"), [-1, big, -8, small, out], { global: 4 });
  const expected = times(4, (id) => [-1, -2, 3, 204, -5, 6 + id, 60007, -8, 9, -10]).flat();
  expectValues(t, "the members", expected, t.queue.read(out, new Int32Array(40)));
}
