import type { Buffer, Mapping } from "../../../ffi/mod.ts";
import { type Case, type Fixture, measure, MiB, type Workload } from "../../../runner/mod.ts";
import { workingSet } from "../../kit/device/sizing.ts";
import { DRIFT } from "../../kit/measurements/figures.ts";
import { mapPinned } from "../../kit/measurements/pinned.ts";
import { Inspector, paint } from "../../kit/patterns/painter.ts";
import { paintBlock, verifyBlock } from "../../kit/patterns/relay.ts";

/** The milliseconds of the quickest of a few runs, each after the buffer's contents have changed. */
function quickest(t: Fixture, buffer: Buffer, work: () => Disposable | void): number {
  return Math.min(...Array.from({ length: 4 }, (_, seed) => {
    paint(t, buffer, seed);
    t.queue.drain();
    const start = performance.now();
    const made = work();
    t.queue.drain();
    const time = performance.now() - start;
    if (made) made[Symbol.dispose]();
    return time;
  }));
}

/**
 * Whether a map costs so much less than a copy that it cannot be moving the data. A size too small to
 * tell counts as zero-copy where memory is shared.
 */
function isZeroCopy(t: Fixture, buffer: Buffer): boolean {
  using scope = t.context.scope();
  const host = mapPinned(scope.createQueue(), buffer.size);
  const mapping = quickest(t, buffer, () => t.queue.map(buffer, { access: "read" }));
  const copying = quickest(t, buffer, () => void t.queue.read(buffer, host));
  return mapping < copying / 4 || (t.memory.shared && buffer.size < 16 * MiB);
}

function workloads(t: Fixture, buffer: Buffer): Workload[] {
  const inspector = new Inspector(t);
  let seed = t.random.uint32();
  let mapping: Mapping;
  return [{
    name: "map to read",
    bytes: buffer.size,
    drift: DRIFT.pinned,
    reset: () => paint(t, buffer, ++seed),
    run: () => mapping = t.queue.map(buffer, { access: "read" }),
    verify(): void {
      using mapped = mapping;
      verifyBlock(t, "the mapped data", mapped.bytes, { seed });
    },
  }, {
    name: "unmap after writing",
    bytes: buffer.size,
    drift: DRIFT.pinned,
    reset(): void {
      mapping = t.queue.map(buffer, { access: "overwrite" });
      paintBlock(t, mapping.bytes, ++seed);
    },
    run: () => mapping.release(),
    verify: () => inspector.verify("the unmapped data", buffer, { seed }),
  }];
}

/** Mapping an ordinary buffer. Where that moves nothing, it is checked but gets no rate. */
export const map: Case[] = measure("map", {
  description: "The rate of mapping and unmapping a buffer, unless that copies nothing.",
  setup(t) {
    const buffer = t.context.createBuffer(workingSet(t, 128 * MiB, { device: 1, host: 2 }));
    const zeroCopy = isZeroCopy(t, buffer);
    t.record({ bytes: buffer.size, zeroCopy });
    if (!zeroCopy) return { workloads: workloads(t, buffer) };
    for (const { reset, run, verify } of workloads(t, buffer)) {
      [reset, run, verify].forEach((f) => f?.());
    }
    t.note("zero-copy: a map moves no data, so there is no rate");
    return { workloads: [] };
  },
});
