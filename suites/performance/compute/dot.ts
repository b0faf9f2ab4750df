/** Dot products of four bytes that are packed into a word, as quantised neural networks use them. */
import type { Device } from "../../../ffi/mod.ts";
import { type Case, measure } from "../../../runner/mod.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { languageFlag } from "../../kit/device/opencl_c.ts";
import { computeCapability, needsPromoted } from "../../kit/device/requirements.ts";
import { loopWorkload } from "../../kit/measurements/loop.ts";
import { indices, times } from "../../kit/numbers/inputs.ts";
import { Inspector } from "../../kit/patterns/painter.ts";
import { MIX, mix } from "../../kit/patterns/pattern.ts";

/** Independent sums, so that one dot product need not wait for the last. */
const CHAINS = 8;
/** The dot products of each chain in one round of the loop. */
const STEPS = 32;
/** Work-items start from this many different values. */
const STARTS = 16;
/** Four multiplications and four additions. */
const OPERATIONS = 8;

/** NVIDIA's GPUs have the instruction from compute capability 6.1 on, but not the extension. */
const hasInstruction = (device: Device): boolean => computeCapability(device) >= 6.1;

const ADD_DOT = {
  instruction: `asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b))`,
  builtIn: "sum += dot_4x8packed_ss_int(a, b)",
};

// Each chain's operand is another chain's sum, so no step can be computed ahead.
const printKernel = (addDot: string): string =>
  `${MIX}
  uint add_dot(uint sum, uint a, uint b) { ${addDot}; return sum; }

  kernel void dot_products(global uint *out, uint seed, uint rounds, uint weights) {
    uint id = get_global_id(0), x[${CHAINS}], total = 0;
    for (uint n = 0; n < ${CHAINS}; n++) x[n] = MIX(id % ${STARTS} * ${CHAINS} + n + 1);
    #pragma unroll 1
    for (uint round = 0; round < rounds; round++) {
      #pragma unroll
      for (uint n = 0; n < ${STEPS * CHAINS}; n++) {
        x[n % ${CHAINS}] = add_dot(x[n % ${CHAINS}], x[(n + 1) % ${CHAINS}], weights);
      }
    }
    for (uint n = 0; n < ${CHAINS}; n++) total += x[n];
    out[id] = MIX(seed + id) + total;
  }`;

const signedByte = (word: number, index: number): number => word << 24 - 8 * index >> 24;

function hostResult(start: number, rounds: number, weights: number): number {
  const x = Int32Array.from(times(CHAINS, (n) => mix(start * CHAINS + n + 1)));
  for (let n = 0; n < rounds * STEPS * CHAINS; n++) {
    const operand = x[(n + 1) % CHAINS];
    for (let k = 0; k < 4; k++) x[n % CHAINS] += signedByte(operand, k) * signedByte(weights, k);
  }
  return x.reduce((a, b) => a + b);
}

export const dot: Case[] = measure("dot", {
  description: "The rate of dot products of four signed bytes, each counted as eight operations.",
  requires: (device) =>
    !hasInstruction(device) && needsPromoted(device, "cl_khr_integer_dot_product"),
  setup(t) {
    const { device } = t;
    const source = printKernel(ADD_DOT[hasInstruction(device) ? "instruction" : "builtIn"]);
    const flags = hasInstruction(device) ? "" : languageFlag(device);
    const kernel = t.kernel(source, "dot_products", flags);
    const weights = (t.random.uint32() | 0x01010101) >>> 0;
    const { rounds, ...work } = loopWorkload(t, new Inspector(t), {
      kernel,
      local: groupSize(t, kernel),
      args: [weights],
      mostRounds: 64,
      results: (count) => Uint32Array.from(indices(STARTS), (n) => hostResult(n, count, weights)),
    });
    return { ...work, operations: OPERATIONS * STEPS * CHAINS * rounds };
  },
});
