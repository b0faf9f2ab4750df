/** PCI addresses, as sysfs and `lspci -D` write them. */
import { existsSync } from "node:fs";

const AMD = 0x1002;

const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, "0");

/** Such as `0000:3b:00.0`, from the domain, bus, device and function. */
export function pciAddress([domain, bus, slot, port]: readonly number[]): string {
  return `${hex(domain, 4)}:${hex(bus, 2)}:${hex(slot, 2)}.${port}`;
}

/**
 * The address of an AMD GPU, whose driver leaves the domain out. It is looked up in sysfs, and is
 * unknown if several domains have an AMD device there. A system without sysfs has one domain.
 */
export function amdPciAddress(
  busSlotPort: readonly number[],
  sysfs: string = "/sys/bus/pci/devices",
): string | undefined {
  const inFirstDomain = pciAddress([0, ...busSlotPort]);
  if (!existsSync(sysfs)) return inFirstDomain;
  const found = Array.from(Deno.readDirSync(sysfs), ({ name }) => name).filter((name) =>
    name.endsWith(inFirstDomain.slice(4)) &&
    Number(Deno.readTextFileSync(`${sysfs}/${name}/vendor`)) === AMD
  );
  return found.length === 1 ? found[0] : undefined;
}
