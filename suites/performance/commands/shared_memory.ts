/** The commands on SVM and USM. */
import type { SharedMemoryOptions } from "../../../ffi/mod.ts";
import { type Case, type Experiment, type Fixture, measure } from "../../../runner/mod.ts";
import { needsSharedMemory, needsUsm } from "../../kit/device/requirements.ts";
import { chartedAsBars } from "../../kit/measurements/figures.ts";
import { Inspector, paint } from "../../kit/patterns/painter.ts";
import { BlockWriter } from "./blocks.ts";
import { transferSize, writeAndRead } from "./transfers.ts";

function commandsOn(t: Fixture, title: string, options: SharedMemoryOptions): Experiment {
  const size = transferSize(t, 2);
  const [source, target] = [0, 1].map(() => t.context.createSharedMemory(size, options));
  const seed = t.random.uint32();
  paint(t, source, seed);
  const inspector = new Inspector(t);
  const writer = new BlockWriter(t, target);
  return chartedAsBars(t, title, [
    ...writeAndRead(t, {
      size,
      write: (data) => t.queue.write(target, data),
      read: (into) => t.queue.read(target, into),
      paint: (seed) => paint(t, target, seed),
      verify: (what, seed) => inspector.verify(what, target, { seed }),
    }),
    { ...writer.copies(source, seed, size), name: "copy" },
    { ...writer.fills(size, 4), name: "fill" },
  ]);
}

export const svm: Case[] = measure("svm", {
  description: "The rates of writing, reading, copying and filling coarse-grained SVM.",
  requires: (device) => needsSharedMemory(device),
  setup: (t) => commandsOn(t, "Commands on SVM", {}),
});

export const usm: Case[] = measure("usm", {
  description: "The rates of writing, reading, copying and filling USM.",
  axes: { kind: ["host", "device", "shared"] },
  requires: (device, { kind }) => needsUsm(device, kind),
  setup: (t, { kind }) => commandsOn(t, `Commands on ${kind} USM`, { usm: kind }),
});
