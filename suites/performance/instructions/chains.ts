/** An instruction's kernel, and the results that it must give. */
import { indices } from "../../kit/numbers/inputs.ts";
import { MIX } from "../../kit/patterns/pattern.ts";
import type { Instruction } from "./table.ts";

/** For the rate, each work-item has this many chains, so that one step need not wait for the last. */
const CHAINS = 4;
/** Work-items start from this many different values. */
const STARTS = 4;
const FIRST_INTEGER = 2 ** 22;
/**
 * A chain of floats starts at a multiple of its limit, and is there after so many rounds. One step from
 * `probe` must end far from the limit, which a function that only returns the limit cannot do.
 */
const FLOAT = { start: 1.5, rounds: 32, probe: 0.25 };
/** What a chain of floats that has converged adds to the count of rounds. */
const CONVERGED = 2 ** 16;

export const LARGEST_GROUP = 256;
/** The values of a kernel's last three parameters. */
export const CONSTANTS: readonly number[] = [1, 0xffffffff, 1];

/** How a kernel runs: with one chain for the latency, or with several for the rate. */
export type Mode = "latency" | "rate";

/** Drivers are slow to compile a barrier inside a branch, and some get it wrong, so that has one loop for both modes. */
const hasOneLoop = ({ together }: Instruction): boolean => together === "group";

/** The chains of a work-item, and the steps of each in a round. */
export function shapeOf(instruction: Instruction, mode: Mode): { chains: number; steps: number } {
  const chains = mode === "latency" || hasOneLoop(instruction) ? 1 : CHAINS;
  return { chains, steps: instruction.steps / chains };
}

export const leastRounds = ({ limit }: Instruction): number => limit ? FLOAT.rounds : 1;

export const kernelName = ({ name }: Instruction): string => `chain_${name.replaceAll(" ", "_")}`;

const float = (value: number): string => `${value.toExponential(8)}f`;

const isNear = (x: string, value: number, tolerance: number): string =>
  `(fabs(${x} - ${float(value)}) < ${float(tolerance * value)})`;

function printProbe({ step, limit }: Instruction): string {
  if (!limit) return "";
  return `float probe = ${float(FLOAT.probe)} * unit; ${step("probe", 0)}
    result *= ${isNear("probe", limit.next(FLOAT.probe), limit.tolerance)};`;
}

function printLoop(instruction: Instruction, mode: Mode): string {
  const { step, limit, pair } = instruction;
  const { chains, steps } = shapeOf(instruction, mode);
  const names = indices(chains).map((n) => `x${n}`);
  const starts = names.map((x, n) =>
    limit
      ? `float ${x} = ${float(FLOAT.start * limit.value)} + ${float(1 / 1024)} * (start + ${
        STARTS * n
      });`
      : `uint ${x} = ${FIRST_INTEGER} + 1024 * (start + ${STARTS * n});`
  );
  const results = names.map((x) =>
    limit ? `${isNear(x, limit.value, limit.tolerance)} * ${CONVERGED}` : x
  );
  // A chain that converges forgets how long it was, so its rounds are counted in a way that no compiler can skip.
  return `{
      ${starts.join("\n      ")}
      float counted = 0;
      #pragma unroll 1
      for (uint round = 0; round < rounds; round++) {
        ${indices(steps).flatMap((n) => names.map((x) => step(x, n))).join("\n        ")}
        ${limit ? "counted += unit;" : ""}
      }
      ${pair ? names.map(pair.join).join(" ") : ""}
      result = (uint)counted + ${results.join(" + ")};
    }`;
}

function printKernel(instruction: Instruction): string {
  const loops = hasOneLoop(instruction)
    ? printLoop(instruction, "rate")
    : `if (is_rate) ${printLoop(instruction, "rate")} else ${printLoop(instruction, "latency")}`;
  const uses = (name: string): boolean => loops.includes(name);
  return `
  kernel void ${
    kernelName(instruction)
  }(global uint *out, uint seed, uint rounds, uint is_rate, uint starts,
                                         uint one, uint ones, float unit) {
    uint id = get_global_id(0), own = get_local_id(0), start = id & (starts - 1), result;
    ${uses("room") ? `local uint room[2][${LARGEST_GROUP}];` : ""}
    ${
    uses("local_cell")
      ? `local uint cells[${LARGEST_GROUP}]; local uint *local_cell = cells + own; atomic_xchg(local_cell, 0);`
      : ""
  }
    ${
    uses("global_cell") ? "global uint *global_cell = out + id; atomic_xchg(global_cell, 0);" : ""
  }
    ${uses("volatile_one") ? "volatile uint volatile_one0 = one, volatile_one1 = one;" : ""}
    ${loops}
    ${printProbe(instruction)}
    out[id] = MIX(seed + id) + result;
  }`;
}

/** A program with a kernel `(out, seed, rounds, is_rate, starts, …CONSTANTS)` for each instruction. */
export const chainSource = (instructions: readonly Instruction[], prelude: string = ""): string =>
  `${prelude}\n${MIX}${instructions.map(printKernel).join("\n")}`;

/** How many different starts the work-items of a launch have. */
export const startsOf = ({ isUniform }: Instruction, items: number): number =>
  isUniform ? 1 : Math.min(STARTS, items);

/** What each start leads to. */
export function hostResults(
  instruction: Instruction,
  mode: Mode,
  starts: number,
  rounds: number,
): Uint32Array {
  const { chains, steps } = shapeOf(instruction, mode);
  const { next, pair } = instruction;
  if (!next && !pair) return Uint32Array.of(rounds + chains * CONVERGED);
  return Uint32Array.from(indices(starts), (start) => {
    const x = Uint32Array.from(indices(chains), (n) => FIRST_INTEGER + 1024 * (start + STARTS * n));
    if (pair) return x.reduce((sum, each) => sum + pair.joined(each, rounds * steps), 0);
    const cell = new Uint32Array(1);
    for (let step = 0; step < rounds * steps; step++) {
      for (let n = 0; n < chains; n++) x[n] = next!(x[n], cell);
    }
    return x.reduce((a, b) => a + b);
  });
}
