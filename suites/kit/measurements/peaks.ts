/** A device's theoretical peaks, where it tells enough to compute them. So far only NVIDIA's do. */
import { type Device, nvmlDevice, type Ratings } from "../../../ffi/mod.ts";
import type { Fixture } from "../../../runner/mod.ts";

/** Multiply-adds that one compute unit finishes in a cycle, by compute capability, as NVIDIA's guide to CUDA has them. */
const MULTIPLY_ADDS: Readonly<Record<string, Readonly<Record<string, number>>>> = {
  "5.0": { float: 128, double: 4 },
  "5.2": { float: 128, double: 4 },
  "6.0": { float: 64, double: 32 },
  "6.1": { float: 128, double: 4 },
  "7.0": { float: 64, double: 32 },
  "7.5": { float: 64, double: 2 },
  "8.0": { float: 64, double: 32 },
  "8.6": { float: 128, double: 2 },
  "8.9": { float: 128, double: 2 },
  "9.0": { float: 128, double: 64 },
  "10.0": { float: 128, double: 64 },
  "12.0": { float: 128, double: 2 },
};

/** What NVML says of a device. It is empty for any other. */
export function readRatings(device: Device): Ratings {
  return nvmlDevice(device.info("vendorId"), device.identity())?.ratings() ?? {};
}

/** The peak of a type's arithmetic in Gop/s, with a multiply-add as two operations. */
export function arithmeticPeak(device: Device, type: string): number | undefined {
  const { architecture = "", clock } = readRatings(device);
  const perCycle = MULTIPLY_ADDS[architecture]?.[type];
  return perCycle && clock && 2 * perCycle * device.info("maxComputeUnits") * clock / 1e3;
}

/** Dense multiply-adds of one-byte elements that a compute unit's tensor cores finish in a cycle. */
const MATRIX_MULTIPLY_ADDS: Readonly<Record<string, number>> = { "8.0": 2048, "9.0": 4096 };

/** The peak of the tensor cores in Gop/s, for elements of a given size, at the highest clock. */
export function matrixPeak(device: Device, elementBytes: number): number | undefined {
  const { architecture = "", clock } = readRatings(device);
  const perCycle = MATRIX_MULTIPLY_ADDS[architecture] / elementBytes;
  return clock && 2 * perCycle * device.info("maxComputeUnits") * clock / 1e3 || undefined;
}

/** The peak of global memory in GB/s. The memory transfers twice in a cycle. */
export function bandwidthPeak(device: Device): number | undefined {
  const { memoryClock, busWidth } = readRatings(device);
  return memoryClock && busWidth && 2 * memoryClock * busWidth / 8 / 1e3;
}

/** Records the peak of a case's headline figure, in that figure's unit, if it is known. */
export function recordPeak(t: Fixture, peak: number | undefined): void {
  if (peak) t.record({ peak });
}
