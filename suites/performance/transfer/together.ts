/** Transfers on several devices at once. A device that slows down shares a link, or reaches across NUMA nodes. */
import {
  type Case,
  type Fixture,
  formatCount,
  measure,
  MiB,
  type Workload,
} from "../../../runner/mod.ts";
import { skipFor } from "../../kit/checks/expect.ts";
import { needsPeers } from "../../kit/device/requirements.ts";
import { workingSet } from "../../kit/device/sizing.ts";
import { derived } from "../../kit/measurements/figures.ts";
import { type Direction, DIRECTIONS } from "../../kit/measurements/transfers.ts";

const SIZE = 128 * MiB;
/** The others move this many times as much, so that they stay busy even if they are faster. */
const LONGER = 3;

/** One device's transfer: first while all the others transfer too, and then alone. */
function workloadsFor(t: Fixture, direction: Direction, size: number): Workload[] {
  const own = DIRECTIONS[direction](t, "pinned", size)({ size });
  const others = t.context.devices.slice(1).map((device) => {
    const queue = t.context.createQueue({ device });
    const transfers = DIRECTIONS[direction]({ ...t, device, queue }, "pinned", LONGER * size);
    return transfers({ size, count: LONGER, background: queue });
  });
  const all = [...others, own];
  return [{
    ...own,
    name: "with the others",
    reset: () => all.forEach((each) => each.reset?.()),
    run: () => all.forEach((each) => each.run()),
    verify: () => all.forEach((each) => each.verify()),
  }, { ...own, name: "alone" }];
}

export const together: Case[] = measure("together", {
  description:
    "The rate of a transfer while all the other selected devices of the platform transfer too.",
  axes: { direction: ["write", "read"] },
  setup(t, { direction }) {
    skipFor(t, needsPeers(t));
    const others = t.context.devices.length - 1;
    const blocks = 1 + LONGER * others;
    const size = workingSet(t, SIZE, { device: t.memory.shared ? blocks : LONGER, host: blocks });
    t.note(`with ${formatCount(others, "other device")}`);
    return {
      workloads: workloadsFor(t, direction, size),
      summarize: ([shared, alone]) => [
        shared,
        alone,
        derived("share of the rate alone", 100 * shared.value / alone.value, "%", "higher"),
      ],
    };
  },
}).map((each) => ({ ...each, devices: "one context" as const }));
