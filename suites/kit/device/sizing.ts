/** How much data a case works on. */
import { type Fixture, KiB, MiB } from "../../../runner/mod.ts";
import { paint } from "../patterns/painter.ts";
import { powerOfTwo } from "./launch_sizes.ts";
import { limit } from "./limits.ts";
import { hasWatchdog } from "./slices.ts";

/** A device that writes this much in the time below can take any working set. */
const PROBE = { least: 16 * KiB, most: 8 * MiB, seconds: 0.2 };

/**
 * The largest working set that a slow device, such as a simulator, can process many times over. It
 * is infinite for other devices. One small probe decides, so that real devices get the same sizes
 * in every run.
 */
export function slowDeviceByteLimit(t: Fixture): number {
  const most = Math.min(PROBE.most, powerOfTwo(t.memory.budget));
  using probe = t.context.createBuffer(most);
  const amount = t.calibrate({ ...PROBE, most }, (size) => paint(t, probe, 0, { size }));
  return amount === most ? Infinity : Math.max(PROBE.least, amount / 4);
}

/** What a launch that passes through its buffers may take on a GPU. It leaves room below the promised 100 ms. */
const PASS_SECONDS = 0.06;

/** The size, up to the power of two `most`, of each of some buffers that one launch passes through. */
export function inOneLaunch(t: Fixture, most: number, buffers: number = 1): number {
  if (!hasWatchdog(t.device)) return most;
  using probe = t.context.createBuffer(most);
  const range = { least: Math.min(most, 16 * MiB), most, seconds: PASS_SECONDS / buffers };
  return t.calibrate(range, (size) => paint(t, probe, 0, { size }));
}

/** How many buffers of the working set's size a case needs, on the device and on the host. */
export interface BufferCounts {
  device: number;
  host?: number;
}

/** The largest power of two, up to `wanted` bytes, that the budget and the device's speed allow. */
export function workingSet(t: Fixture, wanted: number, { device, host = 0 }: BufferCounts): number {
  const { budget, shared } = t.memory;
  return powerOfTwo(Math.min(
    wanted,
    slowDeviceByteLimit(t),
    // A pinned block is a buffer too, and is allocated with a little to spare.
    limit(t, "maxMemAllocSize") / (host > 0 ? 2 : 1),
    budget / (shared ? device + host : Math.max(1, device)),
    t.memory.host / host,
  ));
}
