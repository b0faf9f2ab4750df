/** Choosing devices by what a user typed. Works on plain data, so it needs no driver. */
import { NoDeviceError } from "../bindings/library.ts";

/** The kind of a device. */
export type DeviceType = "gpu" | "cpu" | "accelerator" | "custom" | "simulator";

/** The facts that identify a device. */
export interface DeviceIdentity {
  /** `platform:device`. */
  id: string;
  /** The device's name. */
  name: string;
  /** The platform's name. */
  platform: string;
  /** The driver's version. */
  driver: string;
  /** The kind of device. */
  type: DeviceType;
  /** The OpenCL version string. */
  version?: string;
  /** Global memory in bytes. */
  memory?: number;
  /** Its UUID, where the driver has one. */
  uuid?: string;
  /** Its PCI address, such as `0000:3b:00.0`, where the driver has one. */
  pci?: string;
}

/** There are devices, but none that the specification names. */
export class NoMatchError extends NoDeviceError {}

/** A device specification fits several devices. */
export class AmbiguousDeviceError extends Error {
  override readonly name = "AmbiguousDeviceError";
}

const PREFERENCE: readonly DeviceType[] = ["gpu", "cpu", "accelerator", "custom", "simulator"];

function choices(devices: readonly DeviceIdentity[]): string {
  return devices.map(({ id, name, platform, type, pci, uuid }) =>
    `\n  ${id}  ${name} (${[type, platform, pci ?? uuid].filter(Boolean).join(", ")})`
  ).join("");
}

/** Such as `NVIDIA CUDA:0`: the platform's name, and the device's number in it. */
const byPlatform = ({ platform, id }: DeviceIdentity): string => `${platform}:${id.split(":")[1]}`;

/** A `--device` spec that selects one device from a list. It uses the driver's name, not its position, where possible. */
export function specNaming(device: DeviceIdentity, among: readonly DeviceIdentity[]): string {
  const spec = byPlatform(device);
  return among.filter((each) => byPlatform(each) === spec).length === 1 ? spec : device.id;
}

function matching<D extends DeviceIdentity>(devices: readonly D[], spec: string): D[] {
  if (spec === "all") return [...devices];
  if (spec === "" || PREFERENCE.includes(spec as DeviceType)) {
    const types = spec === "" ? PREFERENCE : [spec];
    return types.flatMap((type) => devices.filter((device) => device.type === type)).slice(0, 1);
  }
  if (/^\d+:\d+$/.test(spec)) return devices.filter(({ id }) => id === spec);
  const ofPlatform = devices.filter((device) => byPlatform(device).toLowerCase() === spec);
  if (ofPlatform.length > 0) return ofPlatform;
  // nvidia-smi writes "GPU-" before a UUID and eight digits for the PCI domain; lspci omits that.
  const uuid = spec.replace(/^gpu-|-/g, "");
  const pci = spec.replace(/^0000(?=\w{4}:)/, "");
  const tests: ((device: D) => boolean)[] = [
    (device) => device.uuid?.replaceAll("-", "") === uuid || device.pci === pci,
    (device) => device.pci?.replace(/^\w+:/, "") === pci,
    (device) => device.name.toLowerCase() === spec,
    (device) => device.name.toLowerCase().includes(spec),
    (device) => device.platform.toLowerCase().includes(spec),
  ];
  return tests.map((test) => devices.filter(test)).find((found) => found.length > 0) ?? [];
}

/**
 * The devices that `spec` names: one, unless it is `all` or a list with commas. Without it,
 * `CLBENCH_DEVICE` decides.
 */
export function selectDevices<D extends DeviceIdentity>(
  devices: readonly D[],
  spec: string = Deno.env.get("CLBENCH_DEVICE") ?? "",
): D[] {
  if (devices.length === 0) throw new NoDeviceError("no OpenCL device was found");
  const wanted = spec.trim().toLowerCase();
  const found = matching(devices, wanted);
  // A name may have a comma of its own.
  const parts = spec.split(",").filter((part) => part.trim());
  if (found.length === 0 && parts.length > 1) {
    const listed = parts.flatMap((part) => selectDevices(devices, part));
    return devices.filter((device) => listed.includes(device));
  }
  if (found.length === 0) {
    throw new NoMatchError(`no device matches "${spec}"; choose from:${choices(devices)}`);
  }
  if (found.length > 1 && wanted !== "all") {
    throw new AmbiguousDeviceError(`"${spec}" fits several devices; choose from:${choices(found)}`);
  }
  return found;
}
