/** Writes and reads of a whole image or allocation, from pinned memory. */
import { type Fixture, MiB, type Workload } from "../../../runner/mod.ts";
import { workingSet } from "../../kit/device/sizing.ts";
import { DRIFT } from "../../kit/measurements/figures.ts";
import { pinned } from "../../kit/measurements/pinned.ts";
import { paintBlock, verifyBlock } from "../../kit/patterns/relay.ts";

/** Memory on the device, by what can be done with all of it. */
export interface Transferred {
  size: number;
  write(data: Uint8Array): void;
  read(into: Uint8Array): void;
  /** Gives it the pattern of a seed, from within the device. */
  paint(seed: number): void;
  /** Fails the case unless it holds that pattern. */
  verify(what: string, seed: number): void;
}

/** The size of each of a case's `count` memories, beside the two blocks on the host. */
export const transferSize = (t: Fixture, count: number): number =>
  workingSet(t, t.memory.shared ? 8 * MiB : 64 * MiB, { device: count, host: 2 });

/** A workload for each direction. */
export function writeAndRead(t: Fixture, memory: Transferred): Workload[] {
  const { size: bytes } = memory;
  const [data, into] = [pinned(t, bytes), pinned(t, bytes)];
  const seed = t.random.uint32();
  paintBlock(t, data, seed);
  let other = seed;
  const common = { bytes, drift: DRIFT.pinned, reset: () => memory.paint(++other) };
  return [
    {
      ...common,
      name: "write",
      run: () => memory.write(data),
      verify: () => memory.verify("the written data", seed),
    },
    {
      ...common,
      name: "read",
      run: () => memory.read(into),
      verify: () => verifyBlock(t, "the data read", into, { seed: other }),
    },
  ];
}
