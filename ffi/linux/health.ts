/** A device's sensors and error counters, from NVML or from Linux's sysfs. */
import { globSync } from "node:fs";
import type { Health } from "../../base/result.ts";
import type { Device } from "../devices/device.ts";
import { nvmlDevice } from "./nvml.ts";

/** The sensor readings in a PCI device's sysfs folder, from the files of hwmon and of AMD's and Intel's drivers. */
export function sysfsHealth(folder: string): Health {
  function read(
    pattern: string,
    divisor: number = 1,
    number: RegExp = /-?\d+/,
  ): number | undefined {
    try {
      const [file] = globSync(`${folder}/${pattern}`);
      return Math.round(Number(Deno.readTextFileSync(file).match(number)![0]) / divisor);
    } catch {
      // The device has no such file, or will not answer just now.
      return undefined;
    }
  }
  const errors = (count: RegExp): number | undefined =>
    read("ras/umc_err_count", 1, count) ?? read("ras/aca_umc", 1, count);
  return {
    // AMD's MI300 has no sensor at the edge of its die, only that of its hottest spot.
    temperature: read("hwmon/*/temp1_input", 1e3) ?? read("hwmon/*/temp2_input", 1e3),
    power: read("hwmon/*/power1_average", 1e6) ?? read("hwmon/*/power1_input", 1e6),
    // Intel's two drivers, xe and i915, show 0 while the GPU sleeps.
    clock: read("hwmon/*/freq1_input", 1e6) ??
      (read("tile0/gt0/freq0/act_freq") || read("drm/card*/gt_act_freq_mhz") || undefined),
    memoryClock: read("hwmon/*/freq2_input", 1e6),
    correctedErrors: errors(/(?<=ce: )\d+/),
    uncorrectedErrors: errors(/(?<=ue: )\d+/),
    replays: read("pcie_replay_count"),
  };
}

/** Reads a device's sensors, or returns `undefined` if none can be read. */
export function readHealth(device: Device): Health | undefined {
  const identity = device.identity();
  const nvml = nvmlDevice(device.info("vendorId"), identity);
  if (nvml) return nvml.health();
  const health = identity.pci ? sysfsHealth(`/sys/bus/pci/devices/${identity.pci}`) : {};
  const hasReading = Object.values(health).some((value) => value !== undefined);
  return hasReading ? { ...health, throttlesUnknown: true } : undefined;
}
