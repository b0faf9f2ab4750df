/** Rounds of hash functions, each in several spellings. Optimisers rewrite their rotations and bit selections. */
import type { Idiom } from "../../kit/checks/directed_kernel.ts";
import { indices, times } from "../../kit/numbers/inputs.ts";

const ROUNDS = 12;
const STATES = 16;

const rotated = (x: number, by: number): number => (x << by | x >>> 32 - by) >>> 0;

/** A kernel in which each work-item takes a state of four words through some rounds. */
const hashKernel = (macros: string, round: string): string => `
  ${macros}
  kernel void k(global uint4 *out) {
    uint4 s = out[get_global_id(0)];
    for (uint round = 0; round < ${ROUNDS}; round++) {
      ${round}
    }
    out[get_global_id(0)] = s;
  }`;

const byRound =
  (round: (state: number[], n: number) => number[]): Idiom["launch"] => (_, { random }) => {
    const states = times(STATES, () => times(4, random.uint32));
    return {
      args: { out: Uint32Array.from(states.flat()) },
      expected: states.flatMap((state) => indices(ROUNDS).reduce(round, state)),
      global: STATES,
    };
  };

const CHOICE_ROUND =
  "s = (uint4)(s.w + CHOOSE(s.x, s.y, s.z) + (LEFT(s.x, 7u) ^ LEFT(s.x, 21u)) + MAJORITY(s.y, s.z, s.w) + round, s.xyz);";

/** Choice and majority of three words, as in SHA-2. */
const choices: Idiom = {
  launch: byRound(([a, b, c, d], n) => [
    d + (a & b ^ ~a & c) + (rotated(a, 7) ^ rotated(a, 21)) + (b & c ^ b & d ^ c & d) + n >>> 0,
    a,
    b,
    c,
  ]),
  spellings: {
    operators: hashKernel(
      `#define LEFT(x, n) (x << n | x >> (32 - n))
  #define CHOOSE(a, b, c) ((a & b) ^ (~a & c))
  #define MAJORITY(a, b, c) ((a & b) ^ (a & c) ^ (b & c))`,
      CHOICE_ROUND,
    ),
    builtIns: hashKernel(
      `#define LEFT rotate
  #define CHOOSE(a, b, c) bitselect(c, b, a)
  #define MAJORITY(a, b, c) bitselect(a, b, a ^ c)`,
      CHOICE_ROUND,
    ),
    longShift: hashKernel(
      `#define LEFT(x, n) (uint)(upsample(x, x) >> (32 - n))
  #define CHOOSE(a, b, c) (c ^ (a & (b ^ c)))
  #define MAJORITY(a, b, c) ((a & b) | (c & (a | b)))`,
      CHOICE_ROUND,
    ),
  },
};

const MIXING_ROUND =
  "s.x += s.y; s.w = BY_16(s.w ^ s.x); s.z += s.w; s.y = BY_8(s.y ^ s.z); s = s.yzwx;";

/** Add, rotate and exclusive or, as in ChaCha. Rotations by whole bytes are often written as permutations. */
const mixing: Idiom = {
  launch: byRound(([a, b, c, d]) => {
    const x = a + b >>> 0;
    const w = rotated(d ^ x, 16);
    const z = c + w >>> 0;
    return [rotated(b ^ z, 8), z, w, x];
  }),
  spellings: {
    rotate: hashKernel(
      "#define BY_16(x) rotate(x, 16u)\n  #define BY_8(x) rotate(x, 8u)",
      MIXING_ROUND,
    ),
    swizzles: hashKernel(
      "#define BY_16(x) as_uint(as_ushort2(x).yx)\n  #define BY_8(x) as_uint(as_uchar4(x).wxyz)",
      MIXING_ROUND,
    ),
    products: hashKernel(
      "#define BY_16(x) ((x) * 65536u + mul_hi(x, 65536u))\n  #define BY_8(x) ((x) * 256u + (x) / 16777216u)",
      MIXING_ROUND,
    ),
  },
};

export const HASHES: Readonly<Record<string, Idiom>> = { choices, mixing };
