/** What a kernel tells about its parameters, and structs as its arguments. */
import { CL, struct } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { roomFor } from "../../kit/checks/buffers.ts";
import { expectValue, expectValues } from "../../kit/checks/expect.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { TYPES } from "../../kit/numbers/types.ts";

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
