/** NVIDIA's management library, which knows what OpenCL does not tell: free memory, the link, health. */
import type { Health } from "../../base/result.ts";
import type { DeviceIdentity } from "../devices/select.ts";
import { cString } from "../values/host.ts";

const BY_NAME = { parameters: ["buffer", "buffer"], result: "i32" } as const;
const GETTER = { parameters: ["pointer", "buffer"], result: "i32" } as const;
const CHOOSING = { parameters: ["pointer", "u32", "buffer"], result: "i32" } as const;
const SYMBOLS = {
  nvmlInit_v2: { parameters: [], result: "i32" },
  nvmlDeviceGetHandleByUUID: BY_NAME,
  nvmlDeviceGetHandleByPciBusId_v2: BY_NAME,
  nvmlDeviceGetMemoryInfo: GETTER,
  nvmlDeviceGetComputeMode: GETTER,
  nvmlDeviceGetDriverModel: { parameters: ["pointer", "buffer", "buffer"], result: "i32" },
  nvmlDeviceGetNumaNodeId: { ...GETTER, optional: true },
  nvmlDeviceGetCurrPcieLinkGeneration: GETTER,
  nvmlDeviceGetCurrPcieLinkWidth: GETTER,
  nvmlDeviceGetMaxPcieLinkGeneration: GETTER,
  nvmlDeviceGetMaxPcieLinkWidth: GETTER,
  nvmlDeviceGetTemperatureV: { ...GETTER, optional: true },
  nvmlDeviceGetTemperature: { ...CHOOSING, optional: true },
  nvmlDeviceGetClockInfo: CHOOSING,
  nvmlDeviceGetMemoryBusWidth: { ...GETTER, optional: true },
  nvmlDeviceGetPowerUsage: GETTER,
  nvmlDeviceGetEnforcedPowerLimit: { ...GETTER, optional: true },
  nvmlDeviceGetCurrentClocksEventReasons: { ...GETTER, optional: true },
  nvmlDeviceGetCurrentClocksThrottleReasons: { ...GETTER, optional: true },
  nvmlDeviceGetTotalEccErrors: { parameters: ["pointer", "u32", "u32", "buffer"], result: "i32" },
  nvmlDeviceGetPcieReplayCounter: GETTER,
} as const;

type Nvml = Deno.DynamicLibrary<typeof SYMBOLS>["symbols"];

/** A PCIe link's generation and number of lanes. */
export interface Link {
  generation: number;
  width: number;
}

/** What a GPU is built or set to do. */
export interface Ratings {
  /** The width of the memory's bus, in bits. */
  busWidth?: number;
  /** In W. */
  powerLimit?: number;
}

/** One GPU, as NVML sees it. Each reading is undefined where the GPU does not offer it. */
export interface NvmlDevice {
  /** Undefined, too, where the operating system manages the memory and the figure means little. */
  freeMemory(): number | undefined;
  /** Whether the GPU is in exclusive mode, so that only one process at a time may use it. */
  isExclusive(): boolean;
  link(which: "Curr" | "Max"): Link | undefined;
  health(): Health;
  ratings(): Ratings;
}

const NVIDIA = 0x10de;
const DRIVER_MODEL_WDDM = 0;
const COMPUTE_MODE_DEFAULT = 0;

const TEMPERATURE_OF_DIE = 0;
/** The first word of an `nvmlTemperature_v1_t`: its version and its size. */
const TEMPERATURE_V1 = 1 << 24 | 12;
const CLOCK = { processors: 1, memory: 2 };
const ECC = { corrected: 0, uncorrected: 1, sinceDriverLoad: 0 };

/** The bits for what slows a busy GPU. Being idle, or set to a clock, is not among them. */
const THROTTLES = {
  "the power cap": 0x4,
  "a hardware slowdown": 0x8,
  "the temperature": 0x20 | 0x40,
  "the power brake": 0x80,
};

/** NVML 13 deprecates the older call, and drivers before it lack the newer one. */
function readTemperature(nvml: Nvml, handle: Deno.PointerValue): number | undefined {
  const words = Int32Array.of(TEMPERATURE_V1, TEMPERATURE_OF_DIE, 0);
  const isRead = nvml.nvmlDeviceGetTemperatureV?.(handle, words) === 0 ||
    nvml.nvmlDeviceGetTemperature?.(handle, TEMPERATURE_OF_DIE, words.subarray(2)) === 0;
  return isRead ? words[2] : undefined;
}

/** The number that a call stores, if it succeeds. */
function read(get: (out: BufferSource) => number | undefined): number | undefined {
  const out = new BigUint64Array(1);
  return get(out) === 0 ? Number(out[0]) : undefined;
}

function readRatings(nvml: Nvml, handle: Deno.PointerValue): Ratings {
  const milliwatts = read((out) => nvml.nvmlDeviceGetEnforcedPowerLimit?.(handle, out));
  return {
    powerLimit: milliwatts && Math.round(milliwatts / 1000),
    busWidth: read((out) => nvml.nvmlDeviceGetMemoryBusWidth?.(handle, out)),
  };
}

function readSensors(nvml: Nvml, handle: Deno.PointerValue): Health {
  const errors = (kind: number): number | undefined =>
    read((out) => nvml.nvmlDeviceGetTotalEccErrors(handle, kind, ECC.sinceDriverLoad, out));
  // This is read first, since it changes soonest once the work has stopped.
  const reasons = read((out) => nvml.nvmlDeviceGetCurrentClocksEventReasons?.(handle, out)) ??
    read((out) => nvml.nvmlDeviceGetCurrentClocksThrottleReasons?.(handle, out));
  const throttles = Object.entries(THROTTLES).flatMap(([name, bits]) =>
    (reasons ?? 0) & bits ? name : []
  );
  const milliwatts = read((out) => nvml.nvmlDeviceGetPowerUsage(handle, out));
  return {
    temperature: readTemperature(nvml, handle),
    power: milliwatts && Math.round(milliwatts / 1000),
    clock: read((out) => nvml.nvmlDeviceGetClockInfo(handle, CLOCK.processors, out)),
    memoryClock: read((out) => nvml.nvmlDeviceGetClockInfo(handle, CLOCK.memory, out)),
    throttles: throttles.length > 0 ? throttles : undefined,
    throttlesUnknown: reasons === undefined || undefined,
    correctedErrors: errors(ECC.corrected),
    uncorrectedErrors: errors(ECC.uncorrected),
    replays: read((out) => nvml.nvmlDeviceGetPcieReplayCounter(handle, out)),
  };
}

let library: Nvml | null | undefined;

function load(): Nvml | null {
  try {
    const name = Deno.build.os === "windows" ? "nvml.dll" : "libnvidia-ml.so.1";
    const { symbols } = Deno.dlopen(name, SYMBOLS);
    return symbols.nvmlInit_v2() === 0 ? symbols : null;
  } catch {
    // NVML comes with the driver, but containers often lack it.
    return null;
  }
}

/** Finds a GPU by its UUID or PCI address, never by position: NVML numbers GPUs its own way. */
export function nvmlDevice(
  vendorId: number,
  { uuid, pci }: DeviceIdentity,
): NvmlDevice | undefined {
  if (vendorId !== NVIDIA) return undefined;
  if (library === undefined) library = load();
  const nvml = library;
  if (!nvml) return undefined;
  const out = new BigUint64Array(1);
  const found = (uuid && nvml.nvmlDeviceGetHandleByUUID(cString(`GPU-${uuid}`), out) === 0) ||
    (pci && nvml.nvmlDeviceGetHandleByPciBusId_v2(cString(pci), out) === 0);
  if (!found) return undefined;
  const handle = Deno.UnsafePointer.create(out[0]);
  const word = new Uint32Array(1);
  // nvml.h: under WDDM, Windows takes most of the memory at start-up. Where the GPU is a NUMA node,
  // the kernel keeps freed pages, and may use the memory itself.
  const isManagedBySystem =
    (nvml.nvmlDeviceGetDriverModel(handle, word, null) === 0 && word[0] === DRIVER_MODEL_WDDM) ||
    nvml.nvmlDeviceGetNumaNodeId?.(handle, word) === 0;
  return {
    health: () => readSensors(nvml, handle),
    ratings: () => readRatings(nvml, handle),
    isExclusive: () =>
      nvml.nvmlDeviceGetComputeMode(handle, word) === 0 && word[0] !== COMPUTE_MODE_DEFAULT,
    freeMemory(): number | undefined {
      if (isManagedBySystem) return undefined;
      const totalFreeUsed = new BigUint64Array(3);
      const status = nvml.nvmlDeviceGetMemoryInfo(handle, totalFreeUsed);
      return status === 0 ? Number(totalFreeUsed[1]) : undefined;
    },
    link(which): Link | undefined {
      const generation = new Uint32Array(1);
      const width = new Uint32Array(1);
      const status = nvml[`nvmlDeviceGet${which}PcieLinkGeneration`](handle, generation) ||
        nvml[`nvmlDeviceGet${which}PcieLinkWidth`](handle, width);
      return status === 0 ? { generation: generation[0], width: width[0] } : undefined;
    },
  };
}
