/** The advice of `doctor` that depends on the operating system. */
import type { System } from "../../base/shell.ts";

/** What to do about each kind of problem. */
export interface Remedies {
  noLoader: string;
  noDriver: string;
  noDevice: string;
  noPlatform: string;
  /** The end of the advice on a driver that crashes or hangs while devices are listed. */
  brokenDriver: string;
  /** For a driver that works only alone. `source` is where it is registered. */
  conflict(source: string): string;
}

const LINUX: Remedies = {
  noLoader: "Install the loader and a driver: apt install ocl-icd-libopencl1 pocl-opencl-icd",
  noDriver: "Install your GPU's OpenCL driver, or a CPU one: apt install pocl-opencl-icd",
  noDevice: "Check that its hardware is present, and that you may open /dev/dri and /dev/kfd.",
  noPlatform: "Check that its hardware is present and its kernel module is loaded.",
  brokenDriver: "clbench works around it; other programs will not.",
  conflict: (source) =>
    `${source.endsWith(".icd") ? `Copy ${source} into` : "Name its library in an .icd file in"} ` +
    "an empty folder, set OCL_ICD_VENDORS to that folder, ending in a slash, and unset OCL_ICD_FILENAMES.",
};

const ENABLED = "Check that Device Manager shows its hardware as enabled and working.";

const WINDOWS: Remedies = {
  noLoader: "Install your GPU's driver from its maker's site. OpenCL.dll comes with it.",
  noDriver: "Install your GPU's driver from its maker's site, or Intel's CPU Runtime for OpenCL.",
  noDevice: ENABLED,
  noPlatform: ENABLED,
  brokenDriver: "Until then, no program can use the other drivers either.",
  conflict: () =>
    "Update the drivers and OpenCL.dll. If its hardware was removed or disabled, uninstall it.",
};

const PART_OF_MACOS = "OpenCL is part of macOS, but a virtual machine may lack it. Update macOS.";

const MACOS: Remedies = {
  ...LINUX,
  noLoader: PART_OF_MACOS,
  noDriver: PART_OF_MACOS,
  noDevice: PART_OF_MACOS,
  noPlatform: PART_OF_MACOS,
};

/** The advice for one system. */
export function remediesFor(os: System): Remedies {
  return os === "windows" ? WINDOWS : os === "darwin" ? MACOS : LINUX;
}
