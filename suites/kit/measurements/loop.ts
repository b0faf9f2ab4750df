/**
 * Timing a kernel that loops. Each work-item stores one word from which the host can tell that
 * every round ran.
 */
import type { Argument, Kernel } from "../../../ffi/mod.ts";
import type { Fixture, Workload } from "../../../runner/mod.ts";
import { powerOfTwo } from "../device/launch_sizes.ts";
import { limit } from "../device/limits.ts";
import { type Inspector, zeroedBuffer } from "../patterns/painter.ts";

/** A kernel `(global uint *out, uint seed, uint rounds, …)` that stores `MIX(seed + id) + result`. */
export interface Loop {
  kernel: Kernel;
  /** The work-group size. */
  local: number;
  /** The arguments after the first three. */
  args: Argument[];
  /** Both are powers of two. Default: from 1. */
  leastRounds?: number;
  mostRounds: number;
  /** How long a launch may take. */
  seconds?: number;
  /** The results that the host computes, repeating from work-item 0. */
  results(rounds: number): Uint32Array;
}

/** The default length of a launch. It dwarfs a launch's cost, and is far from any watchdog. */
export const LOOP_SECONDS = 0.02;
/** Groups per compute unit in one wave, and the most waves in a launch. */
const GROUPS = 8;
const WAVES = 128;

/** Sizes one launch, first by rounds and then by work-items. `rounds` is the total of all items. */
export function loopWorkload(
  t: Fixture,
  inspector: Inspector,
  { kernel, local, args, leastRounds = 1, mostRounds, results, seconds = LOOP_SECONDS }: Loop,
  share: number = 1,
): Pick<Workload, "reset" | "run" | "verify"> & { rounds: number } {
  const room = Math.floor(Math.min(t.memory.budget * share, limit(t, "maxMemAllocSize")) / 4);
  const wave = local *
    Math.min(GROUPS * limit(t, "maxComputeUnits"), Math.floor(room / local));
  const waves = powerOfTwo(Math.min(WAVES, room / wave));
  const shape = (amount: number): { rounds: number; global: number } => {
    const rounds = Math.min(amount, mostRounds);
    return { rounds, global: wave * amount / rounds };
  };
  const out = zeroedBuffer(t, 4 * wave * waves);
  let seed = t.random.uint32();
  const launch = (amount: number): void => {
    const { rounds, global } = shape(amount);
    // As typed arrays, since the parameters of a kernel from a binary have no types.
    const counters = [Uint32Array.of(seed), Uint32Array.of(rounds)];
    t.queue.run(kernel, [out, ...counters, ...args], { global, local });
  };
  const amount = t.calibrate(
    { least: leastRounds, most: mostRounds * waves, seconds },
    launch,
  );
  const { rounds, global } = shape(amount);
  const addends = results(rounds);
  return {
    rounds: rounds * global,
    reset: () => seed = (seed + 1) >>> 0,
    run: () => launch(amount),
    verify: () =>
      inspector.verify(`the results of ${kernel.name}`, out, { seed, addends }, {
        size: 4 * global,
      }),
  };
}
