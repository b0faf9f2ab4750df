import {
  type Case,
  type Experiment,
  type Fixture,
  measure,
  MiB,
  type Suite,
  type Workload,
} from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { workingSet } from "../../kit/device/sizing.ts";
import { type Direction, DIRECTIONS, duplex } from "../../kit/measurements/transfers.ts";
import { sizes } from "./curve.ts";
import { judgeLink, linkReader } from "./link.ts";
import { map } from "./map.ts";
import { together } from "./together.ts";

const SIZE = 256 * MiB;

/** The workload, with its figure set against the link's limit where that can be known. */
function overLink(t: Fixture, workload: Workload, directions: number): Workload | Experiment {
  if (t.memory.shared) return workload;
  const readLink = linkReader(t.device);
  return {
    workloads: [workload],
    summarize(metrics) {
      // One more run, to catch the link before it has had time to slow down.
      workload.reset?.();
      workload.run();
      const link = readLink();
      if (link) judgeLink(t, link, metrics[0].value, directions);
      return metrics;
    },
  };
}

function oneWay(direction: Direction): Case[] {
  return measure(direction, {
    description: `The rate of one large transfer ${
      direction === "write" ? "to" : "from"
    } the device.`,
    axes: { memory: ["pinned", "pageable"] },
    setup(t, { memory }) {
      // Over a fast link, a smaller transfer would lose half a percent to its fixed cost.
      const wanted = memory === "pinned" && !t.memory.shared ? 2 * SIZE : SIZE;
      const size = workingSet(t, wanted, { device: 1, host: 1 });
      return overLink(t, DIRECTIONS[direction](t, memory, size)({ size }), 1);
    },
  });
}

/** How fast data moves between host and device. */
export const transfer: Suite = builtInSuite("transfer", [
  oneWay("write"),
  oneWay("read"),
  measure("duplex", {
    description: "The rate of transfers in both directions at once.",
    setup: (t) => overLink(t, duplex(t, workingSet(t, SIZE, { device: 2, host: 2 })), 2),
  }),
  map,
  sizes,
  together,
]);
