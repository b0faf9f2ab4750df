import type { Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { copy, fill, rectangle } from "./buffers.ts";
import { hostMemory } from "./host_memory.ts";
import { images } from "./images.ts";
import { queues } from "./queues.ts";
import { sampling } from "./sampling.ts";
import { svm, usm } from "./shared_memory.ts";

/** How fast the driver's own commands move data, and how well it overlaps kernels. */
export const commands: Suite = builtInSuite("commands", [
  fill,
  copy,
  rectangle,
  images,
  sampling,
  svm,
  usm,
  hostMemory,
  queues,
]);
