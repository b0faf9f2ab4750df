/** Profiling timestamps, and whether to believe them. */
import { CL, type Event, type Profile, queueOf } from "../../ffi/mod.ts";
import type { Fixture } from "../cases/fixture.ts";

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

/** A stalled host thread ruins one trial, whereas a wrong device clock ruins them all. */
const TRIALS = 4;
const PAUSE_MS = 40;

/** Whether the device's clock and the host's agree on the length of a pause. */
export function clocksAgree({ context }: Fixture): boolean {
  using queue = context.createQueue({ profiling: true });
  using buffer = context.createBuffer(4);
  function stamp(): { device: bigint; host: number } {
    using filled = queue.fill(buffer, Uint32Array.of(0), { event: true });
    filled.wait();
    return { host: performance.now(), device: filled.profile().end };
  }
  return Array.from({ length: TRIALS }).some(() => {
    const before = stamp();
    sleep(PAUSE_MS);
    const after = stamp();
    const host = after.host - before.host;
    return Math.abs(between(before.device, after.device) - host) <= tolerance(host);
  });
}

/**
 * The device's time from the first event's start to the last one's end. It is undefined if that is
 * impossible for a run of `hostSeconds`. Releases the events.
 */
export function deviceSeconds(returned: unknown, hostSeconds: number): number | undefined {
  const events = [returned].flat() as Event[];
  if (events.length === 0 || !events.every((each) => typeof each?.profile === "function")) {
    throw new TypeError('with clock: "device", run() must return its events');
  }
  if (
    events.map(queueOf).some((queue) =>
      queue && !(queue.info("properties") & CL.QUEUE_PROFILING_ENABLE)
    )
  ) {
    throw new TypeError('with clock: "device", the queue must be made with { profiling: true }');
  }
  const profiles = events.map((event) => event.profile());
  for (const event of events) event.release();
  const offsets = profiles.flatMap(({ start, end }) =>
    [start, end].map((stamp) => between(profiles[0].start, stamp))
  );
  const seconds = (Math.max(...offsets) - Math.min(...offsets)) / 1000;
  return profiles.every(isOrdered) && seconds > 0 && seconds <= hostSeconds ? seconds : undefined;
}
