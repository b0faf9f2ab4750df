/** Repeating a cycle of calls while the gauges are watched. */
import {
  bindCall,
  type BoundCall,
  hasListeners,
  keepingSignalHandlers,
  Slot,
} from "../../../ffi/mod.ts";
import {
  type Evidence,
  Failure,
  failuresOf,
  type Fixture,
  formatBytes,
  formatNumber,
  sleep,
} from "../../../runner/mod.ts";
import { skipFor } from "../../kit/checks/expect.ts";
import { type Gauge, gaugesOf, growthDuring, type ResourceName } from "./gauges.ts";
import { findLeaks, type Leak, type Lengths, rateOf } from "./growth.ts";

/** A leak, as known bugs see it. */
export interface LeakEvidence extends Evidence {
  kind: "leak";
  resource: ResourceName;
  /** Bytes, threads or descriptors for each repetition. */
  actual: number;
}

/** How many times longer the shortest passing round is at the full level. */
const FULL_FACTOR = 16;
/** The queue is emptied after so many repetitions, since waiting commands hold memory too. */
const BATCH = 64;
/** A heartbeat allocates, so they are rare. */
const HEARTBEAT_MS = 1000;

/** Returns a function that repeats a cycle, and waits until the queue is empty. */
function repeater(t: Fixture, cycle: readonly BoundCall[]): (repetitions: number) => void {
  const event = new Slot();
  // Some drivers return from clFinish early, so an event confirms it.
  const drain = [
    bindCall("clFinish", { command_queue: t.queue }),
    bindCall("clEnqueueMarkerWithWaitList", { command_queue: t.queue, event }),
    bindCall("clWaitForEvents", { num_events: 1, event_list: event }),
    bindCall("clReleaseEvent", { event }),
  ];
  let lastBeat = performance.now();
  return (repetitions) => {
    for (let done = 1; done <= repetitions; done++) {
      for (const call of cycle) call.perform();
      if (done % BATCH === 0 || done === repetitions) { for (const call of drain) call.perform(); }
      if (performance.now() - lastBeat < HEARTBEAT_MS) continue;
      t.step();
      lastBeat = performance.now();
    }
  };
}

const evidenceOf = (leak: Leak<Gauge>): LeakEvidence => ({
  kind: "leak",
  resource: leak.gauge.resource,
  actual: rateOf(leak),
});

function describeAmount({ resource }: Gauge, amount: number): string {
  return resource === "threads" || resource === "descriptors"
    ? `${formatNumber(Number(amount.toPrecision(3)))} of the process's ${resource}`
    : `${formatBytes(Math.round(amount))} of ${resource}`;
}

function leakFailure(leak: Leak<Gauge>, cycle: readonly BoundCall[]): Failure {
  const { gauge, growth, repetitions } = leak;
  const example = `each repetition leaks ${describeAmount(gauge, rateOf(leak))}`;
  const total = `${describeAmount(gauge, growth)} in the last ${formatNumber(repetitions)}`;
  const calls = cycle.map(({ name }) => name).join(", ");
  const message = `${example} (${total}); the calls are ${calls}`;
  return new Failure(message, [], { kind: "leak", example }, evidenceOf(leak));
}

/** Fails if any resource grows steadily while a cycle of calls is repeated. */
export function expectNoLeak(t: Fixture, cycle: readonly BoundCall[], lengths: Lengths): void {
  skipFor(t, hasListeners() && "the calls are being recorded, which takes memory too");
  const least = lengths.least * (t.level === "full" ? FULL_FACTOR : 1);
  const gauges = gaugesOf(t.device);
  const repeat = repeater(t, cycle);
  const failures = failuresOf(t);
  let lastMilliseconds = 0;
  function runRound(repetitions: number): number[] {
    const start = performance.now();
    const growths = growthDuring(gauges, () => repeat(repetitions));
    lastMilliseconds = performance.now() - start;
    return growths;
  }
  const isKnown = (leak: Leak<Gauge>): boolean => failures.explains(evidenceOf(leak));
  const leaks = keepingSignalHandlers(() => {
    // The first repetition sets up what all later ones share.
    repeat(1);
    return findLeaks(gauges, { ...lengths, least }, runRound, isKnown);
  });

  for (const leak of leaks) {
    // The device's gauge also counts other programs, which go on while this one rests.
    const isOthers = leak.gauge.resource === "device memory" &&
      growthDuring([leak.gauge], () => sleep(lastMilliseconds))[0] > leak.growth / 8;
    if (!isOthers) failures.raise(leakFailure(leak, cycle));
    else t.warn("another program is taking the device's memory, so leaks of it cannot be seen");
  }
}
