/** Pieces of OpenCL C that depend on a type or on the device. */
import type { Device } from "../../../ffi/mod.ts";

/** The extension that a floating-point type needs, if it is not a core one. */
export const TYPE_EXTENSIONS: Readonly<Record<string, string | undefined>> = {
  double: "cl_khr_fp64",
  half: "cl_khr_fp16",
};

/** The line that enables a type in OpenCL C. */
export function enable(type: string): string {
  const extension = TYPE_EXTENSIONS[type];
  return extension ? `#pragma OPENCL EXTENSION ${extension} : enable` : "";
}

/** The line that enables the sub-group functions, which before OpenCL 3.0 are an extension of the language. */
export function enableSubGroups(device: Device): string {
  return device.version < 3 ? "#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n" : "";
}

/** A scalar type's name at a vector width. */
export function vector(scalar: string, width: number): string {
  return width === 1 ? scalar : `${scalar}${width}`;
}

/** Whether a device compiles OpenCL C 3.1. */
export function hasLanguage31(device: Device): boolean {
  return device.version >= 3.1 &&
    device.info("openclCAllVersions").some(({ version }) => version.startsWith("3.1."));
}

/** The compiler's option for OpenCL C 2.0 or later. It is empty if the device has only 1.x. */
export function languageFlag(device: Device): string {
  if (hasLanguage31(device)) return "-cl-std=CL3.1";
  if (device.version >= 3) return "-cl-std=CL3.0";
  return / 2\./.test(device.info("openclCVersion")) ? "-cl-std=CL2.0" : "";
}
