/** The latency of memory: one work-item follows a chain, in which each word says where the next is. */
import {
  type Case,
  chartOfPoints,
  type Fixture,
  formatBytes,
  KiB,
  measure,
  type Metric,
  MiB,
  type Workload,
} from "../../runner/mod.ts";
import { expectValue } from "../kit/checks/expect.ts";
import { groupSize } from "../kit/device/launch_sizes.ts";
import { workingSet } from "../kit/device/sizing.ts";
import { derived, pointAs } from "../kit/measurements/figures.ts";
import { times } from "../kit/numbers/inputs.ts";
import { findCaches } from "./caches.ts";

/** Words from one link to the next, so that no two share a cache line. */
const SPACING = 32;
const SMALLEST = 8 * KiB;
const LOCAL_LINKS = 256;
/** Enough steps to dwarf a launch's cost. Some drivers end a loop after 65,535 turns. */
const STEPS = { least: 256, most: 32768, seconds: 0.01 };

/** With these, `x * FACTOR + 1` passes through all of any power of two, in an order that no prefetcher learns. */
const FACTOR = 0x2c9277b5;

const SOURCE = `
  #define NEXT(link, links) ((link) * ${FACTOR}u + 1 & (links) - 1)

  kernel void connect(global uint *chain, uint links) {
    uint link = get_global_id(0);
    if (link < links) chain[link * ${SPACING}] = NEXT(link, links) * ${SPACING};
  }

  // No link is odd, but the compiler cannot know.
  kernel void touch(global uint *chain, uint links) {
    uint link = get_global_id(0);
    if (link < links && chain[link * ${SPACING}] & 1) chain[0] = 1;
  }

  kernel void chase(global uint *position, uint steps, global const uint *chain) {
    uint at = *position;
    #pragma unroll 8
    for (uint step = 0; step < steps; step++) at = chain[at];
    *position = at;
  }

  kernel void chase_local(global uint *position, uint steps, uint links) {
    local uint chain[${LOCAL_LINKS}];
    for (uint link = 0; link < links; link++) chain[link] = NEXT(link, links);
    uint at = *position;
    #pragma unroll 8
    for (uint step = 0; step < steps; step++) at = chain[at];
    *position = at;
  }`;

/** Each run goes on where the last one ended, so that a large chain is never found in a cache. */
function chasing(
  t: Fixture,
  bytes: number | "local",
): Pick<Workload, "calls" | "reset" | "run" | "verify"> {
  const links = bytes === "local" ? LOCAL_LINKS : bytes / 4 / SPACING;
  const chain = bytes === "local" ? links : t.context.createBuffer(bytes);
  const kernel = t.kernel(SOURCE, bytes === "local" ? "chase_local" : "chase");
  const position = t.context.createBuffer(Uint32Array.of(0));
  let link = 0;
  let unaccounted = 0;
  function run(steps: number): void {
    t.queue.run(kernel, [position, steps, chain], { global: 1, local: 1 });
    unaccounted += steps;
  }
  function visitAll(name: "connect" | "touch"): void {
    if (bytes === "local") return;
    const visitor = t.kernel(SOURCE, name);
    const local = groupSize(t, visitor);
    t.queue.run(visitor, [chain, links], { global: Math.max(links, local), local });
  }
  visitAll("connect");
  // An odd number, so that a run which is dropped does not end at the same link.
  const calls = t.calibrate(STEPS, run) - 1;
  return {
    calls,
    // This brings as much of the chain into the caches as they hold, in place of the one before.
    reset: () => visitAll("touch"),
    run: () => run(calls),
    verify(): void {
      for (; unaccounted > 0; unaccounted--) link = Math.imul(link, FACTOR) + 1 & links - 1;
      const [at] = t.queue.read(position, new Uint32Array(1));
      expectValue(
        t,
        "the place where the chase ends",
        bytes === "local" ? link : link * SPACING,
        at,
      );
    },
  };
}

export const memory: Case[] = measure("memory", {
  description: "The latency of a dependent load, by the size of the working set.",
  setup(t) {
    const largest = workingSet(t, t.memory.shared ? 128 * MiB : 512 * MiB, { device: 2 });
    const count = Math.log2(largest / SMALLEST) + 1;
    const sizes = times(count, (n) => SMALLEST * 2 ** n);
    return {
      workloads: [
        { ...chasing(t, "local"), name: "local memory" },
        ...sizes.map((bytes) => ({
          ...chasing(t, bytes),
          name: formatBytes(bytes),
          size: formatBytes(bytes),
          at: { bytes },
        })),
      ],
      summarize([local, ...points]): Metric[] {
        const nanoseconds = points.map((point) => ({
          ...point,
          unit: "ns",
          value: 1000 * point.value,
        }));
        const caches = findCaches(points.map(({ value }, n) => [sizes[n], value]));
        t.record({ cacheBytes: caches });
        t.chart({
          ...chartOfPoints("Latency of a read by working set", nanoseconds)!,
          marks: caches.map((bytes) => [bytes, `${formatBytes(bytes)} cache`]),
        });
        const [nearest] = points;
        const farthest = points.at(-1)!;
        return [
          pointAs("memory", farthest),
          pointAs("nearest cache", nearest),
          local,
          derived("gain of the cache", farthest.value / nearest.value, "×", "higher"),
          ...points,
        ];
      },
    };
  },
});
