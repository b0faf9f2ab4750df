import { type Suite, suite } from "../../../runner/mod.ts";
import { sequence } from "./sequence.ts";
import { sweep } from "./sweep.ts";

/** How well transfers and kernels overlap. */
export const dma: Suite = suite("dma", [sequence, sweep], { blameDriver: true });
