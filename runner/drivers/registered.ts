/** The drivers that the registry of Windows names. */
import { readRegistry } from "../../ffi/mod.ts";

const VENDORS = String.raw`SOFTWARE\Khronos\OpenCL\Vendors`;

/** The classes of display adapters and of software components. A GPU's driver is named in its device's key. */
const DEVICE_CLASSES = [
  "{4d36e968-e325-11ce-bfc1-08002be10318}",
  "{5c4c3332-344d-483c-8739-259e934c9cc8}",
].map((id) => `SYSTEM\\CurrentControlSet\\Control\\Class\\${id}`);
const DRIVER_NAME = "OpenCLDriverName";

/** Where drivers are registered, for a message. */
export const REGISTRY_PLACES: string =
  `HKLM\\${VENDORS}, or as a display adapter's ${DRIVER_NAME} in the registry`;

/** Every driver in the registry that is not switched off. */
export function registeredIcds(
  read: typeof readRegistry = readRegistry,
): { source: string; library: string }[] {
  const ofDevices = DEVICE_CLASSES.flatMap((path) =>
    read(path).subkeys.map((device) => `${path}\\${device}`)
  ).flatMap((path) => {
    const libraries = read(path).values.get(DRIVER_NAME);
    const source = `HKLM\\${path}\\${DRIVER_NAME}`;
    return Array.isArray(libraries) ? libraries.map((library) => ({ source, library })) : [];
  });
  const ofVendors = [...read(VENDORS).values].filter(([, value]) => value === 0)
    .map(([library]) => ({ source: `the value ${library} in HKLM\\${VENDORS}`, library }));
  return [...ofDevices, ...ofVendors];
}
