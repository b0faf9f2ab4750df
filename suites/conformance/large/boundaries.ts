/** The sizes at which 32-bit arithmetic overflows, and when a run may reach them. */
import { type Fixture, formatBytes, KiB } from "../../../runner/mod.ts";
import { skipFor } from "../../kit/checks/expect.ts";
import { hasWatchdog, millisecondsOf } from "../../kit/device/slices.ts";

/** A signed and an unsigned 32-bit integer overflow here. The names are those in the subcases' keys. */
export const BOUNDARIES: readonly (readonly [name: string, boundary: number])[] = [
  ["2Gi", 2 ** 31],
  ["4Gi", 2 ** 32],
];

/** The unit of every offset and size. It suits any fill pattern and any sub-buffer's alignment. */
export const PAGE: number = 4 * KiB;

/** How far an allocation reaches beyond its boundary. */
export const MARGIN: number = 16 * PAGE;

/** Bytes of an allocation. */
export interface Range {
  offset: number;
  size: number;
}

/** Skips unless the user has allowed large allocations, and the budget has room for these bytes. */
export function requireMemory(t: Fixture, device: number, host: number = 0): void {
  const { budget, requested, shared } = t.memory;
  const needed = device + (shared ? host : 0);
  const isAllowed = t.level === "full" || requested !== undefined;
  skipFor(t, !isAllowed && "it runs with --level full, or with a large --memory");
  skipFor(t, needed > budget && `it needs a memory budget of ${formatBytes(needed)}`);
  skipFor(t, host > t.memory.host && `it needs ${formatBytes(host)} of the host's memory`);
}

/** The milliseconds that a launch takes. It is made twice, since the first may compile or allocate. */
export function timeOf(t: Fixture, launch: () => void): number {
  return Math.min(millisecondsOf(t, launch), millisecondsOf(t, launch));
}

/** The most that a launch may take on a GPU if its size is what is checked, so that it cannot be cut. */
const LONGEST_MILLISECONDS = 500;

/** Skips if a launch would come too near to a watchdog. */
export function requireBrevity(t: Fixture, milliseconds: number): void {
  const isLong = hasWatchdog(t.device) && milliseconds > LONGEST_MILLISECONDS;
  skipFor(t, isLong && "one launch of that size would come too near to a GPU's watchdog");
}

/** Skips unless the device's `size_t` can hold a value. */
export function requireAddressable(t: Fixture, value: number): void {
  const bits = t.device.info("addressBits");
  skipFor(t, value >= 2 ** bits && `the device's addresses have ${bits} bits`);
}
