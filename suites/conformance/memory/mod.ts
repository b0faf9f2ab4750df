import type { Context } from "../../../ffi/mod.ts";
import {
  type Case,
  check,
  Failure,
  type Fixture,
  formatBytes,
  MiB,
  type Mismatch,
  type Suite,
} from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { limit } from "../../kit/device/limits.ts";
import { findGauge, type Gauge, JITTER, steadyReading } from "./gauge.ts";

/** Smaller buffers may come from an allocator's spare room, and move no gauge. */
const LEAST = 64 * MiB;
/** What a full fill leaves for the display and the driver. */
const RESERVE = 320 * MiB;

/** What an experiment has to hand. */
interface Probe {
  t: Fixture;
  gauge: Gauge;
  /** The most that it may allocate. */
  budget: number;
  /** A steady reading. */
  settle(): number;
  /** Makes a buffer and writes all of it, since drivers allocate at first use. */
  occupy(scope: Context, size: number): void;
}

/** Returns what is wrong, if anything is. */
type GaugeTest = (probe: Probe) => Mismatch | undefined;

const signed = (bytes: number): string => `${bytes < 0 ? "-" : ""}${formatBytes(Math.abs(bytes))}`;

/** Free memory must fall by `low` to `high` times the total, less what an allocator had retained. */
function fallOutside(
  total: number,
  fall: number,
  retained: number,
  [low, high]: number[],
): Mismatch | undefined {
  if (fall + retained >= low * total && fall <= high * total) return undefined;
  return {
    what: `the fall of free memory after writing ${formatBytes(total)}`,
    expected: `${formatBytes(low * total)} to ${formatBytes(high * total)}`,
    actual: signed(fall),
  };
}

const delta: GaugeTest = ({ t, gauge, budget, settle, occupy }) => {
  const most = Math.min(budget, limit(t, "maxMemAllocSize"));
  for (let size = Math.min(256 * MiB, most), tries = 1;; size *= 2, tries++) {
    using scope = t.context.scope();
    const before = settle();
    const retained = gauge.retained();
    occupy(scope, size);
    const fall = before - settle();
    t.record({ bufferBytes: size, fallBytes: fall, tries });
    // No change at all may be a pool that the driver had cached.
    if (Math.abs(fall) > JITTER || tries === 5 || 2 * size > most) {
      return fallOutside(size, fall, retained, [0.5, 1.5]);
    }
  }
};

const fill: GaugeTest = ({ t, gauge, budget, settle, occupy }) => {
  const untilFull = t.level === "full" && t.memory.requested === undefined;
  const size = Math.min(limit(t, "maxMemAllocSize"), budget >= 32 * LEAST ? 4 * LEAST : LEAST);
  for (let round = 0; round < 3; round++) {
    using scope = t.context.scope();
    const before = settle();
    const most = untilFull ? Math.min(before, t.device.info("globalMemSize")) - RESERVE : budget;
    const hasRoom = (): boolean => !gauge.absolute || gauge.read() >= RESERVE + size;
    const retained = gauge.retained();
    let total = 0;
    let fall = 0;
    const outside = (): Mismatch | undefined => fallOutside(total, fall, retained, [0.5, 2]);
    while (total === 0 || (total + size <= most && hasRoom())) {
      occupy(scope, size);
      total += size;
      const stillZero = Math.abs(fall) <= JITTER;
      fall = before - gauge.read();
      if (stillZero && Math.abs(fall) <= JITTER) continue;
      // A gauge may lag behind the allocation.
      if (outside()) fall = before - settle();
      if (outside()) break;
    }
    t.record({ bufferBytes: size, filledBytes: total, rounds: round + 1 });
    if (outside()) return outside();
  }
};

const release: GaugeTest = ({ t, gauge, settle, occupy }) => {
  const CYCLES = 4;
  let moved = false;
  const lossOverCycles = (): number => {
    const before = settle();
    for (let cycle = 0; cycle < CYCLES; cycle++) {
      using scope = t.context.scope();
      occupy(scope, LEAST);
      moved ||= before - gauge.read() > JITTER;
    }
    return before - settle();
  };
  // A pool that grows to its size stops losing; a leak does not.
  const losses = [lossOverCycles(), lossOverCycles(), lossOverCycles()];
  t.record({ bufferBytes: LEAST, lostBytes: losses });
  if (!moved) t.skip(`${gauge.name} does not show these buffers, so it could not show a leak`);
  if (losses.some((loss) => loss < LEAST / 2)) return undefined;
  return {
    what: `memory lost in each ${CYCLES} cycles of allocating and releasing ${formatBytes(LEAST)}`,
    expected: "none, after the first",
    actual: losses.map(signed).join(", "),
  };
};

function openProbe(t: Fixture): Probe {
  const gauge = findGauge(t.device) ??
    t.skip("the device has no gauge of its free memory that can be trusted");
  t.record({ gauge: gauge.name });
  const settle = (): number => {
    t.step();
    return steadyReading(gauge) ??
      t.skip(`${gauge.name} is not steady: another program may be using the device`);
  };
  const occupy = (scope: Context, size: number): void => {
    t.step();
    const buffer = scope.createBuffer(size);
    const last = Uint32Array.of(t.random.uint32());
    t.queue.fill(buffer, Uint32Array.of(~last[0], 1, 2, 3));
    t.queue.write(buffer, last, { offset: size - 4 });
    t.queue.drain();
  };
  // The first commands make the driver allocate for itself.
  occupy(t.context, MiB);
  const free = gauge.absolute ? settle() - RESERVE : Infinity;
  const budget = Math.floor(Math.min(t.memory.budget, free) / MiB) * MiB;
  if (budget < LEAST) t.skip(`the gauge needs ${formatBytes(LEAST)} of memory to work with`);
  return { t, gauge, budget, settle, occupy };
}

/** Core OpenCL does not tell how much memory is free. This extension does, and NVML does likewise. */
const FREE_MEMORY_QUERY =
  "https://registry.khronos.org/OpenCL/extensions/amd/cl_amd_device_attribute_query.txt";

function gauged(
  name: string,
  experiment: GaugeTest,
  description: string,
  problem: string,
): Case[] {
  return check(name, {
    description,
    specification: FREE_MEMORY_QUERY,
    run(t: Fixture): void {
      if (experiment === fill && t.level === "full" && t.memory.shared) {
        t.skip("the device has no memory of its own, and filling the host's is not safe");
      }
      const probe = openProbe(t);
      t.step(name);
      // Another program can disturb one attempt, but a driver that reports wrongly fails the second
      // too.
      const first = experiment(probe);
      const second = first && experiment(probe);
      if (second) {
        // Readings that differ say nothing about the hardware: other programs move them too.
        const recurrence = first.actual === second.actual ? "identical" : undefined;
        throw new Failure(`${problem}, by ${probe.gauge.name}`, [second], {
          kind: "wrong-value",
          recurrence,
        });
      }
      t.note(`by ${probe.gauge.name}`);
    },
  });
}

/** Is the reported free memory true? */
export const memory: Suite = builtInSuite("memory", [
  gauged(
    "delta",
    delta,
    "The reported free memory falls by the size of a new buffer.",
    "free memory does not fall by the size of a buffer",
  ),
  gauged(
    "fill",
    fill,
    "The reported free memory follows the total that is allocated.",
    "free memory does not follow the total allocated",
  ),
  gauged(
    "release",
    release,
    "Memory that is released is reported as free again.",
    "released memory does not come back",
  ),
], { parallel: false });
