/** A GPU's theoretical peaks at the clocks that it has under load, where it tells enough to compute them. */
import { type Device, nvmlDevice, type Ratings, readHealth } from "../../../ffi/mod.ts";
import { type Fixture, sleep, type Workload } from "../../../runner/mod.ts";
import { computeCapability } from "../device/requirements.ts";

/** Multiply-adds that one compute unit finishes in a cycle, by type. */
type Rates = Readonly<Record<string, number>>;

/** By compute capability, as NVIDIA's guide to CUDA has them. */
const NVIDIA_RATES: Readonly<Record<number, Rates>> = {
  5.0: { float: 128, double: 4 },
  5.2: { float: 128, double: 4 },
  6.0: { float: 64, double: 32 },
  6.1: { float: 128, double: 4 },
  7.0: { float: 64, double: 32 },
  7.5: { float: 64, double: 2 },
  8.0: { float: 64, double: 32 },
  8.6: { float: 128, double: 2 },
  8.9: { float: 128, double: 2 },
  9.0: { float: 128, double: 64 },
  10.0: { float: 128, double: 64 },
  12.0: { float: 128, double: 2 },
};

/**
 * AMD's GPUs by the names that its drivers give them, with the transfers of their memory in a cycle of its clock.
 * The query for a compute unit's SIMDs cannot serve: from RDNA on, OpenCL's compute unit is a pair of AMD's, and
 * only some versions of the driver double the answer.
 */
const AMD_FAMILIES: readonly { name: RegExp; rates: Rates; transfers?: number }[] = [
  // From CDNA 2 on, two floats are packed into one instruction.
  { name: /^gfx9[45]\w\b/, rates: { float: 128, double: 64 }, transfers: 4 },
  { name: /^gfx90a\b/, rates: { float: 128, double: 64 }, transfers: 2 },
  { name: /^gfx908\b/, rates: { float: 64, double: 32 }, transfers: 2 },
  { name: /^gfx(80|90)\w\b/, rates: { float: 64 } },
  { name: /^gfx10\d\d\b/, rates: { float: 128, double: 8 }, transfers: 16 },
  // RDNA 3 and 4 issue two instructions at once.
  { name: /^gfx(11|120)\d\d?\b/, rates: { float: 256 }, transfers: 16 },
];
const AMD_CHANNEL_BITS = 32;

function amdFamily(device: Device): typeof AMD_FAMILIES[number] | undefined {
  if (!device.has("cl_amd_device_attribute_query")) return undefined;
  return AMD_FAMILIES.find(({ name }) => name.test(device.info("name")));
}

/** A compute unit of an Intel GPU is one vector engine, which is as wide as the smallest sub-group. */
function intelRates(device: Device): Rates | undefined {
  if (device.type !== "gpu" || !device.has("cl_intel_required_subgroup_size")) return undefined;
  return { float: Math.min(...device.info("subGroupSizesIntel")) };
}

/** What NVML says of a device. It is empty for any other. */
export function readRatings(device: Device): Ratings {
  return nvmlDevice(device.info("vendorId"), device.identity())?.ratings() ?? {};
}

/** A peak in the unit of a case's figure, given the clocks in MHz. It is undefined if the one that it needs is. */
export type Peak = (clocks: { clock?: number; memoryClock?: number }) => number | undefined;

/** A GeForce and a CPU run well above the clock that they state. Other GPUs state their highest. */
function statedClock(device: Device): number | undefined {
  const isTrue = device.type === "gpu" && !computeCapability(device);
  return isTrue ? device.info("maxClockFrequency") : undefined;
}

/** In Gop/s, with a multiply-add as two operations. */
function peakOfMultiplyAdds(device: Device, perCycle: number | undefined): Peak | undefined {
  if (!perCycle) return undefined;
  return ({ clock }) => {
    const megahertz = clock || statedClock(device);
    return megahertz && 2 * perCycle * device.info("maxComputeUnits") * megahertz / 1e3;
  };
}

/** The peak of a type's arithmetic. */
export function arithmeticPeak(device: Device, type: string): Peak | undefined {
  const rates = NVIDIA_RATES[computeCapability(device)] ?? amdFamily(device)?.rates ??
    intelRates(device);
  return peakOfMultiplyAdds(device, rates?.[type]);
}

/** Dense multiply-adds of one-byte elements that a compute unit's tensor cores finish in a cycle. */
const MATRIX_RATES: Readonly<Record<number, number>> = { 8.0: 2048, 9.0: 4096 };

/** The peak of the tensor cores, for elements of a given size. */
export const matrixPeak = (device: Device, elementBytes: number): Peak | undefined =>
  peakOfMultiplyAdds(device, MATRIX_RATES[computeCapability(device)] / elementBytes);

/** The bits that memory moves in a cycle of the clock that the device reports. NVML's has two transfers. */
function memoryBitsPerCycle(device: Device): number | undefined {
  const { busWidth } = readRatings(device);
  if (busWidth) return 2 * busWidth;
  const transfers = amdFamily(device)?.transfers;
  if (!transfers || device.info("hostUnifiedMemory")) return undefined;
  return transfers * AMD_CHANNEL_BITS * device.info("globalMemChannelsAmd");
}

/** The peak of global memory, in GB/s. */
export function bandwidthPeak(device: Device): Peak | undefined {
  const bits = memoryBitsPerCycle(device);
  return bits ? ({ memoryClock }) => memoryClock && memoryClock * bits / 8 / 1e3 : undefined;
}

/** How far into a run the clocks are read. */
const READING_MILLISECONDS = 4;

/** The clocks during one further run of a workload. */
function readClocks(t: Fixture, work: Pick<Workload, "run">): Parameters<Peak>[0] {
  work.run();
  t.queue.flush();
  sleep(READING_MILLISECONDS);
  const clocks = readHealth(t.device) ?? {};
  t.queue.drain();
  return clocks;
}

/** The clock of a GPU's processors in MHz, where it is known. */
export function clockUnderLoad(t: Fixture, work: Pick<Workload, "run">): number | undefined {
  return readClocks(t, work).clock || statedClock(t.device);
}

/** Records the peak of a case's headline figure, at the clocks during one further run of its workload. */
export function recordPeak(t: Fixture, peak: Peak | undefined, work: Pick<Workload, "run">): void {
  const value = peak?.(readClocks(t, work));
  if (value) t.record({ peak: value });
}
