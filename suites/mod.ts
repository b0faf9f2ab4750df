import type { Suite } from "../runner/mod.ts";
import { allocations } from "./allocations/mod.ts";
import { bandwidth } from "./bandwidth/mod.ts";
import { compute } from "./compute.ts";
import { dma } from "./dma/mod.ts";
import { half } from "./half/mod.ts";
import { images } from "./images/mod.ts";
import { latency } from "./latency.ts";
import { memory } from "./memory/mod.ts";
import { queue } from "./queue.ts";
import { transfer } from "./transfer/mod.ts";

/** The names of the built-in suites. */
export type SuiteName =
  | "memory"
  | "queue"
  | "half"
  | "images"
  | "allocations"
  | "dma"
  | "transfer"
  | "bandwidth"
  | "compute"
  | "latency";

/** The built-in suites, in the order in which they run. */
export const suites: Readonly<Record<SuiteName, Suite>> = {
  // First, because on a CPU its gauge is the worker's own memory, which other suites would disturb.
  memory,
  queue,
  half,
  images,
  allocations,
  dma,
  transfer,
  bandwidth,
  compute,
  latency,
};
