/** Ways to read how much of a device's memory is free. */
import { type Device, type MemoryGauge, memoryGauge } from "../../../ffi/mod.ts";
import { MiB, sleep } from "../../../runner/mod.ts";

/** A gauge of free memory. Only `absolute` ones know where zero is. */
export interface Gauge extends MemoryGauge {
  absolute: boolean;
  /**
   * Freed bytes that the gauge may still count as used. A new buffer could reuse them without
   * moving it.
   */
  retained(): number;
}

/** The least that this process has been seen to occupy. */
let leastResident = Infinity;

function resident(): number {
  const { rss } = Deno.memoryUsage();
  leastResident = Math.min(leastResident, rss);
  return rss;
}

/** The device's gauge, if it has one. */
export function findGauge(device: Device): Gauge | undefined {
  const vendors = memoryGauge(device);
  if (vendors) return { ...vendors, absolute: true, retained: () => 0 };
  if (device.type !== "cpu") return undefined;
  return {
    name: "the worker's resident memory",
    absolute: false,
    read: () => -resident(),
    // An allocator need not give freed memory back to the system.
    retained: () => resident() - leastResident,
  };
}

/** Changes up to this size are noise, from the driver's bookkeeping and the JavaScript heap. */
export const JITTER: number = 8 * MiB;

const READINGS = 5;
const PAUSE = 8;
const TRIES = 25;

/** A reading that has held still for a moment, or undefined if the gauge keeps moving for a second. */
export function steadyReading(gauge: Gauge): number | undefined {
  for (let attempt = 0; attempt < TRIES; attempt++) {
    const readings = Array.from({ length: READINGS }, () => (sleep(PAUSE), gauge.read()));
    if (Math.max(...readings) - Math.min(...readings) <= JITTER) return readings.at(-1);
  }
}
