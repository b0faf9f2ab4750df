import type { Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { sequence } from "./sequence.ts";
import { sweep } from "./sweep.ts";

/** How well transfers and kernels overlap. */
export const dma: Suite = builtInSuite("dma", [sequence, sweep]);
