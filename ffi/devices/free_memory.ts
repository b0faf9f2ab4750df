/** How much of a device's memory is free, which OpenCL itself does not tell. */
import { OpenCLError } from "../bindings/errors.ts";
import { nvmlDevice } from "../linux/nvml.ts";
import type { Device } from "./device.ts";

/** Reads free memory in bytes. */
export interface MemoryGauge {
  name: string;
  read(): number;
}

function amdGauge(device: Device): MemoryGauge | undefined {
  if (!device.has("cl_amd_device_attribute_query")) return undefined;
  // The total comes first, in KiB, and then the largest free block.
  const read = (): number => device.info("globalFreeMemoryAmd")[0] * 1024;
  try {
    read();
  } catch (error) {
    // AMD's CPU device lists the extension too, but only GPUs answer.
    if (error instanceof OpenCLError) return undefined;
    throw error;
  }
  return { name: "CL_DEVICE_GLOBAL_FREE_MEMORY_AMD", read };
}

function nvmlGauge(device: Device): MemoryGauge | undefined {
  const nvml = nvmlDevice(device.info("vendorId"), device.identity());
  if (nvml?.freeMemory() === undefined) return undefined;
  return { name: "NVML", read: () => nvml.freeMemory() ?? NaN };
}

/** The vendor's gauge of a device, if it has one. */
export function memoryGauge(device: Device): MemoryGauge | undefined {
  return amdGauge(device) ?? nvmlGauge(device);
}
