import { CL } from "../bindings/constants.ts";
import { checkStatus, type OwnedHandle } from "../bindings/errors.ts";
import { type Answer, ask, type QueryName } from "../bindings/info.ts";
import { opencl } from "../bindings/library.ts";
import { requireVersionedSymbol } from "../commands/command.ts";
import { amdPciAddress, pciAddress } from "../linux/pci.ts";
import { keepingSignalHandlers } from "../linux/signals.ts";
import { whole } from "../values/bounds.ts";
import { sizes } from "../values/host.ts";
import type { DeviceIdentity, DeviceType } from "./select.ts";

/** Makes the two calls of a `clGet…IDs` function; `none` is its status for an empty list. */
function enumerate(
  call: string,
  none: number,
  get: (room: number, ids: BufferSource | null, count: BufferSource | null) => number,
): OwnedHandle[] {
  const count = new Uint32Array(1);
  const status = keepingSignalHandlers(() => get(0, null, count));
  if (status !== none) checkStatus(call, status);
  if (status !== CL.SUCCESS || count[0] === 0) return [];
  const ids = new BigUint64Array(count[0]);
  checkStatus(call, get(ids.length, ids, null));
  return Array.from(ids, (id) => Deno.UnsafePointer.create(id) as OwnedHandle);
}

/** The sub-devices that have been released. */
const released = new WeakSet<Device>();

/** A device's handle. Throws for a sub-device that has been released. */
export function liveHandleOf(device: Device): Deno.PointerValue {
  if (released.has(device)) throw new TypeError("SubDevice used after release");
  return device.handle;
}

/** One installed driver. */
export class Platform {
  /** The native handle, for the raw symbols. */
  readonly handle: Deno.PointerValue;
  /** The platform's position in the loader's list. */
  readonly index: number;

  /** Made by {@linkcode platforms}. */
  constructor(handle: OwnedHandle, index: number) {
    this.handle = handle;
    this.index = index;
  }

  /** Answers a `clGetPlatformInfo` query, such as `"name"`. */
  info<Name extends QueryName<"platform">>(name: Name): Answer<"platform", Name> {
    return ask("platform", this.handle, name);
  }

  /** Lets the driver free its compiler's memory. A later build loads it again. */
  unloadCompiler(): void {
    checkStatus("clUnloadPlatformCompiler", opencl().clUnloadPlatformCompiler(this.handle));
  }

  /** Lists the platform's devices. The list may be empty. */
  devices(): Device[] {
    const all = BigInt(CL.DEVICE_TYPE_ALL);
    return enumerate(
      "clGetDeviceIDs",
      CL.DEVICE_NOT_FOUND,
      (...rest) => opencl().clGetDeviceIDs(this.handle, all, ...rest),
    ).map((handle, index) => new Device(handle, this, `${this.index}:${index}`));
  }
}

/** Who owns an allocation of unified shared memory. The host cannot touch a `device` allocation. */
export type UsmKind = "host" | "device" | "shared";

const USM_CAPABILITIES = {
  host: "hostMemCapabilitiesIntel",
  device: "deviceMemCapabilitiesIntel",
  shared: "singleDeviceSharedMemCapabilitiesIntel",
} as const;

/** One device of a platform. */
export class Device {
  /** The native handle, for the raw symbols. */
  readonly handle: Deno.PointerValue;
  /** The device's driver. */
  readonly platform: Platform;
  /** `platform:device`, as `--device` takes it. */
  readonly id: string;
  #extensions: Set<string> | undefined;
  #usm: readonly UsmKind[] | undefined;

  /** Made by {@linkcode Platform.devices} and {@linkcode Device.partition}. */
  constructor(handle: OwnedHandle, platform: Platform, id: string) {
    this.handle = handle;
    this.platform = platform;
    this.id = id;
  }

  /** Answers a `clGetDeviceInfo` query: `CL_DEVICE_GLOBAL_MEM_SIZE` is `"globalMemSize"`. */
  info<Name extends QueryName<"device">>(name: Name): Answer<"device", Name> {
    return ask("device", liveHandleOf(this), name);
  }

  /** Whether it lists an extension, such as `cl_khr_fp64`. */
  has(extension: string): boolean {
    return (this.#extensions ??= new Set(this.info("extensions"))).has(extension);
  }

  /** The OpenCL version that it supports, such as 1.2 or 3. */
  get version(): number {
    return Number(this.info("version").match(/\d+\.\d/)?.[0] ?? 0);
  }

  /** Whether it has the embedded profile, which promises less than the full one. */
  get embedded(): boolean {
    return this.info("profile") === "EMBEDDED_PROFILE";
  }

  /** The device type. A real device has one type, and a simulator claims all of them. */
  get type(): DeviceType {
    const bits = this.info("type");
    if (bits & CL.DEVICE_TYPE_GPU) return bits & CL.DEVICE_TYPE_CPU ? "simulator" : "gpu";
    if (bits & CL.DEVICE_TYPE_CPU) return "cpu";
    return bits & CL.DEVICE_TYPE_ACCELERATOR ? "accelerator" : "custom";
  }

  /** The finest kind of {@linkcode SharedMemory} that the device offers. */
  get sharedMemory(): "none" | "coarse" | "fine" | "atomics" {
    const bits = this.version < 2 ? 0 : this.info("svmCapabilities");
    if (bits & CL.DEVICE_SVM_FINE_GRAIN_BUFFER) {
      return bits & CL.DEVICE_SVM_ATOMICS ? "atomics" : "fine";
    }
    return bits & CL.DEVICE_SVM_COARSE_GRAIN_BUFFER ? "coarse" : "none";
  }

  /** The kinds of unified shared memory that the device offers. There are none without `cl_intel_unified_shared_memory`. */
  get usm(): readonly UsmKind[] {
    return this.#usm ??= Object.freeze(
      (Object.keys(USM_CAPABILITIES) as UsmKind[]).filter((kind) =>
        this.has("cl_intel_unified_shared_memory") &&
        this.info(USM_CAPABILITIES[kind]) & CL.UNIFIED_SHARED_MEMORY_ACCESS_INTEL
      ),
    );
  }

  /** Whether it has `cl_ext_buffer_device_address` from version 1.0 on. The drafts before that have other calls. */
  get hasDeviceAddresses(): boolean {
    return hasExtensionVersion(this, "cl_ext_buffer_device_address", 1, 0);
  }

  /** The host's clock, in nanoseconds from a start that the driver chooses. Needs OpenCL 2.1. */
  hostTime(): bigint {
    const time = new BigUint64Array(1);
    checkStatus(
      "clGetHostTimer",
      requireVersionedSymbol(this, 2.1, "clGetHostTimer")(liveHandleOf(this), time),
    );
    return time[0];
  }

  /** The clock of {@linkcode Event.profile} and that of {@linkcode Device.hostTime}, at one moment. */
  times(): { device: bigint; host: bigint } {
    const call = "clGetDeviceAndHostTimer";
    const device = new BigUint64Array(1);
    const host = new BigUint64Array(1);
    checkStatus(call, requireVersionedSymbol(this, 2.1, call)(liveHandleOf(this), device, host));
    return { device: device[0], host: host[0] };
  }

  /**
   * Partitions it into sub-devices: equally, with a given number of compute units each; by a list of
   * counts; or along a level of its memory, such as `CL.DEVICE_AFFINITY_DOMAIN_NUMA`.
   */
  partition(units: number | readonly number[] | { affinityDomain: number }): SubDevice[] {
    const counted = (count: number): number => whole("a count of compute units", count, 1);
    const properties = sizes(
      typeof units === "number"
        ? [CL.DEVICE_PARTITION_EQUALLY, counted(units), 0]
        : "affinityDomain" in units
        ? [CL.DEVICE_PARTITION_BY_AFFINITY_DOMAIN, units.affinityDomain, 0]
        : [CL.DEVICE_PARTITION_BY_COUNTS, ...units.map(counted), 0, 0],
    );
    return enumerate(
      "clCreateSubDevices",
      CL.SUCCESS,
      (...rest) => opencl().clCreateSubDevices(liveHandleOf(this), properties, ...rest),
    ).map((handle, index) => new SubDevice(handle, this.platform, `${this.id}.${index}`));
  }

  /** Its name, driver, UUID and so on, as plain data. */
  identity(): DeviceIdentity {
    return {
      id: this.id,
      name: this.info("name") || "unnamed device",
      platform: this.platform.info("name") || "unnamed platform",
      driver: this.info("driverVersion"),
      type: this.type,
      version: this.info("version"),
      memory: this.info("globalMemSize"),
      uuid: this.#uuid(),
      pci: this.#pci(),
    };
  }

  #uuid(): string | undefined {
    if (!this.has("cl_khr_device_uuid")) return undefined;
    return Array.from(this.info("uuidKhr"), (byte) => byte.toString(16).padStart(2, "0")).join("")
      .replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  }

  #pci(): string | undefined {
    if (this.has("cl_khr_pci_bus_info")) return pciAddress(this.info("pciBusInfoKhr"));
    if (!this.has("cl_amd_device_attribute_query")) return undefined;
    try {
      // cl_device_topology_amd ends with bus, device and function, a byte each.
      return amdPciAddress([...this.info("topologyAmd").subarray(21, 24)]);
    } catch {
      // The extension's queries are answered for GPUs only.
      return undefined;
    }
  }
}

/** Some of a device's compute units. Release it after the contexts that were opened on it. */
export class SubDevice extends Device implements Disposable {
  /** Releases it. A second call does nothing. */
  release(): void {
    if (!released.has(this)) checkStatus("clReleaseDevice", opencl().clReleaseDevice(this.handle));
    released.add(this);
  }

  /** The same as {@linkcode SubDevice.release}. */
  [Symbol.dispose](): void {
    this.release();
  }
}

/** The installed platforms. Loads every driver into this process. */
export function platforms(): Platform[] {
  return enumerate("clGetPlatformIDs", CL.PLATFORM_NOT_FOUND_KHR, opencl().clGetPlatformIDs)
    .map((handle, index) => new Platform(handle, index));
}

/** Whether a device has an extension in at least some version. Only from OpenCL 3.0 on can it say so. */
export function hasExtensionVersion(
  device: Device,
  extension: string,
  major: number,
  minor: number,
): boolean {
  return device.version >= 3 && device.info("extensionsWithVersion").some(({ name, version }) => {
    const [ownMajor, ownMinor] = version.split(".").map(Number);
    return name === extension && (ownMajor - major || ownMinor - minor) >= 0;
  });
}
