/** What devices may lack. */
import { formatBytes } from "../../../base/format.ts";
import {
  CL,
  commandBufferVersion,
  type Context,
  type Device,
  type ImageType,
  loaderLacks,
  type UsmKind,
} from "../../../ffi/mod.ts";
import { hasLanguage31, languageFlag, TYPE_EXTENSIONS } from "./opencl_c.ts";

/** The reason to skip a kernel that takes so much local memory. An embedded device may have only 1 KiB. */
export function needsLocalMemory(device: Device, bytes: number): string | false {
  return device.info("localMemSize") < bytes && `it needs ${formatBytes(bytes)} of local memory`;
}

/** The reason to skip a case that needs images. */
export function needsImages(device: Device): string | false {
  return !device.info("imageSupport") && "the device has no image support";
}

/** The reason to skip a case that needs one type of image. */
export function needsImageType(device: Device, type: ImageType): string | false {
  if (needsImages(device)) return needsImages(device);
  if (device.version < 1.2 && !/^[23]D$/.test(type)) return `${type} images need OpenCL 1.2`;
  const isOptional = type === "3D" && device.embedded && device.version < 2;
  return isOptional && device.info("image3dMaxWidth") === 0 && "the device has no 3D images";
}

/** The reason to skip what needs an extension. */
export function needsExtension(device: Device, extension: string): string | false {
  return !device.has(extension) && `the device lacks ${extension}`;
}

/** The reason to skip what needs a scalar type. The embedded profile may lack 64-bit integers. */
export function needsType(device: Device, type: string): string | false {
  const extension = /long$/.test(type) && device.embedded
    ? "cles_khr_int64"
    : TYPE_EXTENSIONS[type];
  return extension !== undefined && needsExtension(device, extension);
}

/** The reason to skip what needs an out-of-order queue. */
export function needsOutOfOrder(device: Device): string | false {
  return !(device.info("queueOnHostProperties") & CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) &&
    "the device has no out-of-order queues";
}

/** The reason to skip what records commands. */
export function needsCommandBuffers(device: Device): string | false {
  const version = commandBufferVersion(device);
  if (!version) return "the device lacks cl_khr_command_buffer";
  if (version[0] > 1 || version[0] === 0 && version[1] !== 9) {
    return `version ${version.join(".")} of cl_khr_command_buffer is not known`;
  }
  return device.info("commandBufferRequiredQueuePropertiesKhr") !== 0 &&
    "its command buffers need a queue with properties";
}

/** The reason to skip what needs a kind of USM. */
export function needsUsm(device: Device, kind: UsmKind): string | false {
  return !device.usm.includes(kind) && `the device has no ${kind} allocations of USM`;
}

/** The reason to skip what needs shared memory of at least some grain. */
export function needsSharedMemory(
  device: Device,
  grain: "coarse" | "fine" = "coarse",
): string | false {
  const { sharedMemory } = device;
  const isLacking = sharedMemory === "none" || (grain === "fine" && sharedMemory === "coarse");
  return isLacking ? `the device has no ${grain}-grained shared memory` : loaderLacks("clSVMAlloc");
}

/** The reason to skip what needs a feature of OpenCL C 3.0, such as `pipes`. Version 2.0 has them all. */
export function needsFeature(device: Device, feature: string): string | false {
  const has = device.version >= 3
    ? device.info("openclCFeatures").some(({ name }) => name === `__opencl_c_${feature}`)
    : languageFlag(device) !== "" && (feature !== "subgroups" || device.has("cl_khr_subgroups"));
  return !has && `the device lacks __opencl_c_${feature}`;
}

/** The reason to skip what needs a version of OpenCL. */
export function needsVersion(device: Device, version: number): string | false {
  return device.version < version && `it needs OpenCL ${version.toFixed(1)}`;
}

/** The reason to skip what OpenCL C 3.1 has made core, and what is an extension before that. */
export function needsPromoted(device: Device, extension: string): string | false {
  return !hasLanguage31(device) && needsExtension(device, extension);
}

/** The versions of SPIR-V that a device takes, such as `1.2`. */
export function spirvVersions(device: Device): string[] {
  return device.version < 2.1 ? [] : device.info("ilVersion").match(/(?<=SPIR-V_)\d\.\d/g) ?? [];
}

/** The reason to skip what needs SPIR-V. */
export function needsSpirv(device: Device): string | false {
  return spirvVersions(device).length === 0 && "the device does not take SPIR-V";
}

/** The reason to skip what needs the atomics of C11. */
export function needsC11(device: Device): string | false {
  return !languageFlag(device) && "it needs OpenCL C 2.0";
}

/** The reason to skip what needs atomics between work-groups. OpenCL 3.0 has made them optional. */
export function needsDeviceAtomics(device: Device): string | false {
  return device.version >= 3 && needsFeature(device, "atomic_scope_device");
}

/** The compute capability of an NVIDIA GPU, such as 8.6. It is 0 for any other device. */
export function computeCapability(device: Device): number {
  if (!device.has("cl_nv_device_attribute_query")) return 0;
  return Number(
    `${device.info("computeCapabilityMajorNv")}.${device.info("computeCapabilityMinorNv")}`,
  );
}

/** The reason to skip a case that works on several devices in one context. */
export function needsPeers({ context }: { context: Context }): string | false {
  return context.devices.length < 2 &&
    "it needs two selected devices of one platform, as with --device all";
}
