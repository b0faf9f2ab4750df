/** Ways to read how much of a device's memory is free. */
import { type Device, nvmlDevice } from "../../../ffi/mod.ts";
import { KiB, MiB } from "../../../runner/mod.ts";
import { sleep } from "../../kit/clock.ts";

/** Reads free memory in bytes. Only `absolute` gauges know where zero is. */
export interface Gauge {
  name: string;
  absolute: boolean;
  read(): number;
}

/** The device's gauge, if it has one. */
export function gaugeOf(device: Device): Gauge | undefined {
  if (device.has("cl_amd_device_attribute_query")) {
    // The total comes first, then the largest free block.
    const read = (): number => device.info("globalFreeMemoryAmd")[0] * KiB;
    return { name: "CL_DEVICE_GLOBAL_FREE_MEMORY_AMD", absolute: true, read };
  }
  const nvml = nvmlDevice(device.info("vendorId"), device.identity());
  if (nvml?.freeMemory() !== undefined) {
    return { name: "NVML", absolute: true, read: () => nvml.freeMemory() ?? NaN };
  }
  if (device.type !== "cpu") return undefined;
  return {
    name: "the worker's resident memory",
    absolute: false,
    read: () => -Deno.memoryUsage().rss,
  };
}

/** Movement that means nothing: the driver's bookkeeping, and the JavaScript heap. */
export const JITTER: number = 8 * MiB;

const [READINGS, PAUSE, TRIES] = [5, 8, 25];

/** A reading that has held still for a moment, or undefined if the gauge keeps moving for a second. */
export function steadyReading(gauge: Gauge): number | undefined {
  for (let attempt = 0; attempt < TRIES; attempt++) {
    const readings = Array.from({ length: READINGS }, () => (sleep(PAUSE), gauge.read()));
    if (Math.max(...readings) - Math.min(...readings) <= JITTER) return readings.at(-1);
  }
}
