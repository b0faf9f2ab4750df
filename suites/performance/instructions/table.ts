/** The instructions, each as one step of a chain in which every step needs the result of the one before. */
import type { Device } from "../../../ffi/mod.ts";
import { enableSubGroups, languageFlag } from "../../kit/device/opencl_c.ts";
import { computeCapability, needsVersion } from "../../kit/device/requirements.ts";

/** One instruction. The compiler sees its constants only as arguments: `one`, `ones` (all bits set) and `unit` (1.0f). */
export interface Instruction {
  name: string;
  /** The statement of one step on the variable `x`. */
  step(x: string, n: number): string;
  /** The steps in one round of the loop: enough to hide the loop's own cost. More are slow to compile. */
  steps: number;
  /** The instructions in one step. Default: 1. */
  count?: number;
  /** For a chain of floats: the value that it converges to, how near it must come as a fraction, and one step on the host. */
  limit?: { value: number; tolerance: number; next(x: number): number };
  /** For a chain of integers: the same step on the host, with a work-item's own cell of memory. */
  next?(x: number, cell: Uint32Array): number;
  /** For a chain that two work-items share: the last statement, which gives both one value, and that value. */
  pair?: { join(x: string): string; joined(start: number, steps: number): number };
  /** For one that work-items do in pairs, so that its latency is that of a whole group or sub-group. */
  together?: "group" | "sub-group";
  /** All work-items start from the same value. */
  isUniform?: boolean;
}

/** Instructions that share a program and a case. */
export interface Family {
  description: string;
  instructions: readonly Instruction[];
  requires?(device: Device): string | false;
  /** Definitions, and options for the compiler, that depend on the device. */
  dialect?(device: Device): { prelude: string; flags?: string };
}

const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;
/** The solutions of x = exp(-x) and of x = sin(x) + 1. */
const FIXED_POINTS = { exp: 0.5671432904097838, sin: 1.934563210752024 };

/** An addition keeps most of the chains away from values that hardware treats specially. */
function functions(prefix: string, steps: number, tolerance: number): Instruction[] {
  const row = (
    name: string,
    value: number,
    expression: (x: string) => string,
    next: (x: number) => number,
  ): Instruction => ({
    name: prefix + name,
    step: (x) => `${x} = ${expression(x)};`,
    steps,
    limit: { value, tolerance, next },
  });
  const quotient = (x: string): string => prefix ? `native_divide(unit, ${x})` : `unit / ${x}`;
  return [
    row("divide", GOLDEN_RATIO, (x) => `${quotient(x)} + unit`, (x) => 1 / x + 1),
    row("sqrt", GOLDEN_RATIO, (x) => `${prefix}sqrt(${x} + unit)`, (x) => Math.sqrt(x + 1)),
    row("exp", FIXED_POINTS.exp, (x) => `${prefix}exp(-${x})`, (x) => Math.exp(-x)),
    row("sin", FIXED_POINTS.sin, (x) => `${prefix}sin(${x}) + unit`, (x) => Math.sin(x) + 1),
  ];
}

function countBits(x: number): number {
  const pairs = x - (x >>> 1 & 0x55555555);
  const nibbles = (pairs & 0x33333333) + (pairs >>> 2 & 0x33333333);
  return Math.imul(nibbles + (nibbles >>> 4) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

const INTEGER: Instruction[] = [
  {
    name: "integer division",
    step: (x) => `${x} += ones / ${x};`,
    steps: 8,
    next: (x) => x + Math.floor(0xffffffff / x),
  },
  // Chains start high enough never to reach 0, and low enough never to leave 24 bits.
  { name: "mul_hi", step: (x) => `${x} = mul_hi(${x}, ones);`, steps: 64, next: (x) => x - 1 },
  { name: "mad24", step: (x) => `${x} = mad24(${x}, one, 3u);`, steps: 64, next: (x) => x + 3 },
  {
    name: "popcount",
    step: (x) => `${x} += popcount(${x});`,
    steps: 32,
    next: (x) => x + countBits(x),
  },
  {
    name: "conversion",
    step: (x) => `${x} = convert_int(convert_float(as_int(${x})) + unit);`,
    steps: 16,
    count: 2,
    next: (x) => x + 1,
  },
];

const ATOMICS = ["local", "global"].map((space): Instruction => ({
  name: `${space} atomic_add`,
  step: (x) => `${x} = atomic_add(${space}_cell, ${x} | one);`,
  steps: 8,
  next(x, cell): number {
    const [old] = cell;
    cell[0] += x | 1;
    return old;
  },
}));

/** `from` gives the statements that set `other` to the neighbour's `x`. A step triples that, and an odd work-item adds 1. */
function swapping(
  lane: string,
  from: (x: string, n: number) => string,
): Pick<Instruction, "step" | "pair" | "isUniform"> {
  return {
    step: (x, n) => `{ ${from(x, n)} ${x} = 3 * other + (${lane} & one); }`,
    isUniform: true,
    pair: {
      join: (x) => `{ ${from(x, 0)} ${x} ^= other; }`,
      joined(start, steps): number {
        let [even, odd] = [start, start];
        for (let n = 0; n < steps; n++) [even, odd] = [3 * odd | 0, 3 * even + 1 | 0];
        return even ^ odd;
      },
    },
  };
}

const BARRIER: Instruction = {
  name: "barrier",
  ...swapping(
    "own",
    (x, n) =>
      `room[${n}][own] = ${x}; barrier(CLK_LOCAL_MEM_FENCE); uint other = room[${n}][own ^ 1];`,
  ),
  // Each step has a row of local memory, so that one barrier is enough for it.
  steps: 2,
  together: "group",
};

const SHUFFLE: Instruction = {
  name: "shuffle",
  ...swapping("LANE", (x) => `uint other = neighbours(${x});`),
  steps: 32,
  together: "sub-group",
};

/** How a device gets the value of the neighbouring work-item, if it can. */
function shuffleDialect(device: Device): { prelude: string; flags?: string } | undefined {
  const name = device.has("cl_khr_subgroup_shuffle")
    ? "sub_group_shuffle_xor"
    : device.has("cl_intel_subgroups") && "intel_sub_group_shuffle_xor";
  if (name) {
    const prelude = `${enableSubGroups(device)}
      #define LANE get_sub_group_local_id()
      #define neighbours(x) ${name}(x, 1u)`;
    return { prelude, flags: languageFlag(device) };
  }
  if (computeCapability(device) < 5) return undefined;
  const prelude = `
    #define LANE own
    uint neighbours(uint x) {
      asm volatile("shfl.sync.bfly.b32 %0, %0, 1, 31, -1;" : "+r"(x));
      return x;
    }`;
  return { prelude };
}

const SHIFTS = [7, 11, 13, 9, 15, 12];
const MULTIPLIER = 0x2c1b3c6d;

/**
 * The mixing step of each path of a branch. They differ in form, and each reads a volatile 1 of its own.
 * Otherwise a compiler would merge the paths, or compute both and select a result.
 */
const PATHS = [
  {
    print: (x: string, shift: number) => `(${x} ^ ${x} >> ${shift}) * ${MULTIPLIER}u + addend`,
    mix: (x: number, shift: number) => Math.imul(x ^ x >>> shift, MULTIPLIER) + 1 >>> 0,
  },
  {
    print: (x: string, shift: number) => `(${x} * ${MULTIPLIER}u + addend) ^ ${x} >> ${shift}`,
    mix: (x: number, shift: number) => (Math.imul(x, MULTIPLIER) + 1 ^ x >>> shift) >>> 0,
  },
];

const printPath = (x: string, path: number): string =>
  `uint addend = volatile_one${path}; ` +
  SHIFTS.map((shift) => `${x} = ${PATHS[path].print(x, shift)};`).join(" ");

/** The top bit is as good as random, so work-items that start differently take both paths. */
const BRANCHES = [false, true].map((isUniform): Instruction => ({
  name: isUniform ? "uniform branch" : "divergent branch",
  step: (x) => `if (${x} >> 31) { ${printPath(x, 1)} } else { ${printPath(x, 0)} }`,
  steps: 4,
  isUniform,
  next: (x) => SHIFTS.reduce(PATHS[x >>> 31].mix, x),
}));

export const FAMILIES: Readonly<Record<string, Family>> = {
  float: {
    description: "division, sqrt, exp and sin of floats",
    instructions: functions("", 4, 1e-4),
  },
  native: {
    description: "native_divide, native_sqrt, native_exp and native_sin",
    // Their accuracy is the implementation's choice, so a chain only has to move well towards its limit.
    instructions: functions("native_", 16, 0.25),
  },
  integer: {
    description: "integer division, mul_hi, mad24, popcount and conversions",
    instructions: INTEGER,
    requires: (device) => needsVersion(device, 1.2),
  },
  atomics: { description: "an atomic addition whose result is used", instructions: ATOMICS },
  barrier: {
    description: "an exchange through local memory and a barrier",
    instructions: [BARRIER],
  },
  shuffle: {
    description: "a shuffle within a sub-group",
    instructions: [SHUFFLE],
    requires: (device) => !shuffleDialect(device) && "the device has no shuffles",
    dialect: (device) => shuffleDialect(device)!,
  },
  branch: {
    description:
      "a branch between two paths of six mixing steps, where neighbours diverge and where they do not",
    instructions: BRANCHES,
  },
};
