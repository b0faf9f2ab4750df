/** A device's limits, and the specification's minimums for them. */
import { GiB, KiB, MiB } from "../../../base/format.ts";
import { type Device, QUERIES } from "../../../ffi/mod.ts";
import type { Fixture } from "../../../runner/mod.ts";
import { failValue } from "../checks/expect.ts";

/** From the table of device queries and the embedded profile's, with 1.2's lower values first. */
const MINIMUMS = {
  globalMemSize: { full: [1, 1], embedded: [1, 1] },
  maxComputeUnits: { full: [1, 1], embedded: [1, 1] },
  maxMemAllocSize: { full: [32 * MiB, 32 * MiB], embedded: [MiB, MiB] },
  localMemSize: { full: [32 * KiB, 32 * KiB], embedded: [KiB, KiB] },
  maxConstantBufferSize: { full: [64 * KiB, 64 * KiB], embedded: [KiB, KiB] },
  image2dMaxWidth: { full: [8192, 16384], embedded: [2048, 2048] },
  image2dMaxHeight: { full: [8192, 16384], embedded: [2048, 2048] },
  image3dMaxWidth: { full: [2048, 2048], embedded: [1, 2048] },
  image3dMaxHeight: { full: [2048, 2048], embedded: [1, 2048] },
  image3dMaxDepth: { full: [2048, 2048], embedded: [1, 2048] },
  imageMaxArraySize: { full: [2048, 2048], embedded: [256, 256] },
  imageMaxBufferSize: { full: [65536, 65536], embedded: [2048, 2048] },
  maxReadImageArgs: { full: [128, 128], embedded: [8, 8] },
  maxWriteImageArgs: { full: [8, 64], embedded: [1, 8] },
  maxSamplers: { full: [16, 16], embedded: [8, 8] },
  maxWorkItemDimensions: { full: [3, 3], embedded: [3, 3] },
  maxWorkGroupSize: { full: [1, 1], embedded: [1, 1] },
  maxParameterSize: { full: [1024, 1024], embedded: [256, 256] },
  maxConstantArgs: { full: [8, 8], embedded: [4, 4] },
  memBaseAddrAlign: { full: [1024, 1024], embedded: [512, 512] },
  printfBufferSize: { full: [MiB, MiB], embedded: [KiB, KiB] },
} as const;

/** The limits that have a minimum. */
export type LimitName = keyof typeof MINIMUMS;

/** All of them. */
export const LIMIT_NAMES = Object.keys(MINIMUMS) as readonly LimitName[];

/** The least that the specification allows a device to report. A custom device is promised nothing. */
function requiredMinimum(device: Device, name: LimitName): number {
  if (device.type === "custom") return 1;
  const least = MINIMUMS[name][device.embedded ? "embedded" : "full"][device.version < 2 ? 0 : 1];
  if (name !== "maxMemAllocSize" || device.embedded) return least;
  return Math.max(least, Math.min(GiB, Math.floor(device.info("globalMemSize") / 4)));
}

function failBelowMinimum(t: Fixture, name: LimitName): void {
  const what = `CL_${QUERIES.device[name][0]}`;
  const value = t.device.info(name);
  const least = requiredMinimum(t.device, name);
  const message =
    `${what} is below the specification's minimum: it is ${value}, not at least ${least}`;
  failValue(t, what, `at least ${least}`, value, message);
}

/** Fails if a limit of the device is below the specification's minimum. */
export function expectMinimum(t: Fixture, name: LimitName): void {
  if (t.device.info(name) < requiredMinimum(t.device, name)) failBelowMinimum(t, name);
}

/** A limit of the device, to size work by. Fails the case if it is 0: no work would prove nothing. */
export function limit(t: Fixture, name: LimitName): number {
  const value = t.device.info(name);
  if (value === 0) failBelowMinimum(t, name);
  return value;
}
