/** Profiling timestamps, and whether to believe them. */
import type { Profile } from "../../ffi/mod.ts";

/** Milliseconds between two timestamps. They exceed 2^53, so the subtraction comes first. */
export function between(from: bigint, to: bigint): number {
  return Number(to - from) / 1e6;
}

/** How far the two clocks may disagree over `milliseconds`: they are different crystals. */
export function tolerance(milliseconds: number): number {
  return 1 + 0.05 * milliseconds;
}

/** Whether a command's timestamps were written, and are in the order that the API defines. */
export function isOrdered({ queued, submit, start, end }: Profile): boolean {
  return end > 0n && queued <= submit && submit <= start && start <= end;
}

/** Blocks this thread. */
export function sleep(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}
