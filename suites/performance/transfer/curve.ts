import {
  type Case,
  chartOfPoints,
  type Fixture,
  formatBytes,
  KiB,
  measure,
  type Metric,
  MiB,
} from "../../../runner/mod.ts";
import { workingSet } from "../../kit/device/sizing.ts";
import { derived, fastest } from "../../kit/measurements/figures.ts";
import { DIRECTIONS } from "../../kit/measurements/transfers.ts";

/** A rate in GB/s at a transfer size in bytes. */
export interface CurvePoint {
  size: number;
  rate: number;
}

/** The microseconds of the smallest transfer that its bytes, at the peak rate, do not account for. */
export function fixedCost(curve: readonly CurvePoint[]): number {
  const [{ size, rate }] = curve;
  return (size / rate - size / Math.max(...curve.map((point) => point.rate))) / 1e3;
}

/** The least size that reaches half the peak, interpolated on the logarithm of the size. */
export function halfPeakSize(curve: readonly CurvePoint[]): number {
  const half = Math.max(...curve.map(({ rate }) => rate)) / 2;
  const index = curve.findIndex(({ rate }) => rate >= half);
  if (index === 0) return curve[0].size;
  const below = curve[index - 1];
  const above = curve[index];
  const part = (half - below.rate) / (above.rate - below.rate);
  return Math.round(below.size * (above.size / below.size) ** part);
}

function summarize(t: Fixture, points: Metric[]): Metric[] {
  t.chart(chartOfPoints("Transfer rate by size, from pinned memory", points)!);
  const figures = Object.keys(DIRECTIONS).flatMap((direction) => {
    const own = points.filter(({ at }) => at?.direction === direction);
    const curve = own.map(({ at, value }) => ({ size: Number(at?.bytes), rate: value }));
    const { at: _, ...peak } = fastest(own);
    return [
      { ...peak, name: `peak ${direction}`, size: `up to ${own.at(-1)!.size}` },
      derived(`fixed cost of a ${direction}`, fixedCost(curve), "µs", "lower"),
      derived(`size for half the peak ${direction}`, halfPeakSize(curve), "B", "lower"),
    ];
  });
  // Where the smallest size is also the fastest, no fixed cost can be told.
  return [...figures.filter(({ value }) => value > 0), ...points];
}

/** Blocking transfers from pinned memory at every fourfold size. */
export const sizes: Case[] = measure("sizes", {
  description: "The transfer rate by size, with the fixed cost of a transfer.",
  setup(t) {
    const largest = workingSet(t, 256 * MiB, { device: 2, host: 2 });
    const workloads = Object.entries(DIRECTIONS).flatMap(([direction, mover]) => {
      const move = mover(t, "pinned", largest);
      const steps = Math.floor(Math.log2(largest / (4 * KiB)) / 2) + 1;
      return Array.from({ length: steps }, (_, step) => 4 * KiB * 4 ** step).map((size) => ({
        ...move({ size, count: Math.max(1, Math.min(64, Math.min(largest, 16 * MiB) / size)) }),
        name: `${direction} ${formatBytes(size)}`,
        at: { direction, bytes: size },
      }));
    });
    return { workloads, summarize: (metrics) => summarize(t, metrics) };
  },
});
