/** Chains of multiply-adds, which the host repeats exactly. */
import type { Fixture, Workload } from "../../../runner/mod.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { enable, vector } from "../../kit/device/opencl_c.ts";
import { loopWorkload } from "../../kit/measurements/loop.ts";
import { indices } from "../../kit/numbers/inputs.ts";
import { Inspector } from "../../kit/patterns/painter.ts";
import { MIX } from "../../kit/patterns/pattern.ts";

const WIDTHS = [1, 2, 4, 8, 16];
/** Independent values per lane, so that one multiply-add need not wait for the last. */
const CHAINS = 4;

/** Work-items start from this many different values. */
const STARTS = 16;

/** A multiply-add `x = x * factor + addend`, twice over with two addends, for host and kernel. */
interface Arithmetic {
  /** The kernel's scalar type. */
  scalar: string;
  /** The product of chain `n` in OpenCL C. */
  product(n: number, width: number): string;
  /** The sum that a lane's chains leave, from their starts, after a given number of pairs of steps. */
  result(starts: number[], pairs: number): number;
  /** Scalar multiply-adds in one round: enough to hide the loop's own cost. More are slow to compile. */
  perRound: number;
  mostRounds: number;
}

/**
 * A type that can use every issue slot of a GPU needs a long round, since the loop's own instructions take
 * slots from it. The slower ones leave room for those.
 */
const LONG_ROUND = 512;
const SHORT_ROUND = 128;

const ADDENDS = { first: 2, second: 4 };

/** Chains whose values have up to 32 bits. */
const narrow =
  (step: (x: Int32Array, n: number) => number, mask: number = ~0): Arithmetic["result"] =>
  (starts, pairs) => {
    const x = Int32Array.from(starts);
    for (let pair = 0; pair < pairs; pair++) {
      for (let n = 0; n < CHAINS; n++) x[n] = step(x, n) + ADDENDS.first;
      for (let n = 0; n < CHAINS; n++) x[n] = step(x, n) + ADDENDS.second;
    }
    return x.reduce((sum, value) => sum + (value & mask), 0);
  };

/** Chains of 64 bits. Their upper halves count, since the lower ones could be had with less work. */
function wide(starts: number[], pairs: number): number {
  const x = BigUint64Array.from(starts, BigInt);
  const addends = Object.values(ADDENDS).map(BigInt);
  for (let step = 0; step < 2 * pairs; step++) {
    const addend = addends[step & 1];
    for (let n = 0; n < CHAINS; n++) x[n] = BigInt.asUintN(64, x[n] * x[(n + 1) % CHAINS] + addend);
  }
  return x.reduce((sum, value) => sum + Number(value >> 32n), 0);
}

// The values stay small whole numbers, so every rounding and fusing gives the same, exact result. The
// compiler sees only arguments, and may not reorder floating-point arithmetic.
const floating = (scalar: string, perRound: number, mostRounds: number): Arithmetic => ({
  scalar,
  product: (n) => `x${n} * minus_one`,
  result: narrow((x, n) => -x[n]),
  perRound,
  mostRounds,
});

// Integer arithmetic may be reordered, so chains multiply each other. Odd values never reach zero. A
// narrow scalar would be multiplied as an `int`, which must not overflow.
const integer = (
  scalar: string,
  bits: number,
  perRound: number,
  mostRounds: number,
): Arithmetic => ({
  scalar,
  product: (n, width) => `${bits < 32 && width === 1 ? "(uint)" : ""}x${n} * x${(n + 1) % CHAINS}`,
  result: bits === 64
    ? wide
    : narrow((x, n) => Math.imul(x[n], x[(n + 1) % CHAINS]), 2 ** bits - 1),
  perRound,
  mostRounds,
});

const ARITHMETIC: Record<string, Arithmetic> = {
  float: floating("float", LONG_ROUND, 256),
  double: floating("double", SHORT_ROUND, 1024),
  // Halves are exact up to 2048, and a chain grows by up to 128 a round.
  half: floating("half", LONG_ROUND, 8),
  int: integer("uint", 32, SHORT_ROUND, 1024),
  long: integer("ulong", 64, SHORT_ROUND, 128),
  short: integer("ushort", 16, LONG_ROUND, 64),
  char: integer("uchar", 8, LONG_ROUND, 64),
};

const pairsPerRound = ({ perRound }: Arithmetic, width: number): number =>
  perRound / (2 * CHAINS * width);

/** A vector as another type. NVIDIA has no `convert_` functions for half, so there each lane is cast. */
function converted(value: string, from: string, to: string, width: number): string {
  if (from !== "half" && to !== "half") return `convert_${vector(to, width)}(${value})`;
  const lanes = width === 1 ? [""] : indices(width).map((n) => `.s${n.toString(16)}`);
  return `(${vector(to, width)})(${
    lanes.map((lane) => `(${to})(float)(${value})${lane}`).join(", ")
  })`;
}

function kernelSource(arithmetic: Arithmetic, width: number): string {
  const { scalar, product } = arithmetic;
  const type = vector(scalar, width);
  const whole = vector("uint", width);
  // In their own type, arguments are operands that take no register. A half cannot be an argument.
  const given = scalar === "half" ? "float" : scalar;
  const chains = indices(CHAINS);
  const steps = Object.keys(ADDENDS).map((addend) =>
    chains.map((n) => `x${n} = ${product(n, width)} + ${addend};`).join(" ")
  );
  const lanes = width === 1
    ? "sum"
    : indices(width).map((n) => `sum.s${n.toString(16)}`).join(" + ");
  return `
  kernel void multiply_add${width}(global uint *out, uint seed, uint rounds,
                                    ${given} a, ${given} b, ${given} c) {
    uint id = get_global_id(0);
    ${scalar} minus_one = a, first = b, second = c;
    ${whole} start = 2 * ((${whole})(${indices(width).join(", ")}) + id % ${STARTS}) + 1;
    ${type} ${
    chains.map((n) => `x${n} = ${converted(`start + ${64 * n}`, "uint", scalar, width)}`).join(", ")
  };
    #pragma unroll 1
    for (uint round = 0; round < rounds; round++) {
      ${indices(pairsPerRound(arithmetic, width)).flatMap(() => steps).join("\n      ")}
    }
    ${whole} sum = ${
    chains.map((n) =>
      converted(`x${n}${scalar === "ulong" ? " >> 32" : ""}`, scalar, "uint", width)
    ).join(" + ")
  };
    out[id] = MIX(seed + id) + ${lanes};
  }`;
}

/** The same arithmetic on the host, for each starting value. */
function hostResults(arithmetic: Arithmetic, width: number, rounds: number): Uint32Array {
  const pairs = rounds * pairsPerRound(arithmetic, width);
  // A lane's result depends only on its own start, which neighbouring work-items share.
  const byStart = indices(STARTS + width)
    .map((start) => arithmetic.result(indices(CHAINS).map((n) => 2 * start + 1 + 64 * n), pairs));
  return Uint32Array.from(
    indices(STARTS),
    (id) => byStart.slice(id, id + width).reduce((a, b) => a + b),
  );
}

/** The program with a type's kernels, one for each vector width. */
export const multiplyAddSource = (name: string): string =>
  enable(name) + MIX + WIDTHS.map((width) => kernelSource(ARITHMETIC[name], width)).join("\n");

/** Verified multiply-adds of a type, at each vector width. A launch takes up to `seconds`. */
export function multiplyAdds(t: Fixture, name: string, seconds?: number): Workload[] {
  const arithmetic = ARITHMETIC[name];
  const source = multiplyAddSource(name);
  const inspector = new Inspector(t);
  return WIDTHS.map((width) => {
    const kernel = t.kernel(source, `multiply_add${width}`);
    const { rounds, ...work } = loopWorkload(t, inspector, {
      kernel,
      local: groupSize(t, kernel),
      args: [arithmetic.scalar.startsWith("u") ? 0 : -1, ADDENDS.first, ADDENDS.second],
      mostRounds: arithmetic.mostRounds,
      seconds,
      results: (count) => hostResults(arithmetic, width, count),
    }, 1 / WIDTHS.length);
    return { ...work, name: vector(name, width), operations: 2 * arithmetic.perRound * rounds };
  });
}

/** The types that can be measured. */
export const ARITHMETIC_TYPES: readonly string[] = Object.keys(ARITHMETIC);
